// segmented_reduce/keys
//
// out[s] = in[offsets[s]] op ... op in[offsets[s + 1] - 1], or the identity if segment s is empty.
// For each element, store the number of its segment as its key. Then reduce by key.
// Thrust and CUB are allowed. Include only the headers that you use: they are slow to compile.
//
// in          a device array of exactly n elements, which must not change. n may be 0, even if m is not.
// offsets     a device array of m + 1 offsets, in order. The first is 0 and the last is n. m may be 0.
// out         a device array of exactly m elements. It is not initialised.
// op          is associative, but need not commute: call op(earlier, later). Pass it to kernels by value.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero. T is uint32_t, uint64_t or float.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: instruction_span <= n / 4
// Contract: stored_values >= 0.4 * n   (input equal_32)
// Contract: bytes_from_host <= 1024
//
// instruction_span  the length of the longest chain of instructions that must wait for each other
// stored_values     the places in global memory that you write and later read
// bytes_from_host   the bytes that are copied from the host to the device
//
// README.md describes the inputs and these counts in full.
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
