/// @file
/// CUB's DeviceHistogram, which every byte histogram is timed beside.
#include <cub/device/device_histogram.cuh>

#include <spanlab/peers.cuh>

#include "driver.cuh"

namespace {

void even_bins(const std::uint8_t* in, std::size_t n, std::uint32_t* bins, spanlab::Workspace& workspace) {
  constexpr int bin_count = 256;
  spanlab::run_cub(workspace, [&](void* scratch, std::size_t& bytes) {
    cub::DeviceHistogram::HistogramEven(scratch, bytes, in, bins, bin_count + 1, 0, bin_count, static_cast<int>(n));
  });
}

}  // namespace

SPANLAB_DEFINE_PEER(cub, even_bins, bytes, NoOperator)
