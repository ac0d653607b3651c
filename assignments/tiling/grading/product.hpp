/// @file
/// The inputs and answers of a matrix product, and words for a wrong one.
#pragma once

#include <cmath>
#include <stdexcept>
#include <vector>

#include <spanlab/grading/matrices.hpp>

#include "shape.hpp"

namespace spanlab::grading::product {

/// Up to so many multiply-adds, the host works out the whole answer.
constexpr std::uint64_t most_terms_on_the_host = 1 << 26;

/// Lies between 0.5 and 1, with either sign. So each term is at least 0.25, far more than the tolerance.
inline float away_from_zero(std::uint64_t seed, std::uint64_t i) {
  const float value = random_float(seed, i) / 2;
  return value + std::copysign(0.5F, value);
}

inline Outline outline(const Spec& spec) {
  const auto [m, n, k] = Shape::of(spec);
  const std::uint64_t a = m * k * sizeof(float);
  const std::uint64_t b = k * n * sizeof(float);
  const std::uint64_t c = m * n * sizeof(float);
  return {{{Role::input, a}, {Role::input, b}, {Role::output, c}},
          {m, n, k},
          {{"m", m}, {"k", k}},
          a + b,
          c,
          2 * m * n * k};
}

/// Returns one row of the answer. It adds in doubles, so it favours no order of the terms.
inline std::vector<double> right_row(const Shape& shape, const Instance& instance, std::size_t row) {
  const auto a = view<float>(instance.buffers[0]);
  const auto b = view<float>(instance.buffers[1]);
  std::vector<double> sums(shape.n);
  for (std::size_t p = 0; p < shape.k; ++p) {
    const double factor = a[row * shape.k + p];
    for (std::size_t column = 0; column < shape.n; ++column) sums[column] += factor * b[p * shape.n + column];
  }
  return sums;
}

/// Multiplies a matrix of `rows` rows by a vector.
inline std::vector<double> times(std::span<const float> matrix, std::size_t rows, const std::vector<double>& vector) {
  std::vector<double> result(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    double sum = 0;
    for (std::size_t i = 0; i < vector.size(); ++i) sum += matrix[row * vector.size() + i] * vector[i];
    result[row] = sum;
  }
  return result;
}

/// Checks a large product in quadratic time, by Freivalds' method: for a random vector x, c x must equal a (b x). The
/// row in which they differ most is then checked element by element. So a right answer never fails, and one wrong term
/// anywhere makes its row stand out from the rounding of the others.
inline std::optional<Mismatch> compare_worst_row(const Spec& spec, const Instance& instance,
                                                 std::span<const Bytes> actual) {
  const Shape shape = Shape::of(spec);
  const auto c = view<float>(actual[2]);
  std::vector<double> x(shape.n);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = away_from_zero(~spec.seed, i);
  const auto right =
      times(view<float>(instance.buffers[0]), shape.m, times(view<float>(instance.buffers[1]), shape.k, x));
  std::vector<double> errors = times(c, shape.m, x);
  for (std::size_t i = 0; i < errors.size(); ++i) {
    errors[i] = std::isnan(errors[i]) ? HUGE_VAL : std::abs(errors[i] - right[i]);
  }
  const std::size_t row = std::ranges::max_element(errors) - errors.begin();
  const std::vector<double> sums = right_row(shape, instance, row);
  for (std::size_t column = 0; column < shape.n; ++column) {
    const std::size_t i = row * shape.n + column;
    if (is_close(c[i], sums[column], spec.tolerance)) continue;
    return Mismatch{.buffer = 2,
                    .index = i,
                    .why = element_name(instance.buffers[2], i) + " is " + printed("%.7g", double{c[i]}) +
                           ", but should be " + printed("%.7g", sums[column])};
  }
  return std::nullopt;
}

inline Instance make(const Spec& spec) {
  const bool has_digits = spec.input == "digits";
  if (!has_digits && spec.input != "uniform") {
    throw std::invalid_argument("a product has no input `" + spec.input + "`");
  }
  const auto element = [&](std::size_t i) {
    return has_digits ? static_cast<float>(1 + random_bits(spec.seed, i) % 9) : away_from_zero(spec.seed, i);
  };
  const Shape shape = Shape::of(spec);
  Instance instance;
  const auto a = add_matrix<float>(instance, "a", Role::input, shape.m, shape.k);
  const auto b = add_matrix<float>(instance, "b", Role::input, shape.k, shape.n);
  const auto c = add_matrix<float>(instance, "c", Role::output, shape.m, shape.n);
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = element(i);
  for (std::size_t i = 0; i < b.size(); ++i) b[i] = element(a.size() + i);
  describe_by(outline(spec), instance);
  if (c.size() * shape.k > most_terms_on_the_host) {
    instance.compare = compare_worst_row;
    return instance;
  }
  for (std::size_t row = 0; row < shape.m; ++row) {
    const std::vector<double> sums = right_row(shape, instance, row);
    for (std::size_t column = 0; column < shape.n; ++column)
      c[row * shape.n + column] = static_cast<float>(sums[column]);
  }
  return instance;
}

/// A way to compute c, right or wrong. It adds the terms from `first` up to `end`.
struct Method {
  std::size_t first = 0;
  std::size_t end = 0;
  bool a_by_columns = false;
  bool b_by_columns = false;
  bool c_by_columns = false;
};

/// Returns whether a method gives the whole of the wrong output.
inline bool gives(const Method& method, const Spec& spec, const Instance& instance, const Mismatch& wrong) {
  const auto [m, n, k] = Shape::of(spec);
  const auto a = view<float>(instance.buffers[0]);
  const auto b = view<float>(instance.buffers[1]);
  const auto c = view<float>(wrong.actual);
  for (std::size_t i = 0; i < c.size(); ++i) {
    const std::size_t row = method.c_by_columns ? i % m : i / n;
    const std::size_t column = method.c_by_columns ? i / m : i % n;
    double sum = 0;
    for (std::size_t p = method.first; p < method.end; ++p) {
      sum += double{a[method.a_by_columns ? p * m + row : row * k + p]} *
             b[method.b_by_columns ? column * k + p : p * n + column];
    }
    if (!is_close(c[i], sum, spec.tolerance)) return false;
  }
  return true;
}

inline std::string guess(const Spec& spec, const Instance& instance, const Mismatch& wrong) {
  const std::size_t k = Shape::of(spec).k;
  const auto fits = [&](const Method& method) { return gives(method, spec, instance, wrong); };
  if (k == 0) return "";
  if (fits({.end = k, .a_by_columns = true})) return "a is read by columns. Its element [i][p] is a[i * k + p].";
  if (fits({.end = k, .b_by_columns = true})) return "b is read by columns. Its element [p][j] is b[p * n + j].";
  if (fits({.end = k, .c_by_columns = true})) return "c is stored by columns. Its element [i][j] is c[i * n + j].";
  for (std::size_t step = 1; step <= 128; step *= 2) {
    if (fits({.end = (k - 1) / step * step})) {
      return "Every sum lacks its last terms. The loop along k must also take its last step, which may be a partial "
             "one.";
    }
    if (fits({.first = (k - 1) / step * step, .end = k})) {
      return "Every sum has only the terms of the last step along k. Start each sum once, and add to it in every step.";
    }
  }
  if (fits({.first = 1, .end = k})) return "Every sum lacks its first term.";
  return lacks_partial_tiles(spec, instance.buffers[2], wrong.actual) ? partial_tiles_guess : "";
}

inline Explanation explain(const Spec& spec, const Instance& instance, const Mismatch& wrong) {
  if (instance.compare != nullptr) return {wrong.why};
  const auto [m, n, k] = Shape::of(spec);
  const std::string sum = "It is the sum of a[" + std::to_string(wrong.index / n) + "][p] * b[p][" +
                          std::to_string(wrong.index % n) + "] for all p below k = " + std::to_string(k) + ".";
  return {.details = {sum, where_wrong(spec, instance.buffers[2], wrong.actual)},
          .advice = k == 0 ? "A sum of no terms is 0, so c must be written even if k is 0." : "",
          .guess = guess(spec, instance, wrong)};
}

}  // namespace spanlab::grading::product
