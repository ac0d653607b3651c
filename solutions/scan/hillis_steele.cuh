// Hillis-Steele: after the level with distance d, element i holds the 2d inputs that end at i.
// Work n log n, span log n. Every level reads and writes the whole array.
#pragma once

#include <spanlab/assignment.cuh>

namespace scan {

constexpr unsigned block_size = 256;

template <class T, class Op>
__global__ void double_reach(const T* from, T* to, std::size_t n, std::size_t distance, Op op) {
  const std::size_t i = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (i >= n) return;
  T value = from[i];
  if (i >= distance) value = op(from[i - distance], value);
  to[i] = value;
}

template <class T, class Op>
void hillis_steele(const T* in, T* out, std::size_t n, Op op, T /*identity*/, spanlab::Workspace& workspace) {
  if (n == 0) return;
  int levels = 1;
  while ((std::size_t{1} << levels) < n) ++levels;

  // A level cannot work in place, so two buffers take turns, in the order that makes `out` the last.
  T* const buffers[] = {out, workspace.alloc<T>(n)};
  const auto blocks = static_cast<unsigned>((n + block_size - 1) / block_size);
  const T* from = in;
  for (int level = 0; level < levels; ++level) {
    T* to = buffers[(levels - 1 - level) % 2];
    double_reach<<<blocks, block_size>>>(from, to, n, std::size_t{1} << level, op);
    from = to;
  }
}

}  // namespace scan
