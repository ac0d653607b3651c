// histogram/general_sorted
//
// bins[b] = all the values[i] for which indices[i] is b, combined with op. If there are none, it is the identity.
// Sort by index, and then reduce each bin's values in parallel.
// Thrust and CUB are allowed. Include only the headers that you use: they are slow to compile.
//
// indices     a device array of exactly n indices. n may be 0. Skip element i if indices[i] >= bin_count.
// values      a device array of exactly n values. Neither input may change.
// bins        a device array of exactly bin_count elements, where 1 <= bin_count <= 2^20. It is not initialised.
// op          is associative and commutes. Pass it to kernels by value.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero. T is uint32_t, uint64_t or float.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: queued_span <= n / 3
// Contract: work <= 12 * n
// Contract: compare_and_swaps <= n / 4
//
// queued_span        the longest chain of instructions, where writes to one global address also wait for each other
// work               the calls of op, without those that have the identity as an operand
// compare_and_swaps  the compare-and-swaps, including those that fail
//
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
