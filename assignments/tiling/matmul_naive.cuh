// tiling/matmul_naive
//
// The matrix product: c[i][j] = a[i][0] * b[0][j] + ... + a[i][k - 1] * b[k - 1][j]. Add the terms in any order.
// Give each element of c a thread, which loads all its operands from a and b. Use no shared memory.
//
// a, b        device arrays of m rows of k floats, and of k rows of n, row after row: a[i][p] is a[i * k + p].
//             Their elements are finite. Do not change them.
// c           a device array of m rows of n floats. It is not initialised. All three are aligned to 256 bytes.
// m, n, k     may be anything from 0 to 65,535. The number of elements in each matrix fits in an int.
// workspace   workspace.alloc<T>(count) returns device memory that is not initialised. You need not free it.
//
// Contract: instruction_span <= 300 * k
// Contract: sectors <= 0.45 * m * n * k
// Contract: shared_writes + shuffles == 0
//
// instruction_span  the length of the longest chain of instructions that must wait for each other
// sectors           the 32-byte sectors of global memory that each load or store of a warp touches, added up
// shared_writes     the stores to shared memory, of all threads
// shuffles          the shuffle instructions, of all warps
//
// The contract is checked on matrices whose sides are multiples of 32. README.md describes these counts in full.
// Check it with: ./spanlab check tiling/matmul_naive
#pragma once

#include <spanlab/assignment.cuh>

namespace tiling {

// Your kernels go here.

inline void matmul_naive(const float* a, const float* b, float* c, std::size_t m, std::size_t n, std::size_t k,
                         spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace tiling
