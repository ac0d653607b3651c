// A block loads a tile of the merged list into shared memory, and each thread walks 11 steps of it. Carries are
// joined by a scan by key: in the block first, then across the tiles with a launch for each level.
#pragma once

#include <utility>

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

constexpr int THREADS = 128;
constexpr int STEPS = 11;
constexpr int TILE = THREADS * STEPS;

// How many of the segment ends lie before this place in the merged list. End s is at ends[s] + s.
__device__ inline int ends_before(const std::uint32_t* ends, int count, int place) {
  int lo = 0, hi = count;
  while (lo < hi) {
    int mid = (lo + hi) / 2;
    if ((int)ends[mid] + mid < place) {
      lo = mid + 1;
    } else {
      hi = mid;
    }
  }
  return lo;
}

__global__ void find_cuts(const std::uint32_t* offsets, int m, int tiles, int* cuts) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (t <= tiles) cuts[t] = ends_before(offsets + 1, m, t * TILE);
}

template <class T, class Op>
__global__ void reduce_tiles(const T* in, int n, const std::uint32_t* offsets, int m, const int* cuts, T* out,
                             T* tile_carries, Op op, T identity) {
  __shared__ T values[TILE], results[TILE], carries[THREADS];
  __shared__ std::uint32_t ends[TILE];
  __shared__ int open[THREADS];
  int tid = threadIdx.x;
  int start = blockIdx.x * TILE;
  int size = min(TILE, n + m - start);
  int first_segment = cuts[blockIdx.x];
  int segments = cuts[blockIdx.x + 1] - first_segment;
  int first_value = start - first_segment;
  for (int i = tid; i < segments; i += THREADS) ends[i] = offsets[first_segment + i + 1] - first_value;
  for (int i = tid; i < size - segments; i += THREADS) values[i] = in[first_value + i];
  __syncthreads();

  int begin = min(tid * STEPS, size), end = min(begin + STEPS, size);
  int first = ends_before(ends, segments, begin);
  int s = first;
  T acc = identity;
  for (int place = begin; place < end; place++) {
    if (s < segments && (int)ends[s] + s == place) {
      results[s++] = acc;
      acc = identity;
    } else {
      acc = op(acc, values[place - s]);
    }
  }
  open[tid] = s;
  carries[tid] = acc;
  __syncthreads();

  for (int d = 1; d < THREADS; d *= 2) {
    if (tid >= d && open[tid - d] == s) acc = op(carries[tid - d], acc);
    __syncthreads();
    carries[tid] = acc;
    __syncthreads();
  }
  if (tid > 0 && s > first) results[first] = op(carries[tid - 1], results[first]);
  if (tid == THREADS - 1) tile_carries[blockIdx.x] = acc;
  __syncthreads();
  for (int i = tid; i < segments; i += THREADS) out[first_segment + i] = results[i];
}

// Tile t's carry belongs to segment cuts[t + 1].
template <class T, class Op>
__global__ void join_carries(const int* cuts, const T* from, T* to, int tiles, int d, Op op) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (t < tiles) to[t] = t >= d && cuts[t + 1 - d] == cuts[t + 1] ? op(from[t - d], from[t]) : from[t];
}

template <class T, class Op>
__global__ void fix_up(const int* cuts, const T* carries, int tiles, T* out, Op op) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (t > 0 && t < tiles && cuts[t] < cuts[t + 1]) out[cuts[t]] = op(carries[t - 1], out[cuts[t]]);
}

template <class T, class Op>
void merge_path(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
                spanlab::Workspace& workspace) {
  if (m == 0) return;
  int tiles = (n + m + TILE - 1) / TILE;
  int blocks = tiles / 256 + 1;
  int* cuts = workspace.alloc<int>(tiles + 1);
  T* carries = workspace.alloc<T>(tiles);
  T* spare = workspace.alloc<T>(tiles);
  find_cuts<<<blocks, 256>>>(offsets, (int)m, tiles, cuts);
  reduce_tiles<<<tiles, THREADS>>>(in, (int)n, offsets, (int)m, cuts, out, carries, op, identity);
  for (int d = 1; d < tiles; d *= 2) {
    join_carries<<<blocks, 256>>>(cuts, carries, spare, tiles, d, op);
    std::swap(carries, spare);
  }
  fix_up<<<blocks, 256>>>(cuts, carries, tiles, out, op);
}

}  // namespace segmented_reduce
