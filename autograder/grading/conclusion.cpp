#include "grading/conclusion.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "grading/compare/compare.hpp"
#include "grading/questions/questions.hpp"
#include "run/emulated/examination.hpp"
#include "run/emulated/outcomes.hpp"
#include "run/predicted/forecast.hpp"
#include "support/case_name.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spanlab::pipeline {
namespace {

using Reason = JobFailure::Reason;
using result::Cause;
using result::TaskResult;

std::optional<std::string> joined(const std::set<std::string>& names) {
  return names.empty() ? std::nullopt : std::optional(fmt::format("{}", fmt::join(names, " and ")));
}

class Concluder {
 public:
  Concluder(const Work& work, const Records& records, const Terms& terms)
      : work_(work), records_(records), terms_(terms) {}

  Conclusion conclude() && {
    const Settings& settings = work_.settings;
    result::Result& result = conclusion_.result;
    result = {.seed = settings.seed, .kit_version = settings.kit_version, .compiler = settings.compiler};
    if (!settings.only_case.empty()) result.only_case = settings.only_case;
    for (const TaskWork& task : work_.tasks) result.tasks.push_back(scored(task));
    for (const SheetWork& sheet : work_.sheets) add_answers(sheet);

    std::set<std::string> gpus;
    for (const auto& [task, gpu] : conclusion_.gpus) gpus.insert(gpu);
    result.gpu = joined(gpus);
    result.sandbox = joined(conclusion_.sandboxes);
    if (work_.profile && (settings.purpose != Purpose::grade || has_predictions_)) {
      result.profile = work_.profile->name;
      result.profile_gpu = work_.profile->gpu;
      result.roofs = predicted::roofs_of(*work_.profile);
    }
    compare::add_context(*work_.course, result);
    if (settings.purpose != Purpose::check) compare::add_comparisons(*work_.course, result);
    return std::move(conclusion_);
  }

 private:
  [[nodiscard]] result::Finding finding_of(const JobFailure& failure, const std::string& where = "") const {
    const std::string text = terms_.failure_opening.empty() ? failure.text() : terms_.failure_opening + failure.message;
    return undecided(failure.reason == Reason::machine ? Cause::machine : Cause::kit, where + text);
  }

  std::optional<result::Result> load(const std::string& key) {
    std::optional<result::Result> record = records_.find(key);
    if (record && record->sandbox) conclusion_.sandboxes.insert(*record->sandbox);
    return record;
  }

  /// One job emulates and predicts, so its failure may stand under either key.
  [[nodiscard]] JobFailure why_not_emulated(const TaskWork& work) const {
    for (const auto& [stage, key] : work.keys) {
      if (const auto failure = stage == Stage::time ? std::nullopt : records_.failure(key)) return *failure;
    }
    return terms_.unfinished;
  }

  void add_times(const std::string& key, TaskResult& task) {
    if (const std::optional<result::Result> record = load(key)) {
      const TaskResult& timed = record->tasks.front();
      task.timed = true;
      task.timings = timed.timings;
      task.findings.insert(task.findings.end(), timed.findings.begin(), timed.findings.end());
      conclusion_.gpus[task.id] = record->gpu.value_or("");
    } else if (const auto failure = records_.failure(key); failure && failure->reason != Reason::no_gpu) {
      task.findings.push_back(finding_of(*failure, "on the GPU, "));
    }
  }

  /// A prediction that crashes the kit leaves the verdict standing.
  void add_predictions(const std::string& key, TaskResult& task) {
    const std::optional<result::Result> record = load(key);
    if (!record) {
      const JobFailure failure = records_.failure(key).value_or(terms_.unfinished);
      if (failure.reason == Reason::machine) task.findings.push_back(finding_of(failure));
      if (failure.reason == Reason::kit) {
        conclusion_.notes.push_back(fmt::format("{}: no time was predicted, since {}", task.id, failure.text()));
      }
      return;
    }
    has_predictions_ = true;
    const std::vector<result::Timing>& rows = record->tasks.front().timings;
    if (task.timings.empty() && gave_right_answers(task)) task.timings = rows;
    for (result::Timing& timing : task.timings) {
      const auto row = std::ranges::find(rows, timing.case_name, &result::Timing::case_name);
      if (row == rows.end()) continue;
      timing.predicted_us = row->predicted_us;
      timing.prediction = row->prediction;
      timing.no_prediction = row->no_prediction;
    }
  }

