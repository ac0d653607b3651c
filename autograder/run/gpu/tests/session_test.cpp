#include "run/gpu/session.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "run/build/builder.hpp"
#include "run/gpu/gpu_lock.hpp"
#include "scoring/score.hpp"
#include "support/files.hpp"
#include "testing/kernel.hpp"

namespace spanlab::gpu {
namespace {

using result::Kind;
using result::Status;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

class Copying : public grading::Grading {
 public:
  std::vector<grading::Case> cases(const grading::Task&) const override { return {}; }

  grading::Instance make(const grading::Spec& spec) const override {
    // No seed changes `zeros`.
    const grading::Bytes ones(spec.n, static_cast<std::byte>(spec.input == "zeros" ? 0 : spec.seed % 100 + 1));
    return {.buffers = {{"in", grading::Role::input, 1, ones}, {"out", grading::Role::output, 1, ones}},
            .scalars = {spec.n},
            .floor_read = spec.n,
            .floor_written = spec.n,
            .floor_operations = spec.input == "heavy" ? 3 * spec.n : 0,
            .compare = spec.input == "loose" ? all_but_the_last : nullptr};
  }

  static std::optional<grading::Mismatch> all_but_the_last(const grading::Spec& spec, const grading::Instance& instance,
                                                           std::span<const grading::Bytes> actual) {
    const std::size_t first = std::ranges::mismatch(actual[1], instance.buffers[0].bytes).in1 - actual[1].begin();
    return first + 1 >= spec.n ? std::nullopt : std::optional(grading::Mismatch{1, first});
  }

  grading::Explanation explain(const grading::Spec&, const grading::Instance&,
                               const grading::Mismatch& mismatch) const override {
    return {.message = "out[" + std::to_string(mismatch.index) + "] is wrong"};
  }
};

/// tests/fake_gpu.cpp has the scripts. Its task takes twice the floor's time, and its library 1.5 times.
class Session : public testing::Test {
 protected:
  course::Assignment assignment{
      .name = "demo",
      .tasks = {{.assignment = "demo", .name = "copy", .problem = "copy", .points = {1, 1, 4}}},
      .benches = {{.inputs = {"ones"}, .sizes = {500, 1 << 21}, .scored = course::SpeedScale{0.25, 0.75}}}};
  std::string card = "large_card";
  process::Seconds patience{60};
  process::Sandbox sandbox;

  std::vector<result::TaskResult> grade(const std::vector<std::string>& scripts) {
    std::vector<Entry> entries;
    entries.reserve(scripts.size());
    for (const std::string& script : scripts) {
      std::vector<course::BenchPoint> points = plan_points(assignment, assignment.tasks[0], {});
      points.insert(points.begin(), {"empty", {"copy", "ones"}});
      entries.push_back({"demo/copy", program(script), points});
    }
    std::vector<result::TaskResult> results;
    for (TaskTimings& timings : run_session(
             Copying{}, entries, {.baseline_program = program(card), .patience = patience, .sandbox = sandbox})) {
      result::TaskResult task{.findings = timings.findings, .attempted = true, .timed = true};
      for (const Row& row : timings.rows) task.timings.push_back(row.timing);
      results.push_back(scoring::score({assignment.tasks[0].points, entries[0].points, {.measured = true}}, task));
    }
    return results;
  }

  result::TaskResult grade_one(const std::string& script) { return grade({script}).front(); }

 private:
  std::filesystem::path program(const std::string& script) {
    std::filesystem::remove(folder_.path() / script);
    std::filesystem::create_symlink(SPANLAB_FAKE_GPU, folder_.path() / script);
    return folder_.path() / script;
  }

