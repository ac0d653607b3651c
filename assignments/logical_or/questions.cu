// The kernels that answers.toml asks about. Read them, and work out your answers on paper. Do not change this file.
// Every array begins at an address that is a multiple of 256.
#include <spanlab/array_of.cuh>

// It is launched with one thread for each of 6,144 bools. in[i] is true if i is a multiple of 4, and false otherwise.
__global__ void six_flags(const bool* in, int* flags) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (in[i]) flags[i % 6] = 1;
}

// Finds the largest of each run of 16 bytes. It is launched with 512 threads, for 8,192 bytes.
__global__ void byte_by_byte(const unsigned char* in, unsigned char* largest) {
  const unsigned run = blockIdx.x * blockDim.x + threadIdx.x;
  int most = 0;
  for (unsigned i = 16 * run; i < 16 * run + 16; ++i) most = max(most, in[i]);
  largest[run] = most;
}

int main() {
  const auto zero = [](unsigned) { return 0; };
  const auto* const bools = spanlab::array_of<bool>(6144, [](unsigned i) { return i % 4 == 0; });
  const auto* const bytes = spanlab::array_of<unsigned char>(8192, zero);
  auto* const flags = spanlab::array_of<int>(6, zero);
  auto* const largest = spanlab::array_of<unsigned char>(512, zero);
  six_flags<<<24, 256>>>(bools, flags);
  byte_by_byte<<<2, 256>>>(bytes, largest);
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
