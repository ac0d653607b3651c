// scan/hillis_steele
//
// The inclusive scan: out[i] = in[0] op in[1] op ... op in[i].
// Do it in log n levels, each of which doubles the number of inputs that an element holds.
//
// in, out     device arrays of exactly n elements. n may be 0. out starts as garbage, and in must not change.
// op          associative, but need not commute: earlier elements go on its left. Pass it to kernels by value.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero. T is uint32_t, uint64_t or float.
// workspace   workspace.alloc<T>(count) gives uninitialised device memory, which you need not free.
//
// Contract: work <= 2 * n * log2(n)
// Contract: span <= 40 * log2(n)
// Contract: useful_work >= 4 * n   (at n = 16,384)
// Contract: stored_values >= n / 2   (at n = 16,384)
// Check it with: ./spanlab check scan/hillis_steele
#pragma once

#include <spanlab/assignment.cuh>

namespace scan {

// Your kernels go here.

template <class T, class Op>
void hillis_steele(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace scan
