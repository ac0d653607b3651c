#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "observers/tests/lab.hpp"

namespace spanlab::observers {
namespace {

Counts counts_of(const std::string& kernel, unsigned blocks, unsigned threads, std::uint64_t seed = 1) {
  Lab lab("counts", {.counts = true, .seed = seed});
  EXPECT_EQ(lab.launch(kernel, blocks, threads), emulator::Outcome::ok);
  return lab.finish().total;
}

TEST(Work, LeavesOutTheIdentity) {
  const Counts counted = counts_of("doubling_padded_with_identity", 1, 32);
  EXPECT_EQ(counted.work, 129);
  EXPECT_EQ(counted.applications, 160);
  EXPECT_EQ(counted.span, 5);
  EXPECT_EQ(counted.simd_steps, 5);
  EXPECT_EQ(counted.shuffles, 5);
}

TEST(Accesses, OfAnAsyncCopyThatGuardsAnEdgeAreOneALane) {
  const Counts counted = counts_of("async_copy_of_all_or_nothing", 1, 32);
  EXPECT_EQ(counted.global_reads, 24);
  EXPECT_EQ(counted.shared_writes, 32);
  EXPECT_EQ(counted.bank_conflicts, 0);
}

TEST(Span, JoinsAtBarriersAndNotBetweenBlocks) {
  const Counts counted = counts_of("tree_in_shared_memory", 3, 256);
  EXPECT_EQ(counted.work, 3 * 255);
  EXPECT_EQ(counted.span, 8);
  EXPECT_EQ(counted.barriers, 3 * 8);
  EXPECT_EQ(counted.block_writes, 1);
}

TEST(Span, OfATreeThatOneThreadWalksIsLinear) { EXPECT_EQ(counts_of("tree_walked_by_one_thread", 1, 1).span, 255); }

TEST(Span, AddsUpOverLaunches) {
  Lab lab("counts", counts);
  lab.launch("tree_in_shared_memory", 1, 256);
  lab.launch("tree_in_shared_memory", 1, 256);
  const Observation seen = lab.finish();
  EXPECT_EQ(seen.total.span, 16);
  EXPECT_EQ(seen.kernels.at(0).counts.launches, 2);
}

TEST(Span, FollowsFlagsAndWaitingCostsNoTraffic) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    const Counts counted = counts_of("chain_of_flags", 100, 1, seed);
    EXPECT_EQ(counted.span, 100);
    EXPECT_LE(counted.traffic_read, 2 * 99 * 32);
  }
}

TEST(BlockWrites, AreSharedAmongBlocksThatDrawTickets) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    EXPECT_LE(counts_of("tiles_by_ticket", 60, 32, seed).block_writes, 8 * 32) << "seed " << seed;
  }
}

TEST(QueuedSpan, GrowsOnlyWithWritesToOneAddress) {
  const Counts colliding = counts_of("all_write_one_cell", 16, 256);
  const Counts apart = counts_of("all_write_their_own_cell", 16, 256);
  EXPECT_LT(colliding.instruction_span, 20);
  EXPECT_NEAR(static_cast<double>(colliding.queued_span), 4096, 20);
  EXPECT_EQ(colliding.hottest_address, 4096);
  EXPECT_EQ(apart.queued_span, apart.instruction_span);
  EXPECT_EQ(apart.hottest_address, 1);
  EXPECT_EQ(apart.hottest_line, 32);
}

TEST(Traffic, IsWholeSectorsOnceForEachBlockBetweenBarriers) {
  EXPECT_EQ(counts_of("all_write_their_own_cell", 4, 256).traffic, 4096);
  EXPECT_EQ(counts_of("reads_with_a_stride", 1, 32).traffic_read, 32 * 32);
  EXPECT_EQ(counts_of("reads_again_after_a_barrier", 1, 32).traffic_read, 2 * 128);
  const Counts repeated = counts_of("every_warp_reads_the_same", 1, 256);
  EXPECT_EQ(repeated.traffic_read, 128);
  EXPECT_EQ(repeated.sectors, 8 * (4 + 4));
}

