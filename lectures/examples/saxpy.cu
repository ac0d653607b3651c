// Lecture 1: a whole CUDA program, which computes y = a * x + y.
// Its arguments `no-guard` and `too-wide` each make one mistake, and `loop` runs a grid-stride loop.
#include <vector>

#include "example.cuh"

__global__ void saxpy(float a, const float* x, float* y, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void saxpy_unguarded(float a, const float* x, float* y) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  y[i] = a * x[i] + y[i];
}

__global__ void saxpy_in_a_loop(float a, const float* x, float* y, std::size_t n) {
  const std::size_t threads = std::size_t{gridDim.x} * blockDim.x;
  const std::size_t first = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  for (std::size_t i = first; i < n; i += threads) y[i] = a * x[i] + y[i];
}

void saxpy_on_the_gpu(float a, const std::vector<float>& x, std::vector<float>& y) {
  const std::size_t n = x.size();
  const std::size_t bytes = n * sizeof(float);
  float* device_x = nullptr;
  float* device_y = nullptr;
  check(cudaMalloc(&device_x, bytes));
  check(cudaMalloc(&device_y, bytes));
  check(cudaMemcpy(device_x, x.data(), bytes, cudaMemcpyHostToDevice));
  check(cudaMemcpy(device_y, y.data(), bytes, cudaMemcpyHostToDevice));

  const unsigned threads = 256;
  const unsigned blocks = (n + threads - 1) / threads;   // rounded up
  saxpy<<<blocks, threads>>>(a, device_x, device_y, n);  // returns at once
  check(cudaGetLastError());                             // did it start?

  check(cudaMemcpy(y.data(), device_y, bytes, cudaMemcpyDeviceToHost));  // waits for saxpy
  check(cudaFree(device_x));
  check(cudaFree(device_y));
}

int main(int argc, char** argv) {
  constexpr std::size_t n = 1000;
  if (asked_for("no-guard", argc, argv)) {
    const Managed<float> x(n);
    const Managed<float> y(n);
    saxpy_unguarded<<<4, 256>>>(2, x.data(), y.data());
    finish();
    return 0;
  }
  if (asked_for("too-wide", argc, argv)) {
    const Managed<float> x(2 * n);
    const Managed<float> y(2 * n);
    saxpy<<<1, 2 * n>>>(2, x.data(), y.data(), 2 * n);
    cudaDeviceSynchronize();
    return 0;
  }
  if (asked_for("loop", argc, argv)) {
    const Managed<float> x(n);
    const Managed<float> y(n);
    for (std::size_t i = 0; i < n; ++i) x[i] = static_cast<float>(i);
    saxpy_in_a_loop<<<2, 64>>>(2, x.data(), y.data(), n);
    finish();
    bool right = true;
    for (std::size_t i = 0; i < n; ++i) right &= y[i] == 2 * x[i];
    return right ? 0 : 1;
  }
  std::vector<float> x(n);
  std::vector<float> y(n, 1);
  for (std::size_t i = 0; i < n; ++i) x[i] = static_cast<float>(i);
  saxpy_on_the_gpu(2, x, y);
  print_row("y", y, 8);
  return y[n - 1] == 2 * (n - 1) + 1 ? 0 : 1;
}
