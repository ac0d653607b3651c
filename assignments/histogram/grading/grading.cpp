/// @file
/// The answers of the histogram assignment, and words for wrong ones.
#include <algorithm>
#include <array>
#include <numeric>

#include <spanlab/grading.hpp>
#include <spanlab/grading/explain.hpp>
#include <spanlab/grading/values.hpp>

#include "cases.hpp"
#include "distributions.hpp"

namespace spanlab::grading {
namespace {

constexpr std::size_t byte_values = 256;

bool is_general(const std::string& problem) {
  if (problem != "bytes" && problem != "general") {
    throw std::invalid_argument("histogram has no problem `" + problem + "`");
  }
  return problem == "general";
}

template <class Function>
auto visit_commutative(const std::string& name, Function function) {
  return visit_one_of<ops::Product, ops::Product64, ops::Add, ops::Add64, ops::AddFloat, ops::Min, ops::Max>(name,
                                                                                                             function);
}

std::uint64_t bin_count_of(const Spec& spec) {
  const auto given = spec.parameters.find("bins");
  const std::uint64_t bin_count = given == spec.parameters.end() ? most_bins : given->second;
  if (bin_count == 0) throw std::invalid_argument("a histogram needs at least one bin");
  return bin_count;
}

Outline outline_bytes(const Spec& spec) {
  constexpr std::uint64_t result_bytes = byte_values * sizeof(std::uint32_t);
  return {.buffers = {{Role::input, spec.n}, {Role::output, result_bytes}},
          .scalars = {spec.n},
          .variables = {{"bin_count", byte_values}, {"kept", spec.n}},
          .floor_read = spec.n,
          .floor_written = result_bytes};
}

/// As if no index were out of range.
Outline outline_general(const Spec& spec) {
  const std::uint64_t bin_count = bin_count_of(spec);
  const std::uint64_t index_bytes = spec.n * sizeof(std::uint32_t);
  const std::uint64_t each = value_bytes(spec.op);
  return {.buffers = {{Role::input, index_bytes}, {Role::input, spec.n * each}, {Role::output, bin_count * each}},
          .scalars = {spec.n, bin_count},
          .variables = {{"bin_count", bin_count}, {"kept", spec.n}},
          .floor_read = index_bytes + spec.n * each,
          .floor_written = bin_count * each};
}

Instance make_bytes(const Spec& spec) {
  Instance instance;
  const auto in = add_buffer<std::uint8_t>(instance, "in", Role::input, spec.n);
  fill_indices(in, byte_values, spec);
  // Tables in turn, because on a CPU too the updates of one counter wait for each other.
  std::array<std::array<std::uint32_t, byte_values>, 4> tables{};
  for (std::size_t i = 0; i < in.size(); ++i) ++tables[i % tables.size()][in[i]];
  const auto bins = add_buffer<std::uint32_t>(instance, "bins", Role::output, byte_values);
  for (const auto& table : tables) std::ranges::transform(bins, table, bins.begin(), std::plus{});
  describe_by(outline_bytes(spec), instance);
  return instance;
}

template <class Op>
Instance make_general(const Spec& spec) {
  const std::uint64_t bin_count = bin_count_of(spec);
  Instance instance;
  const auto indices = add_buffer<std::uint32_t>(instance, "indices", Role::input, spec.n);
  fill_indices(indices, bin_count, spec);
  const auto values = add_values<Op>(instance, "values", spec);
  const auto bins = add_buffer<typename Op::Value>(instance, "bins", Role::output, bin_count);
  std::ranges::fill(bins, Op::identity);
  std::uint64_t kept = 0;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (indices[i] >= bin_count) continue;
    bins[indices[i]] = Op::combine(bins[indices[i]], values[i]);
    ++kept;
  }
  describe_by(outline_general(spec), instance);
  instance.variables["kept"] = kept;
  return instance;
}

/// Whether the bins are those of the input without the bytes that do not fill a last load of 2, 4, 8 or 16.
bool lacks_only_the_tail(std::span<const std::uint8_t> in, std::span<const std::uint32_t> expected,
                         std::span<const std::uint32_t> actual) {
  return std::ranges::any_of(std::array<std::size_t, 4>{2, 4, 8, 16}, [&](std::size_t width) {
    std::vector<std::uint32_t> bins(expected.begin(), expected.end());
    for (const std::uint8_t byte : in.last(in.size() % width)) --bins[byte];
    return std::ranges::equal(bins, actual);
  });
}

/// Whether every bin is right, or short by a multiple of what a counter of so many bits loses when it wraps round.
bool is_short_by_wraps(unsigned bits, std::span<const std::uint32_t> expected, std::span<const std::uint32_t> actual) {
  return std::ranges::equal(expected, actual, [bits](std::uint32_t wanted, std::uint32_t got) {
    return got <= wanted && (wanted - got) % (1U << bits) == 0;
  });
}

std::string guess_from_counts(std::span<const std::uint8_t> in, std::span<const std::uint32_t> expected,
                              std::span<const std::uint32_t> actual) {
  if (lacks_only_the_tail(in, expected, actual)) {
    return "Exactly the last few bytes are left out: n need not be a multiple of the width of your loads.";
  }
  for (const unsigned bits : {16U, 8U}) {
    if (!is_short_by_wraps(bits, expected, actual)) continue;
    return "Every wrong bin is short by a multiple of " + std::to_string(1U << bits) +
           ". Either a small counter overflowed, or whole shares of the input were left out.";
  }
  return "";
}

std::string advice_on_counts(std::uint64_t n, std::uint64_t counted) {
  constexpr std::uint64_t most_repeats = 1024;
  if (counted == n) return "The total is right, but some counts are in the wrong bin. Check the index of each counter.";
  if (counted > most_repeats * (n + 1)) {
    return "That is far more than the input holds. Check that every counter is cleared: `bins` starts as garbage too.";
  }
  if (counted > n) return "Too much was counted. Check that each element is counted once, and that nothing else is.";
  return "Counts were lost. Check that every element is visited, and that every counter reaches the result.";
}

Explanation explain_bytes(const Spec& spec, const Instance& instance, const Mismatch& mismatch) {
  const auto expected = view<std::uint32_t>(instance.buffers[mismatch.buffer]);
  const auto actual = view<std::uint32_t>(mismatch.actual);
  const std::uint64_t counted = std::accumulate(actual.begin(), actual.end(), std::uint64_t{0});
  Explanation explanation = explain_values<ops::Add>(spec, instance, mismatch);
  explanation.details.push_back("The bins add up to " + std::to_string(counted) + ", and n is " +
                                std::to_string(spec.n) + ".");
  explanation.advice = advice_on_counts(spec.n, counted);
  explanation.guess = guess_from_counts(view<std::uint8_t>(instance.buffers[0]), expected, actual);
  return explanation;
}

/// Whether the bins are what they would be if `bin_of` had given each index a bin, so that none was skipped.
template <class Op, class BinOf>
bool fits_without_skipping(const Instance& instance, const Mismatch& mismatch, BinOf bin_of) {
  using T = Op::Value;
  const auto indices = view<std::uint32_t>(instance.buffers[0]);
  const auto values = view<T>(instance.buffers[1]);
  std::vector<T> bins(view<T>(mismatch.actual).size(), Op::identity);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    T& bin = bins[bin_of(std::size_t{indices[i]}, bins.size())];
    bin = Op::combine(bin, values[i]);
  }
  return std::ranges::equal(bins, view<T>(mismatch.actual));
}

