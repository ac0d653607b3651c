// Lecture 1: times a kernel with two events. The argument `large` copies 1 GiB, which is for a real GPU.
#include "example.cuh"

constexpr unsigned block_size = 256;

__global__ void copy(const int* in, int* out, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i];
}

float milliseconds_to_copy(const int* in, int* out, std::size_t n) {
  const unsigned blocks = (n + block_size - 1) / block_size;
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));

  check(cudaEventRecord(start));  // goes into the stream
  copy<<<blocks, block_size>>>(in, out, n);
  check(cudaEventRecord(stop));
  check(cudaEventSynchronize(stop));  // the host waits here

  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, stop));
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  return milliseconds;
}

int main(int argc, char** argv) {
  const std::size_t n = asked_for("large", argc, argv) ? std::size_t{1} << 28 : 1024;
  int* in = nullptr;
  int* out = nullptr;
  check(cudaMalloc(&in, n * sizeof(int)));
  check(cudaMalloc(&out, n * sizeof(int)));
  check(cudaMemset(in, 0xff, n * sizeof(int)));  // every element becomes -1
  for (int run = 1; run <= 3; ++run) std::printf("run %d: %.3f ms\n", run, milliseconds_to_copy(in, out, n));
  finish();

  int last = 0;
  check(cudaMemcpy(&last, out + n - 1, sizeof(int), cudaMemcpyDeviceToHost));
  check(cudaFree(in));
  check(cudaFree(out));
  return last == -1 ? 0 : 1;
}
