#include "result/result.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace spanlab::result {
namespace {

constexpr auto status_names = std::to_array<std::string_view>({"passed", "failed", "not_attempted", "needs_review"});
constexpr auto cause_names = std::to_array<std::string_view>({"code", "kit", "machine", "upload"});

template <class Enum>
std::optional<Enum> named(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

}  // namespace

std::string_view name_of(Status status) { return status_names.at(static_cast<std::size_t>(status)); }

std::optional<Status> status_named(std::string_view name) { return named<Status>(status_names, name); }

std::string_view name_of(Cause cause) { return cause_names.at(static_cast<std::size_t>(cause)); }

std::optional<Cause> cause_named(std::string_view name) { return named<Cause>(cause_names, name); }

Finding undecided(Cause cause, std::string message, std::string advice) {
  return {.kind = Kind::unsupported, .message = std::move(message), .advice = std::move(advice), .cause = cause};
}

Finding finding_of(const observers::Finding& observed) {
  Finding finding{.kind = observed.kind, .severity = observed.severity, .message = observed.message};
  finding.advice = observed.advice;
  finding.cause = observed.kind == Kind::unsupported ? Cause::kit : Cause::code;
  for (const observers::Location& at : observed.locations) finding.locations.push_back({at.file, at.line, at.role});
  return finding;
}

std::string source_line(std::string_view text, std::uint32_t line) {
  if (line == 0) return {};
  for (; line > 1 && !text.empty(); --line) text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  text = text.substr(0, text.find_first_of("\r\n"));
  constexpr std::size_t longest = 200;
  return std::string(text.substr(std::min(text.find_first_not_of(" \t"), text.size()), longest));
}

const Finding* first_error(const std::vector<Finding>& findings) {
  const auto found = std::ranges::find(findings, Severity::error, &Finding::severity);
  return found == findings.end() ? nullptr : &*found;
}

bool broke_contract(const TaskResult& task) {
  return std::ranges::any_of(task.findings, [](const Finding& finding) {
    return finding.kind == Kind::contract && finding.severity == Severity::error;
  });
}

bool gave_right_answers(const TaskResult& task) {
  return task.attempted && task.cases_passed >= task.cases && std::ranges::all_of(task.findings, [](const Finding& it) {
           return it.severity != Severity::error || it.kind == Kind::contract;
         });
}

bool Promise::kept() const { return std::ranges::all_of(rows, &Row::kept); }

std::optional<double> TaskResult::score() const {
  if (status == Status::needs_review) return std::nullopt;
  return points.correct.value_or(0) + points.contract.value_or(0) + points.speed.value_or(0);
}

double TaskResult::max_score() const {
  return max_points.correct + max_points.contract + (points.speed ? max_points.speed : 0);
}

std::optional<double> Answer::score() const {
  if (status == Status::needs_review) return std::nullopt;
  return status == Status::passed ? points : 0;
}

Status Result::status() const {
  const auto count = [&](Status wanted) {
    return std::ranges::count(tasks, wanted, &TaskResult::status) +
           std::ranges::count(answers, wanted,
                              [](const Answer& it) { return it.is_withheld ? Status::passed : it.status; });
  };
  if (count(Status::needs_review) > 0) return Status::needs_review;
  return count(Status::passed) == std::ssize(tasks) + std::ssize(answers) ? Status::passed : Status::failed;
}

double Result::score() const {
  double total = 0;
  for (const TaskResult& task : tasks) total += task.score().value_or(0);
  for (const Answer& answer : answers) total += answer.score().value_or(0);
  return total;
}

double Result::max_score() const {
  double total = 0;
  for (const TaskResult& task : tasks) total += task.max_score();
  for (const Answer& answer : answers) total += answer.is_withheld ? 0 : answer.points;
  return total;
}

std::optional<std::uint64_t> CaseCounts::of(const observers::Measure& measure) const {
  if (!counts) return std::nullopt;
  const std::uint64_t count = counts->*measure.field;
  const bool is_known = count == 0 || !extended_by || extended_by->growth.contains(std::string(measure.name));
  return is_known ? std::optional{count} : std::nullopt;
}

CaseCounts counts_of(const TaskResult& task, const Timing& row) {
  const auto cost = std::ranges::find(task.costs, row.case_name, &Cost::case_name);
  if (cost != task.costs.end()) return {&cost->counts};
  if (!row.prediction) return {};
  return {&row.prediction->counts, row.prediction->extrapolated ? &*row.prediction : nullptr};
}

}  // namespace spanlab::result
