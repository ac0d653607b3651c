/// @file
/// A seeded property of the race check: take any barrier or fence out of any reference, and the grader finds it.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <random>
#include <sstream>

#include "run/emulated/case_runner.hpp"
#include "run/emulated/cases.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spanlab::emulated {
namespace {

namespace fs = std::filesystem;

const course::Course& kit_course() {
  static const course::Course loaded = course::load_course(SPANLAB_SOURCE);
  return loaded;
}

std::vector<unsigned> synchronising_lines(const std::string& source) {
  std::vector<unsigned> numbers;
  unsigned number = 0;
  for (const std::string_view line : lines_of(source)) {
    ++number;
    const std::string_view code = before(line, "//");
    if (mentions(code, "__syncthreads();") || mentions(code, "__syncwarp();") || mentions(code, "__threadfence();")) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

/// Returns the debug PTX without the barriers and intrinsic calls of one source line. Editing the PTX saves compiling
/// every reference again for each of its barriers.
std::string without_line(std::string_view ptx, const std::string& file_name, unsigned source_line) {
  const std::vector<std::string_view> lines = lines_of(ptx);
  const auto declaration = std::ranges::find_if(
      lines, [&](std::string_view line) { return mentions(line, ".file") && mentions(line, "/" + file_name); });
  std::string word;
  unsigned file = 0;
  if (declaration != lines.end()) std::istringstream{std::string(*declaration)} >> word >> file;

  std::string edited;
  bool is_at_line = false;
  bool is_dropping = false;
  for (const std::string_view line : lines) {
    std::istringstream words{std::string(line)};
    if (unsigned its_file = 0, its_line = 0; words >> word && word == ".loc" && words >> its_file >> its_line) {
      is_at_line = its_file == file && its_line == source_line;
    }
    is_dropping = is_dropping || (is_at_line && (word.starts_with("bar.") || word.starts_with("call")));
    if (!is_dropping) edited += std::string(line) + '\n';
    if (mentions(line, ";")) is_dropping = false;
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
    const std::string id = selected.task->id();
    if (!synchronising_lines(reference(id).text.value_or("")).empty()) ids.push_back(id);
  }
  return ids;
}

class Reference : public testing::TestWithParam<std::string> {};

TEST_P(Reference, RacesWithoutAnyOneOfItsBarriersAndFences) {
  const build::Kit kit = build::find_kit();
  const build::Builder builder(kit, build::find_toolchain(),
                               build::Cache(environment_variable("SPANLAB_CACHE").value_or(kit.prefix / "test-cache")));
  const Submission submission = reference(GetParam());
  const grading::Grading& grading = load_grading(builder, *submission.assignment);
  build::EmulatedBuild build = build_for_emulator(builder, submission, submission.task->operators);
  ASSERT_TRUE(build.succeeded()) << build.log;

  const std::string ptx = read_file(build.modules.front().debug_ptx);
  const TempFolder scratch;
  build.modules.front().debug_ptx = scratch.path() / "edited.ptx";
  std::seed_seq seeds(GetParam().begin(), GetParam().end());
  std::mt19937_64 random(seeds);
  for (const unsigned line : synchronising_lines(submission.text.value_or(""))) {
    write_file(build.modules.front().debug_ptx, without_line(ptx, submission.task->file_name(), line));
    const std::uint64_t seed = random();
    EXPECT_TRUE(finds_a_race(submission, build, grading, seed)) << "without line " << line << ", seed " << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(, Reference, testing::ValuesIn(references_that_synchronise()));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Reference);

}  // namespace
}  // namespace spanlab::emulated
