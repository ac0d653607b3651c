/// @file
/// The values in one warp's registers, and the values that decided which way its lanes went.
#pragma once

#include <cstdint>
#include <vector>

#include "emulator/observer.hpp"
#include "observers/usefulness/value_graph.hpp"

namespace spanlab::observers {

/// A slot is read in the frame of the context that comes with it.
class RegisterValues {
 public:
  void reset();

  [[nodiscard]] Value get(const emulator::Context& context, emulator::Slot slot, unsigned lane) const {
    return emulator::contains(dependent_lanes(context, slot), lane) ? rows_[row_of(context, slot)].values[lane]
                                                                    : independent;
  }
  void set(const emulator::Context& context, emulator::Slot slot, unsigned lane, Value value);

  /// What decided that a lane runs the present instruction: the branches that it is inside of, and the guard.
  Value cause(ValueGraph& graph, emulator::Site site, unsigned lane) const;

  /// Follows an instruction that `lanes` of `path` run. A load's or an exchange's results are for the caller to set.
  void step(ValueGraph& graph, const emulator::Path& path, const emulator::Registers& registers,
            emulator::LaneMask lanes);

 private:
  struct Row {
    emulator::LaneMask dependent = 0;
    emulator::PerLane<Value> values;  ///< valid in the dependent lanes
  };

  /// Lanes that have branched on the data, and have not reached the place where both sides meet.
  struct Branch {
    const emulator::Context* context = nullptr;
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    emulator::LaneMask lanes = 0;
    emulator::PerLane<Value> outer_causes{};
  };

  static std::size_t row_of(const emulator::Context& context, emulator::Slot slot) {
    const auto bank = static_cast<std::size_t>(slot.bank);
    const std::size_t row = (context.frame_begin[bank] + slot.offset) >> std::countr_zero(emulator::row_bytes[bank]);
    return row * emulator::row_bytes.size() + bank;
  }
  [[nodiscard]] emulator::LaneMask dependent_lanes(const emulator::Context& context, emulator::Slot slot) const {
    if (!emulator::is_register(slot)) return 0;
    const std::size_t row = row_of(context, slot);
    return row < rows_.size() ? rows_[row].dependent : 0;
  }

  void compute(ValueGraph& graph, emulator::Site site, const emulator::Registers& registers, emulator::LaneMask lanes);
  void enter_branch(ValueGraph& graph, emulator::Site site, emulator::LaneMask lanes);
  void leave_branches(ValueGraph& graph, const emulator::Path& path);

  std::vector<Row> rows_;
  std::vector<Branch> branches_;  ///< the innermost comes last
  emulator::PerLane<Value> causes_{};
};

}  // namespace spanlab::observers
