// task: applications/compact
// expect: passed
// Reads the input twice, as reduce_then_scan does. Each block of a fixed grid has one stretch of it.
#pragma once

#include <spanlab/assignment.cuh>

namespace applications {

constexpr unsigned block_size = 256;

template <class Keep>
__global__ void count_kept(const std::uint32_t* in, std::size_t n, std::size_t stretch, Keep keep, unsigned* totals) {
  unsigned total = 0;
  for (std::size_t step = 0; step < stretch; step += block_size) {
    const std::size_t i = blockIdx.x * stretch + step + threadIdx.x;
    total += __syncthreads_count(i < n && keep(in[i]));
  }
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

__global__ void scan_totals(unsigned* totals, unsigned blocks, std::uint32_t* count) {
  unsigned sum = 0;
  for (unsigned block = 0; block < blocks; ++block) {
    const unsigned total = totals[block];
    totals[block] = sum;
    sum += total;
  }
  *count = sum;
}

template <class Keep>
__global__ void scatter_kept(const std::uint32_t* in, std::size_t n, std::size_t stretch, Keep keep,
                             const unsigned* starts, std::uint32_t* out) {
  __shared__ unsigned ballots[block_size / 32];
  unsigned start = starts[blockIdx.x];
  for (std::size_t step = 0; step < stretch; step += block_size) {
    const std::size_t i = blockIdx.x * stretch + step + threadIdx.x;
    const std::uint32_t x = i < n ? in[i] : 0;
    const bool is_kept = i < n && keep(x);
    const unsigned ballot = __ballot_sync(~0U, is_kept);
    if (threadIdx.x % 32 == 0) ballots[threadIdx.x / 32] = ballot;
    __syncthreads();
    unsigned place = start + __popc(ballot & ((1U << threadIdx.x % 32) - 1));
    for (unsigned warp = 0; warp < threadIdx.x / 32; ++warp) place += __popc(ballots[warp]);
    if (is_kept) out[place] = x;
    start += __syncthreads_count(is_kept);
  }
}

template <class Keep>
void compact(const std::uint32_t* in, std::size_t n, Keep keep, std::uint32_t* out, std::uint32_t* count,
             spanlab::Workspace& workspace) {
  const unsigned blocks = n / block_size < 1024 ? n / block_size + 1 : 1024;
  const std::size_t stretch = (n / block_size / blocks + 1) * block_size;
  auto* totals = workspace.alloc<unsigned>(blocks);
  count_kept<<<blocks, block_size>>>(in, n, stretch, keep, totals);
  scan_totals<<<1, 1>>>(totals, blocks, count);
  scatter_kept<<<blocks, block_size>>>(in, n, stretch, keep, totals, out);
}

}  // namespace applications
