// Any commutative operator, without contention. Sorting by index makes each bin's values a segment, and a segmented
// reduce finds their totals. Work O(n) with a radix sort, and no address is written often, whatever the input. The
// price is several passes over all the data.
#pragma once

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr unsigned block_size = 256;

inline unsigned blocks_for(std::size_t count) { return static_cast<unsigned>((count + block_size - 1) / block_size); }

/// A CUB routine is called twice: first it says how much scratch memory it needs.
template <class Routine>
void with_scratch(spanlab::Workspace& workspace, Routine routine) {
  std::size_t bytes = 0;
  routine(nullptr, bytes);
  routine(workspace.alloc<char>(bytes), bytes);
}

template <class T>
struct Pairs {
  std::uint32_t* indices;
  T* values;

  Pairs(spanlab::Workspace& workspace, std::size_t count)
      : indices(workspace.alloc<std::uint32_t>(count)), values(workspace.alloc<T>(count)) {}
};

template <class T>
__global__ void clear(T* bins, std::size_t bin_count, T identity) {
  const std::size_t bin = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (bin < bin_count) bins[bin] = identity;
}

/// Indices out of range have been sorted and reduced like the rest. They are dropped here.
template <class T>
__global__ void place_totals(Pairs<T> totals, const std::uint32_t* runs, T* bins, std::size_t bin_count) {
  const std::size_t run = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (run < *runs && totals.indices[run] < bin_count) bins[totals.indices[run]] = totals.values[run];
}

template <class T, class Op>
void general_sorted(const std::uint32_t* indices, const T* values, std::size_t n, T* bins, std::size_t bin_count, Op op,
                    T identity, spanlab::Workspace& workspace) {
  clear<<<blocks_for(bin_count), block_size>>>(bins, bin_count, identity);
  if (n == 0) return;
  const auto count = static_cast<std::uint32_t>(n);

  const Pairs<T> sorted(workspace, n);
  with_scratch(workspace, [&](void* scratch, std::size_t& bytes) {
    cub::DeviceRadixSort::SortPairs(scratch, bytes, indices, sorted.indices, values, sorted.values, count);
  });

  const Pairs<T> totals(workspace, n);
  auto* const runs = workspace.alloc<std::uint32_t>(1);
  with_scratch(workspace, [&](void* scratch, std::size_t& bytes) {
    cub::DeviceReduce::ReduceByKey(scratch, bytes, sorted.indices, totals.indices, sorted.values, totals.values, runs,
                                   op, count);
  });
  // The runs that are in range come first, and there is at most one for each bin.
  place_totals<<<blocks_for(bin_count), block_size>>>(totals, runs, bins, bin_count);
}

}  // namespace histogram
