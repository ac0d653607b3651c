// A library call for each segment, dealt round a few streams so that the calls overlap. Every call spreads its segment
// over the GPU, and costs a launch or two: good for a few long segments, and hopeless for many short ones.
#pragma once

#include <array>
#include <cub/device/device_reduce.cuh>
#include <vector>

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

constexpr std::size_t stream_count = 8;

/// A stream, with scratch memory of its own. Calls on one stream follow each other, so they can share it.
class Queue {
 public:
  Queue() { cudaStreamCreate(&stream_); }
  ~Queue() { cudaStreamDestroy(stream_); }  // its work goes on to the end
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  template <class T, class Op>
  void reduce(const T* in, std::uint32_t length, T* out, Op op, T identity, spanlab::Workspace& workspace) {
    std::size_t bytes = 0;
    cub::DeviceReduce::Reduce(nullptr, bytes, in, out, length, op, identity, stream_);
    if (bytes > scratch_bytes_) {
      scratch_ = workspace.alloc<char>(bytes);
      scratch_bytes_ = bytes;
    }
    cub::DeviceReduce::Reduce(scratch_, bytes, in, out, length, op, identity, stream_);
  }

 private:
  cudaStream_t stream_ = nullptr;
  char* scratch_ = nullptr;
  std::size_t scratch_bytes_ = 0;
};

template <class T, class Op>
void streams(const T* in, std::size_t /*n*/, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
             spanlab::Workspace& workspace) {
  std::vector<std::uint32_t> bounds(m + 1);  // the host makes the calls, so it needs the offsets
  cudaMemcpy(bounds.data(), offsets, bounds.size() * sizeof(std::uint32_t), cudaMemcpyDeviceToHost);
  std::array<Queue, stream_count> queues;
  for (std::size_t s = 0; s < m; ++s) {
    queues[s % stream_count].reduce(in + bounds[s], bounds[s + 1] - bounds[s], out + s, op, identity, workspace);
  }
}

}  // namespace segmented_reduce
