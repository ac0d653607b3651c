#include "emulator/grid.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/address.hpp"

namespace spanlab::emulator {
namespace {

void grow_to(std::vector<Row>& rows, std::size_t bytes) {
  const std::size_t count = (bytes + sizeof(Row) - 1) / sizeof(Row);
  if (rows.size() >= count) return;
  Row unwritten;
  std::memset(unwritten.lanes.data(), std::to_integer<int>(garbage), sizeof unwritten.lanes);
  rows.resize(count, unwritten);
}

PerLane<std::uint32_t>& special(Warp& warp, Special which, unsigned axis = 0) {
  return warp.specials[static_cast<std::size_t>(which) + axis].lanes;
}

void fill_axes(Warp& warp, Special x, Dim3 value) {
  special(warp, x, 0).fill(value.x);
  special(warp, x, 1).fill(value.y);
  special(warp, x, 2).fill(value.z);
}

}  // namespace

Dim3 coordinates(std::uint64_t number, Dim3 extent) {
  if (number < extent.x) return {static_cast<std::uint32_t>(number), 0, 0};
  return {static_cast<std::uint32_t>(number % extent.x), static_cast<std::uint32_t>(number / extent.x % extent.y),
          static_cast<std::uint32_t>(number / extent.x / extent.y)};
}

unsigned blocks_per_multiprocessor(unsigned threads, std::size_t shared_bytes) {
  if (threads == 0 || threads > h100::max_threads_per_block) return 0;
  constexpr std::size_t shared_granule = 128;
  const std::size_t granules =
      (shared_bytes + h100::shared_bytes_reserved_per_block + shared_granule - 1) / shared_granule;
  const unsigned by_threads =
      h100::max_threads_per_multiprocessor / warp_size / ((threads + warp_size - 1) / warp_size);
  const auto by_shared = static_cast<unsigned>(h100::shared_bytes_per_multiprocessor / shared_granule / granules);
  return std::min({by_threads, by_shared, h100::max_blocks_per_multiprocessor});
}

void Warp::make_room(const Context& context) {
  for (std::size_t bank = 0; bank < stacks.size(); ++bank) {
    grow_to(stacks[bank], context.frame_begin[bank] + context.function->frame[bank]);
  }
  grow_to(local, std::size_t{context.local_begin + context.function->local_bytes} * warp_size);
}

bool Warp::choose_among_paths() {
  const Path* earliest = nullptr;
  for (const Path& path : paths) {
    if (path.state != Path::State::ready) continue;
    if (earliest == nullptr || comes_before(path.site(), earliest->site())) earliest = &path;
  }
  if (earliest == nullptr) return false;
  running = *earliest;
  std::erase_if(paths, [&](const Path& path) {
    const bool joins = path.state == Path::State::ready && path.site() == running.site();
    if (joins) running.lanes |= path.lanes;
    return joins;
  });
  return true;
}

Block::Block(const Grid& launched, unsigned resident_slot)
    : grid(&launched), slot(resident_slot), warps(launched.warps_per_block()) {
  grow_to(shared, std::size_t{launched.shared_bytes()} + sizeof(Row));
  for (unsigned index = 0; index < warps.size(); ++index) {
    Warp& warp = warps[index];
    warp.block = this;
    warp.index = index;
    warp.slot = (slot * launched.warps_per_block()) + index;
    warp.make_room(*launched.kernel.root);
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const Dim3 thread = coordinates(warp.thread(lane), launched.launch.block);
      special(warp, Special::thread_x)[lane] = thread.x;
      special(warp, Special::thread_y)[lane] = thread.y;
      special(warp, Special::thread_z)[lane] = thread.z;
    }
    fill_axes(warp, Special::block_dim_x, launched.launch.block);
    fill_axes(warp, Special::grid_dim_x, launched.launch.grid);
    special(warp, Special::warp).fill(index);
    special(warp, Special::multiprocessor).fill(slot % h100::multiprocessors);
    special(warp, Special::dynamic_shared_bytes).fill(launched.shared.front().bytes);
    const Address grid_barrier = launched.barrier != nullptr ? launched.barrier->address : 0;
    special(warp, Special::grid_barrier_high).fill(static_cast<std::uint32_t>(grid_barrier >> 32));
    special(warp, Special::grid_barrier_low).fill(static_cast<std::uint32_t>(grid_barrier));
  }
}

void Block::restart(std::uint64_t block_number) {
  number = block_number;
  grid_arrivals = grid_passes = 0;
  polls_grid = false;
  live_threads = grid->threads_per_block();
  const SharedPlace reserved = grid->shared[shared_address::reserved_variable];
  std::memset(bytes_of(shared) + reserved.offset, 0, reserved.bytes);
  const Dim3 place = coordinates(number, grid->launch.grid);
  for (Warp& warp : warps) {
    const unsigned threads = std::min(warp_size, live_threads - warp.thread(0));
    warp.alive = all_lanes >> (warp_size - threads);
    warp.paths.assign(1, {grid->kernel.root, 0, warp.alive});
    warp.steps = warp.divisions = warp.machine_steps = warp.logic_steps = warp.flops = 0;
    warp.tickets = 0;
    warp.spin = {};
    warp.follower = nullptr;
    fill_axes(warp, Special::block_x, place);
  }
}

}  // namespace spanlab::emulator
