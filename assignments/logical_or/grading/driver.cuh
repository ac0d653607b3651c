/// @file
/// How the kit calls a logical OR.
#pragma once

#include <spanlab/driver.cuh>

namespace spanlab::driver {

template <class Task, class Op>
void any(const Call& call) {
  const std::size_t n = call.scalars[0];
  Task::on_host(call.buffer<const bool>(0), n, call.buffer<int>(1), *call.workspace);
}

}  // namespace spanlab::driver
