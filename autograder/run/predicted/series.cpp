#include "run/predicted/series.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "run/predicted/read_backs.hpp"

namespace spanlab::predicted {
namespace {

constexpr std::uint64_t first_size = 1 << 12;
/// This many runs tell growth from noise. Code that is too slow for so many gets the rest below `first_size`.
constexpr std::size_t fewest_runs = 5;
/// Any budget rises to the first of these until there are enough runs, and to the second while the fit is rough.
constexpr double budget_for_enough_runs = 1e6;
constexpr double budget_for_better_fit = 4e6;

double cost_of(const observers::Counts& counts) {
  constexpr double of_a_shared_atomic = 0.25;
  return static_cast<double>(counts.warp_instructions + counts.sectors) +
         of_a_shared_atomic * static_cast<double>(counts.shared_atomics);
}

double cost_of(const SampledRun& run) {
  constexpr double of_a_step = 4000;
  constexpr double of_an_element = 0.25;
  double cost = of_an_element * static_cast<double>(run.n);
  for (const runtime::TracedStep& traced : run.trace.steps) {
    cost += of_a_step + cost_of(traced.step.counts);
    for (const observers::Counts& narrowed : traced.narrowed) cost += cost_of(narrowed);
  }
  return cost;
}

bool have_same_launches(const runtime::Trace& a, const runtime::Trace& b) {
  const auto shape = [](const runtime::TracedStep& it) { return std::tie(it.kernel, it.step.blocks, it.arguments); };
  return std::ranges::equal(a.steps, b.steps, {}, shape, shape);
}

}  // namespace

grading::Spec Series::sized(std::uint64_t n) const {
  grading::Spec spec = spec_;
  spec.n = n;
  return spec;
}

std::uint64_t Series::next_size() const { return runs_.empty() ? first_size : 2 * runs_.back().n; }

double Series::cost_at(std::uint64_t n) const {
  if (runs_.size() < 2) return 0;
  const double largest = cost_of(runs_.back());
  const double rise = std::max(0.0, largest - cost_of(runs_.rbegin()[1]));
  const double size = static_cast<double>(n) / static_cast<double>(runs_.back().n);
  const double exponent = std::min(2.0, std::log2(largest / (largest - rise)));
  return std::max(largest + 2 * rise * (size - 1), largest * std::pow(size, exponent));
}

void Series::run_next_size() {
  if (!failure_.empty()) throw NoPrediction(failure_);
  try {
    runs_.push_back(prober_.count(sized(next_size()), true));
  } catch (const NoPrediction& failure) {
    failure_ = failure.what();
    throw;
  }
}

void Series::run_sizes_up_to(std::uint64_t n) {
  const auto budget = [&] { return std::max(budget_.usual, runs_.size() < fewest_runs ? budget_for_enough_runs : 0); };
  while (next_size() <= n && cost_at(next_size()) <= budget()) run_next_size();
}

Estimate Series::counted(std::uint64_t n) {
  const auto run = std::ranges::find(runs_, n, &SampledRun::n);
  return {run != runs_.end() ? run->trace : prober_.count(sized(n), false).trace, grading_.outline(sized(n)), n};
}

std::optional<Miss> Series::check_largest_run(const grading::Outline& outline) {
  const std::uint64_t n = runs_.back().n;
  std::vector<bool> is_known;
  is_known.reserve(outline.buffers.size());
  for (const grading::Outline::Buffer& buffer : outline.buffers) is_known.push_back(!buffer.bytes.empty());
  if (const auto done = tests_.find({n, is_known}); done != tests_.end()) return done->second;

  grading::Outline at_largest = grading_.outline(sized(n));
  for (std::size_t i = 0; i < std::min(at_largest.buffers.size(), is_known.size()); ++i) {
    if (!is_known[i]) at_largest.buffers[i].bytes.clear();
  }
  const ReadBacks expected = expected_read_backs(std::span(runs_).first(runs_.size() - 1), {n, at_largest.variables});
  const SampledRun foreseen = prober_.run_dry(sized(n), at_largest, expected);
  // A wrong guess is harmless only if the launches are the same with the right value.
  const ReadBacks real = read_backs_of(runs_.back());
  const bool guess_matters = !are_near(expected, real) &&
                             !have_same_launches(foreseen.trace, prober_.run_dry(sized(n), at_largest, real).trace);
  return tests_[{n, is_known}] = guess_matters ? Miss{unforeseen_at(n)} : validate_on_largest_sample(runs_, foreseen);
}

bool Series::shows_the_growth_of(const grading::Numbers& variables) const {
  const grading::Numbers& earlier = runs_.rbegin()[1].variables;
  const grading::Numbers& earliest = runs_.rbegin()[2].variables;
  return std::ranges::none_of(variables, [&](const auto& variable) {
    const auto& [name, value] = variable;
    return earlier.contains(name) && earliest.contains(name) && earlier.at(name) == earliest.at(name) &&
           value > 2 * earlier.at(name);
  });
}

void Series::name_growth_alike(std::uint64_t n, std::map<std::string, std::string>& growth) {
  for (auto& [measure, law] : growth) {
    if (std::has_single_bit(n)) {
      growth_.try_emplace(measure, law);
    } else if (growth_.contains(measure)) {
      law = growth_.at(measure);
    }
  }
}

Estimate Series::at(std::uint64_t n) {
  run_sizes_up_to(n);
  if (n < next_size()) return counted(n);
  while (runs_.size() < fewest_runs) runs_.insert(runs_.begin(), prober_.count(sized(runs_.front().n / 2), true));

  grading::Outline outline = grading_.outline(sized(n));
  // One or two more sizes may remove a doubt: a kernel may have appeared only in the largest, or noise may be high.
  int retries = 2;
  for (; n >= next_size(); run_next_size()) {
    const bool has_room = cost_at(next_size()) <= budget_for_better_fit;
    if (has_room && !shows_the_growth_of(outline.variables)) continue;
    Extension extension =
        extend(runs_, prober_.run_dry(sized(n), outline, expected_read_backs(runs_, {n, outline.variables})));
    if (has_room && extension.is_rough) continue;
    const bool is_guess = extension.needed_size != 0;
    if (is_guess && cost_at(std::min(extension.needed_size, n)) <= budget_.most) continue;
    const std::optional<Miss> miss = extension.doubt.empty() ? check_largest_run(outline) : Miss{extension.doubt};
    if (miss && retries-- > 0 && cost_at(next_size()) <= budget_.most) continue;
    if (miss && !miss->is_mild) throw NoPrediction(miss->reason);
    name_growth_alike(n, extension.growth);
    return {std::move(extension.trace), std::move(outline), runs_.back().n, std::move(extension.growth),
            miss || is_guess};
  }
  return counted(n);
}

}  // namespace spanlab::predicted
