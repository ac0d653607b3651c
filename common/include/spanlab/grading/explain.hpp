/// @file
/// Words for a wrong result: values as people read them, a table around the first difference, and what the range
/// operator reveals.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <spanlab/grading/values.hpp>

namespace spanlab::grading {

/// A value of ops::Interval, taken apart. Indices count from 0, and `end` is one past the last.
struct Range {
  enum class Kind : std::uint8_t { range, identity, poison, garbage };

  Kind kind = Kind::garbage;
  std::int64_t begin = 0;  ///< of poison: where the right operand began
  std::int64_t end = 0;    ///< of poison: where the left operand ended
  bool swapped = false;

  /// A value that no join of `n` elements can give is garbage.
  static Range of(std::uint64_t value, std::uint64_t n) {
    using Interval = ops::Interval;
    if (value == Interval::identity) return {Kind::identity};
    const bool poison = (value & Interval::poison) != 0;
    const std::uint64_t fields = poison ? value & ~(Interval::poison | Interval::swapped) : value;
    const auto high = static_cast<std::int64_t>(fields >> 32) - 1;
    const auto low = static_cast<std::int64_t>(fields & 0xffff'ffff) - 1;
    if (std::cmp_greater(std::max(high, low), n)) return {};
    if (poison) return {Kind::poison, low, high, (value & Interval::swapped) != 0};
    return high >= 0 && high < low ? Range{Kind::range, high, low} : Range{};
  }
};

/// "4" or "4..7", with both ends included.
inline std::string indices(std::int64_t begin, std::int64_t end) {
  return std::to_string(begin) + (end - begin > 1 ? ".." + std::to_string(end - 1) : "");
}

template <class T>
std::string printed(const char* format, T value) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), format, value);
  return text.data();
}

/// A value of an operator, as a student should read it.
template <class Op>
std::string shown(Op, typename Op::Value value) {
  if constexpr (std::is_floating_point_v<typename Op::Value>) {
    return printed("%.9g", static_cast<double>(value));
  } else {
    return std::to_string(value);
  }
}
inline std::string shown(ops::Interval, std::uint64_t value) {
  constexpr std::uint64_t longest_input = std::uint64_t{1} << 29;
  const Range range = Range::of(value, longest_input);
  if (range.kind == Range::Kind::range) return indices(range.begin, range.end);
  if (range.kind == Range::Kind::identity) return "identity";
  if (range.kind == Range::Kind::poison) return "bad join";
  return printed("%#llx", static_cast<unsigned long long>(value));
}

struct Row {
  std::string label;
  std::function<std::string(std::size_t)> cell;
};

/// A row that shows values of an operator, which must outlive it.
template <class Op>
Row row_of(std::string label, std::span<const typename Op::Value> values) {
  return {std::move(label), [values](std::size_t i) { return shown(Op{}, values[i]); }};
}

/// The rows' cells near `index`, of `count`, under their indices and above a mark on that one.
inline std::vector<std::string> table_around(std::size_t index, std::size_t count, std::vector<Row> rows) {
  constexpr std::size_t reach = 2;
  rows.insert(rows.begin(), {"index", [](std::size_t i) { return std::to_string(i); }});
  rows.push_back({"", [index](std::size_t i) { return std::string(i == index ? "^" : ""); }});
  std::vector<std::string> lines;
  std::size_t width = 0;
  for (const Row& row : rows) {
    lines.push_back(row.label);
    width = std::max(width, row.label.size());
  }
  for (std::size_t i = index - std::min(index, reach); i < std::min(count, index + reach + 1); ++i) {
    std::size_t widest = 0;
    for (const Row& row : rows) widest = std::max(widest, row.cell(i).size());
    width += widest + 2;
    for (std::size_t r = 0; r < rows.size(); ++r) {
      const std::string cell = rows[r].cell(i);
      if (!cell.empty()) lines[r] += std::string(width - lines[r].size() - cell.size(), ' ') + cell;
    }
  }
  return lines;
}

