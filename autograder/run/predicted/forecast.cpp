#include "run/predicted/forecast.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>

#include "course/plan.hpp"
#include "model/predict.hpp"
#include "run/emulated/bulk.hpp"
#include "run/predicted/block_series.hpp"
#include "run/predicted/extension.hpp"
#include "run/predicted/series.hpp"
#include "support/parallel.hpp"

namespace spanlab::predicted {
namespace {

struct Allowance {
  Budget budget;
  std::uint64_t dry_calls = 0;
  BlockBudget blocks;
};

/// A quick forecast shares its budget among the inputs, so that a task costs the same however many it has.
Allowance allowance_for(Effort effort, std::size_t inputs) {
  constexpr Allowance thorough{{.usual = 2.5e6, .most = 40e6}, 200'000, {.call = 4'000'000, .block = 16'000'000}};
  if (effort == Effort::thorough) return thorough;
  return {{.usual = thorough.budget.usual / static_cast<double>(inputs), .most = 10e6},
          20'000,
          {.call = 500'000, .block = 3'000'000}};
}

runtime::DeviceSize size_of(const model::Profile& profile) {
  const auto whole = [](double value) { return static_cast<std::uint32_t>(std::clamp<double>(value, 1, INT32_MAX)); };
  return {whole(profile.multiprocessors), whole(profile.threads_per_multiprocessor),
          whole(profile.blocks_per_multiprocessor), whole(profile.shared_bytes_per_multiprocessor),
          whole(profile.l2_bytes)};
}

/// Returns the operators of `check` if they suffice, and else those of `bench`, so that the build is in the cache.
std::vector<std::string> operators_for(const emulated::Submission& submission, std::span<const grading::Spec> specs) {
  const auto lacks = [](const std::vector<std::string>& operators, const grading::Spec& spec) {
    return !spec.op.empty() && std::ranges::count(operators, spec.op) == 0;
  };
  std::vector<std::string> operators = submission.task->operators;
  if (std::ranges::none_of(specs, std::bind_front(lacks, operators))) return operators;
  operators = course::operators_with_benches(*submission.assignment, *submission.task);
  for (const grading::Spec& spec : specs) {
    if (lacks(operators, spec)) operators.push_back(spec.op);
  }
  return operators;
}

/// Returns the time of the floor, which copies as many bytes as it can and only reads or writes the rest, or which does
/// the arithmetic if that takes longer.
double floor_us(const grading::Outline& outline, const model::Profile& profile) {
  constexpr double bytes_per_us_at_1_gb_per_s = 1000;
  const auto copied = static_cast<double>(2 * std::min(outline.floor_read, outline.floor_written));
  const double rest = static_cast<double>(outline.floor_read + outline.floor_written) - copied;
  const double memory_us = (copied / profile.copy_gb_per_s + rest / profile.read_gb_per_s) / bytes_per_us_at_1_gb_per_s;
  const double arithmetic_ns = static_cast<double>(outline.floor_operations) / roofs_of(profile).gflop_per_s;
  return profile.first_launch_us + std::max(memory_us, arithmetic_ns / 1000);
}

Forecast forecast_from(Estimate estimate, std::uint64_t n, const model::Profile& profile) {
  // Extended counts stop growing at 2^62, so beyond this their proportions would be false.
  constexpr std::uint64_t most_instructions = std::uint64_t{1} << 61;
  for (const runtime::TracedStep& traced : estimate.trace.steps) {
    if (traced.step.counts.instructions > most_instructions) throw NoPrediction("it is too much work to count");
  }
  Forecast forecast;
  for (const runtime::TracedStep& traced : estimate.trace.steps) forecast.workload.steps.push_back(traced.step);
  forecast.workload.counts_are_guessed = estimate.is_guess;

  const model::Prediction times = model::predict(forecast.workload, profile);
  forecast.prediction = {.brent_us = times.brent_us,
                         .queued_us = times.queued_us,
                         .machine_us = times.machine_us,
                         .low_us = times.low_us,
                         .high_us = times.high_us,
                         .binds = std::string(times.binds),
                         .advice = std::string(times.advice),
                         .counts = total_of(estimate.trace),
                         .extrapolated = estimate.from_blocks || estimate.counted_up_to != n,
                         .growth = std::move(estimate.growth),
                         .counted_up_to = estimate.counted_up_to,
                         .floor_us = floor_us(estimate.outline, profile),
                         .variables = estimate.outline.variables,
                         .floor_operations = estimate.outline.floor_operations,
                         .from_blocks = estimate.from_blocks};
  for (const model::Term& term : times.terms) forecast.prediction->terms.push_back({std::string(term.name), term.us});
  return forecast;
}

/// Returns the indices in `specs` of each input's sizes, largest first.
std::vector<std::vector<std::size_t>> series_in(std::span<const grading::Spec> specs) {
  std::map<std::pair<std::string, std::uint64_t>, std::vector<std::size_t>> by_name;
  for (std::size_t i = 0; i < specs.size(); ++i) by_name[{course::input_name_of(specs[i]), specs[i].seed}].push_back(i);
  std::vector<std::vector<std::size_t>> series;
  for (auto& [name, places] : by_name) {
    std::ranges::stable_sort(places, std::greater{},
                             [&](std::size_t place) { return course::volume_of(specs[place]); });
    series.push_back(std::move(places));
  }
  return series;
}

/// Estimates one input at any size. Where cost outgrows n, the sizes that can run whole are too small to learn from.
class Estimator {
 public:
  Estimator(Prober& prober, const grading::Grading& grading, const Allowance& allowance)
      : prober_(prober), grading_(grading), allowance_(allowance) {}

  Estimate at(const grading::Spec& spec) {
    if (!by_blocks_ && by_sizes_.empty() && emulated::outgrows_n(grading_, spec)) {
      by_blocks_.emplace(prober_, grading_, spec, allowance_.blocks);
    }
    if (by_blocks_) return by_blocks_->at(spec);
    return by_sizes_.try_emplace(course::series_of(spec), prober_, grading_, spec, allowance_.budget)
        .first->second.at(spec.n);
  }

 private:
  Prober& prober_;
  const grading::Grading& grading_;
  Allowance allowance_;
  std::optional<BlockSeries> by_blocks_;
  std::map<std::string, Series> by_sizes_;
};

}  // namespace

result::Roofs roofs_of(const model::Profile& profile) {
  constexpr double flops_an_instruction = 64;  // a multiply-add in each lane
  constexpr double bytes_a_pass = 128;
  return {.gflop_per_s = flops_an_instruction * profile.multiprocessors / profile.issue_ns,
          .memory_gb_per_s = profile.read_gb_per_s,
          .l2_gb_per_s = profile.l2_read_gb_per_s,
          .l1_gb_per_s = bytes_a_pass * profile.multiprocessors / profile.shared_pass_ns};
}

std::vector<Forecast> forecast(const build::Builder& builder, const emulated::Submission& submission,
                               std::span<const grading::Spec> specs, const Options& options) {
  const auto none = [&](const char* reason) { return std::vector(specs.size(), Forecast{.no_prediction = reason}); };
  if (specs.empty() || !submission.text) return none("there is no file");
  const build::EmulatedBuild program =
      emulated::build_for_emulator(builder, submission, operators_for(submission, specs), build::DebugPtx::not_wanted);
  if (!program.succeeded()) return none("it does not compile");
  const grading::Grading& grading = emulated::load_grading(builder, *submission.assignment);

  const std::vector<std::vector<std::size_t>> all_series = series_in(specs);
  const Allowance allowance = allowance_for(options.effort, all_series.size());
  std::vector<Forecast> forecasts(specs.size());
  in_parallel(all_series.size(), options.jobs > 0 ? options.jobs : processor_count(), [&](std::size_t i) {
    Prober prober(program, grading, size_of(options.profile), allowance.dry_calls);
    Estimator estimator(prober, grading, allowance);
    for (const std::size_t place : all_series[i]) {
      try {
        forecasts[place] = forecast_from(estimator.at(specs[place]), specs[place].n, options.profile);
      } catch (const NoPrediction& reason) {
        forecasts[place].no_prediction = reason.what();
      } catch (const std::exception& failure) {
        if (machine_fault_in(failure)) throw;
        forecasts[place].no_prediction = fmt::format("the kit could not run it: {}", failure.what());
      }
    }
  });
  return forecasts;
}

}  // namespace spanlab::predicted
