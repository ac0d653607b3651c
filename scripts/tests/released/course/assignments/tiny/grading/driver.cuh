#pragma once
#include <spanlab/driver.cuh>

namespace spanlab::driver {
template <class Task, class Op>
void twice(const Call& call) {
  Task::on_host(call.buffer<const unsigned>(0), call.buffer<unsigned>(1), std::size_t{call.scalars[0]});
}
}  // namespace spanlab::driver
