/// @file
/// Finds every assignment of the kit, and tests its references, skeletons, variants and handout.
#include <gmock/gmock.h>

#include <algorithm>

#include "cli/tests/handout.hpp"
#include "grading/questions/questions.hpp"
#include "report/terminal.hpp"
#include "testing/generated_parts.hpp"
#include "testing/program.hpp"
#include "testing/variant.hpp"

namespace spanlab::cli::testing {
namespace {

namespace fs = std::filesystem;
using result::Severity;
using result::Status;

/// GoogleTest prints only its name, which CTest then shows.
struct File {
  std::string name;
  fs::path path;

  friend void PrintTo(const File& file, std::ostream* stream) { *stream << file.name; }
};

template <class List>
auto files_of_all(List list) {
  std::vector<File> files;
  for (const course::Assignment& assignment : kit_course().assignments) {
    for (const fs::path& path : list(assignment)) files.push_back({assignment.name + "_" + path.stem().string(), path});
  }
  return ::testing::ValuesIn(files);
}

fs::path solutions_of(const course::Assignment& assignment) {
  return kit_course().folder / "solutions" / assignment.name;
}

std::vector<fs::path> task_files(const course::Assignment& assignment, const fs::path& folder) {
  std::vector<fs::path> paths;
  for (const course::Task& task : assignment.tasks) {
    if (task.enabled && fs::exists(folder)) paths.push_back(folder / task.file_name());
  }
  return paths;
}

std::vector<fs::path> references(const course::Assignment& it) { return task_files(it, solutions_of(it)); }

/// Returns none in a student's copy, which has no solutions and whose skeletons are meant to be changed.
std::vector<fs::path> skeletons(const course::Assignment& it) {
  return fs::exists(solutions_of(it)) ? task_files(it, it.folder) : std::vector<fs::path>{};
}

std::vector<fs::path> handouts(const course::Assignment& it) {
  return fs::exists(solutions_of(it)) ? std::vector{it.folder / "README.md"} : std::vector<fs::path>{};
}

std::vector<fs::path> sheets(const course::Assignment& it) {
  const bool has_one = fs::exists(solutions_of(it)) && !it.questions.empty();
  return has_one ? std::vector{it.folder / course::answers_file_name} : std::vector<fs::path>{};
}

const course::Assignment& assignment_of(const fs::path& file) {
  return *std::ranges::find(kit_course().assignments, file.parent_path(), &course::Assignment::folder);
}

void expect_fresh(const fs::path& file, const std::string& fresh) {
  if (environment_variable("SPANLAB_REFRESH")) write_file(file, fresh);
  EXPECT_EQ(read_file(file), fresh) << "Run this test with SPANLAB_REFRESH=1 to write the file anew.";
}

std::vector<fs::path> variants(const course::Assignment& it) {
  return variant_files(it, kit_course().folder / "solutions");
}

result::TaskResult graded(const Variant& variant) {
  const Desk desk;
  desk.write(variant.task_id, variant.text);
  return desk.grade({variant.task_id}).tasks.at(0);
}

std::string shown(const result::TaskResult& task) { return report::render_task(task, false, {}); }

void expect_passed(const result::TaskResult& task) {
  EXPECT_EQ(name_of(task.status), "passed") << shown(task);
  EXPECT_EQ(task.score(), task.max_score());
  EXPECT_EQ(task.cases_passed, task.cases);
}

bool is_expected(const result::Finding& finding, const Variant& variant) {
  const auto is_at_fault = [&](const result::Location& at) {
    return at.line == variant.fault_line && !at.source.empty();
  };
  return finding.severity == Severity::error && std::ranges::count(variant.expected, name_of(finding.kind)) > 0 &&
         (finding.message + " " + finding.advice).find(variant.says) != std::string::npos &&
         (variant.fault_line == 0 || std::ranges::any_of(finding.locations, is_at_fault));
}

class Reference : public ::testing::TestWithParam<File> {};
class Skeleton : public ::testing::TestWithParam<File> {};
class SampleSubmission : public ::testing::TestWithParam<File> {};
class Handout : public ::testing::TestWithParam<File> {};
class Questions : public ::testing::TestWithParam<File> {};

TEST_P(Reference, PassesWithNoErrorOrWarning) {
  const result::TaskResult task = graded(read_variant(GetParam().path));
  expect_passed(task);
  EXPECT_THAT(task.findings, ::testing::Each(::testing::Field(&result::Finding::severity, Severity::note)))
      << shown(task);
}

TEST_P(Skeleton, StatesItsContractAndIsNotAttempted) {
  const Variant skeleton = read_variant(GetParam().path);
  for (const course::Bound& bound : kit_course().select({skeleton.task_id}).at(0).task->contract) {
    EXPECT_THAT(skeleton.text, ::testing::HasSubstr(bound.formula.text()));
  }
  const result::TaskResult task = graded(skeleton);
  EXPECT_EQ(name_of(task.status), "not_attempted");
  EXPECT_EQ(shown(task), "");
  EXPECT_EQ(task.score(), 0);
}

TEST_P(SampleSubmission, GetsItsVerdict) {
  const Variant variant = read_variant(GetParam().path);
  const result::TaskResult task = graded(variant);
  if (variant.expected.front() == "passed") {
    expect_passed(task);
    return;
  }
  const auto found = std::ranges::find_if(task.findings, [&](const auto& it) { return is_expected(it, variant); });
  ASSERT_NE(found, task.findings.end()) << "FAULT is on line " << variant.fault_line << "\n" << shown(task);
  if (found->kind != result::Kind::crash) {
    EXPECT_EQ(std::ranges::count(task.findings, result::Kind::crash, &result::Finding::kind), 0) << shown(task);
  }
  if (found->kind == result::Kind::unsupported) {
    EXPECT_EQ(task.status, Status::needs_review);
    EXPECT_EQ(task.score(), std::nullopt);
  } else {
    EXPECT_EQ(task.status, Status::failed);
    EXPECT_EQ(task.score(), found->kind == result::Kind::contract ? task.max_points.correct : 0) << shown(task);
  }
}

TEST_P(Handout, IsFresh) {
  const fs::path& file = GetParam().path;
  const course::Assignment& assignment = assignment_of(file);
  expect_fresh(file, refreshed_handout(read_file(file), assignment, solutions_of(assignment)));
}

TEST_P(Handout, ExplainsEveryMeasureThatItsBoundsUse) {
  const std::string prose = with_fresh_parts(read_file(GetParam().path), [](const std::string&) { return ""; });
  for (const course::Task& task : assignment_of(GetParam().path).tasks) {
    for (const std::vector<course::Bound>* bounds : {&task.contract, &task.rules}) {
      for (const course::Bound& bound : *bounds) {
        for (const std::string& name : bound.formula.variables()) {
          EXPECT_NE(prose.find("`" + name + "`"), std::string::npos) << name << " in " << task.id();
        }
      }
    }
  }
}

TEST_P(Questions, StandInABlankSheet) {
  expect_fresh(GetParam().path, questions::blank_sheet(assignment_of(GetParam().path)));
}

TEST_P(Questions, AreAnsweredByTheSolutions) {
  const course::Assignment& assignment = assignment_of(GetParam().path);
  const process::Exit exit =
      run_spanlab({"check", assignment.name + "/answers", "--from", "solutions", "--gpu", "off"}, kit_course().folder);
  EXPECT_TRUE(exit.succeeded()) << exit.output << exit.errors;
  for (const course::Question& question : assignment.questions) {
    EXPECT_THAT(exit.output, ::testing::HasSubstr(question.name));
  }
}

// An answer on an earlier sheet must never be graded against a new question of the same name.
TEST_P(Questions, ShareNoNameAndHaveTheSameTotalAsTheEarlierOnes) {
  const course::Assignment& assignment = assignment_of(GetParam().path);
  double difference = 0;
  for (const course::Question& question : assignment.questions) difference += question.points;
  for (const course::Question& earlier : assignment.earlier_questions) {
    EXPECT_EQ(std::ranges::count(assignment.questions, earlier.name, &course::Question::name), 0) << earlier.name;
    difference -= earlier.points;
  }
  EXPECT_TRUE(assignment.earlier_questions.empty() || difference == 0) << difference;
}

TEST(EarlierAnswers, StillEarnTheirPoints) {
  const Desk desk;
  for (const std::string task : {"scan/hillis_steele", "scan/blelloch"}) {
    desk.write(task, read_file(kit_course().folder / "solutions" / (task + ".cuh")));
  }
  fs::copy_file(kit_course().folder / "solutions/scan/earlier_answers.toml", desk.path() / "mine/scan/answers.toml");
  const result::Result result = desk.grade({"scan/answers"});
  EXPECT_EQ(result.answers.at(0).id, "scan/hillis_steele_work");
  EXPECT_EQ(result.score(), 2.5);
  EXPECT_EQ(result.max_score(), 2.5);
}

TEST(OwnCounts, DecideWhatIsRight) {
  const Desk desk;
  const auto answers_with = [&](const fs::path& file) {
    desk.write("scan/blelloch", read_variant(kit_course().folder / file).text);
    return desk.grade({"scan/answers"}).answers;
  };
  write_file(desk.path() / "mine/scan/answers.toml", "blelloch_span = n\nblelloch_work_growth = n log n");
  const std::vector<result::Answer> of_a_tree = answers_with("solutions/scan/blelloch.cuh");
  EXPECT_THAT(of_a_tree.at(1).message, ::testing::HasSubstr("8,192 is too high"));
  EXPECT_EQ(of_a_tree.at(2).status, Status::failed);
  EXPECT_EQ(answers_with("solutions/scan/variants/doubling_as_blelloch.edit").at(2).status, Status::passed);
  EXPECT_EQ(answers_with("assignments/scan/blelloch.cuh").at(2).status, Status::not_attempted);
}

const auto file_name = [](const ::testing::TestParamInfo<File>& file) { return file.param.name; };
INSTANTIATE_TEST_SUITE_P(Course, Reference, files_of_all(references), file_name);
INSTANTIATE_TEST_SUITE_P(Course, Skeleton, files_of_all(skeletons), file_name);
INSTANTIATE_TEST_SUITE_P(Course, SampleSubmission, files_of_all(variants), file_name);
INSTANTIATE_TEST_SUITE_P(Course, Handout, files_of_all(handouts), file_name);
INSTANTIATE_TEST_SUITE_P(Course, Questions, files_of_all(sheets), file_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Reference);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Skeleton);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(SampleSubmission);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Handout);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Questions);

}  // namespace
}  // namespace spanlab::cli::testing
