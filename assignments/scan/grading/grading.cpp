/// @file
/// The cases of the scan assignment, and their answers.
#include <algorithm>
#include <array>

#include <spanlab/grading.hpp>
#include <spanlab/grading/explain.hpp>
#include <spanlab/grading/values.hpp>

namespace spanlab::grading {
namespace {

/// For every operator: the smallest sizes, primes, and both sides of each likely warp and tile.
constexpr auto small_sizes =
    std::to_array<std::uint64_t>({0, 1, 2, 3, 4, 5, 31, 32, 33, 97, 255, 256, 257, 1023, 1024, 1025, 4099});
/// For the range operator, which proves a length for all the others: more boundaries, whole tiles of 3, 5 or 7 items a
/// thread, several of the largest tiles, and a second tile of totals of 256 (which is first read at 256 * 257).
constexpr auto range_sizes =
    std::to_array<std::uint64_t>({7,    8,    9,    63,   64,   65,   127,  128,  129,  511,  512,    513,   2047,
                                  2048, 2049, 3072, 3840, 4095, 4096, 4097, 7168, 8192, 8193, 16'385, 66'049});
/// Code often has a path of its own for 4-byte values, which must also get past its first few tiles.
constexpr std::uint64_t narrow_size = 33'301;
/// Where costs are counted. The last needs a third level of tiles of 1,024.
constexpr auto cost_sizes = std::to_array<std::uint64_t>({256, 1024, 4096, 16'384, 65'536, 1'049'603});
constexpr std::uint64_t largest_uniform_size = 65'536;

class CaseList {
 public:
  explicit CaseList(const Task& task) : task_(task) {}

  /// Adds a case, or more to watch to one that is there. An operator that the task lacks is passed over.
  void add(const std::string& op, std::uint64_t n, bool hazards, Costs costs) {
    if (std::ranges::find(task_.operators, op) == task_.operators.end()) return;
    const std::string input = op == ops::Add::name ? "uniform" : op;
    const std::string name = input + "/n=" + std::to_string(n);
    const auto found = std::ranges::find(cases_, name, &Case::name);
    if (found == cases_.end()) {
      cases_.push_back({name, {task_.problem, input, op, n}, hazards, costs});
    } else {
      found->costs = std::max(found->costs, costs);
    }
  }

  std::vector<Case> take() { return std::move(cases_); }

 private:
  const Task& task_;
  std::vector<Case> cases_;
};

bool is_exclusive(const Spec& spec) {
  if (spec.problem != "inclusive" && spec.problem != "exclusive") {
    throw std::invalid_argument("scan has no problem `" + spec.problem + "`");
  }
  return spec.problem == "exclusive";
}

Outline outline_scan(const Spec& spec) {
  const std::uint64_t element_bytes = value_bytes(spec.op);
  const std::uint64_t bytes = spec.n * element_bytes;
  return {{{Role::input, bytes}, {Role::output, bytes}}, {spec.n}, {{"element_bytes", element_bytes}}, bytes, bytes};
}

template <class Op>
Instance make_scan(const Spec& spec) {
  using T = typename Op::Value;
  const bool exclusive = is_exclusive(spec);
  Instance instance;
  const auto in = add_values<Op>(instance, "in", spec);
  const auto out = add_buffer<T>(instance, "out", Role::output, spec.n);
  T sum = Op::identity;
  for (std::size_t i = 0; i < in.size(); ++i) {
    const T next = Op::combine(sum, in[i]);
    out[i] = exclusive ? sum : next;
    sum = next;
  }
  describe_by(outline_scan(spec), instance);
  return instance;
}

/// Whether the whole output is that of the other kind of scan.
template <class Op>
bool is_other_scan(Spec spec, const Mismatch& mismatch) {
  spec.problem = is_exclusive(spec) ? "inclusive" : "exclusive";
  return std::ranges::equal(make_scan<Op>(spec).buffers[mismatch.buffer].bytes, mismatch.actual);
}

template <class Op>
Explanation explain_scan(const Spec& spec, const Instance& instance, const Mismatch& mismatch) {
  const auto in = view<typename Op::Value>(instance.buffers[0]);
  Explanation explanation = explain_values<Op>(spec, instance, mismatch, {row_of<Op>("in", in)});
  if (is_other_scan<Op>(spec, mismatch)) {
    explanation.guess = is_exclusive(spec)
                            ? "This is the inclusive scan. The task is exclusive: out[i] stops before in[i]."
                            : "This is the exclusive scan. The task is inclusive: out[i] takes in[i] in too.";
  }
  return explanation;
}

class ScanGrading : public Grading {
 public:
  std::vector<Case> cases(const Task& task) const override {
    CaseList list(task);
    for (const std::uint64_t n : range_sizes) list.add(ops::Interval::name, n, true, Costs::ignored);
    for (const std::string& op : task.operators) {
      for (const std::uint64_t n : small_sizes) list.add(op, n, true, Costs::ignored);
    }
    list.add(ops::Affine32::name, narrow_size, true, Costs::ignored);
    for (const std::uint64_t n : cost_sizes) {
      list.add(ops::Affine::name, n, false, Costs::bounded);
      if (n <= largest_uniform_size) list.add(ops::Add::name, n, false, Costs::reported);
    }
    return list.take();
  }

  Instance make(const Spec& spec) const override {
    if (spec.input != "uniform" && spec.input != spec.op) {
      throw std::invalid_argument("scan has no input `" + spec.input + "`");
    }
    return visit_operator(spec.op, [&]<class Op>(Op) { return make_scan<Op>(spec); });
  }

  Outline outline(const Spec& spec) const override { return outline_scan(spec); }

  Explanation explain(const Spec& spec, const Instance& instance, const Mismatch& mismatch) const override {
    return visit_operator(spec.op, [&]<class Op>(Op) { return explain_scan<Op>(spec, instance, mismatch); });
  }
};

}  // namespace
}  // namespace spanlab::grading

const spanlab::grading::Grading* spanlab_grading() {
  static const spanlab::grading::ScanGrading grading;
  return &grading;
}
