// segmented_reduce/keys
//
// out[s] = in[offsets[s]] op ... op in[offsets[s + 1] - 1], or the identity if segment s is empty.
// Store a key for each element that says which segment it is in, and reduce by key.
// Thrust and CUB are allowed. Include only the headers that you use: they are slow to compile.
//
// in          a device array of exactly n elements, which must not change. n may be 0, even if m is not.
// offsets     a device array of m + 1 offsets, which go from 0 to n and never fall. m may be 0.
// out         a device array of exactly m elements. It starts as garbage.
// op          associative, but need not commute: earlier elements go on its left. Pass it to kernels by value.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero. T is uint32_t, uint64_t or float.
// workspace   workspace.alloc<T>(count) gives uninitialised device memory, which you need not free.
//
// Contract: instruction_span <= n / 4
// Contract: stored_values >= 0.4 * n   (input equal_32)
// Contract: bytes_from_host <= 1024
// Check it with: ./spanlab check segmented_reduce/keys
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

// Your kernels go here.

template <class T, class Op>
void keys(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
          spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace segmented_reduce
