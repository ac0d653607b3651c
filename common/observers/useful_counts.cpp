#include "observers/useful_counts.hpp"

#include <array>

namespace spanlab::observers {
namespace {

constexpr auto all_useful_measures = std::to_array<UsefulMeasure>({
    {"useful_work", &UsefulCounts::useful_work, "work whose result reaches an output"},
    {"thread_work", &UsefulCounts::thread_work, "the most useful work of one thread"},
    {"warp_work", &UsefulCounts::warp_work, "the most useful work of one warp's threads"},
    {"useful_input_bytes", &UsefulCounts::useful_input_bytes, "bytes loaded from the inputs, each time that they are"},
    {"stored_values", &UsefulCounts::stored_values, "places in global memory that are written and then read"},
    {"passed_between_lanes", &UsefulCounts::passed_between_lanes,
     "values that reach another lane, by a shuffle, a vote or shared memory"},
    {"passed_between_warps", &UsefulCounts::passed_between_warps,
     "values that reach another warp of the block, by shared memory or a barrier's vote"},
    {"passed_between_threads", &UsefulCounts::passed_between_threads,
     "values that reach another thread of the block, in any of those ways"},
    {"useful_hottest_address", &UsefulCounts::useful_hottest_address,
     "the most stores and atomics on one global address in a launch"},
    {"useful_global_collisions", &UsefulCounts::useful_global_collisions,
     "stores and atomics on a global address that a lower lane writes in the same step"},
    {"useful_shared_collisions", &UsefulCounts::useful_shared_collisions, "the same in shared memory"},
    {"striped_cells", &UsefulCounts::striped_cells,
     "the most cells that several warps write, but never two lanes at once; by block if they are in shared memory"},
    {"global_updates", &UsefulCounts::global_updates, "stores and atomics on a global cell that the data picks"},
    {"shared_updates", &UsefulCounts::shared_updates, "the same in shared memory"},
    {"common_updates", &UsefulCounts::common_updates, "the updates of cells that more than one thread updates"},
    {"useful_swaps", &UsefulCounts::useful_swaps, "compare-and-swaps"},
    {"useful_launches", &UsefulCounts::useful_launches, "kernel launches"},
    {"useful_streams", &UsefulCounts::useful_streams, "streams that were given a kernel"},
    {"reading_occupancy", &UsefulCounts::reading_occupancy, "the occupancy of the launch that loads most of the input"},
});
static_assert(all_useful_measures.size() * sizeof(std::uint64_t) == sizeof(UsefulCounts), "each needs a measure");

}  // namespace

std::span<const UsefulMeasure> useful_measures() { return all_useful_measures; }

}  // namespace spanlab::observers
