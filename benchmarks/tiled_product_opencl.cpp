// Oclgrind's side of benchmarks/emulator_speed: the kernel of tiled_product.cu in OpenCL.
// Usage: tiled_product LOG2_MULTIPLICATIONS
#include "opencl_kernel.hpp"
#include "tiled_product.hpp"

int main(int argc, char** argv) {
  const char* source = R"(
    kernel void tiled_product(global const float* a, global const float* b, global float* c, uint side) {
      local float a_tile[TILE][TILE];
      local float b_tile[TILE][TILE];
      const uint x = get_local_id(0);
      const uint y = get_local_id(1);
      const uint column = get_group_id(0) * TILE + x;
      const uint row = get_group_id(1) * TILE + y;
      float sum = 0;
      for (uint first = 0; first < side; first += TILE) {
        a_tile[y][x] = a[row * side + first + x];
        b_tile[y][x] = b[(first + y) * side + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < TILE; ++k) sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      c[row * side + column] = sum;
    })";
  Matrices host(argc, argv);
  OpenClKernel kernel(source, "tiled_product", tile_side);
  kernel.add_buffer(host.bytes, host.a.data());
  kernel.add_buffer(host.bytes, host.b.data());
  cl_mem c = kernel.add_buffer(host.bytes, nullptr);
  kernel.add_number(static_cast<cl_uint>(host.side));
  kernel.run({host.side, host.side}, {tile_side, tile_side});
  kernel.read(c, host.bytes, host.c.data());
  return host.is_product() ? 0 : 1;
}
