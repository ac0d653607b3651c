/// @file
/// `spanlab check` as a whole, on a course of one tiny assignment that the test writes.
#include <gmock/gmock.h>

#include "build/cache.hpp"
#include "cli/tests/program.hpp"

namespace spanlab::cli::testing {
namespace {

using ::testing::HasSubstr;

constexpr const char* manifest = R"(format = 1
title = "Negation"
[[task]]
name = "negate"
title = "Negate"
problem = "negation"
level = "core"
hours = 0.5
points = { correct = 1, contract = 0.5 }
[[task.contract]]
bound = "instruction_span <= 2 * base_instruction_span"
base = { n = 10 }
why = "Use a thread for each element."
[[task]]
name = "again"
title = "Again"
problem = "negation"
level = "extension"
hours = 1
points = { correct = 2, contract = 0, speed = 5 }
[[bench]]
inputs = ["random"]
log2_sizes = [10]
scored = { none_at = 0.2, full_at = 0.9 }
)";

constexpr const char* driver = R"(#include <spanlab/driver.cuh>
namespace spanlab::driver {
template <class Task, class>
void negation(const Call& call) { Task::on_host(call.buffer<const int>(0), call.buffer<int>(1), call.scalars[0]); }
}
)";

constexpr const char* grading = R"(#include <spanlab/grading/values.hpp>
using namespace spanlab::grading;
struct Negation : Grading {
  std::vector<Case> cases(const Task& task) const override {
    std::vector<Case> all;
    for (unsigned n : {1000, 10, 1}) {
      all.push_back({"n=" + std::to_string(n), {task.problem, "random", "", n}, true, Costs::bounded, n == 1000});
    }
    return all;
  }
  Instance make(const Spec& spec) const override {
    Instance made{.scalars = {spec.n}};
    const auto in = add_buffer<int>(made, "in", Role::input, spec.n);
    const auto out = add_buffer<int>(made, "out", Role::output, spec.n);
    for (std::size_t i = 0; i < spec.n; ++i) out[i] = -(in[i] = 1 + random_bits(spec.seed, i) % 1000000);
    return made;
  }
  Explanation explain(const Spec&, const Instance& made, const Mismatch& at) const override {
    return {"wrong at " + std::to_string(at.index) + " for " + std::to_string(view<int>(made.buffers[0])[at.index])};
  }
  std::vector<Figure> figures(const Spec&, std::span<const Application>, std::span<const Bytes>) const override {
    return {{"dot", ".", "<svg/>"}};
  }
};
const Grading* spanlab_grading() { static Negation it; return &it; }
)";

std::string solution(const std::string& body, const std::string& name = "negate") {
  return "#include <spanlab/assignment.cuh>\nnamespace tiny {\n"
         "__global__ void each(const int* in, int* out, std::size_t n) { const unsigned i = threadIdx.x; " +
         body + " }\nvoid " + name + "(const int* in, int* out, std::size_t n) { each<<<1, n>>>(in, out, n); }\n}\n";
}

constexpr const char* right = "out[i] = -in[i];";
constexpr const char* wrong_from_5 = "out[i] = i < 5 ? -in[i] : 0;";

class Check : public ::testing::Test {
 protected:
  Check() {
    // Staged, so that it has one path and the tests share its builds.
    const std::filesystem::path staged = build::Cache(cache_folder())
                                             .stage({{"tiny/assignment.toml", manifest},
                                                     {"tiny/grading/driver.cuh", driver},
                                                     {"tiny/grading/grading.cpp", grading}});
    std::filesystem::create_directory_symlink(staged, course() / "assignments");
    desk_.write("tiny/negate", solution(right));
  }

  [[nodiscard]] const Desk& desk() const { return desk_; }
  [[nodiscard]] const std::filesystem::path& course() const { return desk_.path(); }

 private:
  Desk desk_;
};

