// Runs the reference of scan/single_pass once, for benchmarks/emulator_scaling. Usage: single_pass LOG2_N
#include <vector>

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
  const std::vector<unsigned> input = make_input(argc, argv);
  const std::size_t n = input.size();
  std::vector<unsigned> output(n);
  spanlab::Workspace workspace(allocate, nullptr);
  auto* in = workspace.alloc<unsigned>(n);
  auto* out = workspace.alloc<unsigned>(n);
  cudaMemcpy(in, input.data(), n * sizeof(unsigned), cudaMemcpyHostToDevice);
  scan::single_pass(in, out, n, Add{}, 0U, workspace);
  cudaMemcpy(output.data(), out, n * sizeof(unsigned), cudaMemcpyDeviceToHost);
  return is_scanned(input, output, n) ? 0 : 1;
}
