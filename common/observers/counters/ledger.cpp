#include "observers/counters/ledger.hpp"

#include <utility>

#include "observers/counters/counters.hpp"
#include "observers/naming.hpp"

namespace spanlab::observers {

using namespace emulator;

namespace {

bool is_on_device(TransferEnd end) { return end.allocation != nullptr && end.allocation->info.host_storage == nullptr; }

std::uint64_t sectors_of(TransferEnd end, std::uint32_t bytes) {
  if (end.allocation == nullptr) return 0;
  return ((end.offset + bytes - 1) / sector_bytes) - (end.offset / sector_bytes) + 1;
}

/// The first line of the kernel's own, or the launch for a library's kernel.
Location location_of_kernel(const Grid& grid) {
  for (const std::vector<ptx::SourceLine>& origin : grid.kernel.root->function->origins) {
    if (origin.empty()) continue;
    const SourcePlace place = grid.program.place(origin.back());
    if (place.in_library) break;
    return {std::string(place.file), place.line, "the kernel"};
  }
  return location_of(grid.launch.request.call, "launched from here");
}

}  // namespace

/// A copy moves all its bytes at once: one step of span.
void Ledger::on_transfer(const Transfer& transfer) {
  const std::uint64_t steps = std::exchange(transfer_continues_, false) ? 0 : 1;
  Counts copy{.instruction_span = steps, .queued_span = steps};
  copy.traffic_read = sectors_of(transfer.from, transfer.bytes) * sector_bytes;
  copy.traffic_written = sectors_of(transfer.to, transfer.bytes) * sector_bytes;
  copy.traffic = copy.traffic_read + copy.traffic_written;
  copy.sectors = copy.traffic / sector_bytes;
  if (!transfer.is_fill && !is_on_device(transfer.to)) copy.bytes_to_host = transfer.bytes;
  if (!transfer.is_fill && !is_on_device(transfer.from)) copy.bytes_from_host = transfer.bytes;
  accumulate(total_, copy);
  last_transfer_ = copy;
}

void Ledger::on_launch_end(const Grid& grid) {
  const auto [entry, is_new] = kernel_numbers_.try_emplace(grid.launch.kernel, kernels_.size());
  if (is_new) {
    kernels_.push_back({ptx::demangle(grid.launch.kernel), location_of_kernel(grid)});
  }
  streams_.insert(grid.launch.request.stream);
  launch_.streams = streams_.size();
  last_kernel_ = entry->second;
  accumulate(kernels_[last_kernel_].counts, launch_);
  accumulate(total_, launch_);
  last_launch_ = std::exchange(launch_, {});
}

}  // namespace spanlab::observers
