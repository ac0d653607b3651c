// Lectures 1 and 4: each block reverses its own tile of an array, through shared memory.
// The argument `any-size` lets the launch choose the size of that memory. `no-barrier` and `no-size` make mistakes.
#include "example.cuh"

constexpr unsigned n = 12;
constexpr unsigned tile_size = 4;

// A block has tile_size threads.
__global__ void reverse_tiles(int* data) {
  __shared__ int tile[tile_size];  // one array for each block
  const unsigned i = blockIdx.x * tile_size + threadIdx.x;
  tile[threadIdx.x] = data[i];
  __syncthreads();
  data[i] = tile[tile_size - 1 - threadIdx.x];
}

__global__ void without_barrier(int* data) {
  __shared__ int tile[tile_size];
  const unsigned i = blockIdx.x * tile_size + threadIdx.x;
  tile[threadIdx.x] = data[i];
  data[i] = tile[tile_size - 1 - threadIdx.x];
}

__global__ void reverse_ints(int* data) {
  extern __shared__ int tile[];  // the launch gives its size
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = data[i];
  __syncthreads();
  data[i] = tile[blockDim.x - 1 - threadIdx.x];
}

void launch_reverse_ints(int* data, unsigned threads) {
  const std::size_t bytes = threads * sizeof(int);
  reverse_ints<<<n / threads, threads, bytes>>>(data);
}

template <class T>
__global__ void reverse_any(T* data) {
  extern __shared__ __align__(16) unsigned char memory[];
  T* const tile = reinterpret_cast<T*>(memory);
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = data[i];
  __syncthreads();
  data[i] = tile[blockDim.x - 1 - threadIdx.x];
}

/// Gives `launch` the numbers 0 to n - 1, and prints what it makes of them.
template <class T, class Launch>
void show(const char* label, Launch launch) {
  const Managed<T> data(n);
  for (unsigned i = 0; i < n; ++i) data[i] = static_cast<T>(i);
  launch(data.data());
  finish();
  print_row(label, data, n);
}

int main(int argc, char** argv) {
  if (asked_for("any-size", argc, argv)) {
    show<int>("3 ints", [](int* data) { launch_reverse_ints(data, 3); });
    show<float>("4 floats", [](float* data) { reverse_any<<<n / 4, 4, 4 * sizeof(float)>>>(data); });
    show<double>("6 doubles", [](double* data) { reverse_any<<<n / 6, 6, 6 * sizeof(double)>>>(data); });
  } else if (asked_for("no-size", argc, argv)) {
    show<int>("3 ints", [](int* data) { reverse_ints<<<n / 3, 3>>>(data); });
  } else {
    const auto kernel = asked_for("no-barrier", argc, argv) ? without_barrier : reverse_tiles;
    show<int>("reversed", [&](int* data) { kernel<<<n / tile_size, tile_size>>>(data); });
  }
}
