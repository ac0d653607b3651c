#include "run/emulated/outcomes.hpp"

#include <gmock/gmock.h>

#include <spanlab/grading/explain.hpp>

#include "run/emulated/cases.hpp"
#include "run/emulated/contract.hpp"
#include "scoring/score.hpp"

namespace spanlab::emulated {
namespace {

using result::Kind;
using result::Severity;
using result::Status;
using ::testing::HasSubstr;

/// Three bounded cases, all of which did n work, against `work <= 4 * n`.
struct Verdict : ::testing::Test {
  Verdict() {
    for (const std::uint64_t n : {10, 100, 1000}) {
      const std::string name = "n=" + std::to_string(n);
      cases.push_back({.name = name, .spec = {.input = "flat", .n = n}, .costs = grading::Costs::bounded});
      outcomes.push_back({.cost = result::Cost{.case_name = name, .input = "flat", .n = n, .counts = {.work = n}}});
    }
  }

  void find(std::size_t index, Kind kind, Severity severity = Severity::error) {
    outcomes[index].findings.push_back(
        placed({kind, severity, "message", {{"a.cuh", 3}}}, {.task = &task}, cases[index].name));
  }

  [[nodiscard]] result::TaskResult concluded() const {
    const Submission submission{.task = &task, .text = ""};
    result::TaskResult result = nothing_observed(submission);
    add_outcomes(result, submission, cases, outcomes);
    return scoring::score({task.points}, result);
  }