TEST(Traffic, IncludesCopiesAndFills) {
  Lab lab("counts", counts);
  lab.device().copy(lab.scratch, lab.data, 64, {});
  lab.device().fill(lab.scratch + 31, std::byte{0}, 2, {});
  const Counts counted = lab.finish().total;
  EXPECT_EQ(counted.traffic_read, 64);
  EXPECT_EQ(counted.traffic_written, 64 + 64);
}

TEST(BankConflicts, AreExtraPassesOverDistinctWords) {
  EXPECT_EQ(counts_of("shared_stride_32", 1, 32).bank_conflicts, 31);
  EXPECT_EQ(counts_of("shared_stride_33", 1, 32).bank_conflicts, 0);
  EXPECT_EQ(counts_of("shared_broadcast", 1, 32).bank_conflicts, 0);
}

TEST(Divisions, AreCountedOnlyByAVariable) {
  const Counts counts = counts_of("divides_twice", 2, 64);
  EXPECT_EQ(counts.divisions, 4);
  EXPECT_GT(counts.longest_steps, counts.instruction_span + 10);
}

TEST(Flops, AreTwoForAMultiplyAddInEachActiveLane) {
  EXPECT_EQ(counts_of("computes_with_floats", 2, 64).flops, 2 * 40 * 3);
  EXPECT_EQ(counts_of("divides_twice", 2, 64).flops, 0);
}

TEST(Passes, AreOneForEachLineOrRoundOfBanks) {
  EXPECT_EQ(counts_of("shared_stride_32", 1, 32).shared_passes, 32 + 1);
  EXPECT_EQ(counts_of("reads_with_a_stride", 1, 32).cache_passes, 16 + 1);
}

TEST(Footprint, IsWhatALaunchTouchesInOrderAndTheRestIsScattered) {
  EXPECT_EQ(counts_of("every_warp_reads_the_same", 4, 256).footprint_read, 128);
  EXPECT_EQ(counts_of("reads_with_a_stride", 1, 32).footprint_read, 32 * 64);
  const Counts gathered = counts_of("gathers", 1, 32);
  EXPECT_EQ(gathered.footprint_read, 0);
  EXPECT_EQ(gathered.scattered_bytes, 32 * 32);
  EXPECT_EQ(gathered.scattered_range, Lab::length * sizeof(int));
}

TEST(RoundTrips, AreSharedByLoadsThatNeedNothingOfEachOther) {
  EXPECT_EQ(counts_of("chases_four_pointers", 1, 32).path_memory_trips, 4);
  EXPECT_EQ(counts_of("loads_four_at_once", 1, 32).path_memory_trips, 1);
  EXPECT_EQ(counts_of("copies_four_in_turn", 1, 32).path_memory_trips, 4) << "a store might change the next load";
  EXPECT_EQ(counts_of("doubling_padded_with_identity", 1, 32).path_shared_trips, 5);
}

TEST(RoundTrips, AddUpOverBlocksAndTheSlowestStandsApart) {
  const Counts counted = counts_of("first_block_chases", 3, 32);
  EXPECT_EQ(counted.path_memory_trips, 10 + 1 + 1);
  EXPECT_EQ(counted.longest_memory_trips, 10);
}

TEST(HandOvers, PutAChainOfBlocksOnTheLongestPathButNotInTheirLives) {
  for (const std::uint64_t seed : {1, 2, 3}) {
    const Counts counted = counts_of("waits_in_a_chain", 100, 1, seed);
    EXPECT_EQ(counted.longest_hand_overs, 99);
    EXPECT_EQ(counted.longest_fences, 100);
    EXPECT_EQ(counted.path_fences, 100);
    EXPECT_EQ(counted.look_backs, 0);
  }
}

TEST(HandOvers, OfALookBackWaitOnlyForFirstFlags) {
  for (const std::uint64_t seed : {1, 2, 3}) {
    const Counts counted = counts_of("looks_back", 100, 1, seed);
    EXPECT_LE(counted.longest_hand_overs, 1);
    EXPECT_EQ(counted.look_backs, 99);
    EXPECT_EQ(counted.look_back_flags, 1);
  }
}

TEST(MachineSteps, LeaveOutWhatPtxasHoistsOrGuards) {
  const Counts counted = counts_of("repeats_an_invariant_test", 1, 32);
  // A round needs the sum, the count, its test and the branch back.
  EXPECT_NEAR(counted.machine_steps, 400, 30);
  EXPECT_GT(counted.warp_instructions, 600);
}

