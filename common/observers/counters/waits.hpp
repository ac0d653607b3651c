/// @file
/// The length of a path through a kernel, counted in kinds of wait, so that a profile can put a time on each.
#pragma once

#include <array>
#include <cstdint>

namespace spanlab::observers {

struct Waits {
  /// From the shortest to the longest.
  enum Kind : std::uint8_t { step, shared_trip, l2_trip, memory_trip, fence, hand_over, kinds };

  std::array<std::int64_t, kinds> counts{};

  std::int64_t& operator[](Kind kind) { return counts[kind]; }
  std::int64_t operator[](Kind kind) const { return counts[kind]; }

  /// The weights are rough, and serve only to pick the slower of two paths.
  [[nodiscard]] std::int64_t length() const {
    constexpr std::array<std::int64_t, kinds> weights{1, 10, 100, 200, 300, 300};
    std::int64_t sum = 0;
    for (unsigned kind = 0; kind < kinds; ++kind) sum += weights[kind] * counts[kind];
    return sum;
  }

  void keep_slower(const Waits& other) {
    if (other.length() > length()) *this = other;
  }

  friend Waits operator+(Waits a, const Waits& b) {
    for (unsigned kind = 0; kind < kinds; ++kind) a.counts[kind] += b.counts[kind];
    return a;
  }
  friend Waits operator-(Waits a, const Waits& b) {
    for (unsigned kind = 0; kind < kinds; ++kind) a.counts[kind] -= b.counts[kind];
    return a;
  }
};

}  // namespace spanlab::observers
