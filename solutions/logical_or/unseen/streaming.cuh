// A grid sized by the number of multiprocessors strides over the input in 16-byte loads; a barrier pools each block.
#pragma once

#include <algorithm>

#include <spanlab/assignment.cuh>

namespace logical_or {

__global__ void or_vectors(const bool* __restrict__ in, std::size_t n, int* any) {
  const uint4* vectors = reinterpret_cast<const uint4*>(in);
  const std::size_t count = n / 16;
  const std::size_t id = blockIdx.x * blockDim.x + threadIdx.x;

  unsigned bits = 0;
#pragma unroll 4
  for (std::size_t i = id; i < count; i += gridDim.x * blockDim.x) {
    const uint4 v = __ldg(vectors + i);
    bits |= v.x | v.y | v.z | v.w;
  }
  if (id < n % 16) bits |= in[count * 16 + id];

  if (__syncthreads_or(bits != 0) && threadIdx.x == 0) atomicExch(any, 1);
}

void streaming(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) {
  constexpr int threads = 512;
  int device = 0, sms = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device);
  const int blocks = std::min<std::size_t>(4 * sms, n / (16 * threads) + 1);

  cudaMemsetAsync(any, 0, sizeof(int));
  or_vectors<<<blocks, threads>>>(in, n, any);
}

}  // namespace logical_or
