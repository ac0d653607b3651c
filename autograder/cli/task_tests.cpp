/// @file
/// Runs the cases of `spanlab check` as GoogleTest tests, for ctest and IDEs. Each task is a suite:
///
///     scan/blelloch.interval/n=3   one case, on the emulator
///     scan/blelloch.verdict        all of them, and the contract
///     scan/blelloch.on_gpu         all of them on a GPU, or skipped
///
/// SPANLAB_FROM and SPANLAB_COURSE stand for --from and --course.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <deque>
#include <functional>

#include "grading/own_files.hpp"
#include "report/terminal.hpp"
#include "run/emulated/case_runner.hpp"
#include "run/emulated/cases.hpp"
#include "run/gpu/choice.hpp"
#include "run/gpu/programs.hpp"
#include "support/files.hpp"

namespace spanlab {
namespace {

/// Registers the tests of one task, which share its build.
class Suite {
 public:
  Suite(const build::Builder& builder, emulated::Submission submission, const pipeline::Selection& selection)
      : builder_(builder),
        submission_(std::move(submission)),
        grading_(emulated::load_grading(builder, *submission_.assignment)),
        selection_(selection) {
    for (const grading::Case& test : emulated::cases_of(grading_, *submission_.task, selection.seed)) {
      add(test.name, [this, test] { run_case(test); });
    }
    add("verdict", [this] { run_all(); });
    add("on_gpu", [this] { run_on_gpu(); });
  }

 private:
  class Test : public testing::Test {
   public:
    explicit Test(std::function<void()> body) : body_(std::move(body)) {}

   private:
    void TestBody() override { body_(); }
    std::function<void()> body_;
  };

  void add(const std::string& name, const std::function<void()>& body) const {
    testing::RegisterTest(submission_.task->id().c_str(), name.c_str(), nullptr, nullptr, submission_.file.c_str(), 1,
                          [body]() -> testing::Test* { return new Test(body); });
  }

  /// Prints a finding. An error fails the test at the student's line, so that an IDE can jump there.
  void show(const result::Finding& finding) const {
    const result::TaskResult task{
        .id = submission_.task->id(), .source = submission_.text.value_or(""), .path = submission_.file};
    const std::string text = report::render_finding(task, finding, {});
    if (finding.severity != result::Severity::error) {
      fmt::print("{}", text);
      return;
    }
    const bool is_placed = !finding.locations.empty() && finding.locations[0].file == submission_.task->file_name();
    ADD_FAILURE_AT(submission_.file.c_str(), is_placed ? finding.locations[0].line : 1) << text;
  }

  [[nodiscard]] bool builds(const build::Build& build) const {
    for (const observers::Finding& finding : build.findings) show(emulated::placed(finding, submission_, ""));
    return build.succeeded();
  }

  void run_case(const grading::Case& test) {
    ASSERT_TRUE(submission_.text) << "not attempted: there is no " << submission_.file;
    if (!program_) program_ = emulated::build_for_emulator(builder_, submission_, submission_.task->operators);
    if (!builds(*program_)) return;
    const emulated::CaseOutcome outcome = emulated::CaseRunner(submission_, *program_, grading_).run(test);
    fmt::print("{}", outcome.output);
    EXPECT_TRUE(outcome.attempted) << "not attempted";
    for (const result::Finding& finding : outcome.findings) show(finding);
  }

  void run_all() const {
    pipeline::OwnRequest request{.selection = selection_, .gpu = "off", .profile = "none"};
    request.selection.ids = {submission_.task->id()};
    const result::TaskResult task = pipeline::grade_own_files(request).tasks.front();
    EXPECT_EQ(result::name_of(task.status), "passed") << report::render_task(task, true, {});
  }

  void run_on_gpu() const {
    const timing::GpuSearch search = gpu::search_gpu(builder_.toolchain());
    if (!search.gpu) GTEST_SKIP() << search.explanation;
    const build::Build program = gpu::Programs(builder_, search.gpu->architecture)
                                     .one_process_test(submission_, selection_.seed, gpu::DeviceDebug::off);
    if (!builds(program)) return;
    const process::Exit exit = process::run({.program = program.output,
                                             .arguments = {"--gtest_brief=1"},
                                             .streams = process::Streams::merged,
                                             .limits = process::limits::query});
    EXPECT_TRUE(exit.succeeded()) << program.output << " " << process::describe(exit) << "\n" << exit.output;
  }

  const build::Builder& builder_;
  emulated::Submission submission_;
  const grading::Grading& grading_;
  const pipeline::Selection& selection_;
  std::optional<build::EmulatedBuild> program_;
};

/// Returns the one task that the filter names, so that each test that ctest starts need not load every assignment.
std::vector<std::string> tasks_in_filter() {
  const std::string filter = testing::GTEST_FLAG(filter);
  const std::string suite = filter.substr(0, filter.find('.'));
  if (filter.find(':') != std::string::npos || suite.find_first_of("*?-") != std::string::npos) return {};
  return {suite};
}

int run_tests() {
  const pipeline::Selection selection{.ids = tasks_in_filter(),
                                      .course_folder = environment_variable("SPANLAB_COURSE").value_or(""),
                                      .from = environment_variable("SPANLAB_FROM").value_or("")};
  const course::Course course = selection.load_course();
  const build::Builder builder;
  std::deque<Suite> suites;
  for (emulated::Submission& submission : selection.submissions(course)) {
    suites.emplace_back(builder, std::move(submission), selection);
  }
  return RUN_ALL_TESTS();
}

}  // namespace
}  // namespace spanlab

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  try {
    return spanlab::run_tests();
  } catch (const std::exception& error) {
    fmt::print(stderr, "task_tests: {}\n", error.what());
    return 2;
  }
}
