#include "grading/questions/truth.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "grading/questions/sheet.hpp"
#include "grading/questions/typed.hpp"
#include "result/recording.hpp"
#include "run/emulated/bulk.hpp"
#include "run/emulated/case_runner.hpp"
#include "run/emulated/cases.hpp"
#include "run/emulated/whole_program.hpp"
#include "run/predicted/predictions.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace spanlab::questions {
namespace {

using course::Question;
using result::Status;

/// This size is enough to tell working code from broken code before anything is predicted.
constexpr std::uint64_t small_size = 4096;

grading::Case case_of(const Question& question, const course::Task& task, std::uint64_t n, std::uint64_t seed) {
  const grading::Spec spec{task.problem, question.input,      question.op,    n,
                           seed,         question.parameters, task.tolerance, question.dimensions};
  return {course::name_of(spec), spec};
}

[[noreturn]] void throw_manifest_error(const course::Assignment& assignment, const Question& question,
                                       std::string_view why) {
  throw InputError(fmt::format("{}: question `{}`: {}", assignment.manifest().string(), question.name, why));
}

/// Returns the names whose time is within the tolerance of `best`.
Truth among_times(const std::vector<result::Term>& times, double best, double tolerance) {
  Truth truth;
  std::vector<std::string> shown;
  for (const auto& [name, us] : times) {
    if (std::abs(us - best) > tolerance * best) continue;
    truth.names.push_back(name);
    shown.push_back(fmt::format("{} {} us", name, readable(us)));
  }
  truth.evidence = fmt::format("{}", fmt::join(shown, ", "));
  return truth;
}

Truth fastest_recorded(const course::Assignment& assignment, const Question& question) {
  const std::optional<result::Result> recording = result::load_recording(assignment.folder, question.profile);
  const std::string case_name = case_of(question, {}, question.n, 0).name;
  std::vector<result::Term> times;
  for (const std::string& task : question.tasks) {
    const auto time = recording ? recorded_time(*recording, assignment.name + "/" + task, case_name) : std::nullopt;
    if (!time) {
      throw_manifest_error(assignment, question,
                           fmt::format("recorded/{}.json has no time for {} in {}", question.profile, task, case_name));
    }
    times.push_back({task, time->us});
  }
  Truth truth = among_times(times, std::ranges::min(times, {}, &result::Term::us).us, question.tolerance);
  truth.evidence = fmt::format("recorded on the {}: {}", recording->gpu.value_or(question.profile), truth.evidence);
  return truth;
}

Truth chosen_in_key(const course::Assignment& assignment, const Question& question) {
  const std::vector<std::string> labels = letters(question.choices.size());
  const std::optional<SheetLine> line = line_for(question.name, read_sheet(assignment.answer_key));
  const auto letter = line && line->fault.empty() ? typed_choice(line->value, labels) : std::nullopt;
  if (!letter) {
    return {
        Obstacle{Status::needs_review, fmt::format("the course's solutions/{}/{} does not say which letter is right",
                                                   assignment.name, course::answers_file_name)}};
  }
  return {.names = {*letter}, .evidence = question.choices.at(letter->front() - 'a')};
}

Truth count_among(const observers::Counts& counts, const Question& question) {
  const auto measure = std::ranges::find(observers::measures(), question.measure, &observers::Measure::name);
  if (measure == observers::measures().end()) return {};
  const std::uint64_t count = counts.*measure->field;
  return {.count = static_cast<double>(count), .evidence = "counted " + grouped(count)};
}

/// Returns a count of all the launches of a given kernel. The program is the course's, so its faults cost no points.
Truth counted_in_given(const build::Builder& builder, const course::Assignment& assignment, const Question& question) {
  constexpr std::uint64_t step_limit = std::uint64_t{1} << 30;
  if (!std::filesystem::is_regular_file(assignment.given_program())) {
    throw_manifest_error(assignment, question, fmt::format("there is no {}", assignment.given_program().string()));
  }
  const result::ProgramRun run = emulated::run_whole_program(
      builder, {.files = {assignment.given_program()}},
      {.watch = {.counts = true, .step_limit = step_limit, .for_model = false}, .is_graded = true});
  if (run.status != Status::passed) {
    const result::Finding* error = first_error(run.findings);
    return {Obstacle{Status::needs_review, fmt::format("the course's {} does not run: {}", course::given_program_name,
                                                       error ? error->message : "it ends with an error")}};
  }
  const auto kernel = std::ranges::find(run.kernels, question.kernel, [](const result::KernelCost& it) {
    const std::string_view name = before(it.name, "(");
    return name.starts_with("void ") ? after(name, " ") : name;  // a template's name begins with its result type
  });
  if (kernel == run.kernels.end()) {
    throw_manifest_error(assignment, question,
                         fmt::format("{} launches no kernel `{}`", course::given_program_name, question.kernel));
  }
  return count_among(kernel->counts, question);
}

Obstacle obstacle_in(const std::vector<result::Finding>& findings, const course::Task& task) {
  if (const result::Finding* error = first_error(findings); error && error->cause != result::Cause::code) {
    return {Status::needs_review, fmt::format("the kit cannot run {}: {}", task.id(), error->message)};
  }
  return {Status::failed, fmt::format("it is graded against your own {}, which has to work first", task.id())};
}

Obstacle not_written(const std::string& task_id) {
  return {Status::not_attempted, fmt::format("it is graded against your own {}, which is not written yet", task_id)};
}

/// Returns the count in one case. If the question asks for no count, only the obstacle matters.
Truth counted(const build::Builder& builder, const emulated::Submission& submission, const Question& question,
              const grading::Case& test) {
  const course::Task& task = *submission.task;
  const build::EmulatedBuild program = emulated::build_for_emulator(builder, submission, task.operators);
  std::vector<result::Finding> faults;
  std::ranges::transform(program.findings, std::back_inserter(faults), result::finding_of);
  if (result::has_error(faults)) return {obstacle_in(faults, task)};

  const emulated::CaseOutcome outcome =
      emulated::CaseRunner(submission, program, emulated::load_grading(builder, *submission.assignment)).count(test);
  if (!outcome.attempted) return {not_written(task.id())};
  if (outcome.stops()) return {obstacle_in(outcome.findings, task)};
  return count_among(outcome.cost->counts, question);
}

Truth predicted(const build::Builder& builder, const emulated::Submission& submission, const Question& question,
                const grading::Spec& spec) {
  const predicted::Options options{predicted::choose_profile(question.profile)};
  const predicted::Forecast forecast = predicted::forecast(builder, submission, {&spec, 1}, options).front();
  const auto undecided = [&](std::string_view why) -> Truth {
    return {Obstacle{Status::needs_review, fmt::format("{} has no prediction: {}", submission.task->id(), why)}};
  };
  if (!forecast.prediction) return undecided(forecast.no_prediction);
  const result::Prediction& prediction = *forecast.prediction;
  if (question.kind == Question::Kind::growth) {
    const auto growth = prediction.growth.find(question.measure);
    if (growth == prediction.growth.end()) return undecided("its counts follow no simple law");
    return {.names = {growth->second}, .evidence = "the counts grow as " + growth->second};
  }
  const double binding_us = std::ranges::find(prediction.terms, prediction.binds, &result::Term::name)->us;
  Truth truth = among_times(prediction.terms, binding_us, question.tolerance);
  truth.evidence = fmt::format("predicted for the {}: {}", options.profile.gpu, truth.evidence);
  return truth;
}

}  // namespace

