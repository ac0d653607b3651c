/// @file
/// The matrices of `spmv`, its answers, and words for wrong ones.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <vector>

#include <spanlab/grading/compare.hpp>

namespace spanlab::grading::sparse {

enum Place : std::uint8_t { values_buffer, columns_buffer, offsets_buffer, x_buffer, y_buffer };

/// A longer row has whole numbers as values, and x has halves. So its sum is exact in any order, and the tolerance need
/// not be so wide that it would hide a lost product.
constexpr std::uint64_t longest_rounded_row = 256;
/// The columns of `banded` lie within this distance of the diagonal.
constexpr std::uint64_t band = 64;
constexpr std::uint64_t empty_run = 300;

using Lengths = std::function<std::uint64_t(std::uint64_t row)>;

inline Lengths lengths_of(const Spec& spec) {
  static constexpr std::array<std::uint64_t, 4> example{2, 0, 4, 2};
  const std::uint64_t n = spec.n;
  const auto random = [seed = ~spec.seed](std::uint64_t row) { return random_bits(seed, row); };
  using Index = std::uint64_t;
  if (spec.input == "example") return [](Index row) { return example[row % example.size()]; };
  if (spec.input == "all_empty") return [](Index) { return 0; };
  if (spec.input == "diagonal") return [](Index) { return 1; };
  if (spec.input == "banded") return [](Index) { return 16; };
  if (spec.input == "one_row") return [=](Index) { return n; };
  if (spec.input == "random") return [=](Index row) { return random(row) % 12; };
  if (spec.input == "giant") return [=](Index row) { return row == n / 40 ? n / 2 + 1 : 8; };
  if (spec.input == "gap") return [=](Index row) { return row >= n / 16 && row < n / 16 + 4 * n ? 0 : 8; };
  if (spec.input == "empty_runs") {
    return [=](Index row) { return row % (empty_run + 100) < empty_run ? 0 : 1 + random(row) % 31; };
  }
  if (spec.input == "power_law") {
    const std::uint64_t longest = std::clamp<std::uint64_t>(n / 16, 16, 1 << 20);
    return [=](Index row) { return random(row) >> 61 == 0 ? 0 : longest / (1 + random(row) % longest); };
  }
  throw std::invalid_argument("spmv has no input `" + spec.input + "`");
}

/// Calls `visit(length)` for each row. `all_empty` has no nonzeros, so its n is its number of rows.
template <class Visit>
void for_each_row(const Spec& spec, Visit visit) {
  const Lengths length_of = lengths_of(spec);
  std::uint64_t last_empty_rows = spec.input == "empty_runs" ? empty_run : 0;
  std::uint64_t left = spec.n;
  if (spec.input == "all_empty") std::swap(left, last_empty_rows);
  for (std::uint64_t row = 0; left > 0; ++row) {
    const std::uint64_t length = std::min(left, length_of(row));
    visit(length);
    left -= length;
  }
  for (std::uint64_t row = 0; row < last_empty_rows; ++row) visit(0);
}

struct Shape {
  std::uint64_t n = 0;
  std::uint64_t m = 0;
  std::uint64_t k = 0;
};

/// A matrix is square, unless it needs more columns for its longest row or for its band.
inline Shape shape_of(const Spec& spec) {
  Shape shape;
  for_each_row(spec, [&](std::uint64_t length) { shape = {shape.n + length, shape.m + 1, std::max(shape.k, length)}; });
  shape.k = std::max(shape.k, shape.m + (spec.input == "banded" ? band : 0));
  if (spec.input == "example") shape.k = 4;
  return shape;
}

inline Outline outline_of_shape(const Shape& shape) {
  constexpr std::uint64_t word = sizeof(float);
  const auto [n, m, k] = shape;
  return {.buffers = {{Role::input, n * word},
                      {Role::input, n * word},
                      {Role::input, (m + 1) * word},
                      {Role::input, k * word},
                      {Role::output, m * word}},
          .scalars = {n, m, k},
          .variables = {{"m", m}},
          .floor_read = (2 * n + m + 1 + std::min(n, k)) * word,
          .floor_written = m * word};
}

inline Outline outline(const Spec& spec) { return outline_of_shape(shape_of(spec)); }

/// Gives a row rising columns among the `width` that start at `first`, and values that are never near 0.
inline void fill_row(std::span<float> values, std::span<std::uint32_t> columns, std::uint64_t first,
                     std::uint64_t width, std::uint64_t seed) {
  if (values.empty()) return;
  const std::uint64_t stride = width / values.size();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint64_t bits = random_bits(seed, i);
    columns[i] = static_cast<std::uint32_t>(first + i * stride + ((bits >> 32) * stride >> 32));
    const float size = values.size() > longest_rounded_row ? static_cast<float>(1 + bits % 4)
                                                           : static_cast<float>(250'000 + bits % 750'000) / 1e6F;
    values[i] = size * (1 - 2 * static_cast<float>(bits >> 31 & 1));
  }
}

/// The inputs of an instance.
struct Product {
  explicit Product(const Instance& instance)
      : values(view<float>(instance.buffers[values_buffer])),
        columns(view<std::uint32_t>(instance.buffers[columns_buffer])),
        offsets(view<std::uint32_t>(instance.buffers[offsets_buffer])),
        x(view<float>(instance.buffers[x_buffer])) {}

