// scan/blelloch
//
// The exclusive scan: out[0] = identity, and out[i] = in[0] op ... op in[i - 1].
// Do it with a sweep up a binary tree and a sweep down it.
//
// in, out     device arrays of exactly n elements. n may be 0. out starts as garbage, and in must not change.
// op          associative, but need not commute: earlier elements go on its left. Pass it to kernels by value.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero. T is uint32_t, uint64_t or float.
// workspace   workspace.alloc<T>(count) gives uninitialised device memory, which you need not free.
//
// Contract: work <= 4 * n
// Contract: span <= 40 * log2(n)
// Check it with: ./spanlab check scan/blelloch
#pragma once

#include <spanlab/assignment.cuh>

namespace scan {

// Your kernels go here.

template <class T, class Op>
void blelloch(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace scan
