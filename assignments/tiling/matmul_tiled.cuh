// tiling/matmul_tiled
//
// The matrix product: c[i][j] = a[i][0] * b[0][j] + ... + a[i][k - 1] * b[k - 1][j]. Add the terms in any order.
// Give each tile of c a block and each element a thread. The block keeps tiles of a and b in shared memory.
//
// a, b        device arrays of m rows of k floats, and of k rows of n, row after row: a[i][p] is a[i * k + p].
//             Their elements are finite. Do not change them.
// c           a device array of m rows of n floats. It is not initialised. All three are aligned to 256 bytes.
// m, n, k     may be anything from 0 to 65,535. The number of elements in each matrix fits in an int.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: global_reads <= m * n * k / 3
// Contract: sectors <= m * n * k / 20
// Contract: passed_between_threads >= 0.7 * m * n * k
// Contract: block_writes <= m * n / 4
//
// global_reads            the loads from global memory, of all threads
// sectors                 the 32-byte sectors of global memory that each load or store of a warp touches, added up
// passed_between_threads  the floats that a thread gets from another thread, through shared memory or a shuffle
// block_writes            the most stores and atomics that one block makes to global memory
//
// The contract is checked on matrices whose sides are multiples of 32. README.md describes these counts in full.
// Check it with: ./spanlab check tiling/matmul_tiled
#pragma once

#include <spanlab/assignment.cuh>

namespace tiling {

// Your kernels go here.

inline void matmul_tiled(const float* a, const float* b, float* c, std::size_t m, std::size_t n, std::size_t k,
                         spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace tiling
