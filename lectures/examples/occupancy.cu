// Lecture 5: asks the runtime how many blocks of a kernel the GPU can hold at one time, and launches that many.
#include "example.cuh"

constexpr std::size_t n = 1000;
constexpr int kib = 1024;

// The loop lets a grid of any size cover an array of any length.
__global__ void write_indices(std::size_t* out, std::size_t size) {
  const std::size_t threads = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < size; i += threads) out[i] = i;
}

int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetAttribute(&value, attribute, device));
  return value;
}

// How many blocks of this kernel the whole GPU holds at one time.
template <class Kernel>
int resident_blocks(Kernel kernel, int threads, int shared_bytes) {
  int each = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, shared_bytes));
  return each * device_attribute(cudaDevAttrMultiProcessorCount);
}

void print_occupancy(int threads, int shared_kib) {
  const int blocks = resident_blocks(write_indices, threads, shared_kib * kib);
  const int most_threads =
      device_attribute(cudaDevAttrMultiProcessorCount) * device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  std::printf("%7d %10d %16d %9d%%\n", threads, shared_kib, blocks, 100 * blocks * threads / most_threads);
}

int main() {
  std::printf("%d multiprocessors\n", device_attribute(cudaDevAttrMultiProcessorCount));
  std::printf("threads shared KiB  resident blocks  occupancy\n");
  print_occupancy(1024, 0);
  print_occupancy(256, 0);
  print_occupancy(32, 0);
  print_occupancy(32, 32);

  constexpr int block_size = 32;
  const Managed<std::size_t> out(n);
  write_indices<<<resident_blocks(write_indices, block_size, 0), block_size>>>(out.data(), n);
  finish();
  bool right = true;
  for (std::size_t i = 0; i < n; ++i) right &= out[i] == i;
  return right ? 0 : 1;
}
