#include "timing/floor.hpp"

#include <algorithm>
#include <vector>

namespace spanlab::timing {
namespace {

constexpr unsigned block_threads = 512;

/// Lengths are in 16-byte vectors.
struct Streams {
  const uint4* in;
  std::size_t in_length;
  uint4* out;
  std::size_t out_length;
};

__device__ unsigned sink;

/// Copies as much as both have, then reads or writes the rest. A block takes every gridDim.x-th tile.
template <unsigned items>
__global__ void __launch_bounds__(block_threads) move_vectors(Streams streams) {
  constexpr std::size_t tile = std::size_t{items} * block_threads;
  const std::size_t length = streams.in_length > streams.out_length ? streams.in_length : streams.out_length;
  unsigned seen = 0;
  for (std::size_t first = blockIdx.x * tile + threadIdx.x; first < length; first += gridDim.x * tile) {
    uint4 values[items];
#pragma unroll
    for (unsigned item = 0; item < items; ++item) {
      const std::size_t i = first + item * block_threads;
      values[item] = i < streams.in_length ? streams.in[i] : uint4{};
    }
#pragma unroll
    for (unsigned item = 0; item < items; ++item) {
      const std::size_t i = first + item * block_threads;
      if (i < streams.out_length) streams.out[i] = values[item];
      seen |= values[item].x | values[item].y | values[item].z | values[item].w;
    }
  }
  // Poison never has every bit set. The compiler cannot know that, so it keeps the loads.
  if (seen == ~0U) sink = seen;
}

constexpr unsigned chains = 8;
constexpr unsigned chain_steps = 32;

/// Each round has so many multiply-adds that the loop's own instructions hardly count.
__global__ void __launch_bounds__(block_threads) multiply_add(float factor, float addend, unsigned rounds) {
  float values[chains];
#pragma unroll
  for (unsigned chain = 0; chain < chains; ++chain) values[chain] = static_cast<float>(threadIdx.x + chain);
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (unsigned step = 0; step < chains * chain_steps; ++step) {
      values[step % chains] = fmaf(values[step % chains], factor, addend);
    }
  }
  float sum = 0;
#pragma unroll
  for (const float value : values) sum += value;
  if (sum < 0) sink = 1;  // never, but it keeps the arithmetic
}

enum class Grid : std::uint8_t { block_per_tile, resident };

template <unsigned items>
Workload moving(const Streams& streams, Grid grid) {
  std::size_t blocks = std::max(streams.in_length, streams.out_length) / (items * block_threads) + 1;
  if (grid == Grid::resident) {
    int per_multiprocessor = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_multiprocessor, move_vectors<items>, block_threads, 0));
    blocks = std::min(blocks, per_multiprocessor * device_attribute(cudaDevAttrMultiProcessorCount));
  }
  return {.run = [=] { move_vectors<items><<<blocks, block_threads>>>(streams); }};
}

std::size_t whole_vectors(std::size_t bytes) { return (bytes + sizeof(uint4) - 1) / sizeof(uint4) * sizeof(uint4); }

}  // namespace

void enqueue_read(const DeviceBuffer& buffer) {
  const Streams streams{static_cast<const uint4*>(buffer.data()), buffer.size() / sizeof(uint4), nullptr, 0};
  moving<4>(streams, Grid::block_per_tile).run();
}

Measurement measure_arithmetic(const Timer& timer, std::size_t operations, Hold hold) {
  // Many short blocks keep every multiprocessor busy to the end.
  constexpr std::size_t blocks_a_multiprocessor = 64;
  const std::size_t block_rounds = operations / (std::size_t{2} * block_threads * chains * chain_steps);
  const std::size_t rounds =
      block_rounds / (blocks_a_multiprocessor * device_attribute(cudaDevAttrMultiProcessorCount)) + 1;
  const std::size_t blocks = std::max<std::size_t>(block_rounds / rounds, 1);
  return timer.measure({.run = [=] { multiply_add<<<blocks, block_threads>>>(0.5F, 1, rounds); }}, hold);
}

Measurement measure_floor(const Timer& timer, std::size_t bytes_read, std::size_t bytes_written, Hold hold) {
  const DeviceBuffer in(whole_vectors(bytes_read));
  const DeviceBuffer out(whole_vectors(bytes_written));
  in.poison();
  const Streams streams{static_cast<const uint4*>(in.data()), in.size() / sizeof(uint4),
                        static_cast<uint4*>(out.data()), out.size() / sizeof(uint4)};

  std::vector<Workload> ways = {moving<1>(streams, Grid::block_per_tile), moving<2>(streams, Grid::block_per_tile),
                                moving<4>(streams, Grid::block_per_tile), moving<4>(streams, Grid::resident),
                                moving<8>(streams, Grid::resident)};
  if (in.size() == out.size()) {
    ways.push_back(
        {.run = [&] { check(cudaMemcpyAsync(out.data(), in.data(), in.size(), cudaMemcpyDeviceToDevice)); }});
  }
  std::vector<Measurement> measurements;
  measurements.reserve(ways.size());
  for (const Workload& way : ways) measurements.push_back(timer.measure(way, hold));
  return std::ranges::min(measurements, {}, [](const Measurement& each) { return each.summary.median_us; });
}

}  // namespace spanlab::timing
