// segmented_reduce/streams
//
// out[s] = in[offsets[s]] op ... op in[offsets[s + 1] - 1], or the identity if segment s is empty.
// Make one library call for each segment, on several streams.
// Thrust and CUB are allowed. Include only the headers that you use: they are slow to compile.
//
// in          a device array of exactly n elements, which must not change. n may be 0, even if m is not.
// offsets     a device array of m + 1 offsets, in order. The first is 0 and the last is n. m may be 0.
// out         a device array of exactly m elements. It is not initialised.
// op          is associative and commutes. Pass it to kernels by value.
// identity    op(identity, x) == op(x, identity) == x. It need not be zero. T is uint32_t, uint64_t or float.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: useful_launches >= m   (input equal_8192)
// Contract: useful_streams >= 2   (input equal_8192)
// Contract: span <= n / 16
//
// useful_launches  the kernel launches that affect the output
// useful_streams   the different streams that those launches use
// span             the length of the longest chain of calls of op that must wait for each other
//
// README.md describes the inputs and these counts in full.
// Check it with: ./spanlab check segmented_reduce/streams
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

// Your kernels go here.

template <class T, class Op>
void streams(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
             spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace segmented_reduce
