// Oclgrind's side of benchmarks/emulator_speed: the kernel of block_scan.cu in OpenCL. Usage: block_scan LOG2_N
#include "block_scan.hpp"
#include "opencl_kernel.hpp"

int main(int argc, char** argv) {
  const char* source = R"(
    kernel void block_scan(global const uint* in, global uint* out) {
      local uint tile[TILE];
      const uint t = get_local_id(0);
      const uint i = get_group_id(0) * TILE + t;
      tile[t] = in[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      for (uint d = 1; d < TILE; d *= 2) {
        const uint sum = t >= d ? tile[t - d] + tile[t] : tile[t];
        barrier(CLK_LOCAL_MEM_FENCE);
        tile[t] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      out[i] = tile[t];
    })";
  const Arrays host(argc, argv);
  OpenClKernel kernel(source, "block_scan", tile_size);
  kernel.add_buffer(host.bytes, host.input);
  cl_mem out = kernel.add_buffer(host.bytes, nullptr);
  kernel.run({host.n}, {tile_size});
  kernel.read(out, host.bytes, host.output);
  return host.is_scanned(tile_size) ? 0 : 1;
}
