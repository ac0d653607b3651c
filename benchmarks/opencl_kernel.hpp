/// @file
/// Runs one OpenCL kernel for the benchmarks. Any failure leaves the output wrong, which their exit status reports.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <string>
#include <vector>

class OpenClKernel {
 public:
  /// The source has the macro TILE for `tile`.
  OpenClKernel(const char* source, const char* name, unsigned tile) {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    context_ = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue_ = clCreateCommandQueue(context_, device, 0, nullptr);
    cl_program program = clCreateProgramWithSource(context_, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 1, &device, ("-DTILE=" + std::to_string(tile)).c_str(), nullptr, nullptr);
    kernel_ = clCreateKernel(program, name, nullptr);
  }

  /// Gives the kernel its next argument: a buffer that starts as a copy of `contents`, if that is not null.
  cl_mem add_buffer(std::size_t bytes, void* contents) {
    cl_mem buffer = clCreateBuffer(context_, contents != nullptr ? CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE, bytes,
                                   contents, nullptr);
    clSetKernelArg(kernel_, arguments_++, sizeof(cl_mem), static_cast<const void*>(&buffer));
    return buffer;
  }
  void add_number(cl_uint number) { clSetKernelArg(kernel_, arguments_++, sizeof number, &number); }

  void run(const std::vector<std::size_t>& threads, const std::vector<std::size_t>& group) {
    clEnqueueNDRangeKernel(queue_, kernel_, static_cast<cl_uint>(threads.size()), nullptr, threads.data(), group.data(),
                           0, nullptr, nullptr);
  }
  void read(cl_mem buffer, std::size_t bytes, void* to) {
    clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, bytes, to, 0, nullptr, nullptr);
  }

 private:
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_kernel kernel_ = nullptr;
  cl_uint arguments_ = 0;
};
