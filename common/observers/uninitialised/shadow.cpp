#include "observers/uninitialised/shadow.hpp"

#include <utility>

namespace spanlab::observers {

using namespace emulator;

namespace {

constexpr std::size_t max_sources = std::tuple_size_v<decltype(Computation::sources)>;
constexpr std::size_t max_results = std::tuple_size_v<decltype(Computation::results)>;

/// The undefined bits of a result, for every flow but Flow::moved.
std::uint64_t spread(const Computation& computation, const std::array<Taint, max_sources>& taints,
                     const Registers& registers, unsigned lane) {
  std::uint64_t any = 0;
  for (const Taint& taint : taints) any |= taint.bits;
  switch (computation.flow) {
    case Flow::bitwise: return any;
    case Flow::upward: return any | (0 - any);
    case Flow::bit_and:
    case Flow::bit_or:
      // A defined 0 settles an AND, and a defined 1 an OR. That is how a bit field is filled in.
      for (unsigned index = 0; index < computation.source_count; ++index) {
        const std::uint64_t value = value_of(registers, computation.sources[index], lane);
        any &= taints[index].bits | (computation.flow == Flow::bit_and ? value : ~value);
      }
      return any;
    default: return all_bits;
  }
}

/// Rows in which a handler can be run on taint in place of values.
class Scratch {
 public:
  Scratch() { registers_.banks.fill(reinterpret_cast<std::byte*>(rows_.data())); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  Slot next(Slot like) { return {static_cast<std::uint32_t>(2 * sizeof(Row) * used_++), like.bank, like.bytes}; }
  [[nodiscard]] const Registers& registers() const { return registers_; }

 private:
  std::array<Row, 2 * (max_sources + max_results)> rows_;
  Registers registers_;
  std::size_t used_ = 0;
};

}  // namespace

void ShadowMemory::reset(std::size_t bytes, bool is_defined) {
  // The slack lets bits() take eight bytes anywhere.
  changes_.clear(bytes + sizeof all_bits);
  first_state_ = is_defined ? 0 : all_bits;
  has_origins_ = false;
}

void ShadowMemory::grow(std::size_t bytes) {
  if (changes_.size() >= bytes + sizeof all_bits) return;
  const ZeroedBytes old_changes =
      std::exchange(changes_, ZeroedBytes(std::max(bytes + sizeof all_bits, 2 * changes_.size())));
  std::copy_n(old_changes.data(), old_changes.size(), changes_.data());
  if (!has_origins_) return;
  const ZeroedBytes old_origins = std::exchange(origins_, {});
  make_origins();
  std::copy_n(old_origins.data(), old_origins.size(), origins_.data());
}

void ShadowMemory::make_origins() {
  origins_.clear(((changes_.size() / origin_bytes) + 1) * sizeof(Origin));
  has_origins_ = true;
}

void ShadowRegisters::reset() {
  if (!is_clean()) std::ranges::fill(tainted_lanes_, 0);
  tainted_rows_ = 0;
}

Taint ShadowRegisters::get(const Context& context, Slot slot, unsigned lane) const {
  if (!contains(tainted(context, slot), lane)) return {};
  Taint taint = taints_[row_of(context, slot)][lane];
  taint.bits &= bits_of(slot);
  return taint;
}

void ShadowRegisters::set(const Context& context, Slot slot, unsigned lane, Taint taint) {
  if ((taint.bits & bits_of(slot)) == 0) {
    define(context, slot, lane_bit(lane));
    return;
  }
  const std::size_t row = row_of(context, slot);
  if (row >= tainted_lanes_.size()) {
    tainted_lanes_.resize(row + 1);
    taints_.resize(row + 1);
  }
  if (tainted_lanes_[row] == 0) ++tainted_rows_;
  tainted_lanes_[row] |= lane_bit(lane);
  taints_[row].resize(warp_size);
  taints_[row][lane] = {taint.bits & bits_of(slot), taint.origin};
}

void ShadowRegisters::define_frame(const Context& context, LaneMask lanes) {
  for (std::size_t bank = 0; bank < row_bytes.size() && !is_clean(); ++bank) {
    for (std::uint32_t offset = 0; offset < context.function->frame[bank]; offset += row_bytes[bank]) {
      define(context, {offset, static_cast<Bank>(bank)}, lanes);
    }
  }
}

void ShadowRegisters::compute(const Context& context, const Instruction& instruction, const Registers& registers,
                              LaneMask lanes) {
  const Computation& computation = instruction.operands;
  LaneMask affected = 0;
  for (const Slot slot : instruction.sources()) affected |= tainted(context, slot) & lanes;
  for (const Slot slot : instruction.results()) define(context, slot, lanes & ~affected);
  if (affected == 0) return;
  if (computation.flow == Flow::moved) {
    move_bits(context, computation, registers, affected);
    return;
  }
  for (const unsigned lane : EachLane{affected}) {
    std::array<Taint, max_sources> taints{};
    Origin origin;
    bool has_zero_factor = false;
    for (std::size_t index = computation.source_count; index-- > 0;) {
      taints[index] = get(context, computation.sources[index], lane);
      if (taints[index].bits != 0) origin = taints[index].origin;
      const Slot slot = computation.sources[index];
      has_zero_factor |=
          instruction.is_product && taints[index].bits == 0 && (value_of(registers, slot, lane) & bits_of(slot)) == 0;
    }
    if (computation.flow <= Flow::upward) origin.was_computed_with = true;
    origin.is_chosen_pointer = origin.is_chosen_pointer && instruction.is_copy;
    const std::uint64_t bits = has_zero_factor ? 0 : spread(computation, taints, registers, lane);
    for (const Slot slot : instruction.results()) set(context, slot, lane, {bits, origin});
  }
}

/// The instruction only moves bits, so running it on the taint moves the taint the same way.
void ShadowRegisters::move_bits(const Context& context, const Computation& computation, const Registers& registers,
                                LaneMask lanes) {
  Scratch scratch;
  Computation shadow = computation;
  PerLane<Origin> origins;
  LaneMask badly_steered = 0;
  for (unsigned index = 0; index < computation.source_count; ++index) {
    const Slot slot = computation.sources[index];
    const bool steers = ((computation.steering >> index) & 1U) != 0;
    shadow.sources[index] = scratch.next(slot);
    for (const unsigned lane : EachLane{lanes}) {
      const Taint taint = get(context, slot, lane);
      set_value(scratch.registers(), shadow.sources[index], lane,
                steers ? value_of(registers, slot, lane) : taint.bits);
      if (taint.bits == 0) continue;
      origins[lane] = taint.origin;
      origins[lane].is_chosen_pointer = steers && slot.bytes == 0 && computation.results[0].bank == Bank::wide;
      if (steers) badly_steered |= lane_bit(lane);
    }
  }
  for (unsigned index = 0; index < computation.result_count; ++index) {
    shadow.results[index] = scratch.next(computation.results[index]);
  }
  shadow.execute(shadow, scratch.registers(), lanes);
  for (unsigned index = 0; index < computation.result_count; ++index) {
    for (const unsigned lane : EachLane{lanes}) {
      const std::uint64_t moved = value_of(scratch.registers(), shadow.results[index], lane);
      set(context, computation.results[index], lane, {contains(badly_steered, lane) ? all_bits : moved, origins[lane]});
    }
  }
}

}  // namespace spanlab::observers
