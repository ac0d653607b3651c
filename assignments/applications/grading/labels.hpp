/// @file
/// Values that look random, but say from which index of the input they came.
#pragma once

#include <cstdint>

#include <spanlab/grading.hpp>

namespace spanlab::grading {

/// Gives each index a label of its own. The lowest b bits of a label depend only on the lowest b bits of its index.
class Labels {
 public:
  /// In a small case the label is the index, which makes the output of printf easy to read.
  explicit Labels(const Spec& spec) : factor_(spec.n <= largest_plain_size ? 1 : odd_factor) {
    // Each step of Newton's method doubles the number of right bits.
    while (factor_ * inverse_ != 1) inverse_ *= 2 - factor_ * inverse_;
  }

  [[nodiscard]] std::uint32_t of(std::uint64_t index) const { return static_cast<std::uint32_t>(index) * factor_; }
  [[nodiscard]] std::uint32_t index_of(std::uint32_t label) const { return label * inverse_; }

 private:
  static constexpr std::uint64_t largest_plain_size = 1000;
  static constexpr std::uint32_t odd_factor = 0x9e37'79b1;

  std::uint32_t factor_;
  std::uint32_t inverse_ = 1;
};

}  // namespace spanlab::grading
