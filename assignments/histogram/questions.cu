// The kernels that answers.toml asks about. Read them, and work out your answers on paper. Do not change this file.
// Every array begins at an address that is a multiple of 256.
#include <spanlab/array_of.cuh>

// Counts into 8 copies of a table with 48 bins, and leaves it to the caller to add up the copies.
// It is launched as one block of 384 threads, with one thread for each byte. Every byte is 5.
__global__ void eight_copies(const unsigned char* in, unsigned* out) {
  __shared__ unsigned copies[8 * 48];
  const unsigned t = threadIdx.x;
  copies[t] = 0;
  __syncthreads();
  atomicAdd(&copies[t % 8 * 48 + in[t]], 1);
  __syncthreads();
  out[t] = copies[t];
}

// Counts into 64 counters that lie 16 bytes apart. It is launched with one thread for each of 5,120 bytes.
// The values 0 to 63 occur equally often.
__global__ void spaced_counters(const unsigned char* in, unsigned* counters) {
  const unsigned word = 4 * in[blockIdx.x * blockDim.x + threadIdx.x];
  atomicAdd(&counters[word], 1);
}

int main() {
  const auto zero = [](unsigned) { return 0; };
  const auto* const fives = spanlab::array_of<unsigned char>(384, [](unsigned) { return 5; });
  const auto* const mixed = spanlab::array_of<unsigned char>(5120, [](unsigned i) { return i % 64; });
  auto* const copies = spanlab::array_of<unsigned>(384, zero);
  auto* const counters = spanlab::array_of<unsigned>(256, zero);
  eight_copies<<<1, 384>>>(fives, copies);
  spaced_counters<<<20, 256>>>(mixed, counters);
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
