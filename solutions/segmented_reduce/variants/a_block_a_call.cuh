// task: segmented_reduce/streams
// expect: passed
// Each segment gets one block on one of two streams. The warps reduce with the toolkit's cooperative groups.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <vector>

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

namespace cg = cooperative_groups;

constexpr unsigned warps = 4;

template <class T, class Op>
__global__ void fold(const T* in, std::size_t length, T* out, Op op, T identity) {
  __shared__ T totals[warps];
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  T sum = identity;
  for (std::size_t i = threadIdx.x; i < length; i += blockDim.x) sum = op(sum, in[i]);
  sum = cg::reduce(warp, sum, op);
  if (warp.thread_rank() == 0) totals[warp.meta_group_rank()] = sum;
  __syncthreads();
  if (threadIdx.x == 0) *out = op(op(totals[0], totals[1]), op(totals[2], totals[3]));
}

template <class T, class Op>
void streams(const T* in, std::size_t, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
             spanlab::Workspace&) {
  std::vector<std::uint32_t> at(m + 1);
  cudaMemcpy(at.data(), offsets, at.size() * sizeof(at[0]), cudaMemcpyDeviceToHost);
  cudaStream_t pair[2];
  for (cudaStream_t& stream : pair) cudaStreamCreate(&stream);
  for (std::size_t s = 0; s < m; ++s) {
    fold<<<1, 32 * warps, 0, pair[s % 2]>>>(in + at[s], at[s + 1] - at[s], out + s, op, identity);
  }
  cudaDeviceSynchronize();
  for (cudaStream_t stream : pair) cudaStreamDestroy(stream);
}

}  // namespace segmented_reduce
