// task: histogram/general_sorted
// expect: passed
// No library: a merge sort in which each pair finds its own rank, and a tree over the sorted values for the totals.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

constexpr unsigned threads = 256;

__device__ std::size_t thread_index() { return std::size_t{blockIdx.x} * threads + threadIdx.x; }

/// The first place from `low` to `high` whose key is `key` or more.
__device__ unsigned first_from(const std::uint32_t* keys, unsigned low, unsigned high, std::uint64_t key) {
  while (low < high) {
    const unsigned middle = (low + high) / 2;
    if (keys[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// Merges sorted runs of `width`, eight at a time.
template <class T>
__global__ void merge(const std::uint32_t* keys, const T* values, std::uint32_t* new_keys, T* new_values, unsigned n,
                      unsigned width) {
  const unsigned i = thread_index();
  if (i >= n) return;
  const unsigned own = i / width * width;
  const unsigned first = i / (8 * width) * (8 * width);
  unsigned place = first + i - own;
  for (unsigned run = first; run < min(n, first + 8 * width); run += width) {
    if (run != own) place += first_from(keys, run, min(n, run + width), std::uint64_t{keys[i]} + (run < own)) - run;
  }
  new_keys[place] = keys[i];
  new_values[place] = values[i];
}

/// Node k joins nodes 2k and 2k + 1, and the leaves begin at n.
template <class T, class Op>
__global__ void grow(T* tree, unsigned first, unsigned end, Op op) {
  const std::size_t node = first + thread_index();
  if (node < end) tree[node] = op(tree[2 * node], tree[2 * node + 1]);
}

template <class T, class Op>
__global__ void gather(const std::uint32_t* keys, const T* tree, unsigned n, T* bins, std::size_t bin_count, Op op,
                       T identity) {
  const std::size_t bin = thread_index();
  if (bin >= bin_count) return;
  T total = identity;
  unsigned low = n + first_from(keys, 0, n, bin);
  for (unsigned high = n + first_from(keys, low - n, n, bin + 1); low < high; low /= 2, high /= 2) {
    if (low % 2 == 1) total = op(total, tree[low++]);
    if (high % 2 == 1) total = op(total, tree[--high]);
  }
  bins[bin] = total;
}

template <class T, class Op>
void general_sorted(const std::uint32_t* indices, const T* values, std::size_t n, T* bins, std::size_t bin_count, Op op,
                    T identity, spanlab::Workspace& workspace) {
  for (unsigned width = 1; width < n; width *= 8) {
    auto* const new_indices = workspace.alloc<std::uint32_t>(n);
    T* const new_values = workspace.alloc<T>(n);
    merge<<<n / threads + 1, threads>>>(indices, values, new_indices, new_values, n, width);
    indices = new_indices;
    values = new_values;
  }
  T* const tree = workspace.alloc<T>(2 * n);
  cudaMemcpy(tree + n, values, n * sizeof(T), cudaMemcpyDeviceToDevice);
  for (unsigned end = n; end > 1; end = (end + 1) / 2)
    grow<<<end / threads + 1, threads>>>(tree, (end + 1) / 2, end, op);
  gather<<<bin_count / threads + 1, threads>>>(indices, tree, n, bins, bin_count, op, identity);
}

}  // namespace histogram
