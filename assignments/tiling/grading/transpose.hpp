/// @file
/// The inputs and answers of a transpose, and words for a wrong one.
#pragma once

#include <stdexcept>
#include <utility>

#include <spanlab/grading/matrices.hpp>

#include "shape.hpp"

namespace spanlab::grading::transpose {

inline Outline outline(const Spec& spec) {
  const auto [m, n, k] = Shape::of(spec);
  const std::uint64_t bytes = m * n * sizeof(float);
  return {{{Role::input, bytes}, {Role::output, bytes}}, {m, n}, {{"m", m}}, bytes, bytes};
}

inline Instance make(const Spec& spec) {
  const bool is_numbered = spec.input == "numbered";
  if (!is_numbered && spec.input != "uniform") {
    throw std::invalid_argument("a transpose has no input `" + spec.input + "`");
  }
  const auto element = [&](std::size_t i) {
    return is_numbered ? static_cast<float>(i + 1) : random_float(spec.seed, i);
  };
  const auto [m, n, k] = Shape::of(spec);
  Instance instance;
  const auto in = add_matrix<float>(instance, "in", Role::input, m, n);
  const auto out = add_matrix<float>(instance, "out", Role::output, n, m);
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = element(i);
  // To make an element again is quicker than to fetch it from a column.
  for (std::size_t row = 0; row < n; ++row) {
    for (std::size_t column = 0; column < m; ++column) out[row * m + column] = element(column * n + row);
  }
  describe_by(outline(spec), instance);
  return instance;
}

/// Returns whether the wrong output is what a mistake would give. `source` says from which row and column of the input
/// the mistake takes out[r][c]. Where that lies outside the input, any value fits.
template <class Source>
bool is_taken_from(const Shape& shape, std::span<const float> in, std::span<const float> out, Source source) {
  bool explains_something = false;
  for (std::size_t i = 0; i < out.size(); ++i) {
    const auto [row, column] = source(i / shape.m, i % shape.m);
    if (row >= shape.m || column >= shape.n) continue;
    if (out[i] != in[row * shape.n + column]) return false;
    explains_something = explains_something || column * shape.m + row != i;
  }
  return explains_something;
}

inline std::string guess(const Spec& spec, const Instance& instance, const Mismatch& wrong) {
  using std::pair, std::size_t;
  const Shape shape = Shape::of(spec);
  const auto fits = [&](auto source) {
    return is_taken_from(shape, view<float>(instance.buffers[0]), view<float>(wrong.actual), source);
  };
  const auto place_in_input = [&](size_t i) { return pair(i / shape.n, i % shape.n); };
  // In a small case these two look alike, so they need the same words.
  const char* const not_turned =
      "The elements keep their order, in the whole matrix or within each tile. Exchange the row and the column between "
      "the load and the store.";
  if (fits([&](size_t r, size_t c) { return place_in_input(r * shape.m + c); })) return not_turned;
  if (fits([&](size_t r, size_t c) {
        const auto [row, column] = place_in_input(r * shape.m + c);
        return place_in_input(column * shape.m + row);
      })) {
    return "m and n are exchanged. `in` has m rows of n elements, and `out` has n rows of m.";
  }
  for (const size_t tile : {8, 16, 32, 64}) {
    const auto start = [tile](size_t i) { return i / tile * tile; };
    if (fits([&](size_t r, size_t c) { return pair(start(c) + r % tile, start(r) + c % tile); })) return not_turned;
    if (fits([&](size_t r, size_t c) { return pair(start(r) + c % tile, start(c) + r % tile); })) {
      return "Each tile is transposed, but stays where it was. The tile's own row and column must be exchanged too.";
    }
  }
  return lacks_partial_tiles(spec, instance.buffers[1], wrong.actual) ? partial_tiles_guess : "";
}

/// Names the element of the input that came out, if it is one.
inline Explanation explain(const Spec& spec, const Instance& instance, const Mismatch& wrong) {
  const Shape shape = Shape::of(spec);
  const Buffer& input = instance.buffers[0];
  const auto in = view<float>(input);
  const float actual = view<float>(wrong.actual)[wrong.index];
  Explanation explanation = explain_plainly(spec, instance, wrong);
  const std::string place = element_name(instance.buffers[1], wrong.index);
  const std::string source = element_name(input, wrong.index % shape.m * shape.n + wrong.index / shape.m);
  if (std::ranges::count(in, actual) == 1) {
    const std::string found = element_name(input, std::ranges::find(in, actual) - in.begin());
    explanation.message = place + " holds " + found + ", but should hold " + source;
  } else {
    explanation.message += ", which is " + source;
  }
  explanation.details.push_back(where_wrong(spec, instance.buffers[1], wrong.actual));
  explanation.guess = guess(spec, instance, wrong);
  return explanation;
}

}  // namespace spanlab::grading::transpose
