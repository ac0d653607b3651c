#include <gtest/gtest.h>

#include "observers/tests/lab.hpp"

namespace spanlab::observers {
namespace {

/// Runs one block on an input that is all ones.
UsefulCounts useful_counts_of(const std::string& kernel, unsigned threads, bool with_lines = false) {
  Lab lab("usefulness", {.counts = true, .lines = with_lines, .usefulness = true});
  const std::vector<int> ones(Lab::length, 1);
  lab.scratch = lab.device().allocate(ones.size() * sizeof(int), {.read_only = true}).value_or(0);
  lab.device().copy_in(lab.scratch, std::as_bytes(std::span(ones)), {});
  EXPECT_EQ(lab.launch(kernel, 1, threads), emulator::Outcome::ok);
  return lab.finish().useful.at(0);
}

TEST(UsefulWork, LeavesOutJoinsWhoseResultIsNotChosen) {
  for (const bool with_lines : {false, true}) {
    const UsefulCounts counted = useful_counts_of("halves_joined_in_every_lane", 32, with_lines);
    EXPECT_EQ(counted.useful_work, 80);
    EXPECT_EQ(counted.thread_work, 5);
    EXPECT_EQ(counted.warp_work, 80);
    EXPECT_EQ(counted.useful_input_bytes, 32 * sizeof(int));
  }
}

TEST(UsefulWork, LeavesOutARepeatAndWhatIsOverwritten) {
  EXPECT_EQ(useful_counts_of("join_repeated", 32).useful_work, 32);
  EXPECT_EQ(useful_counts_of("join_overwritten", 32).useful_work, 32);
}

TEST(StoredValues, AreThoseThatAreReadAgain) {
  const UsefulCounts counted = useful_counts_of("half_of_what_is_stored_is_read", 64);
  EXPECT_EQ(counted.stored_values, 32);
  EXPECT_EQ(counted.useful_input_bytes, 32 * sizeof(int));
}

TEST(UsefulWrites, IncludeAllThatSetOneFlag) {
  const UsefulCounts counted = useful_counts_of("flag_set_by_a_branch", 64);
  EXPECT_EQ(counted.useful_input_bytes, 64 * sizeof(int));
  EXPECT_EQ(counted.useful_shared_collisions, 62);
  EXPECT_EQ(counted.striped_cells, 0);
  EXPECT_EQ(counted.passed_between_warps, 1);
  EXPECT_EQ(counted.useful_hottest_address, 1);
}

TEST(UsefulWrites, LeaveOutAValueThatIsStoredAgain) {
  EXPECT_EQ(useful_counts_of("value_stored_twice", 32).useful_input_bytes, 32 * sizeof(int));
}

TEST(ReadingOccupancy, IsThatOfTheLaunchThatLoadsTheInput) {
  // A multiprocessor holds 32 blocks and 64 warps.
  EXPECT_EQ(useful_counts_of("join_repeated", 32).reading_occupancy, 50);
}

TEST(StripedCells, IncludeThoseThatAShortCircuitSkips) {
  EXPECT_EQ(useful_counts_of("stripes_read_until_one_is_set", 64).striped_cells, 32);
}

TEST(UsefulExchanges, IncludeWhatAnAtomicFindsInSharedMemory) {
  EXPECT_EQ(useful_counts_of("first_to_set_a_flag_writes", 64).passed_between_warps, 1);
}

TEST(UsefulExchanges, InALoneWarpAreBetweenLanesAndBetweenWarpsButCountOnce) {
  const UsefulCounts alone = useful_counts_of("neighbours_swapped_in_shared_memory", 32);
  EXPECT_EQ(alone.passed_between_lanes, 32);
  EXPECT_EQ(alone.passed_between_warps, 32);
  EXPECT_EQ(alone.passed_between_threads, 32);
  const UsefulCounts of_two = useful_counts_of("neighbours_swapped_in_shared_memory", 64);
  EXPECT_EQ(of_two.passed_between_warps, 0);
  EXPECT_EQ(of_two.passed_between_threads, 64);
}

TEST(UsefulExchanges, LeaveOutAVoteThatDecidesNothing) {
  const UsefulCounts counted = useful_counts_of("vote_that_decides_nothing", 32);
  EXPECT_EQ(counted.passed_between_lanes, 0);
  EXPECT_EQ(counted.useful_global_collisions, 31);
}

TEST(Updates, AreCommonOnlyIfSeveralThreadsMakeThem) {
  const UsefulCounts one_warp = useful_counts_of("counters_for_each_lane", 32);
  EXPECT_EQ(one_warp.shared_updates, 32);
  EXPECT_EQ(one_warp.common_updates, 0);
  EXPECT_EQ(one_warp.global_updates, 0);
  const UsefulCounts two_warps = useful_counts_of("counters_for_each_lane", 64);
  EXPECT_EQ(two_warps.common_updates, 64);
  EXPECT_EQ(two_warps.striped_cells, 32);
}

}  // namespace
}  // namespace spanlab::observers
