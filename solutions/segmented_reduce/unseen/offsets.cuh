// The first offset is 0, and CUB's inclusive sum of the lengths gives the rest.
#pragma once

#include <cub/device/device_scan.cuh>

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

inline void offsets(const std::uint32_t* lengths, std::size_t m, std::uint32_t* offsets,
                    spanlab::Workspace& workspace) {
  cudaMemset(offsets, 0, sizeof(std::uint32_t));
  if (m == 0) return;
  const int count = static_cast<int>(m);
  std::size_t temp_bytes = 0;
  cub::DeviceScan::InclusiveSum(nullptr, temp_bytes, lengths, offsets + 1, count);
  void* temp = workspace.alloc<char>(temp_bytes);
  cub::DeviceScan::InclusiveSum(temp, temp_bytes, lengths, offsets + 1, count);
}

}  // namespace segmented_reduce