  [[nodiscard]] double at(std::size_t i) const { return static_cast<double>(values[i]) * x[columns[i]]; }
  [[nodiscard]] std::size_t length(std::size_t row) const { return offsets[row + 1] - offsets[row]; }

  std::span<const float> values;
  std::span<const std::uint32_t> columns;
  std::span<const std::uint32_t> offsets;
  std::span<const float> x;
};

inline Instance make(const Spec& spec) {
  const Shape shape = shape_of(spec);
  Instance instance;
  const auto values = add_buffer<float>(instance, "values", Role::input, shape.n);
  const auto columns = add_buffer<std::uint32_t>(instance, "columns", Role::input, shape.n);
  const auto offsets = add_buffer<std::uint32_t>(instance, "offsets", Role::input, shape.m + 1);
  const auto x = add_buffer<float>(instance, "x", Role::input, shape.k);
  const auto y = add_buffer<float>(instance, "y", Role::output, shape.m);

  const bool is_banded = spec.input == "banded";
  std::size_t row = 0;
  for_each_row(spec, [&](std::uint64_t length) {
    fill_row(values.subspan(offsets[row], length), columns.subspan(offsets[row], length), is_banded ? row : 0,
             is_banded ? band : std::max(length, shape.m), random_bits(spec.seed, row));
    offsets[row + 1] = static_cast<std::uint32_t>(offsets[row] + length);
    ++row;
  });
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = static_cast<float>(random_bits(spec.seed + 1, i) % 8) - 3.5F;
  if (spec.input == "example") {
    constexpr std::array<std::uint32_t, 8> example{0, 2, 0, 1, 2, 3, 1, 3};
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = static_cast<float>(i + 1);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = static_cast<float>(i % example.size() + 1);
      columns[i] = example[i % example.size()];
    }
  }

  const Product product(instance);
  for (row = 0; row < y.size(); ++row) {
    double sum = 0;
    for (std::size_t i = offsets[row]; i < offsets[row + 1]; ++i) sum += product.at(i);
    y[row] = static_cast<float>(sum);
  }
  describe_by(outline_of_shape(shape), instance);
  return instance;
}

enum class Part : std::uint8_t { first, last };

/// Returns whether `sum` is that of the row's first or last few products, or of none.
inline bool is_part_of_row(const Product& product, std::size_t row, Part part, float sum, Spec::Tolerance tolerance) {
  double partial = 0;
  for (std::size_t taken = 0; taken < product.length(row); ++taken) {
    if (is_close(sum, partial, tolerance)) return true;
    partial += product.at(part == Part::first ? product.offsets[row] + taken : product.offsets[row + 1] - 1 - taken);
  }
  return false;
}

/// Returns a cause that explains every wrong row, or nothing.
inline std::string guess_for(const Spec& spec, const Instance& instance, std::span<const float> actual) {
  const Product product(instance);
  const auto expected = view<float>(instance.buffers[y_buffer]);
  std::vector<std::size_t> wrong_rows;
  std::size_t full_rows = 0;
  bool has_closed_up = true;
  for (std::size_t row = 0; row < expected.size(); ++row) {
    if (!is_close(actual[row], expected[row], spec.tolerance)) wrong_rows.push_back(row);
    if (product.length(row) > 0) has_closed_up &= is_close(actual[full_rows++], expected[row], spec.tolerance);
  }
  if (has_closed_up && full_rows > 0 && product.offsets[full_rows] < product.values.size()) {
    return "The sums are right, but they have closed up: an empty row needs its place in y too.";
  }
  // A sum of 0, or one of whole numbers, is too easily a part of the row by chance.
  const auto is_telling = [&](std::size_t row) {
    return actual[row] != 0 && product.length(row) <= longest_rounded_row;
  };
  const auto all_hold = [&](Part part) {
    return std::ranges::any_of(wrong_rows, is_telling) && std::ranges::all_of(wrong_rows, [&](std::size_t row) {
             return is_part_of_row(product, row, part, actual[row], spec.tolerance);
           });
  };
  if (all_hold(Part::last)) {
    return "Each wrong row lacks its first products. Where a row begins in the share of an earlier thread or block, "
           "that share's carry must be added to it.";
  }
  if (!all_hold(Part::first)) return {};
  return "Each wrong row lacks its last products. Where a row goes on in the share of a later thread or block, both "
         "parts must be added, and neither may overwrite the other.";
}

inline Explanation explain(const Spec& spec, const Instance& instance, const Mismatch& wrong) {
  const Product product(instance);
  Explanation explanation{.guess = guess_for(spec, instance, view<float>(wrong.actual))};
  if (product.length(wrong.index) == 0) {
    explanation.advice = "This row is empty, so its sum is 0. y is not initialised, so that 0 must be written too.";
  } else {
    explanation.details = {"This row has the nonzeros " +
                           indices(product.offsets[wrong.index], product.offsets[wrong.index + 1]) + "."};
  }
  return explanation;
}

}  // namespace spanlab::grading::sparse
