/// @file
/// Global and constant memory: allocations with wide gaps between them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "emulator/context.hpp"
#include "emulator/device.hpp"
#include "emulator/zeroed_bytes.hpp"

namespace spanlab::emulator {

/// What memory holds before anything is written to it.
constexpr std::byte garbage{0xcd};

/// Offsets have 32 bits everywhere, so a very large allocation is several of these, whose addresses and storage follow
/// each other. No aligned access lies in two.
struct Allocation {
  enum class Kind : std::uint8_t { dynamic, variable, constant, heap };
  static constexpr std::size_t most_bytes = std::size_t{1} << 31;
  static constexpr std::uint32_t page_bytes = 4096;

  std::uint32_t id = 0;  ///< rises from 0, and is never used again
  Kind kind = Kind::dynamic;
  Address address = 0;
  std::uint32_t bytes = 0;
  Extent whole;  ///< all the parts
  AllocationInfo info;
  std::byte* storage = nullptr;  ///< null once freed
  HostCall freed_by = 0;
  Site allocated_at;  ///< by device code
  Site freed_at;
  ZeroedBytes own_storage;
  std::vector<bool> journaled;  ///< by page
  /// A page is given its garbage only when it is first used, so that the others take no memory.
  std::vector<bool> unused;
  std::uint32_t unused_pages = 0;

  [[nodiscard]] bool is_live() const { return storage != nullptr; }
  /// Whether the range is inside the whole allocation.
  [[nodiscard]] bool holds(Address first, std::size_t count) const {
    return is_live() && first >= whole.address && count <= whole.bytes && first - whole.address <= whole.bytes - count;
  }
  /// Call it before a range of `storage` is used.
  void prepare(std::uint32_t offset, std::uint32_t count, bool will_be_overwritten = false);
};

class GlobalMemory {
 public:
  /// The first part; null if there is no room. A variable starts as zeros, anything else as garbage.
  Allocation* allocate(std::size_t bytes, Allocation::Kind kind, const AllocationInfo& info);
  /// Frees all the parts.
  void free(Allocation& first, HostCall call);
  [[nodiscard]] std::vector<Allocation*> parts_of(Extent range) const;
  /// The first part of each that device code has allocated and not freed.
  std::vector<Allocation*> heap_blocks();

  /// The allocation, live or freed, that an address is in or within megabytes of. Null if there is none.
  [[nodiscard]] Allocation* near(Address address) const {
    const Address slot = (address - device_memory_begin) >> slot_shift;
    return slot < slots_.size() ? slots_[slot] : nullptr;
  }

  /// Between these two, every page is saved before its first change, and so is every allocation and free, so that a
  /// launch can be undone.
  void begin_journal();
  void roll_back();
  [[nodiscard]] bool is_journaling() const { return journaling_; }
  void save_page_of(Allocation& allocation, std::uint32_t offset);

 private:
  static constexpr unsigned slot_shift = 24;

  struct SavedPage {
    Allocation* allocation;
    std::uint32_t offset;
    std::vector<std::byte> bytes;
  };

  Allocation* place_small_block();
  Allocation* place(std::size_t bytes);
  std::size_t claim_slots(std::size_t count);

  std::deque<Allocation> allocations_;
  std::vector<Allocation*> slots_;
  std::deque<Allocation*> freed_blocks_;  ///< small ones of the heap, oldest first
  std::size_t next_slot_ = 0;
  std::size_t live_bytes_ = 0;
  std::uint32_t next_id_ = 0;

  bool journaling_ = false;
  std::uint32_t first_journaled_id_ = 0;
  std::vector<SavedPage> journal_;
  std::vector<Allocation*> freed_in_journal_;
};

}  // namespace spanlab::emulator
