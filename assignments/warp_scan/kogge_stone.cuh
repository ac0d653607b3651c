// warp_scan/kogge_stone
//
// The inclusive scan within each warp: lane i returns x of lane 0 op ... op x of lane i.
// Do it with the Kogge-Stone network: in each step, every lane combines the value d lanes to its left with its
// own. The distance d starts at 1, and doubles after each step.
//
// The kit supplies the kernel. Its blocks have one dimension, and 32, 64, 96, ... or 1024 threads. Every thread calls
// this function, perhaps several times in a row with no barrier between the calls.
//
// x           this thread's value. T is uint32_t, uint64_t or float, so a shuffle can carry it.
// op          is associative, but need not commute. Its left operand must come from the thread with the lower number.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero.
//
// Contract: simd_steps / scans <= 5
// Contract: useful_work / scans >= 129
//
// simd_steps   how many times a warp calls op, with one lane or with all of them
// scans        the number of scans in a test case. Dividing by it gives the cost of one scan
// useful_work  the calls of op whose results are used
//
// Check it with: ./spanlab check warp_scan/kogge_stone
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T kogge_stone(T x, Op op, T identity) {
  spanlab::not_attempted();
}

}  // namespace warp_scan
