/// @file
/// Grades a mutant of a right solution.
#pragma once

#include <cstdint>
#include <optional>

#include "grading/mutation/mutants.hpp"
#include "run/emulated/task_program.hpp"

namespace spanlab::mutation {

struct Fate {
  bool compiles = true;
  std::optional<result::Finding> error;  ///< the first. A mutant that compiles and has none has survived

  [[nodiscard]] bool survived() const { return compiles && !error; }
};

/// Runs the mutant on the emulator in place of `original`. Throws like emulated::check().
Fate try_mutant(const build::Builder& builder, const emulated::Submission& original, const Mutant& mutant,
                std::uint64_t seed);

/// Returns whether one of a finding's lines in `file` is the mutated one, or lies in the loop that it controls.
bool names_the_fault(const result::Finding& finding, const std::string& file, const Mutant& mutant);

}  // namespace spanlab::mutation
