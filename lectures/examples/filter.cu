// Lecture 9: runs the three kernels of filter.cuh. The argument `early-return` makes a mistake at the ragged edge.
#include "filter.cuh"

#include "example.cuh"

using filter::taps;
using filter::threads;
using filter::Weights;

__global__ void returns_early(const float* in, Weights weights, float* out, unsigned n) {
  __shared__ float tile[threads + taps - 1];
  const unsigned first = blockIdx.x * threads;
  if (first + threadIdx.x >= n) return;
  filter::load(in, n, first, tile, threads + taps - 1);
  float sum = 0;
  for (unsigned j = 0; j < taps; ++j) sum += weights.at[j] * tile[threadIdx.x + j];
  out[first + threadIdx.x] = sum;
}

/// The inputs and the weights are small whole numbers, so no sum is rounded.
bool is_right(const filter::Version& version, unsigned n) {
  const Managed<float> in(n);
  const Managed<float> out(n);
  Weights weights{};
  for (unsigned i = 0; i < n; ++i) in[i] = static_cast<float>(i % 11);
  for (unsigned j = 0; j < taps; ++j) weights.at[j] = static_cast<float>(j + 1);
  version.launch(in.data(), weights, out.data(), n);
  finish();
  for (unsigned i = 0; i < n; ++i) {
    for (unsigned j = 0; j < taps && i + j < n; ++j) out[i] -= weights.at[j] * in[i + j];
    if (out[i] != 0) return false;
  }
  return true;
}

int main(int argc, char** argv) {
  if (asked_for("early-return", argc, argv)) return is_right({"", returns_early, threads}, 100) ? 0 : 1;
  for (const filter::Version& version : filter::versions) {
    if (!is_right(version, 8960)) return 1;
  }
}
