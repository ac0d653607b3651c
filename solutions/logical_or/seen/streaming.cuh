// A fixed grid strides over the input with 16-byte loads, and each warp votes once at the end.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

__global__ void streaming_kernel(const bool* __restrict__ in, std::size_t n, int* any) {
  const uint4* wide = reinterpret_cast<const uint4*>(in);
  std::size_t count = n / 16;
  std::size_t id = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned seen = 0;
  for (std::size_t i = id; i < count; i += gridDim.x * blockDim.x) {
    uint4 v = wide[i];
    seen |= v.x | v.y | v.z | v.w;
  }
  if (count * 16 + id < n) seen |= in[count * 16 + id];
  if (__any_sync(0xffffffff, seen != 0) && (threadIdx.x & 31) == 0) *any = 1;
}

void streaming(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) {
  cudaMemsetAsync(any, 0, sizeof(int));
  streaming_kernel<<<264, 512>>>(in, n, any);
}

}  // namespace logical_or
