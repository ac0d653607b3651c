// task: logical_or/streaming
// expect: passed
// Resident blocks stride over 8-byte words, and give up once the answer is known.
#pragma once

#include <spanlab/assignment.cuh>

namespace logical_or {

__global__ void search(const bool* in, std::size_t n, volatile int* any) {
  const auto* words = reinterpret_cast<const std::uint64_t*>(in);
  const std::size_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  bool found = thread < n % 8 && in[n - 1 - thread];
  for (std::size_t i = thread; i < n / 8 && !found && *any == 0; i += gridDim.x * blockDim.x) found = words[i] != 0;
  if (__any_sync(~0U, found) && threadIdx.x % 32 == 0) *any = 1;
}

void streaming(const bool* in, std::size_t n, int* any, spanlab::Workspace& /*workspace*/) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  cudaMemsetAsync(any, 0, sizeof(int));
  search<<<multiprocessors, 128>>>(in, n, any);
}

}  // namespace logical_or
