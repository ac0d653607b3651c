#include "grading/compare/compare.hpp"

#include <gmock/gmock.h>

#include "grading/compare/ranking.hpp"
#include "report/comparisons.hpp"
#include "result/json.hpp"
#include "support/files.hpp"
#include "testing/samples.hpp"

namespace spanlab::compare {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// Takes the clock's times for `a` and `b`. The machine model has them right, and the other two always prefer `b`.
result::Contest contest(const std::string& input, std::uint64_t n, double a, double b) {
  return {fmt::format("{}/n={}", input, n), input, n, {{"a", a, 2, 2, a}, {"b", b, 1, 1, b}}};
}

result::Comparison ranked(std::vector<result::Contest> contests) {
  result::Comparison comparison{.variants = {"a", "b"}, .clock = "measured", .contests = std::move(contests)};
  rank(comparison);
  return comparison;
}

TEST(Ranking, FindsTheSizeAtWhichTheLeadPasses) {
  const result::Comparison it =
      ranked({contest("x", 256, 1, 4), contest("x", 1024, 5, 10), contest("x", 4096, 40, 20)});
  ASSERT_EQ(it.crossovers.size(), 2);
  EXPECT_EQ(it.crossovers[0].n, 2048);
  EXPECT_EQ(it.crossovers[1].by, "machine");
  EXPECT_EQ(it.verdict, "The machine model ranks these as the clock does; Brent and queued do not.");
  EXPECT_THAT(
      report::render_comparison(it, {}),
      HasSubstr("  clock                 a wins up to 2^10, b from 2^12 (near 2^11.0)\n"
                "  Brent         1 of 3  no crossover: b leads throughout\n"
                "                        worst miss: a beats b by 4x (x, n = 256); the model has b 2x ahead\n"));
}

TEST(Ranking, FindsTheInputOnWhichTheLeadPasses) {
  const result::Comparison it = ranked({contest("sparse", 1024, 1, 2), contest("dense", 1024, 3, 2)});
  EXPECT_THAT(report::render_comparison(it, {}), HasSubstr("a wins on sparse, b on dense (n = 2^10)\n"));
}

TEST(Ranking, TakesNoNoiseForACrossover) {
  const result::Comparison it =
      ranked({contest("x", 1, 100, 101), contest("x", 2, 101, 100), contest("x", 4, 100, 102)});
  EXPECT_THAT(it.crossovers, IsEmpty());
  EXPECT_EQ(it.models.at(0).right, 0) << "it sees a factor of two where there is none";
  EXPECT_EQ(it.models.at(2).right, 3);
}

TEST(Ranking, GivesNoCreditToAModelThatCannotTellTheVariantsApart) {
  EXPECT_EQ(ranked({{"x/n=1", "x", 1, {{"a", 1, 5, 5, 5}, {"b", 2, 5, 5, 5.1}}}}).verdict,
            "No model ranks these as the clock does.");
}

TEST(Ranking, LetsNoLevelPairsMakeUpForTheOneThatMatters) {
  std::vector<result::Contest> contests;
  for (std::uint64_t n = 1; n <= 20; ++n) {
    const double b = n < 20 ? 1 : 3;
    contests.push_back({fmt::format("x/n={}", n), "x", n, {{"a", 1, 1, 1, 1}, {"b", b, 1, b, b}}});
  }
  EXPECT_EQ(ranked(contests).verdict, "The queued and machine models rank these as the clock does; Brent does not.");
}

constexpr std::string_view manifest = R"(format = 1
title = "Sums"
variables = ["m"]
[[task]]
name = "tree"
title = "Tree"
problem = "sum"
level = "core"
hours = 1
points = { correct = 1, contract = 1 }
contract = [{ bound = "work <= 4 * m", why = "" }, { bound = "barriers <= 9", why = "" }]
[[task]]
name = "chain"
title = "Chain"
problem = "sum"
level = "core"
hours = 1
points = { correct = 1, contract = 1 }
[[bench]]
inputs = ["even", "odd"]
log2_sizes = [12, 24]
[[comparison]]
name = "shape"
title = "Tree or chain?"
)";

class Sums : public ::testing::Test {
 protected:
  Sums() {
    result::Result recording = both(10, 30);
    recording.gpu = "Recorded GPU";
    write_file(folder_.path() / "assignments/sums/recorded/model.json", result::to_json(recording));
  }

  [[nodiscard]] course::Course course(
      std::string_view comparison = "tasks = ['tree', 'chain']\ninputs = ['even']") const {
    write_file(folder_.path() / "assignments/sums/assignment.toml", fmt::format("{}{}\n", manifest, comparison));
    return course::load_course(folder_.path());
  }

  static result::Result both(std::optional<double> tree_us, std::optional<double> chain_us) {
    result::Result result = report::samples::predicted_result();
    result.tasks.push_back(result.tasks[0]);
    result.tasks[1].id = "sums/chain";
    for (result::Timing& row : result.tasks[0].timings) row.measured_us = tree_us;
    for (result::Timing& row : result.tasks[1].timings) {
      row.measured_us = chain_us;
      row.prediction->machine_us *= 2;
    }
    return result;
  }

