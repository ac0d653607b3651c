// Offsets from lengths. A segment ends at the sum of the lengths up to its own, and the next begins there: so the
// offsets are a zero, followed by the inclusive scan of the lengths. Work O(m), in one pass.
#pragma once

#include <cub/device/device_scan.cuh>

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

inline void offsets(const std::uint32_t* lengths, std::size_t m, std::uint32_t* offsets,
                    spanlab::Workspace& workspace) {
  cudaMemsetAsync(offsets, 0, sizeof(std::uint32_t));
  if (m == 0) return;
  const auto count = static_cast<std::uint32_t>(m);
  std::size_t bytes = 0;  // the first call only says how much scratch memory the second needs
  cub::DeviceScan::InclusiveSum(nullptr, bytes, lengths, offsets + 1, count);
  cub::DeviceScan::InclusiveSum(workspace.alloc<char>(bytes), bytes, lengths, offsets + 1, count);
}

}  // namespace segmented_reduce
