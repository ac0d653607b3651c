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

template <class Task, class Op>
void compacted(const Call& call) {
  const std::size_t n = call.scalars[0];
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
