// warp_scan/block
//
// The inclusive scan over a block: thread t returns x of thread 0 op ... op x of thread t.
// Build it from warp scans. Each task stands alone, so copy in what you need.
//
// Every thread of a 1D block of 32, 64, 96, ... 1024 threads calls it, perhaps several times in a row with no barrier
// between the calls. The kit supplies the kernel.
//
// x           this thread's value. T is uint32_t, uint64_t or float, so a shuffle can carry it.
// op          associative, but need not commute: the lower thread's value goes on its left.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero.
//
// Both bounds are for one call: its barriers, and its longest chain of applications of op.
// Contract: barriers / scans <= 6
// Contract: span / calls <= 96
// Check it with: ./spanlab check warp_scan/block
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T block(T x, Op op, T identity) {
  spanlab::not_attempted();
}

}  // namespace warp_scan
