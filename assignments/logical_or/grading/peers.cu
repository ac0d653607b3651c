/// @file
/// CUB's DeviceReduce, which every OR is timed beside, and from CCCL 3.3 on its DeviceFind, which stops early.
#include <thrust/iterator/transform_output_iterator.h>
#include <cub/device/device_reduce.cuh>
#if CUB_VERSION >= 300300
#include <cub/device/device_find.cuh>
#endif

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

#if CUB_VERSION >= 300300
namespace {

/// FindIf gives the place of the first true, or the length if there is none.
struct IsBelow {
  std::uint32_t length;
  __host__ __device__ int operator()(std::uint32_t place) const { return place < length ? 1 : 0; }
};

template <class Word>
void find_word(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) {
  const auto words = static_cast<std::uint32_t>(n / sizeof(Word));
  spanlab::run_cub(workspace, [&](void* scratch, std::size_t& bytes) {
    cub::DeviceFind::FindIf(scratch, bytes, reinterpret_cast<const Word*>(in),
                            thrust::make_transform_output_iterator(any, IsBelow{words}), IsSet{}, words);
  });
}

void find_true(const bool* in, std::size_t n, int* any, spanlab::Workspace& workspace) {
  if (n % sizeof(std::uint32_t) == 0) {
    find_word<std::uint32_t>(in, n, any, workspace);
  } else {
    find_word<std::uint8_t>(in, n, any, workspace);
  }
}

}  // namespace

SPANLAB_DEFINE_PEER(cub_find, find_true, any, NoOperator)
#endif
