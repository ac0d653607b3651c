// Part of features.cu's program, for the host compiler alone.
#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <cuda_runtime.h>

void increment(int* cell);

int fetched_by_host_file(const int* device) {
  int value = 0;
  cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

void increment_on_per_thread_stream(int* device) {
  void* arguments[] = {static_cast<void*>(&device)};
  cudaLaunchKernel(reinterpret_cast<const void*>(increment), 1, 1, arguments, 0, nullptr);
}
