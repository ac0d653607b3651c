// Every kernel in cooperation.cu gets its verdict, and launches that are out of reach are named early.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "observers/tests/lab.hpp"

namespace spanlab::observers {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

struct Use {
  std::string kernel;
  unsigned blocks;
  unsigned threads;
  const char* finding = "";  ///< how the first finding starts; empty if there must be none
  const char* says = "";
};

void PrintTo(const Use& use, std::ostream* out) { *out << use.kernel; }  // NOLINT(*-identifier-naming)

Observation observe_use(Lab& lab, const std::string& kernel, unsigned blocks, unsigned threads) {
  lab.device().launch({.kernel = kernel,
                       .grid = {blocks},
                       .block = {threads},
                       .arguments = lab.arguments(),
                       .is_cooperative = kernel.starts_with("grid_")});
  return lab.finish();
}

const std::vector<Use> uses{
    {"grid_with_both_syncs", 60, 40},
    {"grid_without_sync_after_reading", 3, 40, "race error", "grid.sync()"},
    {"grid_without_sync_after_writing", 3, 40, "race error", "between two blocks"},
    {"grid_with_block_barrier_alone", 2, 1, "race error"},
    {"grid_arrives_and_waits", 5, 64},
    {"grid_arrives_without_waiting", 2, 64, "race error"},
    {"grid_that_a_block_leaves", 3, 64, "barrier error: deadlock: 1 of 3 blocks have ended"},
    {"barrier_between_write_and_read", 2, 64},
    {"barrier_once_a_round", 1, 64, "race error"},
    {"barrier_read_before_wait", 1, 64, "race error"},
    {"barrier_write_after_arrival", 1, 64, "race error"},
    {"barrier_that_expects_too_many", 4000, 64, "barrier error: deadlock: a cuda::barrier"},
    {"barrier_that_threads_drop", 1, 64},
    {"barriers_between_producer_and_consumer", 1, 64},
    {"barrier_with_completion", 1, 64},
    {"copy_to_barrier_by_threads", 1, 64},
    {"copy_to_barrier_in_bulk", 1, 64},
    {"copy_to_barrier_without_wait", 1, 64, "race error", "asynchronous copy"},
    {"copy_to_barrier_in_bulk_without_wait", 1, 64, "race error", "asynchronous copy"},
    {"pipeline_of_two_stages", 1, 64},
    {"pipeline_without_wait", 1, 64, "race error"},
    {"pipeline_released_early", 1, 64, "race error"},
    {"pipeline_never_released", 1, 64, "barrier error: deadlock", "released by every consumer"},
    {"pipeline_with_roles", 1, 64},
    {"wmma_of_a_whole_tile", 1, 64},
    {"wmma_with_padding_that_is_dropped", 1, 64},
    {"wmma_with_padding_that_is_used", 1, 64, "uninitialized error: nothing wrote shared `matrix["},
    {"wmma_without_clearing", 1, 32, "uninitialized error"},
    {"wmma_without_barrier", 1, 64, "race error: race on shared `matrix["},
    {"wmma_of_a_whole_tile", 1, 48, "warp_mask error: a wmma operation needs all 32 lanes"},
    {"wmma_with_rows_of_40_bytes", 1, 32, "out_of_bounds error: misaligned read of 16 bytes"},
    {"wmma_past_the_end", 1, 32, "out_of_bounds error"},
    {"heap_for_each_thread", 3, 40},
    {"heap_for_the_block", 3, 64},
    {"heap_freed_without_barrier", 1, 32, "race error", "malloc or new"},
    {"heap_past_the_end", 1, 64, "out_of_bounds error", "element 64 of a block from malloc or new; the array has 64"},
    {"heap_never_written", 1, 64, "uninitialized error"},
    {"heap_used_after_free", 1, 1, "out_of_bounds error", "after it was freed"},
    {"heap_freed_by_every_thread", 1, 2, "out_of_bounds error: memory is freed twice"},
    {"heap_given_host_allocation", 1, 1, "out_of_bounds error: device code frees memory that the host allocated"},
    {"heap_exhausted", 1, 32, "out_of_bounds error: write through a null pointer", "cudaLimitMallocHeapSize"},
};

class Cooperation : public testing::TestWithParam<Use> {};

TEST_P(Cooperation, GetsItsVerdictUnderEverySeed) {
  const Use& use = GetParam();
  const bool is_deadlock = std::string_view(use.finding).starts_with("barrier error");
  for (Watch watch{.hazards = true, .counts = !is_deadlock, .step_limit = hazards.step_limit};
       watch.seed <= (is_deadlock ? 1U : 3U); ++watch.seed) {
    Lab lab("cooperation", watch);
    const std::string found = summary(observe_use(lab, use.kernel, use.blocks, use.threads));
    ASSERT_EQ(found.empty(), *use.finding == '\0') << "seed " << watch.seed << ": " << found;
    ASSERT_THAT(found, testing::AllOf(StartsWith(use.finding), HasSubstr(use.says))) << "seed " << watch.seed;
  }
}

INSTANTIATE_TEST_SUITE_P(, Cooperation, testing::ValuesIn(uses), [](const auto& test) {
  return test.param.kernel + "_in_" + std::to_string(test.param.threads);
});

std::vector<std::uint32_t> lines_at_fault(Lab& lab, const std::string& kernel, unsigned blocks, unsigned threads) {
  return lines_of(observe_use(lab, kernel, blocks, threads).findings.at(0));
}

TEST(CooperationFindings, PointAtTheUsersLines) {
  Lab heap("cooperation", hazards);
  EXPECT_THAT(lines_at_fault(heap, "heap_used_after_free", 1, 1),
              ElementsAre(heap.line_of("after_free"), heap.line_of("free"), heap.line_of("malloc")));
  Lab grid("cooperation", hazards);
  EXPECT_THAT(lines_at_fault(grid, "grid_that_a_block_leaves", 2, 64), ElementsAre(grid.line_of("grid_sync")));
  Lab matrix("cooperation", hazards);
  EXPECT_THAT(lines_at_fault(matrix, "wmma_past_the_end", 1, 32), ElementsAre(matrix.line_of("fragment_load")));
}

TEST(CooperationFindings, NameABarrierThatIsUsedBeforeItsStart) {
  for (Watch watch = hazards; watch.seed <= 2; ++watch.seed) {
    Lab lab("cooperation", watch);
    EXPECT_THAT(summary(observe_use(lab, "barrier_used_before_its_start", 1, 64)), HasSubstr("race on shared"));
  }
}

TEST(CooperationFindings, NameAGridSyncInAPlainLaunch) {
  Lab lab("cooperation", hazards);
  EXPECT_EQ(lab.launch("grid_with_both_syncs", 2, 32), emulator::Outcome::trap);
  EXPECT_THAT(summary(lab.finish()),
              StartsWith("launch error: the grid synchronises, but its launch is not cooperative"));
}

TEST(CooperationSpan, GrowsWithTheRoundsAndNotWithThoseWhoWait) {
  for (const char* kernel : {"grid_joins_once_a_round", "barrier_joins_once_a_round"}) {
    Lab lab("cooperation", counts);
    EXPECT_EQ(observe_use(lab, kernel, 20, 256).total.span, 5) << kernel;
  }
}

TEST(DeviceHeap, KeepsABlockForALaterLaunchThoughEachRunsTwice) {
  Lab lab("cooperation", {.hazards = true, .counts = true});
  lab.launch("heap_kept", 1, 1);
  lab.launch("heap_given_back", 1, 1);
  EXPECT_THAT(lab.read(lab.data, 1), ElementsAre(8));
  EXPECT_EQ(lab.device().heap().used_bytes, 0);
  EXPECT_EQ(summary(lab.finish()), "");
}

TEST(LongLaunch, WithALoopThatCannotEndIsAHangThoughMemoryChanges) {
  Lab lab("cooperation", {});
  EXPECT_THAT(summary(observe_use(lab, "writes_for_ever", 1, 9)), StartsWith("hang error: endless loop"));
}

TEST(LongLaunch, WithALoopThatEndsIsLeftAlone) {
  Lab lab("cooperation", {});
  EXPECT_EQ(summary(observe_use(lab, "writes_for_long", 1, 1)), "");
}

std::string verdict_on_slow_blocks(int slow_blocks, unsigned blocks) {
  Lab lab("cooperation", {.step_limit = std::uint64_t{1} << 30});
  lab.device().copy_in(lab.data, std::as_bytes(std::span(&slow_blocks, 1)), {});
  return summary(observe_use(lab, "slow_blocks", blocks, 1));
}

TEST(LongLaunch, IsStoppedEarlyOnlyIfItsLastBlockIsSlowToo) {
  EXPECT_THAT(verdict_on_slow_blocks(1 << 20, 1 << 20), StartsWith("hang error: the kernel would run far too long"));
  EXPECT_EQ(verdict_on_slow_blocks(500, 1 << 17), "");
}

TEST(LongLaunch, OfAnAbsurdGridNamesTheGrid) {
  EXPECT_THAT(verdict_on_slow_blocks(0, 0x7fffffff),
              StartsWith("hang error: the grid is far too large: its 2147483647"));
}

}  // namespace
}  // namespace spanlab::observers
