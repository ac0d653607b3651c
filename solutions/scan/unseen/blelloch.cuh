// Each block sweeps up and down a tree of 256 leaves in shared memory. The blocks' totals are scanned the same way,
// by recursion, and a last kernel joins them on.
#pragma once

#include <spanlab/assignment.cuh>

namespace scan {

constexpr int THREADS = 128;
constexpr int LEAVES = 2 * THREADS;

template <class T, class Op>
__global__ void prescan(const T* in, T* out, T* sums, std::size_t n, Op op, T identity) {
  __shared__ T temp[LEAVES];
  const int tid = threadIdx.x;
  const std::size_t a = static_cast<std::size_t>(blockIdx.x) * LEAVES + tid;
  const std::size_t b = a + THREADS;
  temp[tid] = a < n ? in[a] : identity;
  temp[tid + THREADS] = b < n ? in[b] : identity;

  int offset = 1;
  for (int d = THREADS; d > 0; d >>= 1, offset <<= 1) {
    __syncthreads();
    if (tid < d) {
      int right = offset * (2 * tid + 2) - 1;
      temp[right] = op(temp[right - offset], temp[right]);
    }
  }
  if (tid == 0) {
    sums[blockIdx.x] = temp[LEAVES - 1];
    temp[LEAVES - 1] = identity;
  }
  for (int d = 1; d <= THREADS; d <<= 1) {
    offset >>= 1;
    __syncthreads();
    if (tid < d) {
      int right = offset * (2 * tid + 2) - 1;
      T left_total = temp[right - offset];
      temp[right - offset] = temp[right];
      temp[right] = op(temp[right], left_total);
    }
  }
  __syncthreads();

  if (a < n) out[a] = temp[tid];
  if (b < n) out[b] = temp[tid + THREADS];
}

template <class T, class Op>
__global__ void uniform_add(T* out, const T* carries, std::size_t n, Op op) {
  const std::size_t i = static_cast<std::size_t>(blockIdx.x) * LEAVES + threadIdx.x;
  if (i < n) out[i] = op(carries[blockIdx.x], out[i]);
}

template <class T, class Op>
void blelloch(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  if (n == 0) return;
  const std::size_t blocks = (n + LEAVES - 1) / LEAVES;
  T* sums = workspace.alloc<T>(blocks);
  prescan<<<blocks, THREADS>>>(in, out, sums, n, op, identity);
  if (blocks == 1) return;

  T* carries = workspace.alloc<T>(blocks);
  blelloch<T>(sums, carries, blocks, op, identity, workspace);
  uniform_add<<<blocks, LEAVES>>>(out, carries, n, op);
}

}  // namespace scan
