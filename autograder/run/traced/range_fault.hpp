/// @file
/// What the range operator tells about a wrong value: the join at which it went wrong, and which elements are missing.
#pragma once

#include <cstdint>
#include <optional>

#include "run/traced/wording.hpp"

namespace spanlab::traced {

/// The end of a range at which something is wrong. Only the joins that made that end can be at fault.
enum class End : std::uint8_t { left, right, both };

struct RangeFault {
  enum class Kind : std::uint8_t { unknown, missing, surplus, swapped };

  Kind kind = Kind::unknown;
  std::optional<replay::Value> bad_join;  ///< the first: neither of its operands was bad already
  End end = End::both;                    ///< of the wrong value, if there is no bad join
  grading::Range missing;
  std::optional<replay::Act> holder;  ///< the join or the load that had the largest piece of what is missing
  grading::Range piece;
  std::optional<replay::Act> join_before_gap;  ///< the first that took in the element before the missing ones

  /// Returns whether a range is a piece of what is missing, at one of its ends.
  [[nodiscard]] bool is_missing(const grading::Range& range) const;
};

/// For any other operator, the kind is `unknown`.
RangeFault range_fault_of(const replay::Replay& replay, const replay::Provenance& provenance, const Wording& wording,
                          const replay::Value& wrong, std::uint64_t expected_bits);

}  // namespace spanlab::traced
