/// @file
/// Keeps the few lines that are most likely to hold a fault, each with what happened there.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "observers/finding.hpp"
#include "observers/replay/replay.hpp"

namespace spanlab::traced {

/// A history shows no more lines than this.
constexpr std::size_t most_suspects = 5;

struct Suspect {
  observers::Location line;  ///< its role says what happened
  int weight = 0;
  replay::Act act;  ///< has no step for a line that did not run
};

class Suspects {
 public:
  /// Of the suspects on one line, it keeps the heaviest. It passes over a suspect with no line.
  void add(Suspect suspect);
  [[nodiscard]] bool empty() const { return all_.empty(); }
  /// Returns the heaviest first, and then the next heaviest in the order of the run, backwards.
  [[nodiscard]] std::vector<Suspect> shown() const;

 private:
  std::vector<Suspect> all_;
};

}  // namespace spanlab::traced
