// histogram/general_atomic
//
// bins[b] = all the values[i] whose indices[i] is b, joined by op; or the identity if there are none.
// Join each value to its bin by compare-and-swap.
//
// indices     a device array of exactly n indices. Skip any of bin_count or more. n may be 0.
// values      a device array of exactly n values. Neither input may change.
// bins        a device array of exactly bin_count elements, at least 1 and up to 2^20. It starts as garbage.
// op          associative and commutative. Pass it to kernels by value.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero. T is uint32_t, uint64_t or float.
// workspace   workspace.alloc<T>(count) gives uninitialised device memory, which you need not free.
//
// Contract: instruction_span <= n / 8
// Contract: useful_swaps >= n / 2
// Check it with: ./spanlab check histogram/general_atomic
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

// Your kernels go here.

template <class T, class Op>
void general_atomic(const std::uint32_t* indices, const T* values, std::size_t n, T* bins, std::size_t bin_count, Op op,
                    T identity, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace histogram
