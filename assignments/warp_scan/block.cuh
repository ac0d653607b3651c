// warp_scan/block
//
// The inclusive scan over a block: thread t returns x of thread 0 op ... op x of thread t.
// Build it from warp scans. This file cannot include your other files, so copy the code that you need into it.
//
// The kit supplies the kernel. Its blocks have one dimension, and 32, 64, 96, ... or 1024 threads. Every thread calls
// this function, perhaps several times in a row with no barrier between the calls.
//
// x           this thread's value. T is uint32_t, uint64_t or float, so a shuffle can carry it.
// op          is associative, but need not commute. Its left operand must come from the thread with the lower number.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero.
//
// Contract: barriers / scans <= 6
// Contract: span / calls <= 96
//
// barriers  how many barriers the blocks pass, counted once for each block
// scans     the number of scans in a test case. Dividing by it gives the cost of one scan
// span      the length of the longest chain of calls of op that must wait for each other
// calls     how many times in a row each thread calls this function
//
// Check it with: ./spanlab check warp_scan/block
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T block(T x, Op op, T identity) {
  spanlab::not_attempted();
}

}  // namespace warp_scan
