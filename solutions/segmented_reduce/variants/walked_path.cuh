// task: segmented_reduce/merge_path
// expect: passed
// Each thread finds its own cut and walks its steps. The threads' carries are scanned by doubling.
#pragma once

#include <utility>

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

constexpr std::size_t steps = 64;
constexpr unsigned threads = 64;

template <class T, class Op>
__global__ void walk(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out,
                     std::uint32_t* open, T* carries, Op op, T identity) {
  const std::size_t t = blockIdx.x * threads + threadIdx.x;
  if (t * steps >= n + m) return;
  std::size_t s = 0;
  for (std::size_t high = m; s < high;) {
    const std::size_t middle = (s + high) / 2;
    if (offsets[middle + 1] + middle < t * steps) {
      s = middle + 1;
    } else {
      high = middle;
    }
  }
  T total = identity;
  for (std::size_t step = t * steps; step < (t + 1) * steps && s < m; ++step) {
    if (step - s < offsets[s + 1]) {
      total = op(total, in[step - s]);
    } else {
      out[s++] = total;
      total = identity;
    }
  }
  open[t] = s;
  carries[t] = total;
}

template <class T, class Op>
__global__ void double_up(const std::uint32_t* open, const T* from, T* to, std::size_t count, std::size_t d, Op op) {
  const std::size_t t = blockIdx.x * threads + threadIdx.x;
  if (t < count) to[t] = t >= d && open[t - d] == open[t] ? op(from[t - d], from[t]) : from[t];
}

template <class T, class Op>
__global__ void join(const std::uint32_t* open, const T* carries, std::size_t count, T* out, Op op) {
  const std::size_t t = blockIdx.x * threads + threadIdx.x;
  if (t + 1 < count && open[t] != open[t + 1]) out[open[t]] = op(carries[t], out[open[t]]);
}

template <class T, class Op>
void merge_path(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
                spanlab::Workspace& workspace) {
  const std::size_t count = (n + m + steps - 1) / steps;
  const std::size_t blocks = count / threads + 1;
  auto* const open = workspace.alloc<std::uint32_t>(count);
  T* carries = workspace.alloc<T>(count);
  T* spare = workspace.alloc<T>(count);
  walk<<<blocks, threads>>>(in, n, offsets, m, out, open, carries, op, identity);
  for (std::size_t distance = 1; distance < count; distance *= 2) {
    double_up<<<blocks, threads>>>(open, carries, spare, count, distance, op);
    std::swap(carries, spare);
  }
  join<<<blocks, threads>>>(open, carries, count, out, op);
}

}  // namespace segmented_reduce
