/// @file
/// How the kit calls a transpose and a product.
#pragma once

#include <spanlab/driver.cuh>

namespace spanlab::driver {

template <class Task, class Op>
void transposed(const Call& call) {
  const std::size_t m = call.scalars[0];
  const std::size_t n = call.scalars[1];
  Task::on_host(call.buffer<const float>(0), call.buffer<float>(1), m, n, *call.workspace);
}

template <class Task, class Op>
void product(const Call& call) {
  const std::size_t m = call.scalars[0];
  const std::size_t n = call.scalars[1];
  const std::size_t k = call.scalars[2];
  Task::on_host(call.buffer<const float>(0), call.buffer<const float>(1), call.buffer<float>(2), m, n, k,
                *call.workspace);
}

}  // namespace spanlab::driver
