/// @file
/// The cases of the logical_or assignment, and their answers.
///
/// One bit of output proves little: only an input with a single true shows that an element is looked at. So most cases
/// are of that kind, with the true in each lane, warp and byte where code is likely to lose it.
#include <algorithm>
#include <array>
#include <cstring>

#include <spanlab/grading.hpp>
#include <spanlab/grading/explain.hpp>
#include <spanlab/grading/values.hpp>

namespace spanlab::grading {
namespace {

constexpr std::uint64_t warp_threads = 32;
constexpr std::uint64_t widest_load = 16;

/// The smallest sizes, and both sides of each likely load, warp, block and tile.
constexpr auto ragged_sizes = std::to_array<std::uint64_t>(
    {1, 2, 3, 5, 15, 16, 17, 31, 32, 33, 65, 255, 256, 257, 1023, 1024, 1025, 4095, 4097, 8193, 16'387});
/// Where every input is searched for hazards. The last needs a third level of tiles of 256.
constexpr auto hazard_sizes = std::to_array<std::uint64_t>({100, 1061, 66'049});
/// Where costs are counted.
constexpr auto cost_sizes = std::to_array<std::uint64_t>({4096, 65'536, 1'048'576});
/// It needs a third level of tiles of 1,024.
constexpr std::uint64_t largest_size = 1'049'603;
/// Enough that a grid which just fills the GPU with wide loads must come round again.
constexpr std::uint64_t long_size = 9'437'205;

void fill_half(std::span<bool> in, std::uint64_t seed) {
  constexpr std::uint64_t low_bit_of_each_byte = 0x0101'0101'0101'0101;
  const std::size_t words = in.size() / sizeof(std::uint64_t);
  for (std::size_t word = 0; word < words; ++word) {
    const std::uint64_t bools = random_bits(seed, word) & low_bit_of_each_byte;
    std::memcpy(&in[word * sizeof(bools)], &bools, sizeof(bools));
  }
  for (std::size_t i = words * sizeof(std::uint64_t); i < in.size(); ++i) in[i] = random_bits(seed, i) % 2 != 0;
}

void fill_sparse(std::span<bool> in, std::uint64_t seed) {
  constexpr std::size_t mean_gap = 1024;
  for (std::size_t start = 0; start < in.size(); start += mean_gap) {
    in[start + random_bits(seed, start) % std::min(mean_gap, in.size() - start)] = true;
  }
}

/// `in` starts all false. The input `one` has its true at the parameter `at`, or else anywhere.
void fill(std::span<bool> in, const Spec& spec) {
  const auto set = [in](std::uint64_t index) {
    if (!in.empty()) in[index % in.size()] = true;
  };
  if (spec.input == "one") {
    set(spec.parameters.contains("at") ? spec.parameters.at("at") : random_bits(spec.seed, 0));
  } else if (spec.input == "first") {
    set(0);
  } else if (spec.input == "last") {
    set(in.size() - 1);
  } else if (spec.input == "sparse") {
    fill_sparse(in, spec.seed);
  } else if (spec.input == "half") {
    fill_half(in, spec.seed);
  } else if (spec.input == "all") {
    std::ranges::fill(in, true);
  } else if (spec.input != "none") {
    throw std::invalid_argument("logical_or has no input `" + spec.input + "`");
  }
}

Case case_of(const Task& task, const std::string& input, std::uint64_t n, Costs costs = Costs::ignored) {
  return {input + "/n=" + std::to_string(n), {task.problem, input, "", n}, costs == Costs::ignored, costs};
}

Case true_at(const Task& task, std::uint64_t at, std::uint64_t n) {
  return {
      "one/at=" + std::to_string(at) + "/n=" + std::to_string(n), {task.problem, "one", "", n, 1, {{"at", at}}}, false};
}

void add_sweeps(std::vector<Case>& cases, const Task& task) {
  // Every place after the last whole 16-byte load.
  constexpr std::uint64_t short_size = 3 * widest_load - 1;
  for (std::uint64_t at = 2 * widest_load; at < short_size; ++at) cases.push_back(true_at(task, at, short_size));
  // Every lane and every warp of a block, for loads of 1 to 16 bytes: all three digits in base 32 take every value.
  constexpr std::uint64_t stride = 1 + warp_threads + warp_threads * warp_threads;
  for (std::uint64_t digit = 0; digit < warp_threads; ++digit) {
    cases.push_back(true_at(task, digit * stride, warp_threads * stride));
  }
}

Explanation explain_miss(std::span<const bool> in) {
  const auto trues = static_cast<std::size_t>(std::ranges::count(in, true));
  const auto first = static_cast<std::size_t>(std::ranges::find(in, true) - in.begin());
  const std::string element = "in[" + std::to_string(first) + "]";
  Explanation explanation{"*any is 0, but " + element + " is true"};
  if (trues > 1) {
    explanation.message += ", and so are " + std::to_string(trues - 1) + " more";
  } else {
    explanation.details = {"It is the only true. With one element a thread it falls to lane " +
                           std::to_string(first % warp_threads) + " of the grid's warp " +
                           std::to_string(first / warp_threads) + "."};
  }
  explanation.advice =
      "Follow that element to *any. Does a thread read it? Does that thread, or one that it tells, write? Does "
      "anything "
      "write 0 afterwards?";
  return explanation;
}

class LogicalOrGrading : public Grading {
 public:
  std::vector<Case> cases(const Task& task) const override {
    std::vector<Case> cases{case_of(task, "none", 0)};
    for (const std::uint64_t n : ragged_sizes) {
      for (const char* input : {"last", "none"}) cases.push_back(case_of(task, input, n));
    }
    for (const std::uint64_t n : hazard_sizes) {
      for (const char* input : {"first", "last", "one", "sparse", "half", "all", "none"}) {
        cases.push_back(case_of(task, input, n));
      }
    }
    add_sweeps(cases, task);
    for (const std::uint64_t n : cost_sizes) {
      cases.push_back(case_of(task, "last", n, Costs::reported));
      for (const char* input : {"one", "half", "all", "none"}) cases.push_back(case_of(task, input, n, Costs::bounded));
    }
    cases.emplace_back(case_of(task, "last", largest_size)).hazards = false;
    if (task.name == "streaming") cases.push_back(true_at(task, long_size - 100, long_size));
    return cases;
  }

  Instance make(const Spec& spec) const override {
    if (spec.problem != "any") throw std::invalid_argument("logical_or has no problem `" + spec.problem + "`");
    Instance instance;
    const auto in = add_buffer<bool>(instance, "in", Role::input, spec.n);
    fill(in, spec);
    const bool has_true = !in.empty() && std::memchr(in.data(), 1, in.size()) != nullptr;
    add_buffer<int>(instance, "any", Role::output, 1).front() = has_true ? 1 : 0;
    instance.scalars = {spec.n};
    instance.floor_read = spec.n;
    return instance;
  }

  Outline outline(const Spec& spec) const override {
    return {.buffers = {{Role::input, spec.n}, {Role::output, sizeof(int)}}, .scalars = {spec.n}, .floor_read = spec.n};
  }

  Explanation explain(const Spec& spec, const Instance& instance, const Mismatch& mismatch) const override {
    const int expected = view<int>(instance.buffers[mismatch.buffer]).front();
    const int actual = view<int>(mismatch.actual).front();
    if (actual == 0) return explain_miss(view<bool>(instance.buffers.front()));
    const std::string message =
        "*any is " + std::to_string(actual) + (actual == 1 ? "" : printed(" (%#x)", static_cast<unsigned>(actual)));
    if (expected == 1) {
      return {message + ", but should be 1",
              {},
              "Write exactly 1, not a count, a mask or a word of bools. *any starts as garbage, in all four bytes."};
    }
    return {message + (spec.n == 0 ? ", but the OR of no elements is 0" : ", but no element is true"),
            {},
            "*any, scratch memory and shared memory all start as garbage. Threads past the end must count as false."};
  }
};

}  // namespace
}  // namespace spanlab::grading

const spanlab::grading::Grading* spanlab_grading() {
  static const spanlab::grading::LogicalOrGrading grading;
  return &grading;
}
