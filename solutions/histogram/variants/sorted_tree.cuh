// task: histogram/general_sorted
// expect: passed
// Only the sort is the library's. A tree then gathers each run's total at its first element.
#pragma once

#include <cub/device/device_radix_sort.cuh>

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr unsigned threads = 128;

__device__ std::size_t thread_index() { return std::size_t{blockIdx.x} * threads + threadIdx.x; }

template <class T>
__global__ void start(T* bins, std::size_t bin_count, T identity) {
  if (thread_index() < bin_count) bins[thread_index()] = identity;
}

/// Joins neighbouring stretches of `width` elements, where a run crosses from one to the other.
template <class T, class Op>
__global__ void join(const std::uint32_t* keys, T* values, std::size_t n, std::size_t width, Op op) {
  const std::size_t seam = (2 * thread_index() + 1) * width;
  if (seam >= n || keys[seam - 1] != keys[seam]) return;
  std::size_t head = seam - 1;
  for (std::size_t step = width / 2; step > 0; step /= 2) {
    if (keys[head - step] == keys[seam]) head -= step;
  }
  values[head] = op(values[head], values[seam]);
}

template <class T>
__global__ void deliver(const std::uint32_t* keys, const T* values, std::size_t n, T* bins, std::size_t bin_count) {
  const std::size_t i = thread_index();
  if (i < n && keys[i] < bin_count && (i == 0 || keys[i - 1] != keys[i])) bins[keys[i]] = values[i];
}

template <class T, class Op>
void general_sorted(const std::uint32_t* indices, const T* values, std::size_t n, T* bins, std::size_t bin_count, Op op,
                    T identity, spanlab::Workspace& workspace) {
  start<<<bin_count / threads + 1, threads>>>(bins, bin_count, identity);
  auto* const keys = workspace.alloc<std::uint32_t>(n);
  T* const sorted = workspace.alloc<T>(n);
  const int count = static_cast<int>(n);
  std::size_t bytes = 0;
  cub::DeviceRadixSort::SortPairs(nullptr, bytes, indices, keys, values, sorted, count);
  cub::DeviceRadixSort::SortPairs(workspace.alloc<char>(bytes), bytes, indices, keys, values, sorted, count);
  for (std::size_t width = 1; width < n; width *= 2) {
    join<<<n / (2 * width * threads) + 1, threads>>>(keys, sorted, n, width, op);
  }
  deliver<<<n / threads + 1, threads>>>(keys, sorted, n, bins, bin_count);
}

}  // namespace histogram