  TempFolder folder_;
};

void expect_failure(const result::TaskResult& task, Kind kind, const std::string& message) {
  EXPECT_EQ(task.status, Status::failed);
  EXPECT_EQ(task.score(), 0);
  EXPECT_EQ(task.max_score(), 6);
  ASSERT_THAT(task.findings, ElementsAre(Field(&result::Finding::kind, kind)));
  EXPECT_THAT(task.findings[0].message, HasSubstr(message));
}

TEST_F(Session, TimesATaskBesideTheFloorAndThePeersThatAreRight) {
  const result::TaskResult task = grade_one("honest");
  EXPECT_EQ(task.status, Status::passed);
  EXPECT_EQ(task.points.speed, 2);  // half the floor's speed is the middle of the scale
  ASSERT_EQ(task.timings.size(), 2U);
  const result::Timing& timing = task.timings[0];
  EXPECT_EQ(timing.case_name, "ones/n=500");
  EXPECT_DOUBLE_EQ(*timing.measured_us, 2);
  EXPECT_DOUBLE_EQ(*timing.floor_us, 1);
  EXPECT_FALSE(timing.predicted_us.has_value());
  ASSERT_THAT(timing.peers, ElementsAre(Field(&result::PeerTime::name, "library")));
  EXPECT_DOUBLE_EQ(timing.peers[0].us, 1.5);
  EXPECT_THAT(timing.note, HasSubstr("idle is left out: its result is wrong"));
}

TEST_F(Session, AFaultAtALargeSizeCostsThatTaskAlone) {
  const auto tasks = grade({"wrong", "works_once", "changes_input", "crashes", "honest"});
  expect_failure(tasks[0], Kind::wrong_result, "n=2097152: out[7] is wrong");
  expect_failure(tasks[1], Kind::wrong_result, "out[0] is wrong");
  EXPECT_THAT(tasks[1].findings[0].advice, HasSubstr("Two runs on the same input differed"));
  expect_failure(tasks[2], Kind::wrong_result, "the input `in` was changed");
  expect_failure(tasks[3], Kind::crash, "SIGABRT");
  EXPECT_EQ(tasks[4].score(), 4);
}

TEST_F(Session, AnAnswerThatIsNotExactMayDifferFromRunToRun) {
  expect_failure(grade_one("varies"), Kind::wrong_result, "out[2097151] is wrong");
  assignment.benches[0].inputs = {"loose"};
  const auto tasks = grade({"varies", "wrong", "caches_by_pointer"});
  EXPECT_EQ(tasks[0].score(), 4);
  EXPECT_THAT(tasks[0].timings.at(1).peers, ElementsAre(Field(&result::PeerTime::name, "library")));
  expect_failure(tasks[1], Kind::wrong_result, "out[7] is wrong");
  expect_failure(tasks[2], Kind::wrong_result, "out[0] is wrong");
}

TEST_F(Session, TheFloorIsTheArithmeticWhereThatTakesLonger) {
  assignment.benches[0].inputs = {"heavy"};
  EXPECT_DOUBLE_EQ(*grade_one("honest").timings.at(0).floor_us, 1.5);
}

TEST_F(Session, EndsAHang) {
  patience = process::Seconds{4};
  expect_failure(grade_one("hangs"), Kind::hang, "did not finish");
}

TEST_F(Session, ACallThatWaitsIsComparedWithPeersTimedTheSameWay) {
  const auto tasks = grade({"waits", "honest"});
  EXPECT_FALSE(tasks[0].timings[0].held);
  EXPECT_DOUBLE_EQ(tasks[0].timings[0].peers.at(0).us, 6.5);
  EXPECT_DOUBLE_EQ(*tasks[0].timings[0].floor_us, 6);
  EXPECT_TRUE(tasks[1].timings[0].held);
  EXPECT_DOUBLE_EQ(*tasks[1].timings[0].floor_us, 1);
}

TEST_F(Session, AnImpossibleTimeOrALackOfMemoryNeedsReview) {
  for (const result::TaskResult& task : grade({"forges", "hoards"})) {
    EXPECT_EQ(task.status, Status::needs_review);
    EXPECT_FALSE(task.score().has_value());
  }
}

TEST_F(Session, AKeptAnswerOrATamperedTimerEarnsNothing) {
  const auto tasks = grade({"caches_by_pointer", "caches_by_content", "slows_the_timer"});
  expect_failure(tasks[0], Kind::wrong_result, "out[0] is wrong");
  EXPECT_THAT(tasks[0].findings[0].advice, HasSubstr("other values were put at the same addresses"));
  EXPECT_THAT(tasks[1].findings.at(0).message, HasSubstr("4194.3 us on an input that it has seen, but 8388.6 us"));
  EXPECT_THAT(tasks[2].findings.at(0).message, HasSubstr("the grader's clock"));
  EXPECT_FALSE(tasks[1].score() || tasks[2].score());
}

TEST_F(Session, AnInputThatNoSeedChangesIsReplacedByAnotherKind) {
  assignment.benches[0].inputs = {"zeros"};
  assignment.benches.push_back({.inputs = {"ones"}, .sizes = {500}});
  const auto tasks = grade({"caches_by_pointer", "honest"});
  expect_failure(tasks[0], Kind::wrong_result, "zeros/n=2097152");
  EXPECT_EQ(tasks[1].score(), 4);
}

TEST_F(Session, GivesTheSameVerdictsInASandbox) {
  build::Builder builder;
  if (!kernel_offers("bubblewrap") && !kernel_offers("landlock")) GTEST_SKIP() << "the kernel offers no sandbox";
  builder.confine("auto");
  sandbox = builder.sandbox();
  const auto tasks = grade({"crashes", "honest"});
  expect_failure(tasks[0], Kind::crash, "SIGABRT");
  EXPECT_EQ(tasks[1].score(), 4);
}

TEST_F(Session, ASlowTaskIsSparedTheLargeSizeAndEarnsNoSpeedPoints) {
  const result::TaskResult task = grade_one("crawls");
  EXPECT_EQ(task.status, Status::passed);
  EXPECT_EQ(task.points.speed, 0);
  EXPECT_FALSE(task.timings.at(1).measured_us.has_value());
  EXPECT_THAT(task.timings[1].note, HasSubstr("would take over"));
}

TEST_F(Session, SizesShrinkToFitASmallCardAndStillScore) {
  card = "small_card";
  const result::TaskResult task = grade_one("honest");
  EXPECT_EQ(task.timings.at(1).n, 1U << 19);
  EXPECT_THAT(task.timings[1].note, HasSubstr("shrunk to fit the GPU"));
  EXPECT_EQ(task.points.speed, 2);
}

TEST_F(Session, ACappedPeerIsLeftOutAndAComputeBoundBenchHasNoFloor) {
  course::Bench& bench = assignment.benches[0];
  bench.caps = {{.who = {"library"}, .size = 1000, .why = "it crawls"}};
  bench.floor = false;
  bench.scored.reset();
  const result::TaskResult task = grade_one("honest");
  EXPECT_EQ(task.timings.at(0).peers.size(), 1U);
  EXPECT_TRUE(task.timings.at(1).peers.empty());
  EXPECT_THAT(task.timings[1].note, HasSubstr("it crawls"));
  EXPECT_FALSE(task.timings[1].floor_us.has_value());
}

TEST_F(Session, ACardThatGivesNoContextIsTheMachinesFault) {
  card = "busy_card";
  EXPECT_THAT([&] { grade_one("honest"); }, testing::ThrowsMessage<std::runtime_error>(HasSubstr("a fake error")));
}

TEST(GpuLock, MakesTheSecondUserWaitForTheFirst) {
  const std::string card = "test-" + std::to_string(getpid());
  process::Descriptor first = lock_gpu(card, [] { FAIL() << "nobody has it yet"; });
  bool waited = false;
  const process::Descriptor second = lock_gpu(card, [&] {
    waited = true;
    first.close();
  });
  EXPECT_TRUE(waited);
  std::filesystem::remove("/tmp/spanlab-gpu-" + card + ".lock");
}

}  // namespace
}  // namespace spanlab::gpu
