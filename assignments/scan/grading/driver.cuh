/// @file
/// How the kit calls a scan.
#pragma once

#include <spanlab/driver.cuh>

namespace spanlab::driver {

template <class Task, class Op>
void inclusive(const Call& call) {
  using T = typename Op::Value;
  const std::size_t n = call.scalars[0];
  Task::on_host(call.buffer<const T>(0), call.buffer<T>(1), n, Op{}, T{Op::identity}, *call.workspace);
}

template <class Task, class Op>
void exclusive(const Call& call) {
  inclusive<Task, Op>(call);  // only the answer differs
}

}  // namespace spanlab::driver
