// The first offset is 0, and the rest are the inclusive scan of the lengths.
#pragma once

#include <thrust/scan.h>
#include <thrust/system/cuda/execution_policy.h>

#include <spanlab/assignment.cuh>

namespace segmented_reduce {

inline void offsets(const std::uint32_t* lengths, std::size_t m, std::uint32_t* offsets,
                    spanlab::Workspace& workspace) {
  cudaMemset(offsets, 0, sizeof(std::uint32_t));
  thrust::inclusive_scan(thrust::cuda::par_nosync(workspace), lengths, lengths + m, offsets + 1);
}

}  // namespace segmented_reduce
