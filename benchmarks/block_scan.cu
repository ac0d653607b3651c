// The emulator's side of benchmarks/emulator_speed: every block scans 256 elements in shared memory.
// block_scan_opencl.cpp has the same kernel. Usage: block_scan LOG2_N
#include <vector>

#include "block_scan.hpp"

__global__ void block_scan(const unsigned* in, unsigned* out) {
  __shared__ unsigned tile[tile_size];
  const unsigned t = threadIdx.x;
  const unsigned i = blockIdx.x * tile_size + t;
  tile[t] = in[i];
  __syncthreads();
  for (unsigned d = 1; d < tile_size; d *= 2) {
    const unsigned sum = t >= d ? tile[t - d] + tile[t] : tile[t];
    __syncthreads();
    tile[t] = sum;
    __syncthreads();
  }
  out[i] = tile[t];
}

int main(int argc, char** argv) {
  const std::vector<unsigned> input = make_input(argc, argv);
  std::vector<unsigned> output(input.size());
  const std::size_t bytes = input.size() * sizeof(unsigned);
  unsigned* in = nullptr;
  unsigned* out = nullptr;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemcpy(in, input.data(), bytes, cudaMemcpyHostToDevice);
  block_scan<<<input.size() / tile_size, tile_size>>>(in, out);
  cudaMemcpy(output.data(), out, bytes, cudaMemcpyDeviceToHost);
  return is_scanned(input, output, tile_size) ? 0 : 1;
}
