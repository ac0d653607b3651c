#include "runtime/server/launch_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "emulator/lanes.hpp"
#include "runtime/limits.hpp"

namespace spanlab::runtime {
namespace {

using emulator::Dim3;
using emulator::warp_size;

constexpr cudaError_t bad_shape = cudaErrorInvalidConfiguration;

constexpr std::size_t rounded_up(std::size_t value, std::size_t unit) { return (value + unit - 1) / unit * unit; }

/// Each of a multiprocessor's four schedulers has a quarter of the registers, and hands them out 256 at a time.
unsigned warps_that_fit(unsigned registers_per_thread) {
  constexpr unsigned schedulers = 4;
  const std::size_t per_warp = rounded_up(std::max(registers_per_thread, 1U) * warp_size, 256);
  return static_cast<unsigned>(h100::registers_per_multiprocessor / schedulers / per_warp) * schedulers;
}

/// The number before the first `unit`, as in "Used 32 registers". 0 if there is none.
unsigned figure_before(std::string_view text, std::string_view unit) {
  const std::size_t end = text.find(unit);
  if (end == std::string_view::npos) return 0;
  const std::size_t start = text.substr(0, end).find_last_not_of("0123456789") + 1;
  unsigned figure = 0;
  std::from_chars(text.data() + start, text.data() + end, figure);
  return figure;
}

std::string shown(Dim3 size) {
  if (size.y == 1 && size.z == 1) return std::to_string(size.x);
  return fmt::format("{} x {} x {}", size.x, size.y, size.z);
}

bool is_empty(Dim3 size) { return size.x == 0 || size.y == 0 || size.z == 0; }
bool exceeds(Dim3 size, Dim3 limit) { return size.x > limit.x || size.y > limit.y || size.z > limit.z; }

std::optional<BrokenLimit> broken_shape(Dim3 grid, Dim3 block) {
  if (is_empty(grid)) {
    return BrokenLimit{bad_shape, "its grid has no blocks",
                       "Round the number of blocks up, and skip the launch when there is nothing to do."};
  }
  if (is_empty(block)) return BrokenLimit{bad_shape, "its blocks have no threads", "A block needs at least one."};
  if (exceeds(block, h100::largest_block) || block.count() > h100::max_threads_per_block) {
    const std::string limit = block.z > h100::largest_block.z ? fmt::format("{} in z", h100::largest_block.z)
                                                              : std::to_string(h100::max_threads_per_block);
    return BrokenLimit{bad_shape, fmt::format("its blocks have {} threads, and the limit is {}", shown(block), limit),
                       "Use more blocks of fewer threads. The order is <<<blocks, threads>>>."};
  }
  if (exceeds(grid, h100::largest_grid)) {
    return BrokenLimit{
        bad_shape, fmt::format("its grid has {} blocks, and the limit is {}", shown(grid), shown(h100::largest_grid)),
        "Let each block loop over more of the work, and look for a negative count."};
  }
  return std::nullopt;
}

}  // namespace

call::KernelAttributes initial_attributes(const emulator::KernelInfo& info, std::string_view name,
                                          std::string_view resources) {
  resources.remove_prefix(std::min(resources.find(fmt::format("entry function '{}'", name)), resources.size()));
  const unsigned registers = figure_before(resources, " registers");
  const std::size_t limit = h100::default_shared_bytes_per_block;
  return {.static_shared_bytes = info.static_shared_bytes,
          .dynamic_shared_limit = limit - std::min(limit, info.static_shared_bytes),
          .local_bytes = figure_before(resources, " bytes stack frame"),
          .max_threads = std::min(info.max_threads, warps_that_fit(registers) * warp_size),
          .registers = registers};
}

std::optional<BrokenLimit> broken_limit(const call::Launch& launch, const emulator::KernelInfo& info,
                                        const call::KernelAttributes& attributes, const DeviceSize& device) {
  if (auto broken = broken_shape(launch.grid, launch.block)) return broken;
  const std::uint64_t threads = launch.block.count();
  if (threads > info.max_threads) {
    return BrokenLimit{
        cudaErrorInvalidValue,
        fmt::format("its blocks have {} threads, and its __launch_bounds__ allow {}", threads, info.max_threads),
        "Make the two agree."};
  }
  // In a cooperative launch, blocks that fit nowhere count as too many.
  const auto or_too_large = [&](cudaError_t error) {
    return launch.is_cooperative ? cudaErrorCooperativeLaunchTooLarge : error;
  };
  if (threads > attributes.max_threads) {
    return BrokenLimit{or_too_large(cudaErrorLaunchOutOfResources),
                       fmt::format("its blocks have {} threads, and at {} registers each only {} fit", threads,
                                   attributes.registers, attributes.max_threads),
                       fmt::format("Use smaller blocks, or declare the kernel with __launch_bounds__({}).", threads)};
  }
  if (launch.dynamic_shared_bytes > attributes.dynamic_shared_limit) {
    return BrokenLimit{or_too_large(cudaErrorInvalidValue),
                       fmt::format("it asks for {} bytes of dynamic shared memory, and its limit is {}",
                                   launch.dynamic_shared_bytes, attributes.dynamic_shared_limit),
                       "Use less, or raise the limit with cudaFuncAttributeMaxDynamicSharedMemorySize."};
  }
  if (!launch.is_cooperative) return std::nullopt;
  const unsigned on_each =
      resident_blocks(device, attributes, static_cast<unsigned>(threads), launch.dynamic_shared_bytes);
  const std::uint64_t resident = std::uint64_t{on_each} * device.multiprocessors;
  if (launch.grid.count() <= resident) return std::nullopt;
  return BrokenLimit{
      cudaErrorCooperativeLaunchTooLarge,
      fmt::format("it is cooperative and has {} blocks, but only {} can be resident at once", launch.grid.count(),
                  resident),
      "Launch at most cudaOccupancyMaxActiveBlocksPerMultiprocessor() blocks for each multiprocessor, and "
      "let each block loop over its share of the work."};
}

unsigned resident_blocks(const DeviceSize& device, const call::KernelAttributes& attributes, unsigned threads,
                         std::size_t dynamic_shared_bytes) {
  constexpr std::size_t shared_unit = 128;
  if (threads > h100::max_threads_per_block || dynamic_shared_bytes > attributes.dynamic_shared_limit) return 0;
  const auto warps = static_cast<unsigned>(rounded_up(threads, warp_size) / warp_size);
  const std::size_t shared_bytes = rounded_up(attributes.static_shared_bytes + dynamic_shared_bytes, shared_unit);
  const auto by_shared_memory = static_cast<unsigned>(device.shared_bytes_per_multiprocessor /
                                                      (shared_bytes + h100::shared_bytes_reserved_per_block));
  return std::min({emulator::blocks_per_multiprocessor(warps * warp_size, shared_bytes),
                   warps_that_fit(attributes.registers) / warps, device.blocks_per_multiprocessor,
                   device.threads_per_multiprocessor / warp_size / warps, by_shared_memory});
}

}  // namespace spanlab::runtime
