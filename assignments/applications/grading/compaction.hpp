/// @file
/// The inputs of `compact`, its answers, and words for wrong ones.
#pragma once

#include <algorithm>
#include <array>
#include <iterator>
#include <string>
#include <vector>

#include <spanlab/grading/explain.hpp>

#include "labels.hpp"

namespace spanlab::grading::compaction {

using Words = std::span<const std::uint32_t>;
enum Place : std::uint8_t { in_buffer, out_buffer, count_buffer };

/// Says which elements of an input are kept.
struct Pattern {
  const char* input;
  std::uint64_t percent;
  std::uint32_t parity;   ///< of the values that are kept
  unsigned log2_run = 0;  ///< so many neighbours share their fate
};

inline Pattern pattern_of(const Spec& spec) {
  constexpr auto patterns = std::to_array<Pattern>({{"example", 50, 0},
                                                    {"half", 50, 0},
                                                    {"few", 2, 1},
                                                    {"most", 98, 1},
                                                    {"none", 0, 0},
                                                    {"all", 100, 0},
                                                    {"runs", 50, 1, 13}});
  const auto* const found = std::ranges::find(patterns, spec.input, &Pattern::input);
  if (found == patterns.end()) throw std::invalid_argument("compact has no input `" + spec.input + "`");
  return *found;
}

/// The floor writes as many elements as are kept on average.
inline Outline outline(const Spec& spec) {
  const Pattern pattern = pattern_of(spec);
  constexpr std::uint64_t word = sizeof(std::uint32_t);
  const std::uint64_t bytes = spec.n * word;
  return {.buffers = {{Role::input, bytes}, {Role::output, bytes}, {Role::output, word}},
          .scalars = {spec.n, pattern.parity},
          .floor_read = bytes,
          .floor_written = (spec.n * pattern.percent / 100 + 1) * word};
}

/// Returns the part of the right `out` that counts.
inline Words kept_of(const Instance& instance) {
  return view<std::uint32_t>(instance.buffers[out_buffer])
      .first(view<std::uint32_t>(instance.buffers[count_buffer])[0]);
}

/// A value is twice its index's label, plus the bit that decides whether it is kept.
inline Instance make(const Spec& spec) {
  constexpr std::array example{true, false, false, true, true, false, true, false};
  const bool is_example = spec.input == "example";
  const Pattern pattern = pattern_of(spec);
  const Labels labels(spec);
  Instance instance;
  const auto in = add_buffer<std::uint32_t>(instance, "in", Role::input, spec.n);
  const auto out = add_buffer<std::uint32_t>(instance, "out", Role::output, spec.n);
  std::uint32_t kept = 0;
  for (std::size_t i = 0; i < in.size(); ++i) {
    const bool is_kept = is_example ? example[i % example.size()]
                                    : random_bits(spec.seed, i >> pattern.log2_run) % 100 < pattern.percent;
    out[kept] = in[i] = 2 * labels.of(i) + (pattern.parity ^ static_cast<std::uint32_t>(!is_kept));
    kept += static_cast<std::uint32_t>(is_kept);
  }
  instance.buffers[out_buffer].unspecified_bytes = (spec.n - kept) * sizeof(std::uint32_t);
  add_buffer<std::uint32_t>(instance, "count", Role::output, 1)[0] = kept;
  describe_by(outline(spec), instance);
  return instance;
}

/// Returns a cause that explains the whole of `out`, or nothing.
inline std::string guess_for(Words in, std::uint32_t parity, Words kept, Words out) {
  if (kept.size() < 2) return {};
  const auto is_dropped = [parity](std::uint32_t value) { return value % 2 != parity; };
  if (std::ranges::equal(kept.first(kept.size() - 1), out.subspan(1, kept.size() - 1))) {
    return "Every element is one place too far to the right. Its place is the number of kept elements before it, so "
           "the scan must be exclusive.";
  }
  if (std::ranges::equal(in, out, [&](auto value, auto written) { return is_dropped(value) || value == written; })) {
    return "The kept elements have stayed at their indices. Move them together at the front of out.";
  }
  std::vector<std::uint32_t> dropped;
  std::ranges::copy_if(in, std::back_inserter(dropped), is_dropped);
  if (!dropped.empty() && std::ranges::equal(dropped, out.first(dropped.size()))) {
    return "These are the elements for which keep is false. Copy those for which it is true.";
  }
  const auto sorted = [&](Words words) {
    std::vector<std::uint32_t> copy(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(kept.size()));
    std::ranges::sort(copy);
    return copy;
  };
  if (sorted(kept) != sorted(out)) return {};
  return "The right elements are there, but in another order, so the compaction is not stable. An atomic counter hands "
         "out places in the order in which threads arrive. A scan hands them out in the order of the input.";
}

inline Explanation explain(const Spec& spec, const Instance& instance, const Mismatch& wrong) {
  const Words in = view<std::uint32_t>(instance.buffers[in_buffer]);
  const Words kept = kept_of(instance);
  const Words actual = view<std::uint32_t>(wrong.actual);
  if (wrong.buffer == count_buffer) {
    return {"*count is " + std::to_string(actual[0]) + ", but keep is true for " + std::to_string(kept.size()) +
                " of the " + std::to_string(in.size()) + " elements",
            {},
            "The kept elements themselves are right. The count takes in the last element, leaves out any padding past "
            "n, and must be written even if it is 0."};
  }

  const Labels labels(spec);
  const auto source = [&](std::uint32_t value) -> std::string {
    const std::size_t i = labels.index_of(value / 2) % (1U << 31);
    return i < in.size() && in[i] == value ? "in[" + std::to_string(i) + "]" : "";
  };
  const auto row = [&](const char* label, Words words) {
    return Row{label, [=](std::size_t i) { return source(words[i]).empty() ? "?" : source(words[i]); }};
  };
  const auto holds = [](Words words, std::uint32_t value) { return std::ranges::find(words, value) != words.end(); };
  const std::uint32_t parity = pattern_of(spec).parity;
  const std::uint32_t got = actual[wrong.index];
  const std::string wanted = source(kept[wrong.index]);

  std::string fault = source(got) + ", and " + wanted + " is lost";
  if (source(got).empty()) {
    fault = std::to_string(got) + ", which is not in the input. It should be " + wanted;
  } else if (got % 2 != parity) {
    fault = source(got) + ", for which keep is false. It should be " + wanted;
  } else if (holds(kept.first(wrong.index), got)) {
    fault = source(got) + " for the second time. It should be " + wanted;
  } else if (holds(actual, kept[wrong.index])) {
    fault = source(got) + ", but " + wanted + " must come before it";
  }
  Explanation explanation{"out[" + std::to_string(wrong.index) + "] is " + fault,
                          table_around(wrong.index, kept.size(), {row("expected", kept), row("actual", actual)}),
                          "An element's place is the number of kept elements before it: in earlier tiles, in earlier "
                          "warps of its tile, and in its own warp.",
                          guess_for(in, parity, kept, actual)};
  explanation.details.push_back(std::string("Here keep is true for the ") + (parity == 0 ? "even" : "odd") +
                                " values.");
  return explanation;
}

}  // namespace spanlab::grading::compaction
