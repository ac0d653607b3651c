// Contract: launches <= 1
#pragma once

#include <spanlab/assignment.cuh>

namespace plain {

inline void tally(const std::uint8_t* in, std::uint32_t* largest, std::uint32_t* bins, std::size_t n,
                  spanlab::Workspace& workspace) {
  spanlab::not_attempted();
}

}  // namespace plain