namespace detail {

inline std::string elements_are(std::int64_t begin, std::int64_t end) {
  return end - begin > 1 ? "elements " + indices(begin, end) + " are" : "element " + indices(begin, end) + " is";
}

inline Explanation explain_join(const std::string& place, const Range& seam) {
  if (seam.begin < 0 || seam.end < 0) {
    return {place + " has a zero joined into it, where the identity belongs",
            {},
            "Zero is the identity of addition only. Pad, clear and start with the `identity` argument."};
  }
  const std::string join = place + " joins a range that ends with element " + std::to_string(seam.end - 1) +
                           " to one that starts with element " + std::to_string(seam.begin) + ": ";
  if (seam.swapped) {
    return {join + "the operands are swapped",
            {},
            "op need not commute, though addition hides that. Its left operand must hold the earlier elements."};
  }
  if (seam.end < seam.begin) {
    return {join + elements_are(seam.end, seam.begin) + " missing",
            {},
            "Check the index of the value that is fetched for this join, and whether it was complete by then."};
  }
  return {join + elements_are(seam.begin, seam.end) + " counted twice, or out of order",
          {},
          "Check whether a partial result already holds what is joined to it, as an inclusive prefix does."};
}

}  // namespace detail

/// Why `actual`, a value of ops::Interval over `n` elements, is not `expected`. `place` is its name: "out[5]".
inline Explanation explain_range(const std::string& place, std::uint64_t expected, std::uint64_t actual,
                                 std::uint64_t n) {
  using Kind = Range::Kind;
  const Range want = Range::of(expected, n);
  const Range got = Range::of(actual, n);
  const std::string wanted = want.kind == Kind::range ? "cover " + indices(want.begin, want.end) : "be the identity";
  if (got.kind == Kind::poison) return detail::explain_join(place, got);
  if (got.kind == Kind::identity) return {place + " is the identity, but should " + wanted};
  if (actual == 0) {
    return {place + " is zero, but should " + wanted,
            {},
            want.kind == Kind::identity
                ? "Zero is the identity of addition only: use `identity`."
                : "Here no input is zero, and op never gives zero. Find where the code stores a zero of its own."};
  }
  if (got.kind == Kind::garbage) {
    return {place + " holds no value that op can make, but should " + wanted,
            {},
            "Either nothing wrote it, or it was made by something other than op, such as + or a narrower type."};
  }
  std::string message = place + " covers " + indices(got.begin, got.end) + ", but should " + wanted;
  if (want.kind != Kind::range) return {message};
  if (got.begin > want.begin) {
    message += ": " + detail::elements_are(want.begin, std::min(got.begin, want.end)) + " missing";
  } else if (got.end < want.end) {
    message += ": " + detail::elements_are(std::max(got.end, want.begin), want.end) + " missing";
  }
  return {message};
}

/// Explains a mismatch in an output of an operator's values. `context` is shown above expected and actual.
template <class Op>
Explanation explain_values(const Spec& spec, const Instance& instance, const Mismatch& mismatch,
                           std::vector<Row> context = {}) {
  using Value = typename Op::Value;
  const Buffer& output = instance.buffers[mismatch.buffer];
  const auto expected = view<Value>(output);
  const auto actual = view<Value>(mismatch.actual);
  const std::size_t i = mismatch.index;
  const std::string place = output.name + "[" + std::to_string(i) + "]";
  constexpr bool ranges = std::is_same_v<Op, ops::Interval>;

  Explanation explanation;
  if constexpr (ranges) {
    explanation = explain_range(place, expected[i], actual[i], spec.n);
  } else {
    explanation.message = place + " is " + shown(Op{}, actual[i]) + ", but should be " + shown(Op{}, expected[i]);
  }
  context.push_back(row_of<Op>("expected", expected));
  context.push_back(row_of<Op>("actual", actual));
  explanation.details = table_around(i, expected.size(), std::move(context));
  if (ranges)
    explanation.details.emplace_back("Here a value is a range of indices, and op joins two that are adjacent.");
  return explanation;
}

}  // namespace spanlab::grading
