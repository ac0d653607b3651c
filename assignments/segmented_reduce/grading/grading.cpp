/// @file
/// The answers of the segmented reduce assignment, and words for wrong ones.
#include <algorithm>
#include <numeric>

#include <spanlab/grading.hpp>
#include <spanlab/grading/explain.hpp>
#include <spanlab/grading/values.hpp>

#include "cases.hpp"
#include "shapes.hpp"

namespace spanlab::grading {
namespace {

constexpr std::size_t offset_bytes = sizeof(Offsets::value_type);

bool asks_for_offsets(const Spec& spec) {
  if (spec.problem != "offsets" && spec.problem != "reduce") {
    throw std::invalid_argument("segmented_reduce has no problem `" + spec.problem + "`");
  }
  return spec.problem == "offsets";
}

Outline outline_for(const Spec& spec, const Census& census) {
  const auto [n, m, longest] = census;
  const std::uint64_t element_bytes = asks_for_offsets(spec) ? offset_bytes : value_bytes(spec.op);
  const std::uint64_t offsets_size = (m + 1) * offset_bytes;
  Outline outline;
  if (asks_for_offsets(spec)) {
    outline = {{{Role::input, m * offset_bytes}, {Role::output, offsets_size}}, {m}};
  } else {
    outline = {{{Role::input, n * element_bytes}, {Role::input, offsets_size}, {Role::output, m * element_bytes}},
               {n, m}};
  }
  for (const Outline::Buffer& buffer : outline.buffers) {
    (buffer.role == Role::input ? outline.floor_read : outline.floor_written) += buffer.size;
  }
  outline.variables = {{"m", m},
                       {"longest", longest},
                       {"element_bytes", element_bytes},
                       {"data_bytes", outline.floor_read + outline.floor_written}};
  return outline;
}

Instance make_offsets(const Spec& spec) {
  const Offsets offsets = offsets_of(spec);
  const std::size_t m = offsets.size() - 1;
  Instance instance;
  const auto lengths = add_buffer<std::uint32_t>(instance, "lengths", Role::input, m);
  for (std::size_t s = 0; s < m; ++s) lengths[s] = offsets[s + 1] - offsets[s];
  std::ranges::copy(offsets, add_buffer<std::uint32_t>(instance, "offsets", Role::output, m + 1).begin());
  describe_by(outline_for(spec, census_of(offsets)), instance);
  return instance;
}

template <class Op>
Instance make_reduce(const Spec& spec) {
  using T = Op::Value;
  const Offsets offsets = offsets_of(spec);
  const std::size_t m = offsets.size() - 1;
  Instance instance;
  const auto in = add_buffer<T>(instance, "in", Role::input, offsets.back());
  const bool counts_up = spec.input == "example" && std::is_same_v<Op, ops::Add>;
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = counts_up ? static_cast<T>(i) : element(Op{}, spec.seed, i);
  std::ranges::copy(offsets, add_buffer<std::uint32_t>(instance, "offsets", Role::input, m + 1).begin());
  const auto out = add_buffer<T>(instance, "out", Role::output, m);
  const auto op = [](T a, T b) { return Op::combine(a, b); };
  for (std::size_t s = 0; s < m; ++s) {
    out[s] = std::accumulate(in.begin() + offsets[s], in.begin() + offsets[s + 1], Op::identity, op);
  }
  describe_by(outline_for(spec, census_of(offsets)), instance);
  return instance;
}

Explanation explain_offsets(const Spec& spec, const Instance& instance, const Mismatch& mismatch) {
  const auto lengths = view<std::uint32_t>(instance.buffers[0]);
  const auto expected = view<std::uint32_t>(instance.buffers[mismatch.buffer]);
  const auto length = [lengths](std::size_t s) { return s < lengths.size() ? std::to_string(lengths[s]) : ""; };
  Explanation explanation = explain_values<ops::Add>(spec, instance, mismatch, {{"lengths", length}});
  const std::size_t s = mismatch.index;
  if (s == lengths.size()) {
    explanation.advice = "There are m + 1 offsets. The last is the sum of all the lengths, which is 0 if m is.";
  }
  if (s < lengths.size() &&
      std::ranges::equal(view<std::uint32_t>(mismatch.actual).first(lengths.size()), expected.subspan(1))) {
    explanation.guess =
        "Each offset is where the segment ends. offsets[s] is where it begins, so it leaves lengths[s] out.";
  }
  return explanation;
}

/// Whether `out` begins with the totals of the segments that have elements, with no places left for the others.
template <class T>
bool is_packed(std::span<const std::uint32_t> offsets, std::span<const T> expected, std::span<const T> actual) {
  std::size_t packed = 0;
  bool moved = false;
  for (std::size_t s = 0; s < expected.size(); ++s) {
    if (offsets[s] == offsets[s + 1]) continue;
    moved = moved || packed != s;
    if (actual[packed++] != expected[s]) return false;
  }
  return moved;
}

template <class Op>
Explanation explain_reduce(const Spec& spec, const Instance& instance, const Mismatch& mismatch) {
  using T = Op::Value;
  const auto offsets = view<std::uint32_t>(instance.buffers[1]);
  const auto elements = [offsets](std::size_t s) {
    return offsets[s] == offsets[s + 1] ? "none" : indices(offsets[s], offsets[s + 1]);
  };
  Explanation explanation = explain_values<Op>(spec, instance, mismatch, {{"covers", elements}});
  if (is_packed(offsets, view<T>(instance.buffers[mismatch.buffer]), view<T>(mismatch.actual))) {
    explanation.guess = "The totals are right, but they have closed up: an empty segment needs its place in out too.";
  }
  if (offsets[mismatch.index] == offsets[mismatch.index + 1]) {
    explanation.advice =
        "This segment is empty, so its result is `identity`, which need not be zero. That holds "
        "when n is 0 too.";
  } else if (Op::identity != T{} && view<T>(mismatch.actual)[mismatch.index] == T{} && explanation.advice.empty()) {
    explanation.advice = "If a total starts from 0, start it from `identity`: op need not be addition.";
  }
  return explanation;
}

class SegmentedReduceGrading : public Grading {
 public:
  std::vector<Case> cases(const Task& task) const override { return cases_for(task); }

  Instance make(const Spec& spec) const override {
    if (asks_for_offsets(spec)) return make_offsets(spec);
    return visit_operator(spec.op, [&]<class Op>(Op) { return make_reduce<Op>(spec); });
  }

  /// Host code that makes a call for each segment copies the offsets back, so a few of them are given in full.
  Outline outline(const Spec& spec) const override {
    Outline outline = outline_for(spec, census_of(spec));
    if (!asks_for_offsets(spec) && outline.buffers[1].size <= Outline::most_kept_bytes) {
      const Offsets offsets = offsets_of(spec);
      const auto bytes = std::as_bytes(std::span(offsets));
      outline.buffers[1].bytes.assign(bytes.begin(), bytes.end());
    }
    return outline;
  }

  Explanation explain(const Spec& spec, const Instance& instance, const Mismatch& mismatch) const override {
    if (asks_for_offsets(spec)) return explain_offsets(spec, instance, mismatch);
    return visit_operator(spec.op, [&]<class Op>(Op) { return explain_reduce<Op>(spec, instance, mismatch); });
  }
};

}  // namespace
}  // namespace spanlab::grading

const spanlab::grading::Grading* spanlab_grading() {
  static const spanlab::grading::SegmentedReduceGrading grading;
  return &grading;
}
