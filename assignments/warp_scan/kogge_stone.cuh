// warp_scan/kogge_stone
//
// The inclusive scan within each warp: lane i returns x of lane 0 op ... op x of lane i.
// Do it with the Kogge-Stone network: at each step, every lane joins on the value at a distance that doubles.
//
// Every thread of a 1D block of 32, 64, 96, ... 1024 threads calls it, perhaps several times in a row with no barrier
// between the calls. The kit supplies the kernel.
//
// x           this thread's value. T is uint32_t, uint64_t or float, so a shuffle can carry it.
// op          associative, but need not commute: the lower thread's value goes on its left.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero.
//
// work counts applications of op, less those with the identity. simd_steps counts the times that a warp applies it,
// however many of its lanes take part. Both are for one scan of 32 lanes when divided by scans.
// Contract: simd_steps / scans <= 5
// Contract: useful_work / scans >= 129
// Check it with: ./spanlab check warp_scan/kogge_stone
#pragma once

#include <spanlab/assignment.cuh>

namespace warp_scan {

template <class T, class Op>
__device__ T kogge_stone(T x, Op op, T identity) {
  spanlab::not_attempted();
}

}  // namespace warp_scan
