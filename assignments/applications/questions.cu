// The kernels that answers.toml asks about. Read them, and work out your answers on paper. Do not change this file.
// Every array begins at the start of a sector.
#include <spanlab/array_of.cuh>

// One pass of a sort of 1,024 keys, whose digits happen to be 0, 1, ..., 15, 0, 1, ..., 15, and so on. So the place of
// each key is known beforehand. It is launched as 4 blocks of 256 threads.
__global__ void deal_keys(const unsigned* keys, unsigned* moved) {
  constexpr unsigned digits = 16;
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  moved[i % digits * (1024 / digits) + i / digits] = keys[i];
}

// Multiplies the 1,024 nonzeros of a matrix by their elements of x. Each row has 16 nonzeros, and those of row r are in
// the columns r, r + 64, r + 128, and so on. It is launched as 4 blocks of 256 threads.
__global__ void gather_products(const float* values, const unsigned* columns, const float* x, float* products) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  products[i] = values[i] * x[columns[i]];
}

int main() {
  constexpr unsigned n = 1024;
  const auto index = [](unsigned i) { return i; };
  auto* const keys = spanlab::array_of(n, index);
  auto* const moved = spanlab::array_of(n, index);
  auto* const values = spanlab::array_of<float>(n, index);
  auto* const columns = spanlab::array_of(n, [](unsigned i) { return i / 16 + i % 16 * 64; });
  auto* const x = spanlab::array_of<float>(n, index);
  auto* const products = spanlab::array_of<float>(n, index);
  deal_keys<<<4, 256>>>(keys, moved);
  gather_products<<<4, 256>>>(values, columns, x, products);
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