template <class Op>
Explanation explain_general(const Spec& spec, const Instance& instance, const Mismatch& mismatch) {
  const auto indices = view<std::uint32_t>(instance.buffers[0]);
  const auto hits = [indices](std::size_t bin) { return std::ranges::count(indices, bin); };
  const Row elements{"elements", [hits](std::size_t bin) { return std::to_string(hits(bin)); }};
  Explanation explanation = explain_values<Op>(spec, instance, mismatch, {elements});
  if (hits(mismatch.index) == 0) {
    explanation.advice = "No index names this bin, so it must hold `identity`, which need not be zero.";
  } else if (view<typename Op::Value>(mismatch.actual)[mismatch.index] == 0 && Op::identity != 0) {
    explanation.advice = "Zero is the identity of addition only. Start each bin from `identity`.";
  } else {
    explanation.advice = "Each value of a bin must be joined in exactly once, with op.";
  }
  if (fits_without_skipping<Op>(instance, mismatch, std::modulus{})) {
    explanation.guess = "Indices of bin_count or more have wrapped round into the bins. They must be skipped.";
  } else if (fits_without_skipping<Op>(instance, mismatch,
                                       [](auto index, auto bins) { return std::min(index, bins - 1); })) {
    explanation.guess = "Indices of bin_count or more have gone to the last bin. They must be skipped.";
  }
  return explanation;
}

class HistogramGrading : public Grading {
 public:
  std::vector<Case> cases(const Task& task) const override {
    return is_general(task.problem) ? general_cases(task) : byte_cases(task);
  }

  Instance make(const Spec& spec) const override {
    if (!is_general(spec.problem)) return make_bytes(spec);
    return visit_commutative(spec.op, [&]<class Op>(Op) { return make_general<Op>(spec); });
  }

  Outline outline(const Spec& spec) const override {
    return is_general(spec.problem) ? outline_general(spec) : outline_bytes(spec);
  }

  Explanation explain(const Spec& spec, const Instance& instance, const Mismatch& mismatch) const override {
    if (!is_general(spec.problem)) return explain_bytes(spec, instance, mismatch);
    return visit_commutative(spec.op, [&]<class Op>(Op) { return explain_general<Op>(spec, instance, mismatch); });
  }
};

}  // namespace
}  // namespace spanlab::grading

const spanlab::grading::Grading* spanlab_grading() {
  static const spanlab::grading::HistogramGrading grading;
  return &grading;
}
