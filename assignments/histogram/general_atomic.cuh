// histogram/general_atomic
//
// bins[b] = all the values[i] for which indices[i] is b, combined with op. If there are none, it is the identity.
// Combine each value with its bin by compare-and-swap. This is very slow on a GPU if most values go to one bin.
//
// indices     a device array of exactly n indices. n may be 0. Skip element i if indices[i] >= bin_count.
// values      a device array of exactly n values. Neither input may change.
// bins        a device array of exactly bin_count elements, where 1 <= bin_count <= 2^20. It is not initialised.
// op          is associative and commutes. Pass it to kernels by value.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero. T is uint32_t, uint64_t or float.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: instruction_span <= n / 8
// Contract: useful_swaps >= n / 2
//
// instruction_span  the length of the longest chain of instructions that must wait for each other
// useful_swaps      the compare-and-swaps that affect the output
//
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
