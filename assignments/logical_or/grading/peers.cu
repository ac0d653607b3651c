/// @file
/// CUB's DeviceReduce, which every OR is timed beside.
#include <thrust/iterator/transform_output_iterator.h>
#include <cub/device/device_reduce.cuh>

#include <spanlab/peers.cuh>

#include "driver.cuh"

namespace {

struct BitOr {
  __device__ std::uint32_t operator()(std::uint32_t a, std::uint32_t b) const { return a | b; }
};

struct IsSet {
  __host__ __device__ int operator()(std::uint32_t bits) const { return bits != 0 ? 1 : 0; }
};

template <class Word>
void reduce_words(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) {
  spanlab::run_cub(workspace, [&](void* scratch, std::size_t& bytes) {
    cub::DeviceReduce::Reduce(scratch, bytes, reinterpret_cast<const Word*>(in),
                              thrust::make_transform_output_iterator(any, IsSet{}),
                              static_cast<std::uint32_t>(n / sizeof(Word)), BitOr{}, std::uint32_t{0});
  });
}

/// CUB is fastest when it takes four bools as one element, so it gets to wherever the length allows.
void reduce_bools(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) {
  if (n % sizeof(std::uint32_t) == 0) {
    reduce_words<std::uint32_t>(in, n, any, workspace);
  } else {
    reduce_words<std::uint8_t>(in, n, any, workspace);
  }
}

}  // namespace

SPANLAB_DEFINE_PEER(cub, reduce_bools, any, NoOperator)
