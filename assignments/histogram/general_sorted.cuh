// histogram/general_sorted
//
// bins[b] = all the values[i] whose indices[i] is b, joined by op; or the identity if there are none.
// Sort by index, and then reduce each bin's values in parallel.
// Thrust and CUB are allowed. Include only the headers that you use: they are slow to compile.
//
// indices     a device array of exactly n indices. Skip any of bin_count or more. n may be 0.
// values      a device array of exactly n values. Neither input may change.
// bins        a device array of exactly bin_count elements, at least 1 and up to 2^20. It starts as garbage.
// op          associative and commutative. Pass it to kernels by value.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero. T is uint32_t, uint64_t or float.
// workspace   workspace.alloc<T>(count) gives uninitialised device memory, which you need not free.
//
// Contract: queued_span <= n / 3
// Contract: work <= 12 * n
// Contract: compare_and_swaps <= n / 4
// Check it with: ./spanlab check histogram/general_sorted
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

// Your kernels go here.

template <class T, class Op>
void general_sorted(const std::uint32_t* indices, const T* values, std::size_t n, T* bins, std::size_t bin_count, Op op,
                    T identity, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace histogram
