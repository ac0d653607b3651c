#include "grading/pipeline.hpp"

#include <algorithm>

#include "grading/questions/questions.hpp"
#include "run/emulated/check.hpp"
#include "run/emulated/counted_sweep.hpp"
#include "run/gpu/measure.hpp"
#include "run/predicted/predictions.hpp"
#include "scoring/score.hpp"
#include "support/parallel.hpp"
#include "support/status_line.hpp"

namespace spanlab::pipeline {
namespace {

using Tasks = std::vector<const TaskWork*>;

/// A card that fails or is busy looks like a crash or a hang of the task, so those count only if they happen again.
bool may_be_the_cards_fault(const result::TaskResult& measured) {
  const result::Finding* error = first_error(measured.findings);
  return error && (error->kind == result::Kind::crash || error->kind == result::Kind::launch ||
                   error->kind == result::Kind::hang);
}

/// Runs the stages of one call of observe().
class Observer {
 public:
  Observer(const Machine& machine, const Work& work, Records& records)
      : machine_(machine),
        work_(work),
        settings_(work.settings),
        records_(records),
        jobs_(machine.jobs > 0 ? machine.jobs : processor_count()) {}

  void emulate() const {
    const Tasks tasks = pending(Stage::emulate);
    StatusLine status(stderr, tasks.size());
    std::counting_semaphore<> emulators(static_cast<std::ptrdiff_t>(jobs_));
    in_parallel(tasks.size(), jobs_, [&](std::size_t i) {
      const emulated::Submission& submission = tasks[i]->submission;
      const auto show = [&](const std::string& state) { status.update(submission.task->id(), state); };
      const result::TaskResult observed = retried([&] {
        if (settings_.purpose != Purpose::bench) {
          return emulated::check(machine_.builder, submission,
                                 {settings_.seed, settings_.only_case, jobs_, &emulators, show});
        }
        show("counting");
        return emulated::count_sweep(machine_.builder, submission, settings_.sweep());
      });
      // The record gets a status, for the log and for those who read the store. conclude() scores it anew.
      save(*tasks[i], Stage::emulate, {.tasks = {scoring::score({submission.task->points}, observed)}});
      status.finish(submission.task->id());
    });
  }

  /// All tasks are timed together, so that each input is made once.
  void time() const {
    Tasks tasks = worth_timing(work_, records_);
    std::erase_if(tasks, [&](const TaskWork* task) { return records_.find(task->keys.at(Stage::time)).has_value(); });
    if (!machine_.card || tasks.empty()) return;
    std::vector<emulated::Submission> submissions;
    std::ranges::transform(tasks, std::back_inserter(submissions), &TaskWork::submission);
    StatusLine status(stderr, 1);
    const gpu::MeasureOptions options{.sweep = settings_.sweep(),
                                      .own_cases = settings_.purpose != Purpose::bench,
                                      .only_case = settings_.only_case,
                                      .progress = [&](const std::string& state) { status.update("GPU", state); }};
    const auto measure = [&](std::span<const emulated::Submission> these) {
      return retried([&] { return gpu::measure(machine_.builder, *machine_.card, these, options); });
    };
    std::vector<result::TaskResult> measured = measure(submissions);
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      if (may_be_the_cards_fault(measured[i])) measured[i] = measure({&submissions[i], 1}).front();
      const course::Task& task = *submissions[i].task;
      const scoring::Rubric rubric{task.points, plan_points(*submissions[i].assignment, task, options.sweep)};
      measured[i].status = scoring::score(rubric, measured[i]).status;
      save(*tasks[i], Stage::time, {.gpu = machine_.card->name, .tasks = {measured[i]}});
    }
  }

