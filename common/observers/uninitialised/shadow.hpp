/// @file
/// Which bits of memory and registers were never given a value, and where that began.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <vector>

#include "emulator/observer.hpp"

namespace spanlab::observers {

struct Origin {
  /// Numbers the read that first took the value. 0 is memory that nothing has written or read.
  std::uint32_t source : 30 = 0;
  bool was_computed_with : 1 = false;  ///< and not only copied, as a struct's padding is
  /// It is one of two sound addresses, as the reference that std::max returns is. A load through it is undefined.
  bool is_chosen_pointer : 1 = false;
  std::uint32_t index = 0;  ///< the element that was read, or the absent lane
};

/// A value's undefined bits.
struct Taint {
  std::uint64_t bits = 0;
  Origin origin;
};

constexpr std::uint64_t all_bits = ~std::uint64_t{0};

constexpr std::uint64_t low_bytes(unsigned count) {
  return count >= sizeof all_bits ? all_bits : ~(all_bits << (count * 8));
}

/// A predicate counts as one bit.
constexpr std::uint64_t bits_of(emulator::Slot slot) { return slot.bytes == 0 ? 1 : low_bytes(slot.bytes); }

inline std::uint64_t value_of(const emulator::Registers& registers, emulator::Slot slot, unsigned lane) {
  return slot.bytes == 0 ? (registers.predicate(slot) >> lane) & 1U : registers.get(slot, lane);
}

inline void set_value(const emulator::Registers& registers, emulator::Slot slot, unsigned lane, std::uint64_t value) {
  if (slot.bytes == 0) {
    registers.set_predicate(slot, value != 0 ? emulator::all_lanes : 0, emulator::lane_bit(lane));
  } else {
    registers.set(slot, lane, value);
  }
}

/// It stores how each bit differs from its first state, so that only what has changed takes memory.
class ShadowMemory {
 public:
  void reset(std::size_t bytes, bool is_defined);
  /// For memory that starts undefined.
  void grow(std::size_t bytes);

  [[nodiscard]] std::uint64_t bits(std::uint32_t offset, unsigned bytes) const {
    std::uint64_t word = 0;
    std::memcpy(&word, changes_.data() + offset, sizeof word);
    return (word ^ first_state_) & low_bytes(bytes);
  }
  [[nodiscard]] Origin origin(std::uint32_t offset) const {
    return has_origins_ ? origins()[offset / origin_bytes] : Origin{};
  }
  [[nodiscard]] bool is_defined(std::uint32_t offset, std::uint32_t bytes) const {
    std::byte any{};
    const std::byte* first = changes_.data() + offset;
    for (std::size_t byte = 0; byte < bytes; ++byte) any |= first[byte] ^ static_cast<std::byte>(first_state_);
    return any == std::byte{};
  }

  void define(std::uint32_t offset, std::uint32_t bytes) {
    std::memset(changes_.data() + offset, static_cast<std::uint8_t>(first_state_), bytes);
  }
  /// As if nothing had ever written there.
  void undefine(std::uint32_t offset, std::uint32_t bytes) {
    std::memset(changes_.data() + offset, static_cast<std::uint8_t>(~first_state_), bytes);
    if (has_origins_)
      std::fill(origins() + (offset / origin_bytes), origins() + ((offset + bytes) / origin_bytes), Origin{});
  }
  /// At most eight bytes.
  void write(std::uint32_t offset, unsigned bytes, Taint taint) {
    const std::uint64_t change = taint.bits ^ first_state_;
    std::memcpy(changes_.data() + offset, &change, bytes);
    if ((taint.bits & low_bytes(bytes)) == 0) return;
    if (!has_origins_) make_origins();
    for (std::uint32_t word = offset / origin_bytes; word <= (offset + bytes - 1) / origin_bytes; ++word) {
      origins()[word] = taint.origin;
    }
  }

 private:
  static constexpr std::uint32_t origin_bytes = 4;

  [[nodiscard]] Origin* origins() const { return reinterpret_cast<Origin*>(origins_.data()); }
  void make_origins();

  std::uint64_t first_state_ = all_bits;  ///< the undefined bits of every word
  emulator::ZeroedBytes changes_;
  emulator::ZeroedBytes origins_;  ///< by word
  bool has_origins_ = false;       ///< not until an undefined value is stored
};

/// One warp's. A slot is read in the frame of the context that comes with it.
class ShadowRegisters {
 public:
  void reset();
  [[nodiscard]] bool is_clean() const { return tainted_rows_ == 0; }

  /// The lanes in which a slot has undefined bits.
  [[nodiscard]] emulator::LaneMask tainted(const emulator::Context& context, emulator::Slot slot) const {
    if (!emulator::is_register(slot)) return 0;
    const std::size_t row = row_of(context, slot);
    return row < tainted_lanes_.size() ? tainted_lanes_[row] : 0;
  }
  [[nodiscard]] Taint get(const emulator::Context& context, emulator::Slot slot, unsigned lane) const;
  void set(const emulator::Context& context, emulator::Slot slot, unsigned lane, Taint taint);

  void define(const emulator::Context& context, emulator::Slot slot, emulator::LaneMask lanes) {
    const emulator::LaneMask before = tainted(context, slot);
    if ((before & lanes) == 0) return;
    tainted_lanes_[row_of(context, slot)] = before & ~lanes;
    if ((before & ~lanes) == 0) --tainted_rows_;
  }

  void define_frame(const emulator::Context& context, emulator::LaneMask lanes);

  /// Passes taint from a computation's sources to its results. Call it before the computation runs.
  void compute(const emulator::Context& context, const emulator::Instruction& instruction,
               const emulator::Registers& registers, emulator::LaneMask lanes);

 private:
  /// The three banks take turns.
  static std::size_t row_of(const emulator::Context& context, emulator::Slot slot) {
    constexpr std::array shifts = {std::countr_zero(emulator::row_bytes[0]), std::countr_zero(emulator::row_bytes[1]),
                                   std::countr_zero(emulator::row_bytes[2])};
    const auto bank = static_cast<std::size_t>(slot.bank);
    return (((context.frame_begin[bank] + slot.offset) >> shifts[bank]) * shifts.size()) + bank;
  }

  void move_bits(const emulator::Context& context, const emulator::Computation& computation,
                 const emulator::Registers& registers, emulator::LaneMask lanes);

  std::vector<emulator::LaneMask> tainted_lanes_;
  std::vector<std::vector<Taint>> taints_;  ///< by row and lane, made on demand; valid only for tainted lanes
  std::size_t tainted_rows_ = 0;
};

}  // namespace spanlab::observers
