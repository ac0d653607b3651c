// The kernels that answers.toml asks about. Read them, and work out your answers on paper. Do not change this file.
// No input is 0, so every call of op counts as work. Every array begins at an address that is a multiple of 256.
#include <spanlab/array_of.cuh>
#include <spanlab/driver.cuh>

using Add = spanlab::Counted<spanlab::ops::Add>;  // a + b. The emulator counts each call as work

// Row r of a triangle has r + 1 values, so this calls op r times.
__device__ unsigned row_total(const unsigned* triangle, unsigned r, Add op) {
  const unsigned first = r * (r + 1) / 2;
  unsigned total = triangle[first];
#pragma unroll 1  // the compiler keeps the loop as it is written
  for (unsigned i = 1; i <= r; ++i) total = op(total, triangle[first + i]);
  return total;
}

// Each thread takes a short row and a long row of a triangle with 128 rows. It is launched as one block of 64 threads.
__global__ void paired_rows(const unsigned* triangle, unsigned* totals, Add op) {
  const unsigned t = threadIdx.x;
  totals[t] = row_total(triangle, t, op);
  __syncwarp();
  totals[127 - t] = row_total(triangle, 127 - t, op);
}

// Copies 64 segments of 6 values, with one warp for each segment. It is launched as 64 blocks of 32 threads.
__global__ void copy_segments(const unsigned* in, unsigned* out) {
  const unsigned i = 6 * blockIdx.x + threadIdx.x;
  if (threadIdx.x < 6) out[i] = in[i];
}

int main() {
  const auto one = [](unsigned) { return 1U; };
  const auto* const in = spanlab::array_of<unsigned>(128 * 129 / 2, one);
  auto* const out = spanlab::array_of<unsigned>(64 * 6, one);
  paired_rows<<<1, 64>>>(in, out, Add{});
  copy_segments<<<64, 32>>>(in, out);
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
