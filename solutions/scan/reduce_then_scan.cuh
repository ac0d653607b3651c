// Reduce, then scan: one pass finds the total of each tile, a scan of the totals finds what comes before each tile,
// and a second pass scans each tile from there. The input is read twice and the output written once: 3n of traffic.
#pragma once

#include <spanlab/assignment.cuh>

namespace scan {

constexpr unsigned block_size = 256;
constexpr unsigned items_per_thread = 7;  // odd, so that the threads' runs start in different banks
constexpr unsigned tile_size = block_size * items_per_thread;

/// Neighbouring threads load neighbouring elements. The last tile is padded with the identity.
template <class T>
__device__ void load_tile(const T* in, std::size_t n, T* tile, T identity) {
  const std::size_t first = std::size_t{blockIdx.x} * tile_size;
  for (unsigned item = 0; item < items_per_thread; ++item) {
    const unsigned i = item * block_size + threadIdx.x;
    tile[i] = first + i < n ? in[first + i] : identity;
  }
  __syncthreads();
}

/// Each thread owns a run of consecutive elements. Leaves in `sums[t]` the total of the runs of threads 0 to t.
template <class T, class Op>
__device__ void scan_runs(const T* tile, T* sums, Op op) {
  const unsigned t = threadIdx.x;
  T sum = tile[t * items_per_thread];
  for (unsigned item = 1; item < items_per_thread; ++item) sum = op(sum, tile[t * items_per_thread + item]);
  sums[t] = sum;
  __syncthreads();
  for (unsigned distance = 1; distance < block_size; distance *= 2) {
    if (t >= distance) sum = op(sums[t - distance], sum);
    __syncthreads();  // every read of this step comes before its writes
    sums[t] = sum;
    __syncthreads();
  }
}

template <class T, class Op>
__global__ void reduce_tiles(const T* in, std::size_t n, T* totals, Op op, T identity) {
  __shared__ T tile[tile_size];
  __shared__ T sums[block_size];
  load_tile(in, n, tile, identity);
  scan_runs(tile, sums, op);
  if (threadIdx.x == 0) totals[blockIdx.x] = sums[block_size - 1];
}

/// `prefixes[b]` is the total of tiles 0 to b.
template <class T, class Op>
__global__ void scan_tiles(const T* in, T* out, std::size_t n, const T* prefixes, Op op, T identity) {
  __shared__ T tile[tile_size];
  __shared__ T sums[block_size];
  load_tile(in, n, tile, identity);
  scan_runs(tile, sums, op);

  T sum = blockIdx.x > 0 ? prefixes[blockIdx.x - 1] : identity;
  if (threadIdx.x > 0) sum = op(sum, sums[threadIdx.x - 1]);
  T* run = tile + threadIdx.x * items_per_thread;
  for (unsigned item = 0; item < items_per_thread; ++item) run[item] = sum = op(sum, run[item]);
  __syncthreads();

  const std::size_t first = std::size_t{blockIdx.x} * tile_size;
  for (unsigned i = threadIdx.x; i < tile_size && first + i < n; i += block_size) out[first + i] = tile[i];
}

template <class T, class Op>
void reduce_then_scan(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {
  if (n == 0) return;
  const auto tiles = static_cast<unsigned>((n + tile_size - 1) / tile_size);
  T* prefixes = nullptr;
  if (tiles > 1) {
    T* totals = workspace.alloc<T>(tiles);
    prefixes = workspace.alloc<T>(tiles);
    reduce_tiles<<<tiles, block_size>>>(in, n, totals, op, identity);
    reduce_then_scan(totals, prefixes, tiles, op, identity, workspace);
  }
  scan_tiles<<<tiles, block_size>>>(in, out, n, prefixes, op, identity);
}

}  // namespace scan
