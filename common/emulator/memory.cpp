#include "emulator/memory.hpp"

#include <algorithm>
#include <limits>
#include <new>
#include <utility>

namespace spanlab::emulator {
namespace {

constexpr std::uint32_t page_bytes = 4096;
/// A load that the compiler widened may run this far past the bytes that it uses.
constexpr std::size_t padding_bytes = 16;
constexpr std::size_t max_allocation_bytes = std::numeric_limits<std::uint32_t>::max() - page_bytes;
constexpr std::size_t capacity_bytes = std::size_t{16} << 30;
constexpr std::size_t no_slot = std::numeric_limits<std::size_t>::max();

}  // namespace

Allocation* GlobalMemory::allocate(std::size_t bytes, Allocation::Kind kind, AllocationInfo info) {
  if (bytes > max_allocation_bytes || live_bytes_ + bytes > capacity_bytes) return nullptr;
  // One slot stays empty on each side, so that a stray index lands near its own allocation and in no other.
  const std::size_t slot_count = (bytes >> slot_shift) + 3;
  const std::size_t first_slot = find_free_slots(slot_count);
  if (first_slot == no_slot) return nullptr;

  std::vector<std::byte> storage;
  // If the host has no memory left, this throws: a null pointer would make the program look at fault.
  if (info.host_storage == nullptr) {
    storage.assign(bytes + padding_bytes, kind == Allocation::Kind::dynamic ? garbage : std::byte{0});
  }
  Allocation& allocation = allocations_.emplace_back();
  allocation.id = static_cast<std::uint32_t>(allocations_.size() - 1);
  allocation.kind = kind;
  allocation.address = device_memory_begin + ((first_slot + 1) << slot_shift);
  allocation.bytes = static_cast<std::uint32_t>(bytes);
  allocation.own_storage = std::move(storage);
  allocation.storage = info.host_storage != nullptr ? info.host_storage : allocation.own_storage.data();
  allocation.info = std::move(info);

  next_slot_ = first_slot + slot_count;
  slots_.resize(std::max(slots_.size(), next_slot_));
  std::fill_n(slots_.begin() + static_cast<std::ptrdiff_t>(first_slot), slot_count, &allocation);
  live_bytes_ += bytes;
  return &allocation;
}

/// Addresses are used again only when the whole space has gone round, so freed memory stays invalid.
std::size_t GlobalMemory::find_free_slots(std::size_t count) {
  constexpr std::size_t all_slots = (device_memory_end - device_memory_begin) >> slot_shift;
  std::size_t run = 0;
  for (std::size_t tried = 0, slot = next_slot_; tried < all_slots + count; ++tried, ++slot) {
    if (slot == all_slots) slot = run = 0;
    const bool is_taken = slot < slots_.size() && slots_[slot] != nullptr && slots_[slot]->is_live();
    run = is_taken ? 0 : run + 1;
    if (run == count) return slot + 1 - count;
  }
  return no_slot;
}

void GlobalMemory::free(Allocation& allocation, HostCall call) {
  live_bytes_ -= allocation.bytes;
  allocation.storage = nullptr;
  allocation.freed_by = call;
  allocation.own_storage = std::vector<std::byte>();
  allocation.journaled = std::vector<bool>();
}

void GlobalMemory::save_page_of(Allocation& allocation, std::uint32_t offset) {
  const std::uint32_t page = offset / page_bytes;
  if (allocation.journaled.empty()) allocation.journaled.resize((allocation.bytes / page_bytes) + 1);
  if (allocation.journaled[page]) return;
  allocation.journaled[page] = true;
  const std::uint32_t begin = page * page_bytes;
  const std::byte* first = allocation.storage + begin;
  journal_.push_back({&allocation, begin, {first, first + std::min(page_bytes, allocation.bytes - begin)}});
}

void GlobalMemory::roll_back() {
  for (const SavedPage& page : journal_) {
    std::ranges::copy(page.bytes, page.allocation->storage + page.offset);
    page.allocation->journaled[page.offset / page_bytes] = false;
  }
  journal_.clear();
  journaling_ = false;
}

}  // namespace spanlab::emulator
