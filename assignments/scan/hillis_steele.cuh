// scan/hillis_steele
//
// The inclusive scan: out[i] = in[0] op in[1] op ... op in[i].
// Do it in log n levels. Each level doubles the number of inputs that an element covers.
//
// in, out     device arrays of exactly n elements. n may be 0. out is not initialised. Do not change in.
// op          is associative, but need not commute: call op(earlier, later). Pass it to kernels by value.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero. T is uint32_t, uint64_t or float.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: work <= 2 * n * log2(n)
// Contract: span <= 40 * log2(n)
// Contract: useful_work >= 4 * n   (at n = 16,384)
// Contract: stored_values >= n / 2   (at n = 16,384)
//
// work           the calls of op, without those that have the identity as an operand
// span           the length of the longest chain of calls of op that must wait for each other
// useful_work    the calls of op whose results are used
// stored_values  the places in global memory that you write and later read
//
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
