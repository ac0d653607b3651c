/// @file
/// The experiments of lectures 9 and 10, which machine.cu runs. None of these kernels solves a task.
#pragma once

#include <cmath>

#include "../examples/filter.cuh"
#include "experiment.cuh"

namespace spanlab::experiments {

// ---- Lecture 9: arithmetic ----

/// Returns a float between -1 and 1 that looks random.
__host__ __device__ inline float float_at(std::size_t index) {
  return static_cast<float>(scramble(index) >> 8) * 0x1p-23F - 1;
}

__global__ void make_floats(float* out) { out[thread_number()] = float_at(thread_number()); }

inline double teraflops(double multiply_adds, double us) { return 2 * multiply_adds / us / 1e6; }

/// Returns 1 + x + x^2 + ..., by that many multiply-adds.
template <unsigned Degree>
__host__ __device__ float polynomial(float x) {
  float y = 1;
#pragma unroll
  for (unsigned step = 0; step < Degree; ++step) y = fmaf(y, x, 1);
  return y;
}

template <unsigned Degree>
__global__ void evaluate(const float4* in, float4* out) {
  const float4 x = in[thread_number()];
  out[thread_number()] = {polynomial<Degree>(x.x), polynomial<Degree>(x.y), polynomial<Degree>(x.z),
                          polynomial<Degree>(x.w)};
}

/// An element moves 8 bytes, and a multiply-add is 2 operations. So the degree is 4 times the intensity.
template <unsigned... Intensities>
void time_polynomials(const Table& table) {
  constexpr std::size_t n = 1U << 26;
  const Array<float4> in(n / 4);
  const Array<float4> out(n / 4);
  make_floats<<<blocks_for(n), block_size>>>(&in.data()->x);
  const auto put = [&](unsigned intensity, auto kernel, float last) {
    const double us = microseconds({.run = [&] { kernel<<<blocks_for(n / 4), block_size>>>(in.data(), out.data()); },
                                    .verify = [&] { return out.at(n / 4 - 1).w == last; }});
    table.put(intensity, "µs", us);
    table.put(intensity, "TFLOP/s", teraflops(4.0 * intensity * n, us));
  };
  (put(Intensities, evaluate<4 * Intensities>, polynomial<4 * Intensities>(float_at(n - 1))), ...);
}

inline void roofline(const Table& table) { time_polynomials<1, 2, 4, 8, 16, 32, 64, 128>(table); }

inline void filters(const Table& table) {
  constexpr unsigned n = 1U << 26;
  constexpr unsigned checked = n - 200;
  const Array<float> in(n);
  const Array<float> out(n);
  make_floats<<<blocks_for(n), block_size>>>(in.data());
  filter::Weights weights{};
  float expected = 0;
  for (unsigned j = 0; j < filter::taps; ++j) {
    weights.at[j] = float_at(j);
    expected += weights.at[j] * float_at(checked + j);
  }
  for (const filter::Version& version : filter::versions) {
    const double us = microseconds({.run = [&] { version.launch(in.data(), weights, out.data(), n); },
                                    .reset = [&] { out.clear(); },
                                    .verify = [&] { return std::abs(out.at(checked) - expected) < 1e-4F; }});
    table.put(version.name, "µs", us);
    table.put(version.name, "TFLOP/s", teraflops(1.0 * filter::taps * n, us));
  }
}

__global__ void keep_computing(float x, unsigned rounds, float* sink) {
  x *= static_cast<float>(threadIdx.x);
  for (unsigned round = 0; round < rounds; ++round) x = polynomial<256>(x * 0.25F);
  if (x == 0) *sink = x;
}

/// One block keeps the lanes of a multiprocessor busy.
inline void waves(const Table& table) {
  const Array<float> sink(1);
  const std::size_t wave = timing::device_attribute(cudaDevAttrMultiProcessorCount);
  for (const std::size_t count : {std::size_t{1}, wave, wave + 1, 2 * wave, 2 * wave + 1, 8 * wave, 8 * wave + 1}) {
    table.put(count, "µs", microseconds({[&] { keep_computing<<<count, 1024>>>(1e-3F, 100, sink.data()); }}));
  }
}

// ---- Lecture 10: the writes of a pass of radix sort ----

constexpr unsigned dealt_bits = 12;  // a tile has 2^12 words

/// Deals each tile out to 2^bits piles, in equal runs. It reads no digit and ranks nothing, so only its writes cost
/// more than a copy's. With `grouped`, neighbouring threads write one run. Without it, they write to different piles.
__global__ void deal(const std::uint32_t* in, std::uint32_t* out, unsigned bits, unsigned pile_size, bool grouped) {
  constexpr unsigned items = (1U << dealt_bits) / block_size;
  const unsigned run_bits = dealt_bits - bits;
  std::uint32_t words[items];
  for (unsigned item = 0; item < items; ++item) {
    words[item] = in[(blockIdx.x << dealt_bits) + item * block_size + threadIdx.x];
  }
  for (unsigned item = 0; item < items; ++item) {
    const unsigned k = item * block_size + threadIdx.x;
    const unsigned pile = grouped ? k >> run_bits : k & ((1U << bits) - 1);
    const unsigned rank = grouped ? k & ((1U << run_bits) - 1) : k >> bits;
    out[pile * pile_size + (blockIdx.x << run_bits) + rank] = words[item];
  }
}

inline void piles(const Table& table) {
  constexpr std::size_t n = 1U << 26;
  constexpr unsigned gap = 37;  // between two piles, so that they begin anywhere in a sector, as real ones do
  const Array<std::uint32_t> in(n);
  const Array<std::uint32_t> out(n + (gap << dealt_bits));
  const double copy = floor_microseconds(4 * n, 4 * n);
  for (const bool grouped : {false, true}) {
    for (const unsigned bits : {1, 2, 4, 6, 8, 11}) {
      const unsigned pile_size = (n >> bits) + gap;
      const double us = microseconds(
          {[&] { deal<<<(n >> dealt_bits), block_size>>>(in.data(), out.data(), bits, pile_size, grouped); }});
      table.put(bits, grouped ? "in runs" : "directly", us / copy);
    }
  }
}

}  // namespace spanlab::experiments
