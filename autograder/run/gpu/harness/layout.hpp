/// @file
/// Converts an assignment's case to the layout that a harness loads.
#pragma once

#include <algorithm>
#include <stdexcept>

#include <spanlab/grading/compare.hpp>

#include "protocol.hpp"

namespace spanlab::gpu {

inline Layout layout_of(const grading::Spec& spec, const grading::Instance& instance) {
  if (instance.buffers.size() > Call::max_buffers || instance.scalars.size() > Call::max_scalars) {
    throw std::invalid_argument("the input `" + spec.input + "` has more buffers or scalars than a call takes");
  }
  Layout layout{.problem = Text(spec.problem),
                .op = Text(spec.op),
                .floor_read = instance.floor_read,
                .floor_written = instance.floor_written,
                .floor_operations = instance.floor_operations,
                .may_vary = !is_exact(spec, instance)};
  for (const grading::Buffer& buffer : instance.buffers) {
    layout.buffers.at(layout.buffer_count++) = {buffer.bytes.size(), buffer.role == grading::Role::output};
  }
  std::ranges::copy(instance.scalars, layout.scalars.begin());
  return layout;
}

}  // namespace spanlab::gpu
