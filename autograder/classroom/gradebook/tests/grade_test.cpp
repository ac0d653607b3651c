// Runs `spanlab grade` as an instructor would.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <sstream>
#include <thread>

#include "course/material/variant.hpp"
#include "result/json.hpp"
#include "run/build/kit.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"
#include "support/zip/zip_writer.hpp"
#include "testing/cluster.hpp"
#include "testing/program.hpp"
#include "testing/tiny_course.hpp"

namespace spanlab::gradebook::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;

using Words = std::vector<std::string>;

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (; mentions(text, part); text = after(text, part)) ++count;
  return count;
}

bool wait_until(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(10);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

class Grade : public ::testing::Test {
 protected:
  Grade() { write_tiny_course(at("course")); }

  [[nodiscard]] fs::path at(const std::string& name) const { return folder_.path() / name; }
  [[nodiscard]] std::string read(const std::string& name) const { return read_text(at(name)).value_or(""); }

  void hand_in(const std::string& student, std::string_view value, const std::string& first = "") const {
    write_file(at("class") / student / "first.cuh", tiny_task("first", value, first));
  }

  [[nodiscard]] process::Command command(const Words& more, const std::string& out = "out") const {
    Words arguments{"grade", "class", "tiny/first", "--course", "course", "--profile", "none", "--out", out};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return {.program = build::find_kit().prefix / "bin/spanlab",
            .arguments = arguments,
            .folder = folder_.path(),
            .environment = {"SPANLAB_CACHE=" + at("cache").string(), "CUDA_VISIBLE_DEVICES="},
            .inherit_environment = true,
            .limits = process::limits::none};
  }

  /// Returns what the command printed on standard error.
  [[nodiscard]] std::string grade(const Words& more = {}, const std::string& out = "out") const {
    const process::Exit exit = process::run(command(more, out));
    EXPECT_TRUE(exit.succeeded()) << exit.errors;
    return exit.errors;
  }

  [[nodiscard]] std::ptrdiff_t files_in(const std::string& name) const {
    std::error_code there_is_none;
    return std::distance(fs::directory_iterator(at(name), there_is_none), {});
  }

 private:
  TempFolder folder_;
};

TEST_F(Grade, ResumesAfterAKillAndRegradesOnlyWhatChanged) {
  hand_in("student-01", "2 * in[i]");
  hand_in("student-02", "3 * in[i]");
  hand_in("student-03", "in[i] + in[i]", "store<<<1, 64>>>(in, out, 0);");
  hand_in("student-04", "2 * in[i]");
  {
    process::Child killed(command({"--jobs", "1"}));
    ASSERT_TRUE(wait_until([&] { return files_in("out/spanlab-store/units") > 0; }));
    killed.kill();
  }
  const std::string record = read("out/spanlab-store/run.toml");
  const std::ptrdiff_t cached = files_in("cache/entries-1");
  EXPECT_THAT(grade(), HasSubstr("3 different files: 2 to grade, 1 graded before"));
  EXPECT_EQ(read("out/spanlab-store/run.toml"), record);
  EXPECT_EQ(files_in("cache/entries-1"), cached);
  EXPECT_EQ(read("out/grades.csv"),
            "id,name,tiny/first,total\nstudent-01,student-01,3,3\nstudent-02,student-02,0,0\n"
            "student-03,student-03,2,2\nstudent-04,student-04,3,3\n");

  hand_in("student-02", "in[i] << 1");
  fs::remove_all(at("class/student-04"));
  EXPECT_THAT(grade(), HasSubstr("1 to grade, 2 graded before"));
  EXPECT_THAT(read("out/grades.csv"), HasSubstr("student-02,3,3\n"));
  EXPECT_EQ(files_in("out/reports"), 3);

  write_tiny_course(at("course"), edited(tiny_manifest, "correct = 2, contract = 1", "correct = 5, contract = 2.5"));
  process::Command without_compiler = command({});
  without_compiler.environment.emplace_back("CUDACXX=/bin/false");
  EXPECT_THAT(process::run(without_compiler).errors, HasSubstr("0 to grade, 3 graded before"));
  EXPECT_THAT(read("out/grades.csv"), AllOf(HasSubstr("student-01,7.5,7.5\n"), HasSubstr("student-03,5,5\n")));
}

TEST_F(Grade, ASubmissionThatBringsTheGraderDownCostsOnlyItself) {
  hand_in("aborts-the-oracle", "13");
  hand_in("crashes", "2 * in[i]", "if (in[0] == 0) return;");
  hand_in("right", "2 * in[i]");
  EXPECT_THAT(grade(), HasSubstr("the kit failed: the grader was killed by SIGABRT"));
  EXPECT_EQ(read("out/grades.csv"),
            "id,name,tiny/first,total\naborts-the-oracle,aborts-the-oracle,needs_review,needs_review\n"
            "crashes,crashes,0,0\nright,right,3,3\n");
  const result::Result right = result::from_json(read("out/results/right.json"));
  EXPECT_THAT(right.sandbox, ::testing::Optional(::testing::AnyOf("bubblewrap", "landlock")));
  EXPECT_THAT(read("out/spanlab-store/run.toml"), HasSubstr(fmt::format("seed = \"{}\"", right.seed)));
}

TEST_F(Grade, AnswersAreHeldAgainstTheStudentsOwnCodeAndRescored) {
  for (const std::string student : {"once", "silent", "twice"}) {
    hand_in(student, "2 * in[i]", student == "twice" ? "store<<<1, 64>>>(in, out, 0);" : "");
    if (student != "silent") write_file(at("class") / student / "answers.toml", "launches = 2\n");
  }
  process::Command answers = command({});
  std::ranges::replace(answers.arguments, std::string("tiny/first"), "tiny/answers");
  EXPECT_TRUE(process::run(answers).succeeded());
  write_tiny_course(at("course"), edited(tiny_manifest, "points = 0.5", "points = 2"));
  EXPECT_THAT(process::run(answers).errors, HasSubstr("0 to grade, 2 graded before"));
  EXPECT_EQ(read("out/grades.csv"), "id,name,tiny/answers,total\nonce,once,0,0\nsilent,silent,0,0\ntwice,twice,2,2\n");
}

TEST_F(Grade, TheInstructorsCasesAndTheVerdictsStayOutOfTheHandoutAndCountInAGrade) {
  write_file(at("course/solutions/tiny/grading/more.cpp"), R"(#include <spanlab/grading/more_cases.hpp>
    using namespace spanlab::grading;
    struct Zeros : MoreCases {
      std::vector<Case> cases(const Task& task) const override { return {{"zeros/n=9", {task.problem, "zeros", "", 9}}}; }
      Instance make(const Spec& spec, const Grading& published) const override {
        Instance made = published.make(spec);
        for (Buffer& it : made.buffers) if (spec.input == "zeros") it.bytes.assign(it.bytes.size(), {});
        return made;
      }
    };
    const MoreCases* spanlab_more_cases() { static const Zeros zeros; return &zeros; })");
  hand_in("student", "in[i] > 0 ? 2 * in[i] : 1");
  write_file(at("class/student/answers.toml"), "launches = 2\n");
  const auto run = [&](const Words& arguments, const std::string& program = "bin/spanlab") {
    process::Command other = command({});
    other.program = build::find_kit().prefix / program;
    other.arguments = arguments;
    const process::Exit exit = process::run(other);
    EXPECT_TRUE(exit.succeeded()) << exit.output << exit.errors;
    return exit.output;
  };
  std::ignore = grade();
  EXPECT_THAT(read("out/grades.csv"), HasSubstr("student,0,0\n"));
  EXPECT_THAT(read("out/results/student.json"),
              AllOf(HasSubstr("zeros/n=9/instructor"), ::testing::Not(HasSubstr("--case"))));

  run({"handout", "--course", "course", "--out", "handout", "--starter-code", "--withhold-verdicts"});
  EXPECT_FALSE(fs::exists(at("handout/solutions")));
  EXPECT_THAT(run({"check", "tiny/first", "tiny/answers", "--course", "handout", "--from", "out/sources/student",
                   "--profile", "none"}),
              AllOf(HasSubstr("verdict withheld"), HasSubstr("3/3"), ::testing::Not(HasSubstr("too high"))));

  run({"handout", "--course", "course", "--out", "zip", "--starter-code", "--gradescope"});
  EXPECT_THAT(read_file(at("zip/autograder.zip")), HasSubstr("spanlab/solutions/tiny/grading/more.cpp"));
  fs::copy(at("course/solutions"), at("handout/solutions"), fs::copy_options::recursive);
  fs::create_directories(at("root"));
  fs::copy(at("class/student"), at("root/submission"));
  run({"gradescope", "--course", "handout", "--root", "root"}, "libexec/spanlab/spanlab-class");
  const std::string results = read("root/results/results.json");
  EXPECT_THAT(std::string(before(results, "\"tests\"")),
              AllOf(HasSubstr("zeros/n=9/instructor"), ::testing::Not(HasSubstr("tiny/launches"))));
  EXPECT_THAT(std::string(after(results, "tiny/launches")), HasSubstr("\"visibility\": \"after_published\""));
}

TEST_F(Grade, RefusesAFolderThatItWouldHarm) {
  hand_in("student-01", "2 * in[i]");
  write_file(at("mine/grades.csv"), "precious");
  const std::vector<std::pair<process::Command, std::string>> refusals{
      {command({}, "mine"), "already holds `grades.csv`"},
      {command({}, "class/out"), "lies among the submissions"},
      {command({"--roster", "out/upload.csv"}), "cannot also read it"},
      {command({"--column", "Scan"}), "--roster"},
      {command({"--partition", "main"}), "need --slurm"},
      {command({"--seed", "-1"}), "no whole number"},
      {command({"tiny/frist"}), "Did you mean"}};
  for (const auto& [refused, why] : refusals) {
    const process::Exit exit = process::run(refused);
    EXPECT_EQ(exit.code, 2);
    EXPECT_THAT(exit.errors, HasSubstr(why));
  }
  EXPECT_EQ(read("mine/grades.csv"), "precious");
  EXPECT_EQ(files_in("mine") + files_in("class") + files_in("out"), 2);
}

TEST_F(Grade, OnSlurmWithATaskKilledGivesTheLocalGrades) {
  if (const auto obstacle = slurm::TestCluster::obstacle()) GTEST_SKIP() << *obstacle;
  hand_in("student-01", "2 * in[i]");
  hand_in("student-02", "3 * in[i]");
  hand_in("student-03", "in[i] + in[i]", "store<<<1, 64>>>(in, out, 0);");
  std::ignore = grade({"--seed", "7"}, "local");

  const slurm::TestCluster cluster;
  const auto slurm = [](const std::string& program, const Words& arguments) {
    return process::run({.program = program, .arguments = arguments, .inherit_environment = true}).output;
  };
  auto said = std::async(std::launch::async, [&] {
    return grade({"--seed", "7", "--slurm", "--partition", "main", "--gpu-partition", "gpu", "--sbatch=-c2"});
  });
  std::string running;
  EXPECT_TRUE(wait_until([&] {
    running = slurm("squeue", {"-h", "-r", "-t", "RUNNING", "-o", "%i"});
    return !running.empty() || said.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }));
  slurm("scancel", {std::string(before(running, "\n"))});
  const std::string log = said.get();

  EXPECT_THAT(log, HasSubstr("again"));
  EXPECT_EQ(read("out/grades.csv"), read("local/grades.csv"));
  EXPECT_THAT(read("out/grades.csv"), HasSubstr("student-03,2,2\n"));
  // Only the two that gave right answers go to the GPU jobs, where the stand-in card is of no use.
  EXPECT_EQ(occurrences(log, "timed: the job found no GPU"), 2);
  const std::string jobs = slurm("squeue", {"-h", "-r", "-t", "COMPLETED", "-o", "%P %b"});
  EXPECT_EQ(occurrences(jobs, "main N/A"), 3) << jobs;
  EXPECT_EQ(occurrences(jobs, "gpu:1"), 2) << jobs;
}

TEST(SampleClass, IsMadeOfTheTestsSubmissionsAndGetsTheirGrades) {
  const fs::path sample = build::find_kit().share() / "solutions/sample_class";
  std::vector<std::pair<std::string, material::Variant>> entries;
  std::istringstream contents(std::string(after(read_file(sample / "contents.txt"), "\n")));
  for (std::string name, file; contents >> name >> file;) {
    entries.emplace_back(name, material::read_variant(sample.parent_path() / file));
  }
  if (environment_variable("SPANLAB_REFRESH")) {
    ZipWriter zip(sample / "submissions.zip");
    for (const auto& [name, variant] : entries) zip.add(name, variant.text);
    zip.finish();
  }

  const TempFolder folder;
  const process::Exit exit =
      cli::testing::run_spanlab({"grade", sample / "submissions.zip", "--roster", sample / "gradebook.csv", "--out",
                                 "graded", "--gpu", "off", "--seed", "7"},
                                folder.path());
  ASSERT_TRUE(exit.succeeded()) << exit.errors;
  const fs::path out = folder.path() / "graded";
  for (const auto& [name, variant] : entries) {
    const std::string student = name.substr(name.find_first_of("0123456789"), 3);
    EXPECT_EQ(read_file(out / "sources" / student / (variant.task_id + ".cuh")), variant.text)
        << "Run this test with SPANLAB_REFRESH=1 to write the zip anew.";
  }
  EXPECT_THAT(exit.errors, HasSubstr("grades what was handed in: scan."));
  EXPECT_EQ(read_file(out / "grades.csv"),
            "id,name,scan/hillis_steele,scan/blelloch,scan/reduce_then_scan,scan/single_pass,scan/answers,total\n"
            "101,\"One, Student\",4,4,0,0,0,8\n"
            "102,\"Two, Student\",0,4,0,0,0,4\n"
            "103,\"Three, Student\",4,2,0,0,0,6\n"
            "104,\"Four, Student\",needs_review,0,0,0,0,needs_review\n"
            "199,sixstudent,0,0,0,0,0,0\n"
            "105,\"Five, Student\",0,0,0,0,0,0\n");
  EXPECT_THAT(exit.output, AllOf(HasSubstr("Missing (1)\n  Five"), HasSubstr("roster (1)\n  sixstudent"),
                                 HasSubstr("Late (1)\n  Two"), HasSubstr("Needs review (1)\n  Four")));
  EXPECT_EQ(read_file(out / "upload.csv"), read_file(sample / "expected_upload.csv"));
  EXPECT_THAT(read_file(out / "index.html"), HasSubstr("scan/blelloch, predicted for h100"));
}

}  // namespace
}  // namespace spanlab::gradebook::testing
