#include "classroom/gradescope.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <random>

#include "classroom/store/update.hpp"
#include "grading/conclusion.hpp"
#include "report/terminal.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spanlab::gradescope {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;
using pipeline::JobFailure;
using result::Status;

constexpr std::size_t longest_output = 20'000;

Json test_entry(const std::string& id, Status status, std::optional<double> score, double max_score,
                std::string output) {
  if (output.size() > longest_output) {
    output.resize(longest_output);
    output += "\n[cut short: run `./spanlab check` for the rest]\n";
  }
  Json test{{"name", score ? id : id + " (needs review: not scored yet)"},
            {"status", status == Status::passed ? "passed" : "failed"},
            {"output", output},
            {"tags", {std::string(result::name_of(status))}}};
  if (score) test["score"] = *score;
  test["max_score"] = max_score;
  return test;
}

Json test_of(const result::TaskResult& task) {
  std::string output = report::render_task(task, true, {});
  if (task.status == Status::not_attempted) {
    output += task.source_hash.empty() ? "Not attempted: no file was found for it.\n" : "Not attempted.\n";
  }
  return test_entry(task.id, task.status, task.score(), task.max_score(), std::move(output));
}

Json test_of(const result::Answer& answer) {
  return test_entry(answer.id, answer.status, answer.score(), answer.points,
                    printable(fmt::format("{}\nYour answer: {}\n{}\n", answer.question,
                                          answer.given.empty() ? "none" : answer.given, answer.message)));
}

std::string overview(const result::Result& result, const Json& tests, const std::vector<std::string>& notes) {
  std::string text;
  const auto unscored = std::ranges::count_if(tests, [](const Json& test) { return !test.contains("score"); });
  if (unscored > 0) {
    text += fmt::format(
        "NEEDS REVIEW: the autograder could not decide {} of the {} items below. They count as neither right nor "
        "wrong, so this score is not final. Please tell the course staff.\n\n",
        unscored, tests.size());
  }
  for (const std::string& note : notes) text += printable(note) + "\n";
  return text + fmt::format("\n{}\nTo repeat this run, add `--seed {}` to `./spanlab check`.\n",
                            report::render_summary(result, {}), result.seed);
}

std::string results_json(const course::Course& course, const result::Result& result, std::vector<std::string> notes,
                         double seconds) {
  Json tests = Json::array();
  for (const result::TaskResult& task : result.tasks) tests.push_back(test_of(task));
  result::Result shown = result;
  shown.answers.clear();
  for (const result::Answer& answer : result.answers) {
    tests.push_back(test_of(answer));
    const auto assignment = std::ranges::find(course.assignments, before(answer.id, "/"), &course::Assignment::name);
    // While a test is hidden, Gradescope hides the total too.
    if (assignment->withholds_verdicts && answer.id != answers_id(*assignment)) {
      tests.back()["visibility"] = "after_published";
    } else {
      shown.answers.push_back(answer);
    }
  }
  if (shown.answers.size() < result.answers.size())
    notes.emplace_back("The verdicts on your answers are withheld until the grades are published.");
  // The format is "text", since Gradescope's default takes `kernel<<<grid, block>>>` for HTML.
  const Json results{{"score", result.score()},
                     {"execution_time", seconds},
                     {"output", overview(shown, tests, notes)},
                     {"output_format", "text"},
                     {"test_output_format", "text"},
                     {"tests", tests},
                     {"extra_data",
                      {{"seed", result.seed},
                       {"kit_version", result.kit_version},
                       {"compiler", result.compiler},
                       {"sandbox", result.sandbox.value_or("none")}}}};
  return results.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

class Run {
 public:
  Run(const course::Course& course, const Request& request)
      : course_(course), request_(request), root_(fs::absolute(request.root)) {
    settings_.describe_tools(nullptr);
    terms_.failure_opening = "The autograder failed, through no fault of yours: ";
    terms_.unfinished.message =
        "it ran out of time or memory before it finished this. The course staff can raise its limits.";
    work_ = planner().plan_nothing();
    // Until the upload has been read, every item counts as handed in and unfinished.
    for (pipeline::TaskWork& task : work_.tasks) task.keys[pipeline::Stage::emulate] = "unread";
    for (pipeline::SheetWork& sheet : work_.sheets) sheet.key = "unread";
    save();
  }

  bool grade() {
    try {
      grade_each_item();
    } catch (const std::exception& error) {
      terms_.unfinished = failure_from(error);
    }
    save();
    return !has_failed_;
  }

 private:
  [[nodiscard]] pipeline::Planner planner() const { return {course_, course_.scope({}), settings_, std::nullopt}; }

  JobFailure failure_from(const std::exception& error) {
    JobFailure failure = JobFailure::from(error);
    warn(failure.text());
    has_failed_ = true;
    return failure;
  }

  void grade_each_item() {
    const TempFolder files;
    const intake::Student student =
        intake::collect_one(root_ / "submission", intake::request_for(course_, course_.select({})), files.path());
    notes_ = student.notes;
    for (const intake::File& file : student.files) {
      if (!file.note.empty()) notes_.push_back(file.id + ": " + file.note);
    }
    pipeline::Machine machine{retried([] { return build::Builder(); }), {}, request_.jobs};
    retried([&] {
      machine.builder.confine(request_.sandbox, {root_ / "source", root_ / "results", root_ / "submission"});
    });
    settings_.describe_tools(&machine.builder.toolchain());
    sandbox_ = machine.builder.sandbox().name();
    work_ = store::work_of(planner(), student);

    for (const pipeline::TaskWork& task : work_.tasks) {
      if (!task.keys.empty())
        observe(machine, {&course_, settings_, {}, {task}}, task.keys.at(pipeline::Stage::emulate));
    }
    for (const pipeline::SheetWork& sheet : work_.sheets) {
      if (!sheet.key.empty()) observe(machine, {&course_, settings_, {}, {}, {sheet}}, sheet.key);
    }
  }

  /// Grades one item, and saves the results. A failure is recorded under `key`, so it affects only that item.
  void observe(const pipeline::Machine& machine, const pipeline::Work& item, const std::string& key) {
    try {
      pipeline::observe(machine, item, pipeline::all_stages, records_);
    } catch (const std::exception& error) {
      records_.save(key, failure_from(error));
    }
    save();
  }

  void save() const {
    result::Result result = conclude(work_, records_, terms_).result;
    result.sandbox = sandbox_;
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start_;
    replace_file(root_ / "results/results.json", results_json(course_, result, notes_, taken.count()),
                 root_ / "results");
  }

  const course::Course& course_;
  const Request& request_;
  fs::path root_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  pipeline::Settings settings_{pipeline::Purpose::grade, std::random_device{}()};
  pipeline::Terms terms_ = pipeline::terms_for_students(settings_.seed);
  pipeline::Work work_;
  pipeline::Records records_;
  std::optional<std::string> sandbox_;
  std::vector<std::string> notes_;
  bool has_failed_ = false;
};

}  // namespace

bool grade_submission(const course::Course& course, const Request& request) { return Run(course, request).grade(); }

}  // namespace spanlab::gradescope
