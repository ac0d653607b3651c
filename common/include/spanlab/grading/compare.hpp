/// @file
/// Decides whether a task's outputs are right, and words the first element that is not.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <span>
#include <string>

#include <spanlab/grading/explain.hpp>

namespace spanlab::grading {

/// Returns whether the outputs are right only if they have the very bytes of the instance's.
inline bool is_exact(const Spec& spec, const Instance& instance) {
  const auto is_whole = [](const Buffer& buffer) { return buffer.unspecified_bytes == 0; };
  return spec.tolerance.is_zero() && instance.compare == nullptr && std::ranges::all_of(instance.buffers, is_whole);
}

/// Infinities must be equal, and one NaN is as good as another.
inline bool is_close(double actual, double expected, Spec::Tolerance tolerance) {
  if (!std::isfinite(expected)) return actual == expected || (std::isnan(actual) && std::isnan(expected));
  return std::abs(actual - expected) <= tolerance.absolute + tolerance.relative * std::abs(expected);
}

namespace detail {

inline double real_at(const Buffer& buffer, std::span<const std::byte> bytes, std::size_t index) {
  return buffer.element_bytes == sizeof(float) ? view<float>(bytes)[index] : view<double>(bytes)[index];
}

inline std::string element_text(const Buffer& buffer, std::span<const std::byte> bytes, std::size_t index) {
  if (buffer.element == Buffer::Element::floating) {
    return printed(buffer.element_bytes == sizeof(float) ? "%.9g" : "%.17g", real_at(buffer, bytes, index));
  }
  std::uint64_t bits = 0;
  const std::size_t width = std::min(buffer.element_bytes, sizeof bits);
  std::memcpy(&bits, &bytes[index * buffer.element_bytes], width);
  if (buffer.element == Buffer::Element::unsigned_integer) return std::to_string(bits);
  if (buffer.element == Buffer::Element::other) {
    return printed("%#llx", static_cast<unsigned long long>(bits)) + (width < buffer.element_bytes ? "..." : "");
  }
  const std::size_t unused = 8 * (sizeof bits - width);
  return std::to_string(static_cast<std::int64_t>(bits << unused) >> unused);
}

}  // namespace detail

/// Returns whether one element of an output is right. Only floating-point elements have the tolerance.
inline bool is_right_element(const Buffer& expected, std::span<const std::byte> actual, std::size_t index,
                             Spec::Tolerance tolerance) {
  const std::size_t offset = index * expected.element_bytes;
  if (offset + expected.unspecified_bytes >= expected.bytes.size()) return true;
  if (std::memcmp(&actual[offset], &expected.bytes[offset], expected.element_bytes) == 0) return true;
  return expected.element == Buffer::Element::floating && !tolerance.is_zero() &&
         is_close(detail::real_at(expected, actual, index), detail::real_at(expected, expected.bytes, index),
                  tolerance);
}

/// Compares each output with the instance's own, element by element. It is what an Instance with no `compare` gets.
inline std::optional<Mismatch> compare_elements(const Spec& spec, const Instance& instance,
                                                std::span<const Bytes> actual) {
  for (std::size_t i = 0; i < instance.buffers.size(); ++i) {
    const Buffer& expected = instance.buffers[i];
    const std::size_t specified = expected.bytes.size() - expected.unspecified_bytes;
    if (expected.role != Role::output || specified == 0) continue;
    if (std::memcmp(actual[i].data(), expected.bytes.data(), specified) == 0) continue;
    for (std::size_t index = 0; index < expected.bytes.size() / expected.element_bytes; ++index) {
      if (!is_right_element(expected, actual[i], index, spec.tolerance)) return Mismatch{i, index, actual[i]};
    }
  }
  return std::nullopt;
}

/// Returns the first wrong element. `actual` has an entry for each buffer, which is empty for an input.
inline std::optional<Mismatch> find_mismatch(const Spec& spec, const Instance& instance,
                                             std::span<const Bytes> actual) {
  std::optional<Mismatch> wrong = (instance.compare ? instance.compare : compare_elements)(spec, instance, actual);
  if (wrong) wrong->actual = actual[wrong->buffer];
  return wrong;
}

/// Returns "out[5]", or "c[2][3]" for an element of a matrix.
inline std::string element_name(const Buffer& buffer, std::size_t index) {
  const std::string row = buffer.columns > 0 ? "[" + std::to_string(index / buffer.columns) + "]" : "";
  return buffer.name + row + "[" + std::to_string(buffer.columns > 0 ? index % buffer.columns : index) + "]";
}

/// Says what the element is and what it should be, above a table of its neighbours. It offers no advice.
inline Explanation explain_plainly(const Spec& spec, const Instance& instance, const Mismatch& wrong) {
  if (!wrong.why.empty()) return {wrong.why};
  const Buffer& output = instance.buffers.at(wrong.buffer);
  const std::size_t count =
      output.columns > 0 ? output.columns : (output.bytes.size() - output.unspecified_bytes) / output.element_bytes;
  const std::size_t index = output.columns > 0 ? wrong.index % count : wrong.index;
  const auto row = [&](const char* label, std::span<const std::byte> bytes) {
    return Row{label,
               [&, bytes](std::size_t i) { return detail::element_text(output, bytes, wrong.index - index + i); }};
  };
  const Row expected = row("expected", output.bytes);
  const Row actual = row("actual", wrong.actual);
  Explanation explanation{
      element_name(output, wrong.index) + " is " + actual.cell(index) + ", but should be " + expected.cell(index),
      table_around(index, count, {expected, actual})};
  if (output.element == Buffer::Element::floating && !spec.tolerance.is_zero()) {
    const double size = std::abs(detail::real_at(output, output.bytes, wrong.index));
    explanation.details.push_back("For rounding, this element may be off by " +
                                  printed("%.3g", spec.tolerance.absolute + spec.tolerance.relative * size) + ".");
  }
  return explanation;
}

/// Returns the grading's explanation, with the plain one's message and table if it has no message of its own.
inline Explanation explanation_of(const Grading& grading, const Spec& spec, const Instance& instance,
                                  const Mismatch& wrong) {
  Explanation own = grading.explain(spec, instance, wrong);
  if (!own.message.empty()) return own;
  Explanation plain = explain_plainly(spec, instance, wrong);
  plain.details.insert(plain.details.end(), own.details.begin(), own.details.end());
  return {plain.message, plain.details, own.advice, own.guess};
}

}  // namespace spanlab::grading
