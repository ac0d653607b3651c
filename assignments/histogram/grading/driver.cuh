/// @file
/// How the kit calls a histogram.
#pragma once

#include <spanlab/driver.cuh>

namespace spanlab::driver {

template <class Task, class Op>
void bytes(const Call& call) {
  const std::size_t n = call.scalars[0];
  Task::on_host(call.buffer<const std::uint8_t>(0), n, call.buffer<std::uint32_t>(1), *call.workspace);
}

template <class Task, class Op>
void general(const Call& call) {
  using T = Op::Value;
  const std::size_t n = call.scalars[0];
  const std::size_t bin_count = call.scalars[1];
  Task::on_host(call.buffer<const std::uint32_t>(0), call.buffer<const T>(1), n, call.buffer<T>(2), bin_count, Op{},
                T{Op::identity}, *call.workspace);
}

}  // namespace spanlab::driver
