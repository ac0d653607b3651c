/// @file
/// Lists the values that a trace page shows, each with those that it was made from.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "run/traced/trace_view.hpp"

namespace spanlab::traced {

/// A value in memory fills one cell here, so a wide store makes several.
class TraceValues {
 public:
  /// The arguments must outlive it.
  TraceValues(const replay::Replay& replay, const replay::Provenance& provenance, const Wording& wording,
              const TraceView& view);

  /// Those that were made by a step come first, in the order of the steps.
  [[nodiscard]] const std::vector<replay::Value>& all() const { return values_; }
  [[nodiscard]] const std::vector<std::uint32_t>& sources_of(std::uint32_t value) const { return sources_.at(value); }
  /// Returns the first value that an act made, or none.
  [[nodiscard]] replay::Index made_by(replay::Act act) const;

 private:
  void add(const replay::Value& value);
  void add_writes(replay::Act act, replay::Place first, std::uint32_t bytes);
  void add_values_of(replay::Index step);
  void add_sources(const replay::Trail& trail, std::vector<std::uint32_t>& sources);

  const replay::Replay& replay_;
  const Wording& wording_;
  const TraceView& view_;
  std::vector<replay::Value> values_;
  std::vector<std::vector<std::uint32_t>> sources_;
  std::map<std::tuple<replay::Act, replay::Index, std::uint32_t>, std::uint32_t> numbers_;  ///< by act, memory and cell
};

}  // namespace spanlab::traced
