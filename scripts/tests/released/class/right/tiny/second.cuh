#include <spanlab/assignment.cuh>

namespace tiny {
__global__ void store(const unsigned* in, unsigned* out, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}
void second(const unsigned* in, unsigned* out, std::size_t n) {
  store<<<n / 64 + 1, 64>>>(in, out, n);
}
}  // namespace tiny
