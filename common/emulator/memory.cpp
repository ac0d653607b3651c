#include "emulator/memory.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

namespace spanlab::emulator {
namespace {

constexpr std::uint32_t page_bytes = Allocation::page_bytes;
/// A load that the compiler widened may run this far past the bytes that it uses.
constexpr std::size_t padding_bytes = 16;
constexpr std::size_t capacity_bytes = std::size_t{16} << 30;
constexpr std::size_t no_slot = std::numeric_limits<std::size_t>::max();

/// Every thread may have a block of the heap, so a small one gets a single slot.
bool is_small_block(Allocation::Kind kind, std::size_t bytes) {
  return kind == Allocation::Kind::heap && bytes <= (std::size_t{1} << 20);
}

void start_as_garbage(Allocation& part) {
  constexpr std::uint32_t most_filled_at_once = 16 * page_bytes;
  if (part.bytes <= most_filled_at_once) {
    std::fill_n(part.storage, part.bytes, garbage);
    return;
  }
  part.unused_pages = ((part.bytes - 1) / page_bytes) + 1;
  part.unused.assign(part.unused_pages, true);
}

}  // namespace

void Allocation::prepare(std::uint32_t offset, std::uint32_t count, bool will_be_overwritten) {
  for (std::uint32_t page = offset / page_bytes; unused_pages != 0 && page * page_bytes < offset + count; ++page) {
    if (page >= unused.size() || !unused[page]) continue;
    unused[page] = false;
    --unused_pages;
    const std::uint32_t begin = page * page_bytes;
    const std::uint32_t end = std::min(begin + page_bytes, bytes);
    if (!will_be_overwritten || begin < offset || end > offset + count)
      std::fill(storage + begin, storage + end, garbage);
  }
}

Allocation* GlobalMemory::allocate(std::size_t bytes, Allocation::Kind kind, const AllocationInfo& info) {
  if (bytes > capacity_bytes - live_bytes_) return nullptr;
  // If the host has no memory left, this throws: a null pointer would make the program look at fault.
  ZeroedBytes storage(info.host_storage == nullptr ? bytes + padding_bytes : 0);
  Allocation* const first = is_small_block(kind, bytes) ? place_small_block() : place(bytes);
  if (first == nullptr) return nullptr;

  std::byte* const first_byte = info.host_storage != nullptr ? info.host_storage : storage.data();
  const Extent whole{first->address, bytes};
  for (Allocation* part : parts_of(whole)) {
    const std::size_t skipped = part->address - whole.address;
    *part = {next_id_++,
             kind,
             part->address,
             static_cast<std::uint32_t>(std::min(bytes - skipped, Allocation::most_bytes)),
             whole,
             info,
             first_byte + skipped};
    const bool is_variable = kind == Allocation::Kind::variable || kind == Allocation::Kind::constant;
    if (!is_variable && info.host_storage == nullptr) start_as_garbage(*part);
  }
  first->own_storage = std::move(storage);
  live_bytes_ += bytes;
  return first;
}

/// A kernel may allocate and free without end, so an address comes back into use, though only after many others.
Allocation* GlobalMemory::place_small_block() {
  constexpr std::size_t frees_before_reuse = std::size_t{1} << 17;
  while (freed_blocks_.size() > frees_before_reuse) {
    Allocation* const oldest = freed_blocks_.front();
    freed_blocks_.pop_front();
    if (near(oldest->address) == oldest) return oldest;
  }
  const std::size_t slot = claim_slots(1);
  if (slot == no_slot) return nullptr;
  const Address middle = device_memory_begin + (slot << slot_shift) + (Address{1} << (slot_shift - 1));
  return slots_[slot] = &allocations_.emplace_back(Allocation{.address = middle});
}

/// One slot stays empty on each side, so that a stray index lands near its own allocation and in no other.
Allocation* GlobalMemory::place(std::size_t bytes) {
  const std::size_t count = (bytes >> slot_shift) + 3;
  const std::size_t first_slot = claim_slots(count);
  if (first_slot == no_slot) return nullptr;
  const Address begin = device_memory_begin + ((first_slot + 1) << slot_shift);
  Allocation* part = &allocations_.emplace_back(Allocation{.address = begin});
  for (std::size_t slot = first_slot; slot < first_slot + count; ++slot) {
    const Address address = device_memory_begin + (slot << slot_shift);
    if (address == part->address + Allocation::most_bytes && address < begin + bytes) {
      part = &allocations_.emplace_back(Allocation{.address = address});
    }
    slots_[slot] = part;
  }
  return slots_[first_slot];
}

/// Addresses are used again only when the whole space has gone round, so freed memory stays invalid.
std::size_t GlobalMemory::claim_slots(std::size_t count) {
  constexpr std::size_t all_slots = (device_memory_end - device_memory_begin) >> slot_shift;
  std::size_t run = 0;
  for (std::size_t tried = 0, slot = next_slot_; tried < all_slots + count; ++tried, ++slot) {
    if (slot == all_slots) slot = run = 0;
    const Allocation* const holder = slot < slots_.size() ? slots_[slot] : nullptr;
    const bool is_taken = holder != nullptr && (holder->is_live() || holder->own_storage.size() != 0);
    run = is_taken ? 0 : run + 1;
    if (run != count) continue;
    next_slot_ = slot + 1;
    slots_.resize(std::max(slots_.size(), next_slot_));
    return next_slot_ - count;
  }
  return no_slot;
}

std::vector<Allocation*> GlobalMemory::parts_of(Extent range) const {
  std::vector<Allocation*> parts{near(range.address)};
  while (parts.back()->address + Allocation::most_bytes < range.address + range.bytes) {
    parts.push_back(near(parts.back()->address + Allocation::most_bytes));
  }
  return parts;
}

std::vector<Allocation*> GlobalMemory::heap_blocks() {
  std::vector<Allocation*> blocks;
  for (Allocation& part : allocations_) {
    if (part.kind == Allocation::Kind::heap && part.is_live() && part.address == part.whole.address)
      blocks.push_back(&part);
  }
  return blocks;
}

void GlobalMemory::free(Allocation& first, HostCall call) {
  const bool may_be_undone = journaling_ && first.id < first_journaled_id_;
  for (Allocation* part : parts_of(first.whole)) {
    part->storage = nullptr;
    part->freed_by = call;
    if (may_be_undone) continue;
    part->journaled = std::vector<bool>();
    part->unused = std::vector<bool>();
  }
  if (may_be_undone) {
    freed_in_journal_.push_back(&first);
    return;
  }
  live_bytes_ -= first.whole.bytes;
  first.own_storage = {};
  if (is_small_block(first.kind, first.whole.bytes)) freed_blocks_.push_back(&first);
}

void GlobalMemory::begin_journal() {
  journaling_ = true;
  first_journaled_id_ = next_id_;
}

void GlobalMemory::save_page_of(Allocation& allocation, std::uint32_t offset) {
  if (allocation.kind == Allocation::Kind::heap && allocation.id >= first_journaled_id_) return;
  const std::uint32_t page = offset / page_bytes;
  if (allocation.journaled.empty()) allocation.journaled.resize((allocation.bytes / page_bytes) + 1);
  if (allocation.journaled[page]) return;
  allocation.journaled[page] = true;
  const std::uint32_t begin = page * page_bytes;
  const std::byte* first = allocation.storage + begin;
  journal_.push_back({&allocation, begin, {first, first + std::min(page_bytes, allocation.bytes - begin)}});
}

void GlobalMemory::roll_back() {
  journaling_ = false;
  for (Allocation* first : std::exchange(freed_in_journal_, {})) {
    first->freed_at = {};
    for (Allocation* part : parts_of(first->whole))
      part->storage = first->own_storage.data() + (part->address - first->address);
  }
  for (const SavedPage& page : journal_) {
    std::ranges::copy(page.bytes, page.allocation->storage + page.offset);
    page.allocation->journaled[page.offset / page_bytes] = false;
  }
  journal_.clear();
  if (next_id_ == first_journaled_id_) return;
  for (Allocation* block : heap_blocks()) {
    if (block->id >= first_journaled_id_) free(*block, 0);
  }
}

}  // namespace spanlab::emulator
