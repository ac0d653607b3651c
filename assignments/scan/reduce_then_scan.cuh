// scan/reduce_then_scan
//
// The inclusive scan: out[i] = in[0] op in[1] op ... op in[i].
// Do it in tiles, reading the input twice and writing the output once.
//
// in, out     device arrays of exactly n elements. n may be 0. out is not initialised. Do not change in.
// op          is associative, but need not commute: call op(earlier, later). Pass it to kernels by value.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero. T is uint32_t, uint64_t or float.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: traffic / (n * element_bytes) <= 3.7
// Contract: span <= n / 16
// Contract: block_writes <= n / 8
// Contract: useful_input_bytes / (n * element_bytes) >= 1.4   (at n = 65,536)
//
// traffic             the bytes of global memory that are read and written, in whole sectors of 32 bytes
// element_bytes       sizeof(T)
// span                the length of the longest chain of calls of op that must wait for each other
// block_writes        the most stores and atomics that one block makes to global memory
// useful_input_bytes  the bytes of input that you load and use. A byte that is loaded twice counts twice
//
// Check it with: ./spanlab check scan/reduce_then_scan
#pragma once

#include <spanlab/assignment.cuh>

namespace scan {

// Your kernels go here.

template <class T, class Op>
void reduce_then_scan(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace scan
