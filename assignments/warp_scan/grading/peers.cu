/// @file
/// CUB's WarpScan and the three forms of its BlockScan, called from the same kernel as the tasks.
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_scan.cuh>

#include <spanlab/peers.cuh>

#include "driver.cuh"

namespace {

using Add = spanlab::Counted<spanlab::ops::Add>;

template <class T>
__device__ T warp_sum(T x, Add, T) {
  using Scan = cub::WarpScan<T>;
  constexpr unsigned warp_threads = 32;
  __shared__ typename Scan::TempStorage storage[spanlab::driver::max_block_threads / warp_threads];
  Scan(storage[threadIdx.x / warp_threads]).InclusiveSum(x, x);
  return x;
}

template <cub::BlockScanAlgorithm Algorithm, unsigned Threads>
struct BlockSum {
  template <class T>
  static __device__ T on_device(T x, Add, T) {
    using Scan = cub::BlockScan<T, Threads, Algorithm>;
    __shared__ typename Scan::TempStorage storage;
    Scan(storage).InclusiveSum(x, x);
    __syncthreads();  // before the next call uses the storage
    return x;
  }
};

/// BlockScan is compiled for one block size, so the host picks the kernel. False for a size that no bench has.
template <cub::BlockScanAlgorithm Algorithm, unsigned... Sizes>
bool call_at_size(const spanlab::Call& call) {
  using namespace spanlab::driver;
  const unsigned threads = Shape::of(call).threads;
  return ((threads == Sizes && (launch_scans<BlockSum<Algorithm, Sizes>, Add, false, Sizes>(call), true)) || ...);
}

template <cub::BlockScanAlgorithm Algorithm>
bool call_block_sum(const spanlab::Call& call) {
  return __builtin_strcmp(call.op, Add::name) == 0 && call_at_size<Algorithm, 128, 256, 1024>(call);
}

const bool listed = spanlab::add_peer({"cub", "block", call_block_sum<cub::BLOCK_SCAN_RAKING>}) &&
                    spanlab::add_peer({"cub_memoize", "block", call_block_sum<cub::BLOCK_SCAN_RAKING_MEMOIZE>}) &&
                    spanlab::add_peer({"cub_warp_scans", "block", call_block_sum<cub::BLOCK_SCAN_WARP_SCANS>});

}  // namespace

SPANLAB_DEFINE_PEER(cub, warp_sum, warp, Counted<ops::Add>)
