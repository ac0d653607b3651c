/// @file
/// The sizes of a case, and what the explanations of both problems say about a wrong matrix.
#pragma once

#include <algorithm>
#include <string>

#include <spanlab/grading/compare.hpp>

namespace spanlab::grading {

/// A transpose's input has m rows and n columns. A product multiplies m x k by k x n.
struct Shape {
  std::uint64_t m = 0;
  std::uint64_t n = 0;
  std::uint64_t k = 0;

  static Shape of(const Spec& spec) { return {spec.dimension("m"), spec.n, spec.dimension("k")}; }
};

/// Says how many elements of the output are wrong, and in which rectangle they lie.
inline std::string where_wrong(const Spec& spec, const Buffer& output, std::span<const std::byte> actual) {
  const std::size_t size = output.bytes.size() / sizeof(float);
  std::size_t count = 0;
  std::size_t first = size;
  std::size_t last = 0;
  std::size_t left = output.columns;
  std::size_t right = 0;
  for (std::size_t i = 0; i < size; ++i) {
    if (is_right_element(output, actual, i, spec.tolerance)) continue;
    ++count;
    first = std::min(first, i);
    last = i;
    left = std::min(left, i % output.columns);
    right = std::max(right, i % output.columns);
  }
  const auto range = [](const std::string& noun, std::size_t from, std::size_t to) {
    return noun + (from == to ? " " : "s " + std::to_string(from) + " to ") + std::to_string(to);
  };
  return output.name + " is " + std::to_string(size / output.columns) + " x " + std::to_string(output.columns) +
         ", and is wrong in " + std::to_string(count) + (count == 1 ? " place: " : " places, all within ") +
         range("row", first / output.columns, last / output.columns) + " and " + range("column", left, right) + ".";
}

/// Returns whether the output is right in all whole tiles of some likely size, and in none of the elements beyond them.
inline bool lacks_partial_tiles(const Spec& spec, const Buffer& output, std::span<const std::byte> actual) {
  const std::size_t columns = output.columns;
  const std::size_t rows = output.bytes.size() / sizeof(float) / columns;
  const auto is_right = [&](std::size_t i) { return is_right_element(output, actual, i, spec.tolerance); };
  std::size_t right_rows = 0;
  std::size_t right_columns = 0;
  while (right_rows < rows && is_right(right_rows * columns)) ++right_rows;
  while (right_columns < columns && is_right(right_columns)) ++right_columns;
  const auto is_rounded_down = [](std::size_t part, std::size_t whole) {
    constexpr std::size_t least_tile = 4;
    return part == whole || (part > 0 && part % least_tile == 0 && whole - part < (part & -part));
  };
  if (!is_rounded_down(right_rows, rows) || !is_rounded_down(right_columns, columns)) return false;
  for (std::size_t i = 0; i < rows * columns; ++i) {
    if (is_right(i) != (i / columns < right_rows && i % columns < right_columns)) return false;
  }
  return true;
}

constexpr const char* partial_tiles_guess =
    "The whole tiles are right, and the partial tiles at the edge are not. Round the number of tiles up, and test each "
    "access against the sizes of the matrix that it touches.";

}  // namespace spanlab::grading
