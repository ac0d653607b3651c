// The kernels that answers.toml asks about. Read them, and work out your answers on paper. Do not change this file.
// Every array starts at a multiple of 256 bytes.
#include <spanlab/array_of.cuh>

// Doubles each pixel of an image that has 48 rows of 64 floats. It is launched with one thread for each pixel, in
// blocks that are 2 threads wide (x) and 32 high (y).
__global__ void brighten(float* image) {
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < 48) image[row * 64 + column] *= 2;
}

// A particle is 12 floats, of which the last is its mass. This picks out the masses of 160 particles. It is launched
// as one block of 160 threads.
__global__ void masses(const float* particles, float* out) {
  __shared__ float staged[160 * 12];
  for (unsigned i = threadIdx.x; i < 160 * 12; i += 160) staged[i] = particles[i];
  __syncthreads();
  out[threadIdx.x] = staged[12 * threadIdx.x + 11];
}

int main() {
  const auto one = [](unsigned) { return 1.0F; };
  auto* const image = spanlab::array_of<float>(48 * 64, one);
  auto* const particles = spanlab::array_of<float>(160 * 12, one);
  auto* const out = spanlab::array_of<float>(160, one);
  brighten<<<dim3(32, 2), dim3(2, 32)>>>(image);
  masses<<<1, 160>>>(particles, out);
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
