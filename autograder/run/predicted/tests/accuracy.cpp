// Compares the predictions with the recorded measurements, and prints the tables of docs/cost_model.md.
//
//   model_accuracy [references|variants|held_out] [--rows]
//
// It fails if any GPU misses a target. `--rows` also lists every row.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "course/plan.hpp"
#include "model/predict.hpp"
#include "result/json.hpp"
#include "run/predicted/forecast.hpp"
#include "support/files.hpp"

namespace spanlab::predicted {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t smallest_size = 1U << 16;
constexpr std::uint64_t largest_size = 1U << 26;
constexpr double most_median_error = 0.2;
constexpr double least_within_twofold = 0.9;
constexpr double least_in_order = 0.95;
constexpr double clear_difference = 1.5;
constexpr std::size_t worst_shown = 8;

struct Row {
  std::string task;
  std::string case_name;
  std::uint64_t n = 0;
  double measured_us = 0;
  Forecast forecast;
  std::optional<model::Prediction> predicted;

  [[nodiscard]] std::string_view assignment() const { return std::string_view(task).substr(0, task.find('/')); }
};

using Model = double model::Prediction::*;

/// Returns predicted over measured time. A row with no prediction counts as infinitely wrong.
double ratio_of(const Row& row, Model time) {
  return row.predicted ? *row.predicted.*time / row.measured_us : HUGE_VAL;
}
double factor_of(const Row& row, Model time) { return std::max(ratio_of(row, time), 1 / ratio_of(row, time)); }

struct Score {
  double median_error = 0;
  double within_twofold = 0;
  double in_order = 0;
  std::size_t pairs = 0;
};

/// A pair is two rows of one assignment at one size: other sizes would be too easy to tell apart.
Score score_of(const std::vector<Row>& rows, Model time) {
  std::vector<double> errors;
  std::size_t pairs = 0;
  double close = 0;
  double ordered = 0;
  for (const Row& row : rows) {
    errors.push_back(std::abs(ratio_of(row, time) - 1));
    close += factor_of(row, time) <= 2 ? 1 : 0;
    for (const Row& slower : rows) {
      if (slower.n != row.n || slower.assignment() != row.assignment()) continue;
      if (slower.measured_us < clear_difference * row.measured_us) continue;
      ++pairs;
      ordered += row.predicted && slower.predicted && *row.predicted.*time < *slower.predicted.*time ? 1 : 0;
    }
  }
  std::ranges::sort(errors);
  return {errors.at(errors.size() / 2), close / static_cast<double>(rows.size()), ordered / static_cast<double>(pairs),
          pairs};
}

fs::path source_of(const std::string& set, const course::Selected& selected) {
  const fs::path folder = fs::path(SPANLAB_SOURCE) / "solutions" / selected.assignment->name;
  const std::string file = selected.task->name + ".cuh";
  if (set != "variants") return set == "references" ? folder / file : folder / set / file;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder / set)) {
    const bool is_whole = entry.path().extension() == ".cuh";
    if (is_whole && read_file(entry).starts_with("// task: " + selected.task->id() + "\n")) return entry.path();
  }
  throw std::runtime_error("the recorded variant of " + selected.task->id() + " is gone");
}

/// Returns each task's recorded timings at the sizes that are tested.
std::map<std::string, std::vector<result::Timing>> recorded(const std::string& set, const course::Course& course,
                                                            const std::string& profile) {
  std::vector<fs::path> folders = {fs::path(SPANLAB_SOURCE) / "benchmarks/recorded" / set};
  if (set == "references") {
    folders.clear();
    for (const course::Assignment& assignment : course.assignments) folders.push_back(assignment.folder / "recorded");
  }
  std::map<std::string, std::vector<result::Timing>> timings;
  for (const fs::path& folder : folders) {
    for (const result::TaskResult& task : result::from_json(read_file(folder / (profile + ".json"))).tasks) {
      std::ranges::copy_if(task.timings, std::back_inserter(timings[task.id]), [](const result::Timing& timing) {
        return timing.measured_us && timing.n >= smallest_size && timing.n <= largest_size;
      });
    }
  }
  return timings;
}

grading::Spec spec_of(const result::Timing& timing, const course::Selected& selected) {
  for (course::BenchPoint& point : course::plan_points(*selected.assignment, *selected.task, {.only_size = timing.n})) {
    if (point.name == timing.case_name) return std::move(point.spec);
  }
  throw std::runtime_error(fmt::format("{} no longer has the case {}. Record it again with benchmarks/record",
                                       selected.task->id(), timing.case_name));
}

