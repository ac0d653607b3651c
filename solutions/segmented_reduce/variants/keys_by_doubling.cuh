// task: segmented_reduce/keys
// expect: passed
// No library: doubling spreads each key from its first element, and a second doubling scans the values by key.
#pragma once

#include <utility>

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

constexpr unsigned threads = 256;

__device__ std::size_t thread_index() { return std::size_t{blockIdx.x} * threads + threadIdx.x; }

__global__ void mark(const std::uint32_t* offsets, std::size_t m, std::uint32_t* key_of) {
  const std::size_t s = thread_index();
  if (s < m && offsets[s] < offsets[s + 1]) key_of[offsets[s]] = s;
}

__global__ void spread(const std::uint32_t* from, std::uint32_t* to, std::size_t n, std::size_t distance) {
  const std::size_t i = thread_index();
  if (i < n) to[i] = i < distance ? from[i] : max(from[i - distance], from[i]);
}

template <class T, class Op>
__global__ void join(const std::uint32_t* key_of, const T* from, T* to, std::size_t n, std::size_t distance, Op op) {
  const std::size_t i = thread_index();
  if (i < n) to[i] = i >= distance && key_of[i - distance] == key_of[i] ? op(from[i - distance], from[i]) : from[i];
}

template <class T>
__global__ void collect(const T* sums, const std::uint32_t* offsets, std::size_t m, T* out, T identity) {
  const std::size_t s = thread_index();
  if (s < m) out[s] = offsets[s] < offsets[s + 1] ? sums[offsets[s + 1] - 1] : identity;
}

template <class T, class Op>
void keys(const T* in, std::size_t n, const std::uint32_t* offsets, std::size_t m, T* out, Op op, T identity,
          spanlab::Workspace& workspace) {
  auto* key_of = workspace.alloc<std::uint32_t>(n);
  auto* spare = workspace.alloc<std::uint32_t>(n);
  cudaMemset(key_of, 0, n * sizeof(*key_of));
  mark<<<m / threads + 1, threads>>>(offsets, m, key_of);
  for (std::size_t distance = 1; distance < n; distance *= 2) {
    spread<<<n / threads + 1, threads>>>(key_of, spare, n, distance);
    std::swap(key_of, spare);
  }
  T* next = workspace.alloc<T>(n);
  T* later = workspace.alloc<T>(n);
  for (std::size_t distance = 1; distance < n; distance *= 2) {
    join<<<n / threads + 1, threads>>>(key_of, in, next, n, distance, op);
    in = next;
    std::swap(next, later);
  }
  collect<<<m / threads + 1, threads>>>(in, offsets, m, out, identity);
}

}  // namespace segmented_reduce
