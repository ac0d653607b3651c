// Runs the reference of scan/single_pass once, for benchmarks/emulator_scaling. Usage: single_pass LOG2_N
#include "../solutions/scan/single_pass.cuh"
#include "block_scan.hpp"

namespace {

struct Add {
  __host__ __device__ unsigned operator()(unsigned a, unsigned b) const { return a + b; }
};

void* allocate(void* /*context*/, std::size_t count, std::size_t element_bytes) {
  void* memory = nullptr;
  cudaMalloc(&memory, count * element_bytes);
  return memory;
}

}  // namespace

int main(int argc, char** argv) {
  const Arrays host(argc, argv);
  const std::size_t n = host.n;
  spanlab::Workspace workspace(allocate, nullptr);
  auto* in = workspace.alloc<unsigned>(n);
  auto* out = workspace.alloc<unsigned>(n);
  cudaMemcpy(in, host.input, host.bytes, cudaMemcpyHostToDevice);
  scan::single_pass(in, out, n, Add{}, 0U, workspace);
  cudaMemcpy(host.output, out, host.bytes, cudaMemcpyDeviceToHost);
  return host.is_scanned(n) ? 0 : 1;
}