Truth find_truth(const build::Builder& builder, const course::Assignment& assignment, const Question& question,
                 std::span<const emulated::Submission> submissions, std::uint64_t seed) {
  if (question.kind == Question::Kind::fastest) return fastest_recorded(assignment, question);
  if (question.kind == Question::Kind::choice) return chosen_in_key(assignment, question);
  if (!question.kernel.empty()) return counted_in_given(builder, assignment, question);

  const std::string id = assignment.name + "/" + question.tasks.front();
  const auto submission = std::ranges::find(submissions, id, [](const auto& it) { return it.task->id(); });
  if (submission == submissions.end() || !submission->text) return {not_written(id)};
  try {
    const grading::Case test = case_of(question, *submission->task, question.n, seed);
    const grading::Grading& grading = emulated::load_grading(builder, assignment);
    if (question.kind == Question::Kind::count) {
      if (emulated::bulk_of(grading, test.spec).weight > emulated::largest_case_size) {
        throw_manifest_error(assignment, question, fmt::format("{} is too large to count on the emulator", test.name));
      }
      return counted(builder, *submission, question, test);
    }
    const grading::Spec small =
        emulated::shrunk_to(small_size, grading, case_of(question, *submission->task, small_size, seed).spec);
    const Truth small_run = counted(builder, *submission, question, {course::name_of(small), small});
    return small_run.obstacle ? small_run : predicted(builder, *submission, question, test.spec);
  } catch (const std::invalid_argument& unknown_input) {
    throw_manifest_error(assignment, question, unknown_input.what());
  }
}

}  // namespace spanlab::questions
