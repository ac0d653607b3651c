// The kernels that answers.toml asks about. Read them, and work out your answers on paper. Do not change this file.
// No input is 0, so every call of op counts as work.
#include <spanlab/array_of.cuh>
#include <spanlab/driver.cuh>

using Add = spanlab::Counted<spanlab::ops::Add>;  // a + b. The emulator counts each call as work

// Scans 729 values in place. It is launched as one block of 729 threads.
__global__ void tripling(unsigned* data, Add op) {
  const unsigned i = threadIdx.x;
  for (unsigned d = 1; d < 729; d *= 3) {
    unsigned total = data[i];
    if (i >= d) total = op(data[i - d], total);
    if (i >= 2 * d) total = op(data[i - 2 * d], total);
    __syncthreads();
    data[i] = total;
    __syncthreads();
  }
}

// Scans 800 values in place, as 20 runs of 40. It is launched as one block, with one thread for each run.
__global__ void by_runs(unsigned* data, Add op) {
  constexpr unsigned runs = 20;
  constexpr unsigned length = 40;
  const unsigned first = threadIdx.x * length;
  for (unsigned i = first + 1; i < first + length; ++i) data[i] = op(data[i - 1], data[i]);
  __syncthreads();
  if (threadIdx.x == 0) {
    for (unsigned last = 2 * length - 1; last < runs * length; last += length) {
      data[last] = op(data[last - length], data[last]);
    }
  }
  __syncthreads();
  if (threadIdx.x > 0) {
    for (unsigned i = first; i < first + length - 1; ++i) data[i] = op(data[first - 1], data[i]);
  }
}

int main() {
  const auto one = [](unsigned) { return 1U; };
  auto* const first = spanlab::array_of<unsigned>(729, one);
  auto* const second = spanlab::array_of<unsigned>(800, one);
  tripling<<<1, 729>>>(first, Add{});
  by_runs<<<1, 20>>>(second, Add{});
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
