// The emulator's side of benchmarks/emulator_speed: the textbook product of square matrices, through tiles in shared
// memory. tiled_product_opencl.cpp has the same kernel. Usage: tiled_product LOG2_MULTIPLICATIONS
#include "tiled_product.hpp"

__global__ void tiled_product(const float* a, const float* b, float* c, unsigned side) {
  __shared__ float a_tile[tile_side][tile_side];
  __shared__ float b_tile[tile_side][tile_side];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const unsigned column = blockIdx.x * tile_side + x;
  const unsigned row = blockIdx.y * tile_side + y;
  float sum = 0;
  for (unsigned first = 0; first < side; first += tile_side) {
    a_tile[y][x] = a[row * side + first + x];
    b_tile[y][x] = b[(first + y) * side + column];
    __syncthreads();
    for (unsigned k = 0; k < tile_side; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[row * side + column] = sum;
}

int main(int argc, char** argv) {
  Matrices host(argc, argv);
  float* a = nullptr;
  float* b = nullptr;
  float* c = nullptr;
  for (float** matrix : {&a, &b, &c}) cudaMalloc(matrix, host.bytes);
  cudaMemcpy(a, host.a.data(), host.bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(b, host.b.data(), host.bytes, cudaMemcpyHostToDevice);
  const auto side = static_cast<unsigned>(host.side);
  tiled_product<<<dim3(side / tile_side, side / tile_side), dim3(tile_side, tile_side)>>>(a, b, c, side);
  cudaMemcpy(host.c.data(), c, host.bytes, cudaMemcpyDeviceToHost);
  return host.is_product() ? 0 : 1;
}
