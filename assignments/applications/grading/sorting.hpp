/// @file
/// The inputs of the two sorts, a check of their outputs in linear time, and words for wrong ones.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include <spanlab/grading/explain.hpp>

#include "labels.hpp"

namespace spanlab::grading::sorting {

using Words = std::span<const std::uint32_t>;
enum Place : std::uint8_t { keys_buffer, values_buffer, sorted_keys_buffer, sorted_values_buffer };

/// Up to this size an instance holds its answer, so that a finding or a trace can show it.
constexpr std::uint64_t largest_shown_size = 1 << 16;

/// Makes key i of an input. That is several times faster than to load it from a random place in a gigabyte.
using KeyMaker = std::uint64_t (*)(const Spec&, std::uint64_t i);

inline KeyMaker key_maker(const std::string& input) {
  static constexpr std::array<std::uint64_t, 8> example{14, 3, 9, 6, 3, 12, 1, 9};
  static constexpr std::array<std::uint64_t, 4> extremes{0, 0x7fff'ffff, 0x8000'0000, 0xffff'ffff};
  using Index = std::uint64_t;
  if (input == "example") return [](const Spec&, Index i) { return example[i % example.size()]; };
  if (input == "uniform") return [](const Spec& spec, Index i) { return random_bits(spec.seed, i); };
  if (input == "constant") return [](const Spec& spec, Index) { return random_bits(spec.seed, 0); };
  if (input == "falling") return [](const Spec& spec, Index i) { return (spec.n - i) * (UINT32_MAX / spec.n); };
  if (input == "extremes") return [](const Spec& spec, Index i) { return extremes[random_bits(spec.seed, i) % 4]; };
  if (input == "repeats") {
    return
        [](const Spec& spec, Index i) { return random_bits(~spec.seed, random_bits(spec.seed, i) % (spec.n / 4 + 1)); };
  }
  if (input == "two_runs") {  // Their keys differ in every bit, so that no pass can be skipped.
    return [](const Spec& spec, Index i) { return i < spec.n / 2 ? spec.seed : ~spec.seed; };
  }
  if (input == "skewed") {  // One bit in eight is set, so a third of the bytes are 0.
    return [](const Spec& spec, Index i) {
      const std::uint64_t bits = random_bits(spec.seed, i);
      return bits & (bits >> 32) & random_bits(~spec.seed, i);
    };
  }
  throw std::invalid_argument("the sorts have no input `" + input + "`");
}

inline Outline outline(const Spec& spec) {
  const std::uint64_t bytes = spec.n * sizeof(std::uint32_t);
  return {.buffers = {{Role::input, bytes}, {Role::input, bytes}, {Role::output, bytes}, {Role::output, bytes}},
          .scalars = {spec.n},
          .floor_read = 2 * bytes,
          .floor_written = 2 * bytes};
}

/// The outputs of a sort. Each value is the label of its pair's index in the input.
struct Sorted {
  Words keys;
  Words values;
  Labels labels;

  [[nodiscard]] std::size_t source(std::size_t j) const { return labels.index_of(values[j]); }
  [[nodiscard]] std::uint64_t key_and_source(std::size_t j) const { return std::uint64_t{keys[j]} << 32 | source(j); }
};

inline std::string hex(std::uint32_t key) { return printed("%08x", key); }
inline std::string at(const char* name, std::size_t index) { return name + ("[" + std::to_string(index) + "]"); }

/// Returns the first place that does not hold a pair of the input.
inline std::optional<Mismatch> find_false_pair(const Spec& spec, const Sorted& out) {
  const KeyMaker key_at = key_maker(spec.input);
  for (std::size_t j = 0; j < spec.n; ++j) {
    const std::size_t i = out.source(j);
    if (i >= spec.n) {
      return Mismatch{sorted_values_buffer,
                      j,
                      {},
                      at("sorted_values", j) + " is " + std::to_string(out.values[j]) +
                          ", which is not in the input: perhaps nothing wrote it"};
    }
    if (const auto key = static_cast<std::uint32_t>(key_at(spec, i)); key != out.keys[j]) {
      return Mismatch{sorted_values_buffer,
                      j,
                      {},
                      "a key and its value have parted: " + at("sorted_values", j) + " is " + at("values", i) +
                          ", whose key is " + hex(key) + ", but " + at("sorted_keys", j) + " is " + hex(out.keys[j])};
    }
  }
  return std::nullopt;
}

/// Returns the first pair that is there twice, and names one that is lost.
inline std::optional<Mismatch> find_repeated_pair(const Sorted& out) {
  std::vector<bool> seen(out.keys.size());
  std::optional<std::size_t> again;
  for (std::size_t j = 0; j < seen.size(); ++j) {
    if (seen[out.source(j)] && !again) again = j;
    seen[out.source(j)] = true;
  }
  if (!again) return std::nullopt;
  const auto lost = std::ranges::find(seen, false) - seen.begin();
  return Mismatch{sorted_keys_buffer,
                  *again,
                  {},
                  at("sorted_keys", *again) + " is " + at("keys", out.source(*again)) + " for the second time, and " +
                      at("keys", lost) + " is lost"};
}

/// If n pairs of the input rise strictly by key and then by index, they are all of them, in the one stable order.
inline std::optional<Mismatch> compare(const Spec& spec, const Instance&, std::span<const Bytes> actual) {
  const Sorted out{view<std::uint32_t>(actual[sorted_keys_buffer]), view<std::uint32_t>(actual[sorted_values_buffer]),
                   Labels(spec)};
  if (auto wrong = find_false_pair(spec, out)) return wrong;
  std::size_t j = 1;
  while (j < spec.n && out.key_and_source(j - 1) < out.key_and_source(j)) ++j;
  if (j >= spec.n) return std::nullopt;
  if (auto wrong = find_repeated_pair(out)) return wrong;
  if (out.keys[j - 1] != out.keys[j]) {
    return Mismatch{sorted_keys_buffer,
                    j,
                    {},
                    "the keys are not in order: " + at("sorted_keys", j) + " is " + hex(out.keys[j]) +
                        ", which is less than the " + hex(out.keys[j - 1]) + " before it"};
  }
  return Mismatch{sorted_values_buffer,
                  j,
                  {},
                  "the sort is not stable: " + at("keys", out.source(j)) + " and " + at("keys", out.source(j - 1)) +
                      " are equal, but their pairs have changed order"};
}

inline Instance make(const Spec& spec) {
  const KeyMaker key_at = key_maker(spec.input);
  const Labels labels(spec);
  Instance instance{.compare = compare};
  const auto keys = add_buffer<std::uint32_t>(instance, "keys", Role::input, spec.n);
  const auto values = add_buffer<std::uint32_t>(instance, "values", Role::input, spec.n);
  const auto sorted_keys = add_buffer<std::uint32_t>(instance, "sorted_keys", Role::output, spec.n);
  const auto sorted_values = add_buffer<std::uint32_t>(instance, "sorted_values", Role::output, spec.n);
  for (std::size_t i = 0; i < spec.n; ++i) {
    keys[i] = static_cast<std::uint32_t>(key_at(spec, i));
    values[i] = labels.of(i);
  }
  if (spec.n <= largest_shown_size) {
    std::vector<std::uint64_t> order(spec.n);
    for (std::size_t i = 0; i < spec.n; ++i) order[i] = std::uint64_t{keys[i]} << 32 | i;
    std::ranges::sort(order);
    for (std::size_t j = 0; j < spec.n; ++j) {
      sorted_keys[j] = static_cast<std::uint32_t>(order[j] >> 32);
      sorted_values[j] = labels.of(order[j]);
    }
  }
  describe_by(outline(spec), instance);
  return instance;
}

/// Returns a cause that explains keys which are all there but not in order, or nothing.
inline std::string guess_for_keys(Words input, Words keys) {
  const auto rise_by = [keys](auto part) { return std::ranges::is_sorted(keys, {}, part); };
  if (std::ranges::equal(input, keys)) return "The keys are still in the order of the input.";
  if (rise_by([](std::uint32_t key) { return static_cast<std::int32_t>(key); })) {
    return "The keys are in the order of signed numbers. They are unsigned, so the highest bit counts most.";
  }
  for (unsigned bits = 31; bits >= 12; --bits) {
    if (!rise_by([bits](std::uint32_t key) { return key << (32 - bits); })) continue;
    return "The keys are in the order of their lower bits alone. Either the pass for the highest digit is missing, or "
           "it wrote to a spare array and not to the outputs.";
  }
  if (rise_by([](std::uint32_t key) { return key % 16; }) || rise_by([](std::uint32_t key) { return key % 256; })) {
    return "The keys are in the order of their lowest digit alone. The last pass decides most, so go from the lowest "
           "digit to the highest.";
  }
  if (!rise_by([](std::uint32_t key) { return key >> 28; })) return {};
  return "The keys are in the order of their highest digit, but the order that the earlier passes made is lost. Each "
         "pass must read what the one before it wrote, and must be stable: a rank from atomicAdd is not.";
}

inline Explanation explain(const Spec& spec, const Instance& instance, const Mismatch& wrong) {
  const Words actual = view<std::uint32_t>(wrong.actual);
  const bool is_key = wrong.buffer == sorted_keys_buffer;
  const Labels labels(spec);
  const auto row = [&](const char* label, Words words) {
    return Row{label, [&, words](std::size_t j) {
                 const std::size_t i = labels.index_of(words[j]);
                 if (is_key) return hex(words[j]);
                 return i < spec.n ? at("values", i) : "?";
               }};
  };
  std::vector<Row> rows{row("actual", actual)};
  if (spec.n <= largest_shown_size) {
    rows.insert(rows.begin(), row("expected", view<std::uint32_t>(instance.buffers[wrong.buffer])));
  }
  Explanation explanation{wrong.why, table_around(wrong.index, spec.n, rows),
                          "In each pass, a key and its value go to the same place. It is the number of keys with a "
                          "smaller digit, plus the number of earlier keys with the same digit."};
  if (is_key) explanation.details.emplace_back("The keys are shown in hexadecimal.");

  if (wrong.why.starts_with("the keys are not in order")) {
    explanation.guess = guess_for_keys(view<std::uint32_t>(instance.buffers[keys_buffer]), actual);
  } else if (wrong.why.starts_with("the sort is not stable")) {
    explanation.advice =
        "Keys with the same digit must get their places in the order of their indices: by tile, by warp, and inside a "
        "warp. atomicAdd hands out places in any order.";
  } else if (!is_key && std::ranges::equal(actual, view<std::uint32_t>(instance.buffers[values_buffer]))) {
    explanation.guess = "The values are still in the order of the input. Move each value with its key.";
  }
  return explanation;
}

}  // namespace spanlab::grading::sorting
