// Lecture 1: three ways to transpose a matrix. They give one answer, and ask very different things of the memory.
#include "example.cuh"

constexpr unsigned side = 128;
constexpr unsigned tile_side = 32;

// A warp reads part of a row, and writes part of a column.
__global__ void direct(const int* in, int* out) {
  const unsigned column = blockIdx.x * tile_side + threadIdx.x;
  const unsigned row = blockIdx.y * tile_side + threadIdx.y;
  out[column * side + row] = in[row * side + column];
}

// A warp reads and writes parts of rows. It reads a column only in shared memory.
template <unsigned Padding>
__global__ void tiled(const int* in, int* out) {
  __shared__ int tile[tile_side][tile_side + Padding];
  const unsigned left = blockIdx.x * tile_side;
  const unsigned top = blockIdx.y * tile_side;
  tile[threadIdx.y][threadIdx.x] = in[(top + threadIdx.y) * side + left + threadIdx.x];
  __syncthreads();
  out[(left + threadIdx.y) * side + top + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

bool transposes(void (*kernel)(const int*, int*)) {
  const Managed<int> in(side * side);
  const Managed<int> out(side * side);
  for (unsigned i = 0; i < side * side; ++i) in[i] = static_cast<int>(i);
  kernel<<<dim3(side / tile_side, side / tile_side), dim3(tile_side, tile_side)>>>(in.data(), out.data());
  finish();
  bool right = true;
  for (unsigned i = 0; i < side * side; ++i) right &= out[i] == in[i % side * side + i / side];
  return right;
}

int main() { return transposes(direct) && transposes(tiled<0>) && transposes(tiled<1>) ? 0 : 1; }
