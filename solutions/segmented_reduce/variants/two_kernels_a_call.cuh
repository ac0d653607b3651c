// task: segmented_reduce/streams
// expect: passed
// No library: each segment gets a two-step reduce, and each stream its own partial totals.
#pragma once

#include <vector>

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

constexpr unsigned threads = 64;
constexpr unsigned parts = 2;
constexpr unsigned queue_count = 3;

template <class T, class Op>
__global__ void fold(const T* in, std::size_t length, T* out, Op op, T identity) {
  __shared__ T sums[threads];
  T sum = identity;
  for (std::size_t i = blockIdx.x * threads + threadIdx.x; i < length; i += gridDim.x * threads) sum = op(sum, in[i]);
  for (unsigned half = threads / 2; half > 0; half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) sums[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x < half) sum = op(sum, sums[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

template <class T, class Op>
void streams(const T* in, std::size_t, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
             spanlab::Workspace& workspace) {
  std::vector<std::uint32_t> at(m + 1);
  cudaMemcpy(at.data(), offsets, at.size() * sizeof(at[0]), cudaMemcpyDeviceToHost);
  T* const scratch = workspace.alloc<T>(queue_count * parts);
  cudaStream_t queues[queue_count];
  for (cudaStream_t& queue : queues) cudaStreamCreateWithFlags(&queue, cudaStreamNonBlocking);
  for (std::size_t s = 0; s < m; ++s) {
    cudaStream_t queue = queues[s % queue_count];
    T* const partial = scratch + s % queue_count * parts;
    fold<<<parts, threads, 0, queue>>>(in + at[s], at[s + 1] - at[s], partial, op, identity);
    fold<<<1, threads, 0, queue>>>(partial, parts, out + s, op, identity);
  }
  for (cudaStream_t queue : queues) cudaStreamDestroy(queue);
}

}  // namespace segmented_reduce
