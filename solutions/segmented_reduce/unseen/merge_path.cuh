// Each thread finds its share of the merged list and walks it in global memory. A segmented scan joins the carries in
// a block, and a warp for each block then gathers what earlier blocks hold of the first segment that ends in it.
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

constexpr unsigned kThreads = 128;
constexpr unsigned kSteps = 15;
constexpr unsigned kTile = kThreads * kSteps;

// How many segments end before this place in the list. The end of segment s is at offsets[s + 1] + s.
__device__ inline unsigned ends_before(const std::uint32_t* offsets, unsigned lo, unsigned hi, unsigned place) {
  while (lo < hi) {
    const unsigned mid = (lo + hi) / 2;
    if (offsets[mid + 1] + mid < place) {
      lo = mid + 1;
    } else {
      hi = mid;
    }
  }
  return lo;
}

__global__ void find_cuts(const std::uint32_t* offsets, unsigned m, unsigned tiles, unsigned* cuts) {
  const unsigned tile = blockIdx.x * blockDim.x + threadIdx.x;
  if (tile <= tiles) cuts[tile] = ends_before(offsets, 0, m, tile * kTile);
}

template <class T, class Op>
__global__ void walk_shares(const T* in, const std::uint32_t* offsets, unsigned length, const unsigned* cuts, T* out,
                            T* tile_carries, Op op, T identity) {
  __shared__ unsigned segment[kThreads];
  __shared__ T carry[kThreads];
  const unsigned t = threadIdx.x;
  const unsigned begin = min(blockIdx.x * kTile + t * kSteps, length);
  const unsigned end = min(begin + kSteps, length);
  const unsigned first = ends_before(offsets, cuts[blockIdx.x], cuts[blockIdx.x + 1], begin);

  unsigned s = first;
  T total = identity, first_total = identity;
  for (unsigned place = begin; place < end; ++place) {
    if (place - s < offsets[s + 1]) {
      total = op(total, in[place - s]);
    } else {
      if (s == first) {
        first_total = total;
      } else {
        out[s] = total;
      }
      total = identity;
      ++s;
    }
  }

  segment[t] = s;
  carry[t] = total;
  __syncthreads();
  for (unsigned d = 1; d < kThreads; d *= 2) {
    if (t >= d && segment[t - d] == s) total = op(carry[t - d], total);
    __syncthreads();
    carry[t] = total;
    __syncthreads();
  }

  if (s != first) out[first] = t > 0 ? op(carry[t - 1], first_total) : first_total;
  if (t == kThreads - 1) tile_carries[blockIdx.x] = total;
}

template <class T, class Op>
__global__ void fix_up(const std::uint32_t* offsets, const unsigned* cuts, const T* tile_carries, T* out, Op op,
                       T identity) {
  const unsigned tile = blockIdx.x, lane = threadIdx.x;
  const unsigned s = cuts[tile];
  if (cuts[tile + 1] == s) return;

  const unsigned from = (offsets[s] + s) / kTile;
  const unsigned each = (tile - from + 31) / 32;
  const unsigned stop = min(from + (lane + 1) * each, tile);
  T total = identity;
  for (unsigned j = from + lane * each; j < stop; ++j) total = op(total, tile_carries[j]);
  for (unsigned d = 1; d < 32; d *= 2) {
    const T right = __shfl_down_sync(0xffffffff, total, d);
    if (lane % (2 * d) == 0) total = op(total, right);
  }
  if (lane == 0) out[s] = op(total, out[s]);
}

template <class T, class Op>
void merge_path(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
                spanlab::Workspace& workspace) {
  if (m == 0) return;
  const unsigned length = n + m;
  const unsigned tiles = (length + kTile - 1) / kTile;
  unsigned* cuts = workspace.alloc<unsigned>(tiles + 1);
  T* tile_carries = workspace.alloc<T>(tiles);
  find_cuts<<<tiles / kThreads + 1, kThreads>>>(offsets, m, tiles, cuts);
  walk_shares<<<tiles, kThreads>>>(in, offsets, length, cuts, out, tile_carries, op, identity);
  fix_up<<<tiles, 32>>>(offsets, cuts, tile_carries, out, op, identity);
}

}  // namespace segmented_reduce
