/// @file
/// How the kit calls a segmented reduce, and the task that makes its offsets.
#pragma once

#include <spanlab/driver.cuh>

namespace spanlab::driver {

template <class Task, class Op>
void offsets(const Call& call) {
  const std::size_t m = call.scalars[0];
  Task::on_host(call.buffer<const std::uint32_t>(0), m, call.buffer<std::uint32_t>(1), *call.workspace);
}

template <class Task, class Op>
void reduce(const Call& call) {
  using T = Op::Value;
  const std::size_t n = call.scalars[0];
  const std::size_t m = call.scalars[1];
  Task::on_host(call.buffer<const T>(0), n, call.buffer<const std::uint32_t>(1), m, call.buffer<T>(2), Op{},
                T{Op::identity}, *call.workspace);
}

}  // namespace spanlab::driver