 private:
  TempFolder folder_;
};

TEST_F(Sums, ARecordedTimeIsNeverAMeasuredOne) {
  result::Result result = both({}, {});
  add_context(course(), result);
  const result::Timing& row = result.tasks[1].timings[0];
  EXPECT_EQ(row.reference->gpu, "Recorded GPU");
  EXPECT_EQ(row.reference->us, 30);
  EXPECT_FALSE(row.measured_us);
}

TEST_F(Sums, AClauseIsWorkedOutOnlyWhereAllThatItNeedsIsKnown) {
  result::Result result = both({}, {});
  result.tasks[0].timings[1].prediction->counts.barriers = 5;
  result.tasks[0].timings[1].prediction->variables = {{"m", 1 << 22}};
  add_context(course(), result);
  const std::vector<result::Clause>& clauses = result.tasks[0].timings[1].clauses;
  ASSERT_EQ(clauses.size(), 1) << "the growth of barriers is not known";
  EXPECT_EQ(clauses[0].promised, 1 << 24);
  EXPECT_EQ(clauses[0].counted, 1 << 25);
  EXPECT_EQ(result.tasks[0].timings[3].clauses.at(0).bound, "barriers <= 9") << "m is not known here";
}

TEST_F(Sums, AnExtrapolatedCountBeyondItsPromiseGetsANoteThatCostsNothing) {
  const auto findings_with = [this](std::uint64_t m) {
    result::Result result = both({}, {});
    result.tasks[0].findings.clear();
    result.tasks[0].timings[1].prediction->variables = {{"m", m}};
    add_context(course(), result);
    EXPECT_EQ(result.tasks[0].status, result::Status::passed);
    return result.tasks[0].findings;
  };
  EXPECT_TRUE(findings_with(1 << 23).empty());
  const std::vector<result::Finding> findings = findings_with(1 << 22);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].severity, result::Severity::note);
  EXPECT_THAT(findings[0].message, ::testing::HasSubstr("`work <= 4 * m` would not hold"));
}

TEST_F(Sums, TheClockIsTheGpuAtHandIfItTimedTwoVariantsAndElseTheRecording) {
  result::Result result = both(30, 10);
  add_comparisons(course(), result);
  EXPECT_EQ(result.comparisons.at(0).clock, "measured");
  EXPECT_EQ(result.comparisons.at(0).models.at(2).right, 0);

  result = both(30, {});
  add_comparisons(course(), result);
  const result::Comparison stored = result::from_json(result::to_json(result)).comparisons.at(0);
  EXPECT_EQ(stored.clock_gpu, "Recorded GPU");
  EXPECT_EQ(stored.models.at(2).right, 2);
}

TEST_F(Sums, OneVariantAloneStillGetsTheClocksOrderAndWhatToType) {
  result::Result result = report::samples::predicted_result();
  add_comparisons(course(), result);
  EXPECT_THAT(report::render_comparison(result.comparisons.at(0), {}),
              AllOf(HasSubstr("tree leads throughout"), HasSubstr("spanlab bench sums/tree sums/chain")));
}

TEST_F(Sums, ATaskThatBrokeItsContractIsLeftOut) {
  result::Result result = both({}, {});
  result.tasks[1].findings = {{.kind = result::Kind::contract}};
  add_comparisons(course(), result);
  EXPECT_THAT(result.comparisons.at(0).models, IsEmpty());
  EXPECT_THAT(result.comparisons.at(0).note, HasSubstr("Left out, since the code breaks its contract: chain."));
}

TEST_F(Sums, ABenchLeavesOutATaskWhoseCountsNeverKeepAClause) {
  result::Result result = both({}, {});
  for (result::Timing& row : result.tasks[0].timings) {
    row.prediction->counts.barriers = 10;
    row.prediction->growth["barriers"] = "1";
  }
  add_comparisons(course(), result);
  EXPECT_THAT(result.comparisons.at(0).models, IsEmpty());
  EXPECT_THAT(result.comparisons.at(0).note, HasSubstr("breaks its contract: tree."));
}

TEST_F(Sums, OneTaskIsComparedWithItselfAcrossInputs) {
  result::Result result = report::samples::predicted_result();
  add_comparisons(course("tasks = ['tree']\ninputs = ['even', 'odd']"), result);
  EXPECT_THAT(result.comparisons.at(0).variants, ::testing::ElementsAre("even", "odd"));
  EXPECT_EQ(result.comparisons.at(0).verdict, "All three models rank these as the clock does.");
}

TEST_F(Sums, AManifestCannotCompareWhatIsNotTimed) {
  EXPECT_THAT([&] { return course("tasks = ['tree', 'chain']\ninputs = ['evne']"); },
              ::testing::ThrowsMessage<InputError>(HasSubstr("`even`")));
}

}  // namespace
}  // namespace spanlab::compare
