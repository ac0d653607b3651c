/// @file
/// A seeded property of the race check: take any barrier or fence out of any reference, and the grader finds it.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <random>
#include <sstream>

#include "judge/case_runner.hpp"
#include "judge/cases.hpp"
#include "process/files.hpp"

namespace spanlab::judge {
namespace {

namespace fs = std::filesystem;

const course::Course& kit_course() {
  static const course::Course loaded = course::load_course(SPANLAB_SOURCE);
  return loaded;
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

bool holds(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

std::vector<unsigned> synchronising_lines(const std::string& source) {
  std::vector<unsigned> numbers;
  unsigned number = 0;
  for (const std::string& line : lines_of(source)) {
    ++number;
    const std::string code = line.substr(0, line.find("//"));
    if (holds(code, "__syncthreads();") || holds(code, "__syncwarp();") || holds(code, "__threadfence();")) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

/// Debug PTX without what one line of a file synchronises by: a barrier, or a call of an intrinsic. Editing the PTX
/// saves compiling every reference again for each of its barriers.
std::string without_line(const std::vector<std::string>& ptx, const std::string& file_name, unsigned source_line) {
  const auto declaration = std::ranges::find_if(
      ptx, [&](const std::string& line) { return holds(line, ".file") && holds(line, ("/" + file_name).c_str()); });
  std::string word;
  unsigned file = 0;
  if (declaration != ptx.end()) std::istringstream(*declaration) >> word >> file;

  std::string edited;
  bool is_at_line = false;
  bool is_dropping = false;
  for (const std::string& line : ptx) {
    std::istringstream words(line);
    if (unsigned its_file = 0, its_line = 0; words >> word && word == ".loc" && words >> its_file >> its_line) {
      is_at_line = its_file == file && its_line == source_line;
    }
    is_dropping = is_dropping || (is_at_line && (word.starts_with("bar.") || word.starts_with("call")));
    if (!is_dropping) edited += line + '\n';
    if (holds(line, ";")) is_dropping = false;
    word.clear();
  }
  return edited;
}

bool finds_a_race(const Submission& submission, const build::EmulatedBuild& build, const grading::Grading& grading,
                  std::uint64_t seed) {
  CaseRunner runner(submission, build, grading);
  return std::ranges::any_of(cases_of(grading, *submission.task, seed), [&](const grading::Case& test) {
    return test.hazards && std::ranges::any_of(runner.run(test).findings, [](const result::Finding& finding) {
             return finding.kind == result::Kind::race && finding.severity == result::Severity::error;
           });
  });
}

Submission reference(const std::string& id) {
  return read_submission(kit_course().select({id}).front(), fs::path(SPANLAB_SOURCE) / "solutions");
}

std::vector<std::string> references_that_synchronise() {
  std::vector<std::string> ids;
  for (const course::Selected& selected : kit_course().select({})) {
    const std::string id = selected.assignment->name + "/" + selected.task->name;
    if (!synchronising_lines(reference(id).text.value_or("")).empty()) ids.push_back(id);
  }
  return ids;
}

class Reference : public testing::TestWithParam<std::string> {};

TEST_P(Reference, RacesWithoutAnyOneOfItsBarriersAndFences) {
  const build::Kit kit = build::find_kit();
  const build::Builder builder(
      kit, build::find_toolchain(),
      build::Cache(process::environment_variable("SPANLAB_CACHE").value_or(kit.prefix / "test-cache")));
  const Submission submission = reference(GetParam());
  const grading::Grading& grading = load_grading(builder, *submission.assignment);
  build::EmulatedBuild build = build_for_emulator(builder, submission, submission.task->operators);
  ASSERT_TRUE(build.succeeded()) << build.log;

  const std::vector<std::string> ptx = lines_of(process::read_file(build.modules.front().debug_ptx));
  const process::TempFolder scratch;
  build.modules.front().debug_ptx = scratch.path() / "edited.ptx";
  std::seed_seq seeds(GetParam().begin(), GetParam().end());
  std::mt19937_64 random(seeds);
  for (const unsigned line : synchronising_lines(submission.text.value_or(""))) {
    process::write_file(build.modules.front().debug_ptx, without_line(ptx, submission.task->file_name(), line));
    const std::uint64_t seed = random();
    EXPECT_TRUE(finds_a_race(submission, build, grading, seed)) << "without line " << line << ", seed " << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(, Reference, testing::ValuesIn(references_that_synchronise()));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Reference);

}  // namespace
}  // namespace spanlab::judge