  TaskResult observed(const TaskWork& work) {
    const std::optional<result::Result> verdict = work.keys.empty() ? std::nullopt : load(work.keys.at(Stage::emulate));
    TaskResult task = verdict ? verdict->tasks.front() : emulated::nothing_observed(work.submission);
    if (verdict) {
      if (gave_right_answers(task)) add_times(work.keys.at(Stage::time), task);
      if (task.attempted && work.keys.contains(Stage::predict)) add_predictions(work.keys.at(Stage::predict), task);
    } else if (work.keys.empty() && work.doubt.empty()) {
      task.findings = {{.kind = result::Kind::compile,
                        .severity = result::Severity::note,
                        .message = work.submission.task->file_name() + " was not handed in"}};
    } else {
      task.attempted = true;
      task.findings = {work.doubt.empty() ? finding_of(why_not_emulated(work)) : undecided(Cause::upload, work.doubt)};
    }
    return task;
  }

  TaskResult scored(const TaskWork& work) {
    const Settings& settings = work_.settings;
    const course::Task& declared = *work.submission.task;
    scoring::Rubric rubric{.points = settings.purpose == Purpose::bench ? course::Points{} : declared.points};
    if (settings.only_case.empty()) {
      rubric.plan = plan_points(*work.submission.assignment, declared, settings.sweep());
      rubric.speed = terms_.speed;
    }
    TaskResult task = scoring::score(rubric, observed(work));
    if (settings.purpose != Purpose::grade) task.path = shortest_path(work.submission.file).string();
    for (result::Finding& finding : task.findings) {
      if (finding.kind == result::Kind::contract && !declared.lecture.empty()) {
        finding.advice += fmt::format(" {}.", declared.lecture);
      }
      // A run on a GPU cannot be replayed, so it has no history.
      if (finding.kind == result::Kind::wrong_result && finding.locations.empty() && task.timed) {
        finding.locations = {emulated::task_function(work.submission, "this call was wrong on the GPU alone")};
      }
      if (work_.settings.purpose == Purpose::grade && finding.case_name.ends_with(instructors_case_mark)) {
        finding.details.emplace_back("This case is the instructor's own, so your copy of the course lacks it.");
        continue;
      }
      if (terms_.program.empty() || finding.case_name.empty()) continue;
      finding.command = fmt::format("{} check {} --case {}{}", terms_.program, task.id, shell_word(finding.case_name),
                                    terms_.arguments);
    }
    return task;
  }

  /// An answer about a task is graded against the student's own file, so a doubt about that file reaches the answer.
  static std::string doubt_about_task(const SheetWork& sheet, const course::Question& question) {
    for (const TaskWork& task : sheet.tasks) {
      if (question.is_about(task.submission.task->name)) return task.doubt;
    }
    return {};
  }

  void add_answers(const SheetWork& sheet) {
    const std::optional<result::Result> record = sheet.key.empty() ? std::nullopt : load(sheet.key);
    std::vector<result::Answer> graded = record ? record->answers : std::vector<result::Answer>{};
    std::optional<result::Finding> of_sheet;
    if (!sheet.doubt.empty()) of_sheet = undecided(Cause::upload, sheet.doubt);
    if (!record && !sheet.key.empty()) of_sheet = finding_of(records_.failure(sheet.key).value_or(terms_.unfinished));

    for (const course::Question& question : questions::asked_in(*sheet.assignment, sheet.text.value_or(""))) {
      result::Answer answer{.id = sheet.assignment->name + "/" + question.name};
      if (const auto found = std::ranges::find(graded, answer.id, &result::Answer::id); found != graded.end()) {
        answer = *found;
        graded.erase(found);
      }
      answer.question = question.text;
      answer.points = question.points;
      std::optional<result::Finding> obstacle = of_sheet;
      if (const std::string doubt = doubt_about_task(sheet, question); !doubt.empty() && !answer.given.empty()) {
        obstacle = undecided(Cause::upload, doubt);
      }
      if (obstacle) {
        answer.status = result::Status::needs_review;
        answer.message = obstacle->message;
        answer.cause = obstacle->cause;
      }
      conclusion_.result.answers.push_back(answer);
    }
    // What is left speaks of the file itself, and has no points.
    std::ranges::move(graded, std::back_inserter(conclusion_.result.answers));
  }

  const Work& work_;
  const Records& records_;
  const Terms& terms_;
  Conclusion conclusion_;
  bool has_predictions_ = false;
};

}  // namespace

Terms terms_for_students(std::uint64_t seed, scoring::SpeedSource speed) {
  return {speed, "./spanlab", fmt::format(" --seed {}", seed)};
}

Conclusion conclude(const Work& work, const Records& records, const Terms& terms) {
  return Concluder(work, records, terms).conclude();
}

}  // namespace spanlab::pipeline
