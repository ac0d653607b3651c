// tiling/transpose_naive
//
// The transpose: out[j][i] = in[i][j].
// Give each element a thread, which loads it and stores it. Use no shared memory.
//
// in          a device array of m rows of n floats, row after row: in[i][j] is in[i * n + j]. Do not change it.
// out         a device array of n rows of m floats. It is not initialised. Both arrays are aligned to 256 bytes.
// m, n        may be anything from 0 to 65,535. m * n fits in an int.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: thread_writes <= m * n / 2048
// Contract: sectors <= 1.25 * m * n
// Contract: shared_writes + shuffles == 0
//
// thread_writes  the most stores that one thread makes to global memory
// sectors        the 32-byte sectors of global memory that each load or store of a warp touches, added up
// shared_writes  the stores to shared memory, of all threads
// shuffles       the shuffle instructions, of all warps
//
// The contract is checked on matrices whose sides are multiples of 8. README.md describes these counts in full.
// Check it with: ./spanlab check tiling/transpose_naive
#pragma once

#include <spanlab/assignment.cuh>

namespace tiling {

// Your kernels go here.

inline void transpose_naive(const float* in, float* out, std::size_t m, std::size_t n, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace tiling
