/// @file
/// Follows a value of a recorded run back to the values that it was made from.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "observers/replay/replay.hpp"

namespace spanlab::replay {

/// A value that the program's author would know: one in global or shared memory, or a result of op. Registers and
/// local memory only carry such values from one to the next.
struct Value {
  enum class Kind : std::uint8_t {
    written,    ///< by a store, an atomic or the host
    joined,     ///< by an application of op. It has no place
    unwritten,  ///< by nothing that was recorded. It has no act
  };

  Act act;
  Place place;
  std::uint32_t bytes = 0;
  Kind kind = Kind::written;

  friend auto operator<=>(const Value&, const Value&) = default;
};

/// The way back from one register to the nearest values.
struct Trail {
  std::vector<Value> values;
  std::vector<Act> acts;  ///< the loads, exchanges and computations on the way, the nearest first
};

/// The rows of an application of op, which are also its sources.
enum ApplicationRow : std::uint8_t { left_row, right_row, identity_row, result_row };

/// It follows data alone: what decided an address or a branch is for the caller to ask.
class Provenance {
 public:
  /// `replay` must outlive it.
  explicit Provenance(const Replay& replay) : replay_(replay) {}

  /// Returns the values in a range of memory just before a step: one for each writer.
  [[nodiscard]] std::vector<Value> values_at(Index step, Place place, std::uint32_t bytes) const;
  /// Returns the first eight bytes of a value, if they are known.
  [[nodiscard]] std::optional<std::uint64_t> bits_of(const Value& value) const;
  /// Returns false if the value was made by a block whose steps were not recorded.
  [[nodiscard]] bool can_follow(const Value& value) const;

  /// Returns what a value was made from. The sources of an atomic include those of its address, as in a histogram.
  [[nodiscard]] Trail trail_of(const Value& value) const;
  /// Returns what one source of an instruction was made from.
  [[nodiscard]] Trail trail_of_source(Act act, unsigned source) const;
  [[nodiscard]] Trail trail_of_guard(Act act) const;

 private:
  class Walk;

  /// Returns the application of op whose result a step computed, if any.
  [[nodiscard]] std::optional<Index> application_of(Index step) const;

  const Replay& replay_;
  /// By warp, and then by the step that computed the result.
  mutable std::unordered_map<Index, std::unordered_map<Index, Index>> applications_;
  mutable std::size_t registers_visited_ = 0;  ///< by all walks; after many, each goes back only a short way
};

}  // namespace spanlab::replay
