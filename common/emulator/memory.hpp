/// @file
/// Global and constant memory: allocations with wide gaps between them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "emulator/device.hpp"

namespace spanlab::emulator {

/// What memory holds before anything is written to it.
constexpr std::byte garbage{0xcd};

struct Allocation {
  enum class Kind : std::uint8_t { dynamic, variable, constant };

  std::uint32_t id = 0;  ///< rises from 0, and is never used again
  Kind kind = Kind::dynamic;
  Address address = 0;
  std::uint32_t bytes = 0;
  AllocationInfo info;
  std::byte* storage = nullptr;  ///< null once freed
  HostCall freed_by = 0;
  std::vector<std::byte> own_storage;
  std::vector<bool> journaled;  ///< by page

  [[nodiscard]] bool is_live() const { return storage != nullptr; }
  [[nodiscard]] bool holds(Address first, std::size_t count) const {
    return is_live() && first >= address && count <= bytes && first - address <= bytes - count;
  }
};

class GlobalMemory {
 public:
  /// Null if there is no room. A variable starts as zeros, anything else as garbage.
  Allocation* allocate(std::size_t bytes, Allocation::Kind kind, AllocationInfo info);
  void free(Allocation& allocation, HostCall call);

  /// The allocation, live or freed, that an address is in or within megabytes of. Null if there is none.
  [[nodiscard]] Allocation* near(Address address) const {
    const Address slot = (address - device_memory_begin) >> slot_shift;
    return slot < slots_.size() ? slots_[slot] : nullptr;
  }

  /// Between these two, every page is saved before its first change, so that a launch can be undone.
  void begin_journal() { journaling_ = true; }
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

  std::size_t find_free_slots(std::size_t count);

  std::deque<Allocation> allocations_;
  std::vector<Allocation*> slots_;
  std::size_t next_slot_ = 0;
  std::size_t live_bytes_ = 0;
  bool journaling_ = false;
  std::vector<SavedPage> journal_;
};

}  // namespace spanlab::emulator
