// tiling/transpose_tiled
//
// The transpose: out[j][i] = in[i][j].
// Move each tile through shared memory, so that loads and stores are both coalesced. On a GPU, speed earns points too.
//
// in          a device array of m rows of n floats, row after row: in[i][j] is in[i * n + j]. Do not change it.
// out         a device array of n rows of m floats. It is not initialised. Both arrays are aligned to 256 bytes.
// m, n        may be anything from 0 to 65,535. m * n fits in an int.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: sectors <= 0.3 * m * n
// Contract: bank_conflicts <= m * n / 8
// Contract: passed_between_threads >= m * n / 2
// Contract: block_writes <= m * n / 8
//
// sectors                 the 32-byte sectors of global memory that each load or store of a warp touches, added up
// bank_conflicts          the extra passes over shared memory, because lanes want different words of one bank
// passed_between_threads  the floats that a thread gets from another thread, through shared memory or a shuffle
// block_writes            the most stores and atomics that one block makes to global memory
//
// The contract is checked on matrices whose sides are multiples of 8. README.md describes these counts in full.
// Check it with: ./spanlab check tiling/transpose_tiled
#pragma once

#include <spanlab/assignment.cuh>

namespace tiling {

// Your kernels go here.

inline void transpose_tiled(const float* in, float* out, std::size_t m, std::size_t n, spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace tiling
