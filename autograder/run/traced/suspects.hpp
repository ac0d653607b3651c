/// @file
/// Keeps the few lines that are most likely to hold a fault, each with what happened there.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "observers/finding.hpp"
#include "observers/replay/decisions.hpp"
#include "run/traced/wording.hpp"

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
  /// The arguments must outlive it.
  Suspects(const replay::Replay& replay, const replay::Provenance& provenance, const Wording& wording)
      : replay_(replay), provenance_(provenance), wording_(wording) {}

  /// Of the suspects on one line, it keeps the heaviest. It passes over a suspect with no line.
  void add(Suspect suspect);
  /// `deed` follows the thread's name: "read 4 from in[4]".
  void add(int weight, replay::Act act, const std::string& deed);
  /// Adds the line that made a value, if any did.
  void add(int weight, const replay::Value& value);
  void add_join(int weight, const replay::Value& join, std::string_view verb);
  /// Adds the lines that worked out a source of an instruction, which is an address or a lane.
  void add_index(int weight, replay::Act act, unsigned source);
  /// These add a decision, and the lines that worked out its condition.
  void add_skip(int weight, const replay::Decision& decision);
  void add_entry(int weight, const replay::Decision& decision);

  /// Returns the heaviest first, and then the next heaviest in the order of the run, backwards.
  [[nodiscard]] std::vector<Suspect> shown() const;

 private:
  void add_decision(int weight, replay::Act act, const std::string& deed);
  void add_lines_behind(int weight, replay::Act act, const replay::Trail& trail, std::string_view what);

  const replay::Replay& replay_;
  const replay::Provenance& provenance_;
  const Wording& wording_;
  std::vector<Suspect> all_;
};

}  // namespace spanlab::traced
