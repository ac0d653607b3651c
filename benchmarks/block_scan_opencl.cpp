// Oclgrind's side of benchmarks/emulator_speed: the kernel of block_scan.cu in OpenCL. Usage: block_scan LOG2_N
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "block_scan.hpp"

int main(int argc, char** argv) {
  const char* source = R"(
    kernel void block_scan(global const uint* in, global uint* out) {
      local uint tile[TILE_SIZE];
      const uint t = get_local_id(0);
      const uint i = get_group_id(0) * TILE_SIZE + t;
      tile[t] = in[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      for (uint d = 1; d < TILE_SIZE; d *= 2) {
        const uint sum = t >= d ? tile[t - d] + tile[t] : tile[t];
        barrier(CLK_LOCAL_MEM_FENCE);
        tile[t] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      out[i] = tile[t];
    })";
  const Arrays host(argc, argv);

  // Any failure leaves the output wrong, which the exit status reports.
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 1, &device, ("-DTILE_SIZE=" + std::to_string(tile_size)).c_str(), nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "block_scan", nullptr);
  cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, host.bytes, host.input, nullptr);
  cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, host.bytes, nullptr, nullptr);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&in));
  clSetKernelArg(kernel, 1, sizeof(cl_mem), static_cast<const void*>(&out));
  const std::size_t threads = host.n;
  const std::size_t group = tile_size;
  clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &threads, &group, 0, nullptr, nullptr);
  clEnqueueReadBuffer(queue, out, CL_TRUE, 0, host.bytes, host.output, 0, nullptr, nullptr);
  return host.is_scanned(tile_size) ? 0 : 1;
}
