// task: segmented_reduce/merge_path
// expect: passed
// Another even split: a thread takes 32 values, and a tree of such shares serves the segments that are longer.
#pragma once

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

constexpr std::size_t share = 32;
constexpr unsigned most_levels = 7;

/// Level k holds the total of each aligned stretch of 32^k values, whatever segments they are in.
template <class T>
struct Levels {
  const T* totals[most_levels];
};

template <class T, class Op>
__global__ void fold_shares(const T* from, T* to, std::size_t count, Op op) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  T total = from[i * share];
  for (std::size_t k = 1; k < share; ++k) total = op(total, from[i * share + k]);
  to[i] = total;
}

template <class T, class Op>
__global__ void fold_segments(Levels<T> levels, const std::uint32_t* offsets, std::size_t m, T* out, Op op,
                              T identity) {
  const std::size_t s = blockIdx.x * blockDim.x + threadIdx.x;
  if (s >= m) return;
  std::size_t begin = offsets[s];
  std::size_t end = offsets[s + 1];
  T left = identity;
  T right = identity;
  for (unsigned level = 0; begin < end; ++level, begin /= share, end /= share) {
    while (begin < end && begin % share != 0) left = op(left, levels.totals[level][begin++]);
    while (begin < end && end % share != 0) right = op(levels.totals[level][--end], right);
  }
  out[s] = op(left, right);
}

template <class T, class Op>
void merge_path(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
                spanlab::Workspace& workspace) {
  Levels<T> levels{{in}};
  for (unsigned level = 1; (n /= share) > 0; ++level) {
    T* const totals = workspace.alloc<T>(n);
    fold_shares<<<n / 128 + 1, 128>>>(levels.totals[level - 1], totals, n, op);
    levels.totals[level] = totals;
  }
  fold_segments<<<m / 128 + 1, 128>>>(levels, offsets, m, out, op, identity);
}

}  // namespace segmented_reduce
