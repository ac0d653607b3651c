#include "observers/counts.hpp"

#include <algorithm>
#include <array>

namespace spanlab::observers {
namespace {

constexpr auto sum = Measure::Combine::sum;
constexpr auto max = Measure::Combine::max;

constexpr auto all_measures = std::to_array<Measure>({
    {"work", &Counts::work, sum, "applications of op, less those with the identity as an operand"},
    {"applications", &Counts::applications, sum, "applications of op, those with the identity too"},
    {"span", &Counts::span, sum, "the longest chain of work"},
    {"simd_steps", &Counts::simd_steps, sum, "times that a warp applied op, with work in at least one lane"},
    {"warp_steps", &Counts::warp_steps, max, "the most SIMD steps of one warp"},
    {"instructions", &Counts::instructions, sum, "instructions, thread by thread"},
    {"warp_instructions", &Counts::warp_instructions, sum, "instructions, warp by warp"},
    {"instruction_span", &Counts::instruction_span, sum, "the longest chain of instructions"},
    {"queued_span", &Counts::queued_span, sum, "instruction span, where writes to one global address also queue"},
    {"traffic", &Counts::traffic, sum, "bytes in the distinct sectors that each block touches between barriers"},
    {"traffic_read", &Counts::traffic_read, sum, "the part of traffic that is read"},
    {"traffic_written", &Counts::traffic_written, sum, "the part of traffic that is written"},
    {"sectors", &Counts::sectors, sum, "32-byte sectors of global memory, request by request"},
    {"bytes_to_host", &Counts::bytes_to_host, sum, "bytes copied to the host, or written to memory that it shares"},
    {"bytes_from_host", &Counts::bytes_from_host, sum, "bytes copied from the host, or read from memory it shares"},
    {"launches", &Counts::launches, sum, "kernel launches"},
    {"streams", &Counts::streams, max, "streams that were given a kernel"},
    {"blocks", &Counts::blocks, sum, "blocks launched"},
    {"warps", &Counts::warps, sum, "warps launched"},
    {"threads", &Counts::threads, sum, "threads launched"},
    {"scratch_bytes", &Counts::scratch_bytes, sum, "bytes of device memory that the program allocated"},
    {"shared_bytes", &Counts::shared_bytes, max, "the most shared memory of one block"},
    {"occupancy", &Counts::occupancy, max, "percent of a multiprocessor's warps that fit, registers aside"},
    {"barriers", &Counts::barriers, sum, "barriers, block by block"},
    {"shuffles", &Counts::shuffles, sum, "shuffle instructions, warp by warp; a 64-bit value takes two"},
    {"votes", &Counts::votes, sum, "votes, matches and warp reductions, warp by warp"},
    {"global_reads", &Counts::global_reads, sum, "loads from global memory, thread by thread"},
    {"global_writes", &Counts::global_writes, sum, "stores to global memory, thread by thread"},
    {"global_atomics", &Counts::global_atomics, sum, "atomics on global memory, thread by thread"},
    {"shared_reads", &Counts::shared_reads, sum, "loads from shared memory, thread by thread"},
    {"shared_writes", &Counts::shared_writes, sum, "stores to shared memory, thread by thread"},
    {"shared_atomics", &Counts::shared_atomics, sum, "atomics on shared memory, thread by thread"},
    {"compare_and_swaps", &Counts::compare_and_swaps, sum, "the atomics that are compare-and-swaps"},
    {"thread_read_bytes", &Counts::thread_read_bytes, max, "the most bytes of global memory that one thread loads"},
    {"block_read_bytes", &Counts::block_read_bytes, max, "the same for one block's threads together"},
    {"thread_writes", &Counts::thread_writes, max, "the most global stores and atomics of one thread"},
    {"warp_writes", &Counts::warp_writes, max, "the most global stores and atomics of one warp's threads"},
    {"block_writes", &Counts::block_writes, max, "the most global stores and atomics of one block's threads"},
    {"bank_conflicts", &Counts::bank_conflicts, sum, "extra passes over shared memory because lanes share a bank"},
    {"shared_collisions", &Counts::shared_collisions, sum, "shared atomics on a word that a lower lane updates too"},
    {"hottest_address", &Counts::hottest_address, max, "the most stores and atomics on one global address in a launch"},
    {"hottest_line", &Counts::hottest_line, max, "the same for one 128-byte line"},
    {"flops", &Counts::flops, sum, "floating-point operations, thread by thread; a multiply-add is two"},
    {"load_sectors", &Counts::load_sectors, sum, "the sectors that kernels load"},
    {"store_sectors", &Counts::store_sectors, sum, "the sectors that kernels store to"},
    {"atomic_sectors", &Counts::atomic_sectors, sum, "the sectors of atomics"},
    {"footprint_read", &Counts::footprint_read, sum,
     "bytes in the distinct 64-byte pieces that a launch reads in order"},
    {"footprint_written", &Counts::footprint_written, sum, "the same for those that it writes"},
    {"scattered_bytes", &Counts::scattered_bytes, sum, "the part of traffic in requests that jump about among lines"},
    {"scattered_range", &Counts::scattered_range, sum, "bytes of the allocations that those touch, in each launch"},
    {"cache_passes", &Counts::cache_passes, sum, "128-byte lines of global and local memory, request by request"},
    {"shared_passes", &Counts::shared_passes, sum, "passes over shared memory, with conflicts and collisions"},
    {"atomic_turns", &Counts::atomic_turns, sum, "turns of global atomics; one serves distinct words of one sector"},
    {"hot_atomic_turns", &Counts::hot_atomic_turns, sum, "the most of those on 512 adjacent bytes in each launch"},
    {"hot_store_turns", &Counts::hot_store_turns, sum, "the most stores to one line in each launch, warp by warp"},
    {"hot_swaps", &Counts::hot_swaps, sum, "the most compare-and-swaps that change one word in each launch"},
    {"divisions", &Counts::divisions, sum, "divisions and remainders by a variable, warp by warp"},
    {"path_steps", &Counts::path_steps, sum, "instructions on the slowest path through each block"},
    {"path_shared_trips", &Counts::path_shared_trips, sum, "its waits for shared memory, L1, shuffles and barriers"},
    {"path_l2_trips", &Counts::path_l2_trips, sum, "its waits for data that the launch has touched before"},
    {"path_memory_trips", &Counts::path_memory_trips, sum, "its waits for data that is new to the launch"},
    {"longest_steps", &Counts::longest_steps, sum, "path_steps of each launch's longest path, from block to block"},
    {"longest_shared_trips", &Counts::longest_shared_trips, sum, "path_shared_trips of that path"},
    {"longest_l2_trips", &Counts::longest_l2_trips, sum, "path_l2_trips of that path"},
    {"longest_memory_trips", &Counts::longest_memory_trips, sum, "path_memory_trips of that path"},
    {"machine_steps", &Counts::machine_steps, sum, "warp_instructions, as ptxas would translate them"},
    {"logic_steps", &Counts::logic_steps, sum, "those that compare, select, mask or shift right"},
    {"swaps", &Counts::swaps, sum, "compare-and-swaps that change a word of global memory"},
    {"hot_run_turns", &Counts::hot_run_turns, sum,
     "atomic turns on the 512 bytes where a block's first went, if the last block's did too"},
    {"local_sectors", &Counts::local_sectors, sum, "sectors of local memory, request by request"},
    {"local_bytes", &Counts::local_bytes, max, "the most of it that one thread uses"},
    {"path_fences", &Counts::path_fences, sum,
     "the fences for the whole device on the slowest path through each block"},
    {"longest_fences", &Counts::longest_fences, sum, "path_fences of each launch's longest path"},
    {"longest_hand_overs", &Counts::longest_hand_overs, sum,
     "the times that it passes from block to block, through a flag"},
    {"look_backs", &Counts::look_backs, sum, "flags that a block sets before it waits for others, and again after"},
    {"look_back_flags", &Counts::look_back_flags, max, "the most flags that one look-back reads at once"},
    {"look_back_trips", &Counts::look_back_trips, max, "the most round trips in one step of a look-back"},
    {"look_back_fences", &Counts::look_back_fences, max, "the most fences in one"},
});
static_assert(all_measures.size() * sizeof(std::uint64_t) == sizeof(Counts), "every count needs a measure");

}  // namespace

std::span<const Measure> measures() { return all_measures; }

std::span<const Measure> plain_measures() {
  return {all_measures.begin(), std::ranges::find(all_measures, &Counts::load_sectors, &Measure::field)};
}

void accumulate(Counts& total, const Counts& next) {
  for (const Measure& measure : all_measures) {
    std::uint64_t& value = total.*measure.field;
    value = measure.combine == sum ? value + next.*measure.field : std::max(value, next.*measure.field);
  }
}

}  // namespace spanlab::observers
