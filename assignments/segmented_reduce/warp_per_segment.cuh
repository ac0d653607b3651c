// segmented_reduce/warp_per_segment
//
// out[s] = in[offsets[s]] op ... op in[offsets[s + 1] - 1], or the identity if segment s is empty.
// Give each segment to one warp.
//
// in          a device array of exactly n elements, which must not change. n may be 0, even if m is not.
// offsets     a device array of m + 1 offsets, in order. The first is 0 and the last is n. m may be 0.
// out         a device array of exactly m elements. It is not initialised.
// op          is associative and commutes. Pass it to kernels by value.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero. T is uint32_t, uint64_t or float.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: span <= longest / 4 + n / 256   (inputs equal_1024, equal_65536, giant)
// Contract: warp_work >= 0.75 * longest   (input equal_65536)
//
// span       the length of the longest chain of calls of op that must wait for each other
// longest    the length of the longest segment
// warp_work  the most calls of op by the lanes of one warp together
//
// README.md describes the inputs and these counts in full.
// Check it with: ./spanlab check segmented_reduce/warp_per_segment
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

// Your kernels go here.

template <class T, class Op>
void warp_per_segment(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op,
                      T identity, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace segmented_reduce
