// The host fetches the offsets and deals one CUB reduce for each segment round four streams. Each stream has its
// own scratch memory, which is replaced when a segment needs more.
#pragma once

#include <cub/device/device_reduce.cuh>
#include <vector>

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

template <class T, class Op>
void streams(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
             spanlab::Workspace& workspace) {
  constexpr int kStreams = 4;
  std::vector<std::uint32_t> starts(m + 1);
  cudaMemcpy(starts.data(), offsets, (m + 1) * sizeof(std::uint32_t), cudaMemcpyDeviceToHost);

  cudaStream_t stream[kStreams];
  char* scratch[kStreams] = {};
  std::size_t capacity[kStreams] = {};
  for (auto& s : stream) cudaStreamCreate(&s);

  for (std::size_t s = 0; s < m; ++s) {
    const int k = s % kStreams;
    const int length = starts[s + 1] - starts[s];
    std::size_t bytes = 0;
    cub::DeviceReduce::Reduce(nullptr, bytes, in + starts[s], out + s, length, op, identity, stream[k]);
    if (bytes > capacity[k]) {
      scratch[k] = workspace.alloc<char>(bytes);
      capacity[k] = bytes;
    }
    cub::DeviceReduce::Reduce(scratch[k], bytes, in + starts[s], out + s, length, op, identity, stream[k]);
  }

  for (auto& s : stream) {
    cudaStreamSynchronize(s);
    cudaStreamDestroy(s);
  }
}

}  // namespace segmented_reduce
