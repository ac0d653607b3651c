// warp_scan/brent_kung
//
// The inclusive scan within each warp: lane i returns x of lane 0 op ... op x of lane i.
// Do it with the Brent-Kung network: one tree finds the totals of groups, and a second finishes the other lanes.
//
// The kit supplies the kernel. Its blocks have one dimension, and 32, 64, 96, ... or 1024 threads. Every thread calls
// this function, perhaps several times in a row with no barrier between the calls.
//
// x           this thread's value. T is uint32_t, uint64_t or float, so a shuffle can carry it.
// op          is associative, but need not commute. Its left operand must come from the thread with the lower number.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero.
//
// Contract: work / scans <= 64
// Contract: simd_steps / scans <= 10
//
// work        the calls of op, without those that have the identity as an operand
// scans       the number of scans in a test case. Dividing by it gives the cost of one scan
// simd_steps  how many times a warp calls op, with one lane or with all of them
//
// Check it with: ./spanlab check warp_scan/brent_kung
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T brent_kung(T x, Op op, T identity) {
  spanlab::not_attempted();
}

}  // namespace warp_scan