TEST(LocalMemory, TakesASectorForEachLaneWithAnIndexOfItsOwn) {
  const Counts counted = counts_of("indexes_a_local_array", 1, 32);
  EXPECT_EQ(counted.local_bytes, 256);
  EXPECT_EQ(counted.local_sectors, 64 * 4 + 32 + 4);
}

TEST(Queues, ThatNeighbouringBlocksShareAreCountedTogether) {
  const Counts counted = counts_of("adds_to_the_bin_of_its_half", 1024, 32);
  EXPECT_EQ(counted.hot_atomic_turns, 512 * 32);
  EXPECT_GT(counted.hot_run_turns, 900 * 32);
}

TEST(Queues, TakeATurnForEachLaneUnlessTheCompilerOrTheSectorMergesThem) {
  EXPECT_EQ(counts_of("adds_to_a_loaded_address", 2, 64).hot_atomic_turns, 128);
  EXPECT_EQ(counts_of("adds_to_a_plain_address", 2, 64).hot_atomic_turns, 4);
  EXPECT_EQ(counts_of("adds_to_neighbours", 2, 64).hot_atomic_turns, 4 * 4);
  EXPECT_EQ(counts_of("stores_what_it_found", 2, 64).hot_store_turns, 4);
  EXPECT_EQ(counts_of("swaps_until_it_has_added", 2, 64).hot_swaps, 128);
}

TEST(Lanes, ReconvergeAfterLoopsAndBranchesInBothBuilds) {
  for (const Watch& watch : {counts, hazards}) {
    Lab lab("counts", watch);
    lab.launch("reconverges_after_loops_and_branches", 1, 32);
    EXPECT_THAT(lab.read(lab.scratch, 32), testing::Each(-1));
  }
}

std::vector<int> unfinished_predecessors(std::uint64_t seed) {
  constexpr unsigned blocks = 300;
  Lab lab("counts", {.seed = seed});
  lab.launch("counts_unfinished_predecessors", blocks, 1);
  return lab.read(lab.scratch, blocks);
}

TEST(Schedules, ComeFromTheSeedAndLetBlocksOvertake) {
  const std::vector<int> first = unfinished_predecessors(1);
  EXPECT_EQ(first, unfinished_predecessors(1));
  EXPECT_NE(first, unfinished_predecessors(2));
  EXPECT_GE(std::ranges::max(first), 4);
}

TEST(BothBuilds, LeaveMemoryAsOneLaunchWould) {
  Lab lab("races", {.hazards = true, .counts = true});
  lab.launch("atomic_increment", 3, 50);
  EXPECT_EQ(lab.read(lab.data, 1)[0], 150);
  EXPECT_EQ(lab.finish().total.global_atomics, 150);
}

TEST(Lines, ShareOutTheTotalsAndChargeALibraryToItsCaller) {
  Lab lab("counts", {.counts = true, .lines = true});
  lab.launch("costs_on_several_lines", 1, 32);
  lab.launch("costs_on_several_lines", 1, 32);
  const Observation seen = lab.finish();
  const auto line = [&](const char* mark) {
    const auto found = std::ranges::find(seen.lines, lab.line_of(mark), &LineCounts::line);
    return found == seen.lines.end() ? LineCounts{} : *found;
  };
  EXPECT_EQ(line("strided").counts.sectors, 2 * 32);
  EXPECT_EQ(line("strided").counts.bank_conflicts, 2 * 31);
  EXPECT_EQ(line("strided").contention(), 0);
  EXPECT_EQ(line("contended").contention(), 2 * 30);
  EXPECT_EQ(line("strided").counts.sectors + line("contended").counts.sectors, seen.total.sectors);
  Counts sum;
  for (const LineCounts& counted : seen.lines) accumulate(sum, counted.counts);
  for (const auto measure : {&Counts::warp_instructions, &Counts::traffic, &Counts::barriers, &Counts::shared_writes}) {
    EXPECT_EQ(sum.*measure, seen.total.*measure);
  }
}

}  // namespace
}  // namespace spanlab::observers
