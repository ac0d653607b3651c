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

class ShadowMemory {
 public:
  void reset(std::size_t bytes, bool is_defined) {
    // The slack lets read() take eight bytes anywhere.
    undefined_.assign(bytes + sizeof all_bits, is_defined ? 0 : undefined_byte);
    origins_.clear();
  }
  void grow(std::size_t bytes) {
    if (undefined_.size() < bytes + sizeof all_bits) undefined_.resize(bytes + sizeof all_bits, undefined_byte);
  }

  [[nodiscard]] std::uint64_t bits(std::uint32_t offset, unsigned bytes) const {
    std::uint64_t word = 0;
    std::memcpy(&word, &undefined_[offset], sizeof word);
    return word & low_bytes(bytes);
  }
  [[nodiscard]] Origin origin(std::uint32_t offset) const {
    return offset / origin_bytes < origins_.size() ? origins_[offset / origin_bytes] : Origin{};
  }
  [[nodiscard]] bool is_defined(std::uint32_t offset, std::uint32_t bytes) const {
    std::uint8_t any = 0;
    const std::uint8_t* first = &undefined_[offset];
    for (std::size_t byte = 0; byte < bytes; ++byte) any |= first[byte];
    return any == 0;
  }

  void define(std::uint32_t offset, std::uint32_t bytes) { std::memset(&undefined_[offset], 0, bytes); }
  /// As if nothing had ever written there.
  void undefine(std::uint32_t offset, std::uint32_t bytes) {
    std::memset(&undefined_[offset], undefined_byte, bytes);
    const std::size_t end = std::min<std::size_t>((offset + bytes) / origin_bytes, origins_.size());
    for (std::size_t word = offset / origin_bytes; word < end; ++word) origins_[word] = {};
  }
  /// At most eight bytes.
  void write(std::uint32_t offset, unsigned bytes, Taint taint) {
    std::memcpy(&undefined_[offset], &taint.bits, bytes);
    if ((taint.bits & low_bytes(bytes)) == 0) return;
    if (origins_.size() * origin_bytes < undefined_.size()) origins_.resize((undefined_.size() / origin_bytes) + 1);
    for (std::uint32_t word = offset / origin_bytes; word <= (offset + bytes - 1) / origin_bytes; ++word) {
      origins_[word] = taint.origin;
    }
  }

 private:
  static constexpr std::uint8_t undefined_byte = 0xff;
  static constexpr std::uint32_t origin_bytes = 4;

  std::vector<std::uint8_t> undefined_;
  std::vector<Origin> origins_;  ///< by word; empty until an undefined value is stored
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
  std::vector<emulator::PerLane<Taint>> taints_;  ///< valid only for tainted lanes
  std::size_t tainted_rows_ = 0;
};

}  // namespace spanlab::observers