TEST_F(Check, GradesANewAssignmentAndEachTaskAlone) {
  EXPECT_EQ(desk().check({"tiny/negate", "--figures", "drawn"}).code, 0);
  EXPECT_EQ(process::read_file(desk().path() / "drawn/tiny/negate.dot.svg"), "<svg/>");

  const result::Result missing = desk().grade({});
  EXPECT_EQ(missing.tasks.at(1).status, result::Status::not_attempted);
  EXPECT_EQ(missing.score(), 1.5);
  EXPECT_EQ(missing.max_score(), 3.5) << "speed is left out where it is not measured";

  desk().write("tiny/again", solution(right, "misnamed"));
  const process::Exit broken = desk().check({"tiny"});
  EXPECT_EQ(broken.code, 1);
  EXPECT_THAT(broken.output, HasSubstr("The kit calls tiny::again"));
  EXPECT_THAT(broken.output, ::testing::ContainsRegex("tiny/negate +passed"));
}

TEST_F(Check, ShowsTheSmallestFailureWhichItsCommandRepeats) {
  desk().write("tiny/negate", solution(wrong_from_5));
  const result::TaskResult task = desk().grade({"tiny/negate", "--seed", "7"}).tasks.at(0);
  ASSERT_EQ(task.findings.size(), 1);
  EXPECT_THAT(task.findings[0].message, HasSubstr("wrong at 5"));
  EXPECT_EQ(task.findings[0].command, "spanlab check tiny/negate --case n=10 --from mine --seed 7");
  EXPECT_EQ(task.figures.size(), 1) << "a traced case is drawn after a failure too";

  const auto message = [&](const std::string& seed) {
    return desk().grade({"tiny/negate", "--case", "n=10", "--seed", seed}).tasks.at(0).findings.at(0).message;
  };
  EXPECT_EQ(message("7"), task.findings[0].message);
  EXPECT_NE(message("8"), task.findings[0].message);
  EXPECT_EQ(desk().check({"tiny/negate", "--case", "n=5"}).code, 0) << "any size may be asked for";
  EXPECT_EQ(desk().check({"tiny/negate", "--case", "n=6"}).code, 1);
  EXPECT_EQ(desk().check({"tiny/negate", "--case", "m=6"}).code, 2);
}

TEST_F(Check, BoundsGrowthAndGivesOneResultForAnyNumberOfJobs) {
  desk().write("tiny/negate", solution("if (i == 0) for (unsigned j = 0; j < n; ++j) out[j] = -in[j];"));
  const result::TaskResult task = desk().grade({"tiny/negate"}).tasks.at(0);
  EXPECT_EQ(task.findings.at(0).kind, result::Kind::contract);
  EXPECT_EQ(task.score(), 1);
  EXPECT_EQ(desk().check({"--json", "-j", "1"}).output, desk().check({"--json", "-j", "4"}).output);
}

TEST_F(Check, TakesAFileSavedOnWindowsAndRefusesOneThatIncludesAnother) {
  std::string text = "\xef\xbb\xbf";
  for (const char letter : solution(right)) text += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
  desk().write("tiny/negate", text);
  EXPECT_EQ(desk().check({"tiny/negate"}).code, 0);

  process::write_file(course() / "answer.cuh", solution(right));
  desk().write("tiny/negate", "#include \"" + (course() / "answer.cuh").string() + "\"\n");
  EXPECT_EQ(desk().grade({"tiny/negate"}).tasks.at(0).findings.at(0).kind, result::Kind::rule);
}

TEST_F(Check, RefusesBadArgumentsWithAHint) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> mistakes{
      {{"check", "tiny/negat"}, "Did you mean `tiny/negate`?"},
      {{"chek"}, "Did you mean `check`?"},
      {{"check", "--from", "nowhere"}, "no such folder"},
      {{"--course", "mine", "check"}, "is no course"},
      {{"check", "--seed", "-1"}, "no whole number"},
      {{"check", "--gpu", "maybe"}, "auto"},
      {{}, "check"}};
  for (const auto& [arguments, hint] : mistakes) {
    const process::Exit exit = run_spanlab(arguments, course());
    EXPECT_EQ(exit.code, 2) << hint;
    EXPECT_EQ(exit.output, "");
    EXPECT_THAT(exit.errors, HasSubstr(hint));
  }
}

}  // namespace
}  // namespace spanlab::cli::testing
