// Copy the offsets to the host, and deal one CUB reduce for each segment round four streams, each with its own
// scratch memory.
#pragma once

#include <cub/device/device_reduce.cuh>
#include <vector>

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

template <class T, class Op>
void streams(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
             spanlab::Workspace& workspace) {
  if (m == 0) return;
  std::vector<std::uint32_t> host(m + 1);
  cudaMemcpy(host.data(), offsets, (m + 1) * sizeof(std::uint32_t), cudaMemcpyDeviceToHost);

  std::size_t bytes = 0;
  cub::DeviceReduce::Reduce(nullptr, bytes, in, out, (int)n, op, identity);
  constexpr int STREAMS = 4;
  cudaStream_t stream[STREAMS];
  char* scratch[STREAMS];
  for (int k = 0; k < STREAMS; k++) {
    cudaStreamCreate(&stream[k]);
    scratch[k] = workspace.alloc<char>(bytes);
  }
  for (std::size_t s = 0; s < m; s++) {
    int k = s % STREAMS;
    int length = host[s + 1] - host[s];
    cub::DeviceReduce::Reduce(scratch[k], bytes, in + host[s], out + s, length, op, identity, stream[k]);
  }
  for (int k = 0; k < STREAMS; k++) {
    cudaStreamSynchronize(stream[k]);
    cudaStreamDestroy(stream[k]);
  }
}

}  // namespace segmented_reduce