/// Counting takes nearly all the time, so GPUs with as many multiprocessors share their workloads.
class Forecaster {
 public:
  std::vector<Row> rows(const std::string& set, const model::Profile& profile) {
    std::vector<Row> all;
    for (const auto& [id, timings] : recorded(set, course_, profile.name)) {
      std::map<std::string, Forecast>& known = known_[{id, profile.multiprocessors}];
      fill(known, set, course_.select({id}).at(0), timings, profile);
      for (const result::Timing& timing : timings) {
        Row& row = all.emplace_back(id, timing.case_name, timing.n, *timing.measured_us, known.at(timing.case_name));
        if (row.forecast.prediction) row.predicted = model::predict(row.forecast.workload, profile);
      }
    }
    return all;
  }

 private:
  void fill(std::map<std::string, Forecast>& known, const std::string& set, const course::Selected& selected,
            std::vector<result::Timing> timings, const model::Profile& profile) const {
    std::erase_if(timings, [&](const result::Timing& timing) { return known.contains(timing.case_name); });
    std::vector<grading::Spec> specs;
    specs.reserve(timings.size());
    for (const result::Timing& timing : timings) specs.push_back(spec_of(timing, selected));
    const fs::path file = source_of(set, selected);
    const emulated::Submission submission{selected.assignment, selected.task, file, read_file(file)};
    std::vector<Forecast> made = forecast(builder_, submission, specs, {profile});
    for (std::size_t i = 0; i < made.size(); ++i) known[timings[i].case_name] = std::move(made[i]);
  }

  build::Builder builder_{
      build::find_kit(), build::find_toolchain(),
      build::Cache(environment_variable("SPANLAB_CACHE").value_or(build::find_kit().prefix / "test-cache"))};
  course::Course course_ = course::load_course(builder_.kit().share());
  std::map<std::pair<std::string, double>, std::map<std::string, Forecast>> known_;
};

void print_row(const Row& row) {
  fmt::print("| `{}` | `{}` | {:.1f} | ", row.task, row.case_name, row.measured_us);
  if (row.predicted) {
    fmt::print("{:.1f} | {} |\n", row.predicted->machine_us, row.predicted->binds);
  } else {
    fmt::print("none | {} |\n", row.forecast.no_prediction);
  }
}

/// Prints the worst row of each of the tasks that are predicted worst.
void print_worst(std::vector<Row> rows) {
  std::ranges::sort(rows, std::greater{},
                    [](const Row& row) { return factor_of(row, &model::Prediction::machine_us); });
  fmt::print("\n| task | case | measured us | predicted us | binds |\n| --- | --- | ---: | ---: | --- |\n");
  std::vector<std::string> shown;
  for (const Row& row : rows) {
    if (shown.size() == worst_shown || std::ranges::count(shown, row.task) != 0) continue;
    shown.push_back(row.task);
    print_row(row);
  }
}

/// Prints the scores, and returns whether the machine model meets the targets.
bool print_scores(const std::vector<Row>& rows) {
  fmt::print("| model | median error | within 2x | in order |\n| --- | ---: | ---: | ---: |\n");
  Score score;
  for (const auto& [name, time] : {std::pair{"work and span", &model::Prediction::brent_us},
                                   {"queued span", &model::Prediction::queued_us},
                                   {"machine", &model::Prediction::machine_us}}) {
    score = score_of(rows, time);
    fmt::print("| {} | {:.1f}% | {:.1f}% | {:.1f}% of {} |\n", name, 100 * score.median_error,
               100 * score.within_twofold, 100 * score.in_order, score.pairs);
  }
  return score.median_error <= most_median_error && score.within_twofold >= least_within_twofold &&
         score.in_order >= least_in_order;
}

bool is_accurate(const std::string& set, bool lists_rows) {
  const fs::path folder = build::find_kit().share() / "profiles";
  const std::vector<std::string> names = model::profile_names(folder);
  Forecaster forecaster;
  bool all_met = !names.empty();
  for (const std::string& name : names) {
    const std::vector<Row> rows = forecaster.rows(set, model::find_profile(name, folder));
    fmt::print("\n{}, {}: {} rows, {} with no prediction\n\n", name, set, rows.size(),
               std::ranges::count_if(rows, [](const Row& row) { return !row.predicted; }));
    if (lists_rows) std::ranges::for_each(rows, print_row);
    const bool is_met = print_scores(rows);
    print_worst(rows);
    if (!is_met) fmt::print("\nA target is missed on {}.\n", name);
    all_met = all_met && is_met;
  }
  return all_met;
}

}  // namespace
}  // namespace spanlab::predicted

int main(int count, char** arguments) {
  std::vector<std::string> words(arguments + 1, arguments + count);
  const bool lists_rows = std::erase(words, "--rows") != 0;
  try {
    return spanlab::predicted::is_accurate(words.empty() ? "references" : words.front(), lists_rows) ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
