/// @file
/// The hardware's own atomic addition, which the general histograms are timed beside. CUB has no histogram of values.
#include <spanlab/peers.cuh>

#include "driver.cuh"

namespace {

constexpr unsigned block_size = 256;

template <class T>
__global__ void add_values(const std::uint32_t* indices, const T* values, std::size_t n, T* bins,
                           std::size_t bin_count) {
  const std::size_t i = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (i < n && indices[i] < bin_count) atomicAdd(&bins[indices[i]], values[i]);
}

template <class T, class Op>
void atomic_sums(const std::uint32_t* indices, const T* values, std::size_t n, T* bins, std::size_t bin_count, Op, T,
                 spanlab::Workspace&) {
  static_assert(spanlab::is_sum<Op>);
  cudaMemsetAsync(bins, 0, bin_count * sizeof(T));
  add_values<<<n / block_size + 1, block_size>>>(indices, values, n, bins, bin_count);
}

}  // namespace

SPANLAB_DEFINE_PEER(atomic_add, atomic_sums, general, Counted<ops::Add>)
