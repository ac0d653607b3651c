#include "run/slurm/slurm.hpp"

#include <gmock/gmock.h>

#include <array>
#include <csignal>
#include <set>

#include "run/slurm/queue.hpp"
#include "support/files.hpp"
#include "support/process/child.hpp"
#include "testing/cluster.hpp"

namespace spanlab::slurm {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

TEST(Queue, WritesIndicesAsRanges) {
  EXPECT_EQ(array_ranges(std::to_array<std::size_t>({0, 1, 2, 5, 7, 8})), "0-2,5,7-8");
}

TEST(Queue, AddsTheArraysOffsetAndWaitsOnAStateThatItDoesNotKnow) {
  const std::vector<Entry> entries =
      parse_queue("CLUSTER: other\n100|2|NOVEL|None|abc+1001\n99|0|TIMEOUT|TimeLimit|abc+0\n7|N/A|RUNNING|None|\n");
  ASSERT_EQ(entries.size(), 2);
  EXPECT_EQ(entries[0].id, "99_0");
  EXPECT_EQ(Queue{}.explain(entries[0]), "ran out of time");
  EXPECT_EQ(entries[1].task, 1003);
  EXPECT_EQ(entries[1].version, "abc");
  EXPECT_FALSE(entries[1].has_ended());
}

TEST(Queue, KnowsEveryLimitOnSubmittedJobs) {
  for (const std::string limit :
       {"AssocGrpSubmitJobsLimit", "QOSGrpSubmitJobsLimit", "AssocMaxSubmitJobLimit", "QOSMaxSubmitJobPerUserLimit"}) {
    EXPECT_TRUE(says_too_many("sbatch: error: " + limit)) << limit;
  }
  EXPECT_FALSE(says_too_many("sbatch: error: QOSMaxWallDurationPerJobLimit"));
}

TEST(Queue, FindsTheClusterHoweverItIsNamed) {
  using Options = std::vector<std::string>;
  for (const Options& options : {Options{"-Mfar"}, Options{"--mem=8G", "-M", "far"}, Options{"--clusters", "far"},
                                 Options{"--cluster=far"}, Options{"-Mnear", "--clusters=far"}}) {
    EXPECT_EQ(clusters_named(options), "far") << options.front();
  }
  EXPECT_EQ(clusters_named(Options{"--cluster-constraint=fast", "-M"}), "");
}

class OnSlurm : public testing::Test {
 protected:
  static constexpr int max_array_size = 4;

  void SetUp() override {
    if (const auto obstacle = TestCluster::obstacle()) GTEST_SKIP() << *obstacle;
    cluster_.emplace(max_array_size);
  }

  /// Each task notes its start in `$1.starts`, runs the script, and leaves its result.
  Job job_of(std::size_t tasks, const std::string& script) {
    const std::string whole = R"(cd "$0"; echo >>$1.starts; )" + script +
                              "; echo $SLURM_JOB_PARTITION $SLURMD_NODENAME >$1.new; mv $1.new $1.result";
    return {.name = "test",
            .folder = folder(),
            .command = {"/bin/sh", "-c", whole, folder().string()},
            .tasks = tasks,
            .is_done = [this](std::size_t task) { return fs::exists(file(task, ".result")); },
            .on_notice = [this](const std::string& text) { notices.push_back(text); },
            .longest_poll_interval = std::chrono::milliseconds{200}};
  }

  [[nodiscard]] fs::path folder() const { return temporary_.path() / "it's 100% a \\folder"; }
  [[nodiscard]] fs::path file(std::size_t task, const char* ending) const {
    return folder() / (std::to_string(task) + ending);
  }
  [[nodiscard]] std::size_t starts(std::size_t task) const {
    return fs::exists(file(task, ".starts")) ? fs::file_size(file(task, ".starts")) : 0;
  }

  std::vector<std::string> notices;

 private:
  TempFolder temporary_;
  std::optional<TestCluster> cluster_;
};

TEST_F(OnSlurm, SpreadsMoreTasksThanAnArrayHoldsOverBothNodesAndRetriesTheKilled) {
  Job job = job_of(7,
                   "case $1-$(wc -l <$1.starts) in 1-1) kill -KILL $$;; 2-1) scancel "
                   "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID; exec sleep 600;; "
                   "5-*) echo no luck; exit 3;; esac");
  job.resources = {.partition = "gpu", .account = "course", .time = "5", .options = {"--nice=0"}};
  job.most_attempts = 2;
  write_file(file(6, ".result"), "from before");
  const std::vector<Failure> failures = run(job);

  ASSERT_EQ(failures.size(), 1);
  EXPECT_EQ(failures[0].task, 5);
  EXPECT_THAT(failures[0].why, AllOf(HasSubstr("exited with status 3"), HasSubstr("no luck")));
  EXPECT_THAT(notices, AllOf(Contains(HasSubstr("task 1 of `test` was killed by SIGKILL")),
                             Contains(HasSubstr("task 2 of `test` was cancelled"))));
  EXPECT_THAT((std::array{starts(0), starts(1), starts(2), starts(4), starts(5), starts(6)}),
              ElementsAre(1, 2, 2, 1, 2, 0));
  std::set<std::string> places;
  for (std::size_t task = 0; task < 5; ++task) places.insert(read_file(file(task, ".result")));
  EXPECT_THAT(places, ElementsAre("gpu n1\n", "gpu n2\n"));

  EXPECT_NO_THROW(validate({.gres = "gpu:1"}));
  EXPECT_THROW(validate({.gres = "gpu:2"}), Refused);
  EXPECT_THAT([] { validate({.partition = "none"}); }, ThrowsMessage<Refused>(HasSubstr("artition")));
}

TEST_F(OnSlurm, FindsTheTasksOfASubmitterThatDiedAndCancelsOnInterrupt) {
  struct Died {};
  Job job = job_of(2, "until [ -e go ]; do sleep 0.1; done");
  job.on_progress = [](const Progress&) { throw Died{}; };
  EXPECT_THROW(run(job), Died);
  job.on_progress = [&](const Progress&) { write_file(folder() / "go", ""); };
  EXPECT_THAT(run(job), IsEmpty());
  EXPECT_THAT(notices, ElementsAre(HasSubstr("of an earlier run (2 in the queue)")));
  EXPECT_EQ(starts(0) + starts(1), 2);

  Job endless = job_of(3, "sleep 600");
  endless.on_progress = [](const Progress& progress) {
    if (progress.running > 0) std::raise(SIGINT);
  };
  EXPECT_THROW(run(endless), Interrupted);
  const process::Exit live =
      process::run({.program = "squeue", .arguments = {"-h", "-t", "pending,running"}, .inherit_environment = true});
  EXPECT_TRUE(live.succeeded());
  EXPECT_EQ(live.output, "");
}

}  // namespace
}  // namespace spanlab::slurm
