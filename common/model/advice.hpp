/// @file
/// What a student can do about each way of being slow.
#pragma once

#include <string_view>

namespace spanlab::model::advice {

// Memory traffic
constexpr std::string_view bandwidth =
    "Memory is moving bytes as fast as it can. Only moving fewer helps: fewer passes over the data, and no gaps in "
    "what a warp reads or writes.";
constexpr std::string_view scattered =
    "Scattered accesses fetch 64 bytes to use a few. Work on a part that fits in L2, or put the accesses in order.";
constexpr std::string_view l2_bandwidth =
    "L2 is moving sectors as fast as it can. Keep what is used again in shared memory or registers, and let a warp "
    "use whole sectors.";
constexpr std::string_view uncoalesced =
    "A warp's load or store takes a pass for each 128-byte line that it touches. Give neighbouring threads "
    "neighbouring elements, and each of them up to 16 bytes at a time.";
constexpr std::string_view many_atomics =
    "L2 is doing atomics as fast as it can. Combine in registers or shared memory first, and send fewer.";
constexpr std::string_view local_arrays =
    "An array that a thread indexes by a variable lives in local memory, and those of all the threads do not fit in "
    "the caches. Put it in shared memory, or make it smaller.";
constexpr std::string_view transfers = "Copies and fills take most of the time. Write the result where it belongs.";
constexpr std::string_view host_copies =
    "The link to the host is far slower than the GPU's memory. Keep the data on the device.";

// Memory latency
constexpr std::string_view latency =
    "Warps mostly wait for loads, since too few are in flight. Let each thread load several elements before it uses "
    "any, or keep more warps resident: more blocks, fewer registers, less shared memory.";
constexpr std::string_view on_chip_latency =
    "Warps mostly wait for their own earlier steps: barriers, shared memory and shuffles, one after another. Shorten "
    "that chain, spread it over more elements a thread, or keep more warps resident.";
constexpr std::string_view look_back =
    "Blocks spend most of their lives looking back. Make the tiles larger, let a whole warp read 32 flags at once, and "
    "keep a tile's value in the same word as its flag.";

// Instruction issue
constexpr std::string_view instructions =
    "The multiprocessors issue instructions as fast as they can. Do fewer for each element: several elements a "
    "thread, wider loads, less index arithmetic.";
constexpr std::string_view divisions =
    "A GPU builds each division or remainder by a variable out of many instructions. Use a shift or a mask, or make "
    "the divisor a constant.";
constexpr std::string_view divergence =
    "Most lanes sit idle, yet every instruction costs a whole warp's turn. Give the work to neighbouring threads, so "
    "that warps are either full or finished.";

// Shared memory
constexpr std::string_view bank_conflicts =
    "Lanes that share a bank take turns. Pad or transpose the array, so that neighbouring threads use different banks.";
constexpr std::string_view shared_passes =
    "Shared memory serves one pass a clock. Use each value that you read several times, or combine values in "
    "registers first. If a warp does atomics, keep them on different words.";
constexpr std::string_view shuffles =
    "A multiprocessor does about one shuffle a clock. Use fewer steps, or let each thread combine several elements "
    "before the warp does.";

constexpr std::string_view barriers =
    "Every warp of a block pays for every barrier. Finish the last steps inside one warp, or give each thread more "
    "elements between barriers.";

constexpr std::string_view starting =
    "Blocks end faster than the GPU can start them. Launch fewer, and give each thread several elements.";

// Hottest address
constexpr std::string_view hot_atomics =
    "Atomics on one address, or on a few neighbouring lines, take turns. Combine them in each warp or block first, or "
    "spread them over several copies.";
constexpr std::string_view hot_stores =
    "Stores to one address take turns. Let one thread store for its block, and give each block more elements.";
constexpr std::string_view hot_swaps =
    "Each compare-and-swap that succeeds makes all the others on that word try again. Combine equal keys first, or "
    "sort them.";

// Critical path
constexpr std::string_view imbalance =
    "One block runs long after the others have ended. Split the longest piece of work among more threads and blocks.";
constexpr std::string_view chain =
    "Each block waits for the one before it, so they end one at a time. Let a block publish what it has before it "
    "waits, as a look-back does.";
constexpr std::string_view one_block =
    "A single block does the work, one step after another, while the rest of the GPU idles. Split it among more.";

// Launches
constexpr std::string_view launches =
    "Each launch costs microseconds, however little it does. Do more in each, or accept it: this input is small.";
constexpr std::string_view host_pace =
    "The GPU waits for the host's calls. Make fewer, do not wait for results between them, and take scratch memory "
    "from the workspace.";

}  // namespace spanlab::model::advice
