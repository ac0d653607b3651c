// warp_scan/segmented
//
// The inclusive scan within each segment of a warp: lane i returns x of lane h op ... op x of lane i, where h is the
// last head at or before i.
//
// Every thread of a 1D block of 32, 64, 96, ... 1024 threads calls it, perhaps several times in a row with no barrier
// between the calls. The kit supplies the kernel.
//
// x           this thread's value. T is uint32_t, uint64_t or float, so a shuffle can carry it.
// head        whether a segment starts at this lane. One starts at lane 0 of every warp, whatever its flag says.
// op          associative, but need not commute: the lower thread's value goes on its left.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero.
//
// simd_steps / scans is how often a warp applies op in one call, however many of its lanes take part.
// Contract: simd_steps / scans <= 10
// Check it with: ./spanlab check warp_scan/segmented
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T segmented(T x, bool head, Op op, T identity) {
  spanlab::not_attempted();
}

}  // namespace warp_scan
