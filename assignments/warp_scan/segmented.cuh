// warp_scan/segmented
//
// The inclusive scan within each segment of a warp: lane i returns x of lane h op ... op x of lane i, where lane h is
// the first lane of its segment.
//
// The kit supplies the kernel. Its blocks have one dimension, and 32, 64, 96, ... or 1024 threads. Every thread calls
// this function, perhaps several times in a row with no barrier between the calls.
//
// x           this thread's value. T is uint32_t, uint64_t or float, so a shuffle can carry it.
// head        whether a segment starts at this lane. One always starts at lane 0, even if head is false there.
// op          is associative, but need not commute. Its left operand must come from the thread with the lower number.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero.
//
// Contract: simd_steps / scans <= 10
//
// simd_steps  how many times a warp calls op, with one lane or with all of them
// scans       the number of scans in a test case. Dividing by it gives the cost of one scan
//
// Check it with: ./spanlab check warp_scan/segmented
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T segmented(T x, bool head, Op op, T identity) {
  spanlab::not_attempted();
}

}  // namespace warp_scan
