// The kernels that answers.toml asks about. Read them, and work out your answers on paper. Do not change this file.
// No input is 0, so every call of op counts as work.
#include <spanlab/array_of.cuh>
#include <spanlab/driver.cuh>

using Add = spanlab::Counted<spanlab::ops::Add>;  // a + b. The emulator counts each call as work

// Each warp scans its own 32 values. It is launched as one block of 96 threads.
__global__ void two_chains(unsigned* data, Add op) {
  constexpr unsigned all_lanes = 0xffffffffU;
  const unsigned lane = threadIdx.x % 32;
  unsigned value = data[threadIdx.x];
  for (unsigned turn = 1; turn < 16; ++turn) {
    const unsigned neighbour = __shfl_up_sync(all_lanes, value, 1);
    if (lane % 16 == turn) value = op(neighbour, value);
  }
  const unsigned first_half = __shfl_sync(all_lanes, value, 15);
  if (lane >= 16) value = op(first_half, value);
  data[threadIdx.x] = value;
}

// Thread t applies op t / 4 times. It is launched as one block of 128 threads.
__global__ void uneven_loop(unsigned* data, Add op) {
  const unsigned own = data[threadIdx.x];
  unsigned total = own;
#pragma unroll 1  // the compiler keeps the loop as it is written
  for (unsigned turn = 0; turn < threadIdx.x / 4; ++turn) total = op(total, own);
  data[threadIdx.x] = total;
}

int main() {
  auto* const data = spanlab::array_of<unsigned>(128, [](unsigned) { return 1U; });
  two_chains<<<1, 96>>>(data, Add{});
  uneven_loop<<<1, 128>>>(data, Add{});
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
