// segmented_reduce/merge_path
//
// out[s] = in[offsets[s]] op ... op in[offsets[s + 1] - 1], or the identity if segment s is empty.
// Give every thread an equal share of the values and segment ends together, whatever the lengths.
//
// in          a device array of exactly n elements, which must not change. n may be 0, even if m is not.
// offsets     a device array of m + 1 offsets, which go from 0 to n and never fall. m may be 0.
// out         a device array of exactly m elements. It starts as garbage.
// op          associative, but need not commute: earlier elements go on its left. Pass it to kernels by value.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero. T is uint32_t, uint64_t or float.
// workspace   workspace.alloc<T>(count) gives uninitialised device memory, which you need not free.
//
// Contract: span <= (n + m) / 128
// Contract: block_read_bytes <= data_bytes / 8
// Contract: instruction_span <= (n + m) / 4
// Contract: warp_instructions <= 24 * (n + m)
// Contract: traffic / data_bytes <= 2.8
// Contract: global_reads <= 10 * n   (input equal_32)
// There, data_bytes is the size of in, offsets and out together.
// Check it with: ./spanlab check segmented_reduce/merge_path
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

// Your kernels go here.

template <class T, class Op>
void merge_path(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
                spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace segmented_reduce
