// scan/blelloch
//
// The exclusive scan: out[0] = identity, and out[i] = in[0] op ... op in[i - 1].
// Do it with a binary tree: go up to find the totals, and then go down to find what comes before each node.
//
// in, out     device arrays of exactly n elements. n may be 0. out is not initialised. Do not change in.
// op          is associative, but need not commute: call op(earlier, later). Pass it to kernels by value.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero. T is uint32_t, uint64_t or float.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: work <= 4 * n
// Contract: span <= 40 * log2(n)
//
// work  the calls of op, without those that have the identity as an operand
// span  the length of the longest chain of calls of op that must wait for each other
//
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
