/// @file
/// CUB's DeviceScan, which every scan is timed beside.
#include <cub/device/device_scan.cuh>

#include <spanlab/peers.cuh>

#include "driver.cuh"

namespace {

template <class T, class Op>
void inclusive_sum(const T* in, T* out, std::size_t n, Op, T, spanlab::Workspace& workspace) {
  static_assert(spanlab::is_sum<Op>);
  spanlab::run_cub(workspace, [&](void* scratch, std::size_t& bytes) {
    cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, static_cast<std::uint32_t>(n));
  });
}

template <class T, class Op>
void exclusive_sum(const T* in, T* out, std::size_t n, Op, T, spanlab::Workspace& workspace) {
  static_assert(spanlab::is_sum<Op>);
  spanlab::run_cub(workspace, [&](void* scratch, std::size_t& bytes) {
    cub::DeviceScan::ExclusiveSum(scratch, bytes, in, out, static_cast<std::uint32_t>(n));
  });
}

}  // namespace

SPANLAB_DEFINE_PEER(cub, inclusive_sum, inclusive, Counted<ops::Add>, Counted<ops::Add64>, Counted<ops::AddFloat>)
SPANLAB_DEFINE_PEER(cub, exclusive_sum, exclusive, Counted<ops::Add>, Counted<ops::Add64>, Counted<ops::AddFloat>)
