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

HostRaces::Use& HostRaces::use_of(Address page, Action action) {
  constexpr std::size_t most_uses = 16;
  std::vector<Use>& uses = pages_[page];
  for (auto use = uses.rbegin(); use != uses.rend() && use->serial == serial_; ++use) {
    if (use->action == action) return *use;
  }
  // Two old uses of one stream become one that ends with the earlier, which can only hide a race.
  for (std::size_t older = 0; older < uses.size() && uses.size() >= most_uses; ++older) {
    const auto next =
        std::find_if(uses.begin() + static_cast<std::ptrdiff_t>(older) + 1, uses.end(), [&](const Use& use) {
          return use.request.stream == uses[older].request.stream && use.action == uses[older].action;
        });
    if (next == uses.end()) continue;
    uses[older].bytes |= next->bytes;
    uses.erase(next);
  }
  changed_.insert(page);
  return uses.emplace_back(Use{serial_, request_, action});
}

void HostRaces::mark(const Allocation* allocation, std::size_t offset, std::size_t bytes, Action action) {
  if (!is_shared(allocation)) return;
  for (const std::size_t end = offset + bytes; offset < end;) {
    const std::size_t start = offset / page_bytes * page_bytes;
    const std::size_t stop = std::min(end, start + page_bytes);
    Use& use = use_of(allocation->address + start, action);
    if (stop - offset == page_bytes) {
      use.bytes.set();
      offset = stop;
    }
    for (; offset < stop; ++offset) use.bytes[offset - start] = true;
  }
}

void HostRaces::on_transfer(const emulator::Transfer& transfer) {
  serial_ = transfer.operation.serial;
  request_ = transfer.operation.request;
  mark(transfer.from.allocation, transfer.from.offset, transfer.bytes, Action::read);
  mark(transfer.to.allocation, transfer.to.offset, transfer.bytes, Action::write);
}

void HostRaces::on_launch_begin(const emulator::Grid& grid) {
  serial_ = grid.operation.serial;
  request_ = grid.operation.request;
  writes_for_host_ = orders_accesses_ = false;
}

void HostRaces::on_access(const emulator::Access& access) {
  if (!is_shared(access.allocation)) return;
  const emulator::MemoryForm& form = access.instruction.memory;
  const bool is_atomic = access.writes() && access.instruction.opcode != emulator::Opcode::store;
  writes_for_host_ |= access.writes();
  orders_accesses_ |= is_atomic ? form.releases() : form.order != emulator::Order::plain;
  Action action = access.writes() ? Action::write : Action::read;
  if (is_atomic) action = Action::update;
  if (access.contiguous && access.lanes == emulator::all_lanes) {
    mark(access.allocation, access.offsets[0], std::size_t{form.bytes} * emulator::warp_size, action);
    return;
  }
  for (const unsigned lane : emulator::EachLane{access.lanes})
    mark(access.allocation, access.offsets[lane], form.used_bytes, action);
}

void HostRaces::on_fence(const emulator::Warp&, emulator::LaneMask) { orders_accesses_ = true; }

void HostRaces::on_launch_end(const emulator::Grid&) {
  if (writes_for_host_ && orders_accesses_) forget();
}

void HostRaces::on_free(const Allocation& allocation) {
  const auto first = pages_.lower_bound(allocation.address);
  const auto end = pages_.lower_bound(allocation.address + allocation.bytes);
  for (auto page = first; page != end; ++page) changed_.insert(page->first);
  pages_.erase(first, end);
}

void HostRaces::forget() {
  pages_.clear();
  changed_.insert(closed_.begin(), closed_.end());
}

void HostRaces::forget_finished(const emulator::Device& device) {
  const auto is_finished = [&](const Use& use) { return device.host_has_waited_for(use.serial, use.request.stream); };
  for (auto page = pages_.begin(); page != pages_.end();) {
    if (std::erase_if(page->second, is_finished) != 0) changed_.insert(page->first);
    page = page->second.empty() ? pages_.erase(page) : std::next(page);
  }
}

bool HostRaces::open(const call::TouchSharedMemory& touch) {
  const Address page = touch.address / page_bytes * page_bytes;
  changed_.insert(page);
  if (!touch.can_end || !pages_.contains(page) || brief_openings_ == most_brief_openings) {
    pages_.erase(page);
    return false;
  }
  ++brief_openings_;
  briefly_open_.insert(page);
  return true;
}

void HostRaces::close_again() {
  changed_.insert(briefly_open_.begin(), briefly_open_.end());
  briefly_open_.clear();
}

Level HostRaces::level_of(Address page) const {
  const auto found = pages_.find(page);
  if (found == pages_.end() || briefly_open_.contains(page)) return Level::open;
  const bool is_written = std::ranges::any_of(found->second, [](const Use& use) { return use.action != Action::read; });
  return is_written ? Level::closed : Level::read_only;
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
  const auto page = pages_.find(touch.address / page_bytes * page_bytes);
  if (page == pages_.end()) return std::nullopt;
  const Use* rival = nullptr;
  for (const Use& use : page->second) {
    const bool conflicts = use.bytes[touch.address % page_bytes] && (touch.is_write || use.action != Action::read);
    if (conflicts && (rival == nullptr || use.action >= rival->action)) rival = &use;
  }
  if (rival == nullptr) return std::nullopt;

  const char* const host_did = touch.is_write ? "wrote" : "read";
  const char* const device_does = rival->action != Action::read ? "writes" : "reads";
  observers::Finding finding{
      observers::Kind::race,
      // A host may watch a counter that a kernel updates, on purpose.
      rival->action == Action::update && !touch.is_write ? observers::Severity::warning : observers::Severity::error,
      fmt::format("the host {} managed or pinned memory without waiting for the work that {} it", host_did,
                  device_does),
      {{.role = fmt::format("the host {} it", host_did), .host_call = call},
       {.role = fmt::format("this work {} it", device_does), .host_call = rival->request.call}},
      "A launch or an asynchronous copy returns before it has run. Call cudaDeviceSynchronize(), or wait for the "
      "stream that this work is on, or for an event that was recorded after it."};
  forget();
  return finding;
}

}  // namespace spanlab::runtime