  void predict() const {
    const Tasks tasks = pending(Stage::predict);
    if (tasks.empty()) return;
    const Tasks right = worth_timing(work_, records_);
    StatusLine status(stderr, 1);
    status.update(work_.profile->name, "predicting");
    in_parallel(tasks.size(), jobs_, [&](std::size_t i) {
      result::TaskResult rows{.id = tasks[i]->submission.task->id()};
      if (std::ranges::count(right, tasks[i]) > 0) {
        rows.timings =
            retried([&] { return predicted_rows(*tasks[i], std::max<std::size_t>(1, jobs_ / right.size())); });
      }
      save(*tasks[i], Stage::predict, {.tasks = {rows}});
    });
  }

  void grade_answers() const {
    for (const SheetWork& sheet : work_.sheets) {
      if (sheet.key.empty() || records_.find(sheet.key)) continue;
      std::vector<emulated::Submission> submissions;
      std::ranges::transform(sheet.tasks, std::back_inserter(submissions), &TaskWork::submission);
      using questions::Verdicts;
      const Verdicts before_grading = sheet.assignment->withholds_verdicts ? Verdicts::withheld : Verdicts::if_known;
      const auto grade = [&] {
        return questions::grade(machine_.builder, *sheet.assignment, sheet.text, submissions, settings_.seed,
                                settings_.purpose == Purpose::grade ? Verdicts::given : before_grading);
      };
      save(sheet.key, {.answers = retried(grade)});
    }
  }

 private:
  [[nodiscard]] Tasks pending(Stage stage) const {
    Tasks tasks;
    for (const TaskWork& task : work_.tasks) {
      if (task.keys.contains(stage) && !records_.find(task.keys.at(stage))) tasks.push_back(&task);
    }
    return tasks;
  }

  [[nodiscard]] std::vector<result::Timing> predicted_rows(const TaskWork& task, std::size_t jobs) const {
    const bool is_graded = settings_.purpose == Purpose::grade;
    const bool is_thorough =
        settings_.purpose == Purpose::bench || (is_graded && task.submission.task->points.speed > 0);
    // A class is predicted before it is timed, and its predictions must not depend on which run timed it.
    const std::optional<result::Result> timed = is_graded ? std::nullopt : records_.find(task.keys.at(Stage::time));
    if (timed && result::has_error(timed->tasks.front().findings)) return {};
    return predicted::predict_rows(
        machine_.builder, task.submission, settings_.sweep(),
        {*work_.profile, is_thorough ? predicted::Effort::thorough : predicted::Effort::quick, jobs},
        timed ? timed->tasks.front().timings : std::vector<result::Timing>{});
  }

  void save(const TaskWork& task, Stage stage, result::Result record) const {
    save(task.keys.at(stage), std::move(record));
  }

  void save(const std::string& key, result::Result record) const {
    record.seed = settings_.seed;
    record.kit_version = settings_.kit_version;
    record.compiler = settings_.compiler;
    record.sandbox = machine_.builder.sandbox().name();
    if (machine_.before_recording) machine_.before_recording();
    records_.save(key, record);
  }

  const Machine& machine_;
  const Work& work_;
  const Settings& settings_;
  Records& records_;
  std::size_t jobs_;
};

}  // namespace

void observe(const Machine& machine, const Work& work, const std::vector<Stage>& stages, Records& records) {
  const Observer observer(machine, work, records);
  for (const Stage stage : stages) {
    switch (stage) {
      case Stage::emulate: observer.emulate(); break;
      case Stage::time: observer.time(); break;
      case Stage::predict: observer.predict(); break;
      case Stage::answers: observer.grade_answers(); break;
    }
  }
}

std::vector<const TaskWork*> worth_timing(const Work& work, const Records& records) {
  Tasks tasks;
  for (const TaskWork& task : work.tasks) {
    const auto verdict = task.keys.empty() ? std::nullopt : records.find(task.keys.at(Stage::emulate));
    if (verdict && gave_right_answers(verdict->tasks.front())) tasks.push_back(&task);
  }
  return tasks;
}

}  // namespace spanlab::pipeline
