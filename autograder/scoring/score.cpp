#include "scoring/score.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace spanlab::scoring {
namespace {

using result::Cause;
using result::TaskResult;
using result::Timing;

/// The floor is itself a measurement. A good kernel can beat it by a few percent, but not by this factor.
constexpr double impossible_factor = 1.25;
/// Finer points would only show noise.
constexpr double steps_per_point = 10;

/// A time that is negative or not a number is impossible too.
bool is_possible(double us, double floor_us) { return us * impossible_factor >= floor_us; }

double share_on(const course::SpeedScale& scale, double us, double floor_us) {
  return std::clamp((floor_us / us - scale.none_at) / (scale.full_at - scale.none_at), 0.0, 1.0);
}

/// A point may have been halved to fit the card, perhaps several times.
const Timing* row_of(const course::BenchPoint& point, const TaskResult& task) {
  for (grading::Spec spec = point.spec;; spec = course::halved(spec)) {
    const auto row = std::ranges::find(task.timings, course::name_of(spec), &Timing::case_name);
    if (row != task.timings.end()) return &*row;
    if (course::longest_side_of(spec) <= 1) return nullptr;
  }
}

/// Returns the share of the speed points that one case earns. A case that was too slow to run earns none.
double measured_share(const course::BenchPoint& point, TaskResult& task) {
  const Timing* row = row_of(point, task);
  if (!row || !row->measured_us) return 0;
  if (row->floor_us && is_possible(*row->measured_us, *row->floor_us)) {
    return share_on(*point.bench->scored, *row->measured_us, *row->floor_us);
  }
  task.findings.push_back(
      result::undecided(Cause::kit,
                        row->floor_us ? fmt::format("an impossible time: {:.1f} us for {}, whose floor is {:.1f} us",
                                                    *row->measured_us, row->case_name, *row->floor_us)
                                      : fmt::format("the floor of {} could not be measured", row->case_name),
                        "Run it again with nothing else on the GPU. If it stays, a person should look."));
  return 0;
}

/// Returns the time if the terms overlapped perfectly, as they nearly do in the best-tuned kernels, but no less than
/// the range allows. The model's guess at the overlap must cost no points.
double at_best_us(const result::Prediction& predicted) {
  if (predicted.low_us == 0 || predicted.terms.size() < 2) return predicted.machine_us;
  // The last term is that of the launches, which is always added.
  const auto largest =
      std::ranges::max_element(predicted.terms.begin(), predicted.terms.end() - 1, {}, &result::Term::us);
  return std::min(predicted.machine_us, std::max(predicted.low_us, largest->us + predicted.terms.back().us));
}

/// No answer is checked at a predicted size, so code that skips its work there would look impossibly fast.
/// A prediction with a very wide range decides no points either.
std::optional<double> predicted_share(const course::BenchPoint& point, const TaskResult& task) {
  const auto row = std::ranges::find(task.timings, point.name, &Timing::case_name);
  if (row == task.timings.end() || !row->prediction) return std::nullopt;
  constexpr double widest_range = 4;
  const result::Prediction& predicted = *row->prediction;
  if (!is_possible(predicted.machine_us, predicted.floor_us) || predicted.high_us > widest_range * predicted.low_us) {
    return std::nullopt;
  }
  return share_on(*point.bench->scored, at_best_us(predicted), predicted.floor_us);
}

/// Returns the mean share over the scored cases. If there is none to be had, it adds a finding that says why.
double speed_share(const Rubric& rubric, TaskResult& task) {
  double total = 0;
  double cases = 0;
  for (const course::BenchPoint& point : rubric.plan) {
    if (!point.scored) continue;
    std::optional<double> share;
    if (task.timed) share = measured_share(point, task);
    if (!task.timed && rubric.speed.predicted) share = predicted_share(point, task);
    if (!share) {
      // One column of a gradebook has one maximum, so speed cannot be left out for some students only.
      task.findings.push_back(result::undecided(
          Cause::kit, rubric.speed.measured
                          ? "others were timed on a GPU, and this file was not. Run `grade` again with one"
                          : "speed points come from the prediction, and this file has none that can be believed"));
      return 0;
    }
    total += *share;
    ++cases;
  }
  return cases > 0 ? total / cases : 0;
}

/// Returns the points of the clauses that were kept. The clauses that have none of their own earn the rest together.
double points_of_broken_contract(const course::Points& most, const TaskResult& task) {
  double earned = 0;
  double rest = most.contract;
  bool keeps_the_rest = most.is_split();
  for (std::size_t i = 0; i < most.clauses.size(); ++i) {
    const auto promise = std::ranges::find(task.contract, i, &result::Promise::clause);
    const bool is_kept = promise != task.contract.end() && promise->kept();
    const std::optional<double> own = most.clauses[i];
    rest -= own.value_or(0);
    earned += is_kept ? own.value_or(0) : 0;
    keeps_the_rest &= own || is_kept;
  }
  constexpr double millionths = 1e6;  // so that 0.1 and 0.2 make 0.3
  return std::round((earned + (keeps_the_rest ? rest : 0)) * millionths) / millionths;
}

}  // namespace

TaskResult score(const Rubric& rubric, TaskResult task) {
  const course::Points& most = rubric.points;
  const bool speed_counts = most.speed > 0 && (rubric.speed.measured || rubric.speed.predicted);
  const bool has_speed = gave_right_answers(task) && (speed_counts || task.timed);
  const double share = has_speed ? speed_share(rubric, task) : 0;
  std::ranges::stable_sort(task.findings, {}, &result::Finding::severity);

  bool is_undecided = false;
  bool broke_contract = false;
  bool is_wrong = false;
  for (const result::Finding& finding : task.findings) {
    if (finding.severity != result::Severity::error) continue;
    is_undecided |= finding.cause != Cause::code;
    broke_contract |= finding.kind == result::Kind::contract;
    is_wrong |= finding.cause == Cause::code && finding.kind != result::Kind::contract;
  }

  for (result::Promise& promise : task.contract) promise.points = most.of_clause(promise.clause);
  task.max_points = {most.correct, most.contract, most.speed};
  task.points = {0, 0, speed_counts ? std::optional(0.0) : std::nullopt};
  if (!task.attempted) {
    task.status = result::Status::not_attempted;
  } else if (is_wrong) {
    task.status = result::Status::failed;
  } else if (is_undecided) {
    task.status = result::Status::needs_review;
    task.points = {};
  } else {
    task.status = broke_contract ? result::Status::failed : result::Status::passed;
    task.points.correct = most.correct;
    task.points.contract = broke_contract ? points_of_broken_contract(most, task) : most.contract;
    if (speed_counts) task.points.speed = std::round(most.speed * share * steps_per_point) / steps_per_point;
    task.points.speed_is_predicted = speed_counts && has_speed && !task.timed;
  }
  return task;
}

}  // namespace spanlab::scoring
