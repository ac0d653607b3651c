/// @file
/// CUB's DeviceSegmentedReduce, which gives each segment a block.
#include <cub/device/device_segmented_reduce.cuh>

#include <spanlab/peers.cuh>

#include "driver.cuh"

namespace {

template <class T, class Op>
void segmented_sum(const T* in, std::size_t, const std::uint32_t* offsets, std::size_t m, T* out, Op, T,
                   spanlab::Workspace& workspace) {
  static_assert(spanlab::is_sum<Op>);
  spanlab::run_cub(workspace, [&](void* scratch, std::size_t& bytes) {
    cub::DeviceSegmentedReduce::Sum(scratch, bytes, in, out, static_cast<int>(m), offsets, offsets + 1);
  });
}

}  // namespace

SPANLAB_DEFINE_PEER(cub_segmented, segmented_sum, reduce, Counted<ops::Add>)