  course::Task task{.points = {2, 3, 4}, .contract = {{course::Formula("work <= 4 * n")}}};
  std::vector<grading::Case> cases;
  std::vector<CaseOutcome> outcomes;
};

TEST_F(Verdict, RepeatedWarningsAreOneAndCostNothing) {
  find(0, Kind::race, Severity::warning);
  find(2, Kind::race, Severity::warning);
  EXPECT_EQ(concluded().findings.size(), 1);
  EXPECT_EQ(concluded().status, Status::passed);
  EXPECT_EQ(concluded().score(), 5);
  EXPECT_EQ(concluded().max_score(), 5);
}

TEST_F(Verdict, ABrokenContractKeepsThePointsForCorrectness) {
  outcomes[1].cost->counts.work = 401;
  outcomes[2].cost->counts.work = 9000;
  const result::TaskResult result = concluded();
  ASSERT_EQ(result.findings.size(), 1);
  EXPECT_EQ(result.findings[0].case_name, "n=100");
  EXPECT_THAT(result.findings[0].message, HasSubstr("work is 401, and must be at most 4 * n = 400"));
  EXPECT_EQ(result.status, Status::failed);
  EXPECT_EQ(result.score(), 2);
}

TEST_F(Verdict, CasesPastTheFirstFailureAreIgnored) {
  find(1, Kind::rule);
  find(2, Kind::race);
  ASSERT_EQ(concluded().findings.size(), 1);
  EXPECT_EQ(concluded().cases_passed, 1);
  EXPECT_EQ(concluded().score(), 0);
}

TEST_F(Verdict, TheKitsLimitHasNoScoreUnlessTheTaskIsWrongAnyway) {
  find(1, Kind::unsupported);
  EXPECT_EQ(concluded().status, Status::needs_review);
  EXPECT_EQ(concluded().score(), std::nullopt);
  find(1, Kind::race);
  EXPECT_EQ(concluded().status, Status::failed);
}

TEST_F(Verdict, AHangIsExcusedOnlyInSlowCodeThatBrokeItsContract) {
  find(2, Kind::hang);
  outcomes[1].cost->counts.work = 5000;
  EXPECT_EQ(concluded().score(), 0);
  outcomes[1].was_slow = true;
  EXPECT_EQ(concluded().score(), 2);
  outcomes[1].cost->counts.work = 100;
  EXPECT_EQ(concluded().score(), 0);
}

TEST_F(Verdict, AClauseWithPointsOfItsOwnEarnsThemAlone) {
  task.contract = {{course::Formula("span <= 1")},
                   {course::Formula("work <= 4 * n")},
                   {course::Formula("launches <= 1")},
                   {course::Formula("threads <= 1")}};
  task.points.clauses = {0.5, 1, std::nullopt, std::nullopt};
  observers::Counts& counts = outcomes[2].cost->counts;
  EXPECT_EQ(concluded().points.contract, 3);
  counts.span = 2;
  EXPECT_EQ(concluded().points.contract, 2.5);
  EXPECT_EQ(concluded().status, Status::failed);
  EXPECT_EQ(concluded().contract.at(0).points, 0.5);
  counts.threads = 2;
  EXPECT_EQ(concluded().points.contract, 1) << "the last two clauses share the rest";
  find(2, Kind::race);
  EXPECT_EQ(concluded().score(), 0);
}

TEST_F(Verdict, GrowthIsJudgedAgainstTheBaseCase) {
  task.contract = {{.formula = course::Formula("work <= 5 * base_work"), .base = course::Base{.n = 100}}};
  const result::Promise promise = concluded().contract.at(0);
  ASSERT_EQ(promise.rows.size(), 1);
  EXPECT_EQ(promise.rows[0].promised, 500);
  EXPECT_FALSE(promise.kept());
}

TEST_F(Verdict, AClauseThatNoCaseCanBreakIsTheManifestsMistake) {
  EXPECT_NO_THROW(require_cases_for_contract(task, cases));
  task.contract[0].inputs = {"flta"};
  EXPECT_THROW(require_cases_for_contract(task, cases), InputError);
}

TEST(Batches, CoverEveryCaseOnceAndLeaveALargeOneAlone) {
  std::vector<grading::Case> cases(300);
  cases.back().spec.n = 1'000'000;
  const std::vector<Batch> batches = split_into_batches(cases);
  std::size_t next = 0;
  for (const Batch& batch : batches) EXPECT_EQ(batch.begin, std::exchange(next, batch.end));
  EXPECT_EQ(next, cases.size());
  EXPECT_EQ(batches.back().begin, cases.size() - 1);
}

TEST(Operators, AreAssociativeWithTheirIdentity) {
  for (const char* name :
       {"interval", "affine", "affine32", "add", "add64", "add_float", "product", "product64", "min", "max"}) {
    grading::visit_operator(name, [&]<class Op>(Op op) {
      for (std::uint64_t i = 0; i < 1000; ++i) {
        const auto a = grading::element(op, 5, i);
        const auto b = grading::element(op, 5, i + 1);
        const auto c = grading::element(op, 5, i + 2);
        ASSERT_EQ(Op::combine(Op::combine(a, b), c), Op::combine(a, Op::combine(b, c))) << name;
        ASSERT_EQ(Op::combine(Op::identity, a), a) << name;
        ASSERT_EQ(Op::combine(a, Op::identity), a) << name;
      }
    });
  }
}

TEST(RangeOperator, TellsHowAWrongValueWasMade) {
  using ops::Interval;
  const auto range = Interval::range;
  const auto told = [&](std::uint64_t actual) {
    return grading::explain_range("out[5]", range(0, 6), actual, 8).message;
  };
  EXPECT_THAT(told(Interval::combine(range(0, 4), range(5, 6))), HasSubstr("element 4 is missing"));
  EXPECT_THAT(told(Interval::combine(range(0, 4), range(2, 6))), HasSubstr("elements 2..3 are counted twice"));
  EXPECT_THAT(told(Interval::combine(range(3, 6), range(0, 3))), HasSubstr("the operands are swapped"));
  EXPECT_THAT(told(Interval::combine(Interval::combine(0, range(0, 5)), range(5, 6))), HasSubstr("a zero joined"));
  EXPECT_EQ(told(range(2, 6)), "out[5] covers 2..5, but should cover 0..5: elements 0..1 are missing");
  EXPECT_THAT(told(0xdead'beef'dead'beef), HasSubstr("no value that op can make"));
}

}  // namespace
}  // namespace spanlab::emulated
