// segmented_reduce/warp_per_segment
//
// out[s] = in[offsets[s]] op ... op in[offsets[s + 1] - 1], or the identity if segment s is empty.
// Give each segment to one warp.
//
// in          a device array of exactly n elements, which must not change. n may be 0, even if m is not.
// offsets     a device array of m + 1 offsets, which go from 0 to n and never fall. m may be 0.
// out         a device array of exactly m elements. It starts as garbage.
// op          associative and commutative. Pass it to kernels by value.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero. T is uint32_t, uint64_t or float.
// workspace   workspace.alloc<T>(count) gives uninitialised device memory, which you need not free.
//
// Contract: span <= longest / 4 + n / 256, for long segments
// Contract: warp_work >= 0.75 * longest   (input equal_65536)
// There, longest is the length of the longest segment.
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
