/// @file
/// Makes the seeded choices of a sheet.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <spanlab/grading/values.hpp>

namespace spanlab::oral {

/// Unlike std::shuffle, it gives the same choices with every standard library.
class Draw {
 public:
  Draw(std::uint64_t seed, std::string_view student) : seed_(seed) {
    for (const unsigned char letter : student) seed_ = grading::random_bits(seed_, letter);
  }

  std::uint64_t next() { return grading::random_bits(seed_, drawn_++); }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[next() % left]);
  }

 private:
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
};

}  // namespace spanlab::oral
