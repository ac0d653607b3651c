/// @file
/// Where a warp's registers live. A register is a row of 32 values, so that one loop does an instruction for a warp.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "emulator/lanes.hpp"

namespace spanlab::emulator {

/// Rows of different widths never share a bank. Lanes that are in different functions can then use the same stack,
/// as long as an instruction writes only its own lanes.
enum class Bank : std::uint8_t {
  narrow,     ///< rows of 32 uint32, for values of up to 32 bits. Bits above a register's width mean nothing
  wide,       ///< rows of 32 uint64
  predicate,  ///< one LaneMask each
  constant,   ///< immediates, read-only, in any of those three shapes
  special,    ///< %tid and its kin, read-only
};
constexpr std::size_t bank_count = 5;

/// The unit in which banks are allocated, aligned for vector instructions. A wide row takes two.
struct alignas(64) Row {
  PerLane<std::uint32_t> lanes{};
};

/// A decoded operand.
struct Slot {
  std::uint32_t offset = 0;  ///< bytes from the start of the bank
  Bank bank = Bank::constant;
  std::uint8_t bytes = 0;  ///< the register's width: 8 for a wide row, 1 to 4 for a narrow one, 0 for a predicate
  bool negated = false;    ///< a predicate written `!p`; whoever reads it applies this
};

/// The banks as the running function sees them.
struct Registers {
  std::array<std::byte*, bank_count> banks{};

  /// T is std::uint32_t or std::uint64_t, to match the slot; LaneMask for a predicate, which is one value.
  template <class T>
  [[nodiscard]] T* row(Slot slot) const {
    return reinterpret_cast<T*>(banks[static_cast<std::size_t>(slot.bank)] + slot.offset);
  }

  [[nodiscard]] LaneMask predicate(Slot slot) const { return *row<LaneMask>(slot) ^ (slot.negated ? all_lanes : 0); }

  void set_predicate(Slot slot, LaneMask value, LaneMask lanes) const {
    LaneMask& stored = *row<LaneMask>(slot);
    stored = (value & lanes) | (stored & ~lanes);
  }

  /// One lane of a row of either width. For code that need not be fast.
  [[nodiscard]] std::uint64_t get(Slot slot, unsigned lane) const {
    return slot.bytes == sizeof(std::uint64_t) ? row<std::uint64_t>(slot)[lane] : row<std::uint32_t>(slot)[lane];
  }

  void set(Slot slot, unsigned lane, std::uint64_t value) const {
    if (slot.bytes == sizeof(std::uint64_t)) {
      row<std::uint64_t>(slot)[lane] = value;
    } else {
      row<std::uint32_t>(slot)[lane] = static_cast<std::uint32_t>(value);
    }
  }
};

}  // namespace spanlab::emulator
