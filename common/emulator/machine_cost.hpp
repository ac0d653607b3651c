/// @file
/// What an instruction of PTX costs on a GPU, for the machine model.
#pragma once

#include <cstdint>

namespace spanlab::emulator {

/// A GPU has no instruction for a division. ptxas makes about this many of one, around a reciprocal.
constexpr std::uint16_t steps_of_a_division = 17;

/// An estimate of the machine instructions that one of PTX becomes.
struct MachineCost {
  std::uint16_t steps = 1;
  std::uint16_t logic_steps = 0;  ///< those that compare, select, mask or shift right, which only one kind of unit can

  void operator+=(MachineCost other) {
    steps += other.steps;
    logic_steps += other.logic_steps;
  }
};

}  // namespace spanlab::emulator
