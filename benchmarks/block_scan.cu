// The emulator's side of benchmarks/emulator_speed: every block scans 256 elements in shared memory.
// block_scan_opencl.cpp has the same kernel. Usage: block_scan LOG2_N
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
  const Arrays host(argc, argv);
  unsigned* in = nullptr;
  unsigned* out = nullptr;
  cudaMalloc(&in, host.bytes);
  cudaMalloc(&out, host.bytes);
  cudaMemcpy(in, host.input, host.bytes, cudaMemcpyHostToDevice);
  block_scan<<<host.n / tile_size, tile_size>>>(in, out);
  cudaMemcpy(host.output, out, host.bytes, cudaMemcpyDeviceToHost);
  return host.is_scanned(tile_size) ? 0 : 1;
}
