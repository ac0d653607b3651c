#include "runtime/server/host_races.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace spanlab::runtime {
namespace {

using emulator::Allocation;
using Level = Protection::Level;

bool is_shared(const Allocation* allocation) {
  return allocation != nullptr && allocation->info.host_storage != nullptr;
}

}  // namespace

HostRaces::Page& HostRaces::page_at(const Allocation& allocation, std::size_t start) {
  Page& page = pages_[allocation.address + start];
  page.bytes = std::min(page_bytes, allocation.bytes - start);
  page.is_whole_allocation = page.bytes == allocation.bytes;
  changed_.insert(allocation.address + start);
  return page;
}

void HostRaces::mark(const Allocation* allocation, std::size_t offset, std::size_t bytes, Use use) {
  if (!is_shared(allocation)) return;
  for (const std::size_t end = offset + bytes; offset < end;) {
    const std::size_t start = offset / page_bytes * page_bytes;
    Page& page = page_at(*allocation, start);
    (use == read ? page.reader : page.writer) = work_;
    page.is_written |= use != read;
    for (const std::size_t stop = std::min(end, start + page_bytes); offset < stop; ++offset)
      page.uses[offset - start] |= use;
  }
}

void HostRaces::on_transfer(const emulator::Transfer& transfer) {
  work_ = transfer.operation.request.call;
  mark(transfer.from.allocation, transfer.from.offset, transfer.bytes, read);
  mark(transfer.to.allocation, transfer.to.offset, transfer.bytes, written);
}

void HostRaces::on_launch_begin(const emulator::Grid& grid) { work_ = grid.launch.request.call; }

void HostRaces::on_access(const emulator::Access& access) {
  if (!is_shared(access.allocation)) return;
  const emulator::MemoryForm& form = access.instruction.memory;
  const bool is_atomic = access.writes() && access.instruction.opcode != emulator::Opcode::store;
  may_signal_ |= is_atomic ? form.releases() : form.order != emulator::Order::plain;
  Use use = access.writes() ? written : read;
  if (is_atomic) use = updated;
  if (access.contiguous && access.lanes == emulator::all_lanes) {
    mark(access.allocation, access.offsets[0], std::size_t{form.bytes} * emulator::warp_size, use);
    return;
  }
  for (const unsigned lane : emulator::EachLane{access.lanes})
    mark(access.allocation, access.offsets[lane], form.bytes, use);
}

void HostRaces::on_fence(const emulator::Warp&, emulator::LaneMask) { may_signal_ = true; }

void HostRaces::on_launch_end(const emulator::Grid&) {
  if (std::exchange(may_signal_, false)) forget();
}

void HostRaces::on_free(const Allocation& allocation) {
  if (is_shared(&allocation)) forget();
}

void HostRaces::forget() {
  pages_.clear();
  changed_ = closed_;
}

/// A system call on a closed page fails instead of faulting. So a page stays open if the work used only one end of it:
/// the host may be reading the next chunk of a file into the other.
Level HostRaces::level_of(Address page) const {
  const auto found = pages_.find(page);
  if (found == pages_.end()) return Level::open;
  const Page& used = found->second;
  if (!used.is_whole_allocation && (used.uses.front() == 0 || used.uses[used.bytes - 1] == 0)) return Level::open;
  return used.is_written ? Level::closed : Level::read_only;
}

std::vector<Protection> HostRaces::take_changes() {
  std::vector<Protection> changes;
  for (const Address page : std::exchange(changed_, {})) {
    const Level level = level_of(page);
    if (level == Level::open) {
      closed_.erase(page);
    } else {
      closed_.insert(page);
    }
    if (!changes.empty() && changes.back().level == level && changes.back().address + changes.back().bytes == page) {
      changes.back().bytes += page_bytes;
    } else {
      changes.push_back({page, page_bytes, level});
    }
  }
  return changes;
}

std::optional<observers::Finding> HostRaces::judge(const call::TouchSharedMemory& touch, emulator::HostCall call) {
  const Address start = touch.address / page_bytes * page_bytes;
  changed_.insert(start);
  const auto entry = pages_.extract(start);
  if (!entry) return std::nullopt;
  const Page& page = entry.mapped();
  const std::uint8_t uses = page.uses[touch.address - start];
  const bool device_writes = (uses & (written | updated)) != 0;
  if (!device_writes && (uses == 0 || !touch.is_write)) return std::nullopt;

  const char* const host_did = touch.is_write ? "wrote" : "read";
  const char* const device_does = device_writes ? "writes" : "reads";
  observers::Finding finding{
      observers::Kind::race,
      // A host may watch a counter that a kernel updates, on purpose.
      (uses & updated) != 0 && !touch.is_write ? observers::Severity::warning : observers::Severity::error,
      fmt::format("the host {} managed or pinned memory without waiting for the work that {} it", host_did,
                  device_does),
      {{.role = fmt::format("the host {} it", host_did), .host_call = call},
       {.role = fmt::format("this work {} it", device_does), .host_call = device_writes ? page.writer : page.reader}},
      "A launch or an asynchronous copy returns before it has run. Call cudaDeviceSynchronize(), or wait for its "
      "stream "
      "or an event, first."};
  forget();
  return finding;
}

}  // namespace spanlab::runtime
