/// @file
/// How the kit calls a compaction, a sort and a sparse product.
#pragma once

#include <spanlab/driver.cuh>

namespace spanlab::driver {

/// The `keep` of a compaction. Some cases keep the even values and some the odd ones, so no value is safe as padding.
struct HasParity {
  std::uint32_t parity;

  __host__ __device__ bool operator()(std::uint32_t value) const { return value % 2 == parity; }
};

#ifndef SPANLAB_UNCOUNTED
/// The search for hazards wants every element of an output written, but the end of `out` need not be.
template <class T>
__global__ void fill_in_debug_build([[maybe_unused]] T* out, [[maybe_unused]] std::size_t n) {
#ifdef __CUDACC_DEBUG__
  for (std::size_t i = threadIdx.x; i < n; i += blockDim.x) out[i] = ~T{};
#endif
}
#endif

template <class Task, class Op>
void compacted(const Call& call) {
  const std::size_t n = call.scalars[0];
#ifndef SPANLAB_UNCOUNTED
  fill_in_debug_build<<<1, 32>>>(call.buffer<std::uint32_t>(1), n);
#endif
  Task::on_host(call.buffer<const std::uint32_t>(0), n, HasParity{static_cast<std::uint32_t>(call.scalars[1])},
                call.buffer<std::uint32_t>(1), call.buffer<std::uint32_t>(2), *call.workspace);
}

template <class Task, class Op>
void sorted(const Call& call) {
  const std::size_t n = call.scalars[0];
  Task::on_host(call.buffer<const std::uint32_t>(0), call.buffer<const std::uint32_t>(1), n,
                call.buffer<std::uint32_t>(2), call.buffer<std::uint32_t>(3), *call.workspace);
}

template <class Task, class Op>
void product(const Call& call) {
  const std::size_t n = call.scalars[0];
  const std::size_t m = call.scalars[1];
  const std::size_t k = call.scalars[2];
  Task::on_host(call.buffer<const float>(0), call.buffer<const std::uint32_t>(1), n,
                call.buffer<const std::uint32_t>(2), m, call.buffer<const float>(3), k, call.buffer<float>(4),
                *call.workspace);
}

}  // namespace spanlab::driver
