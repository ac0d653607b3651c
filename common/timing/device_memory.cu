#include "timing/device_memory.hpp"

#include <algorithm>

#include "timing/digest.hpp"

namespace spanlab::timing {
namespace {

constexpr int poison_byte = 0xa5;
constexpr unsigned digest_threads = 256;
constexpr std::size_t most_digest_blocks = 2048;

__device__ unsigned long long digest_sum;

__global__ void sum_digest_terms(const std::uint64_t* words, std::size_t bytes) {
  const std::size_t whole_words = bytes / sizeof(std::uint64_t);
  const std::size_t thread = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  std::uint64_t sum = 0;
#pragma unroll 4
  for (std::size_t i = thread; i < whole_words; i += std::size_t{gridDim.x} * blockDim.x) {
    sum += digest_term(words[i], i);
  }
  if (const std::size_t rest = bytes % sizeof(std::uint64_t); thread == 0 && rest != 0) {
    const auto* tail = reinterpret_cast<const unsigned char*>(words + whole_words);
    std::uint64_t word = 0;
    for (std::size_t byte = 0; byte < rest; ++byte) word |= std::uint64_t{tail[byte]} << (8 * byte);
    sum += digest_term(word, whole_words);
  }
  for (int distance = warpSize / 2; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x % warpSize == 0) atomicAdd(&digest_sum, sum);
}

}  // namespace

std::size_t device_attribute(cudaDeviceAttr which) {
  int device = 0;
  check(cudaGetDevice(&device));
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device));
  return value;
}

std::size_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

DeviceBuffer::DeviceBuffer(std::size_t bytes) : size_(bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  memory_.reset(memory);
}

void DeviceBuffer::upload(std::span<const std::byte> from) const {
  if (size_ > 0) check(cudaMemcpy(data(), from.data(), size_, cudaMemcpyHostToDevice));
}

void DeviceBuffer::poison() const {
  if (size_ > 0) check(cudaMemsetAsync(data(), poison_byte, size_));
}

std::uint64_t DeviceBuffer::digest() const {
  unsigned long long sum = 0;
  check(cudaMemcpyToSymbolAsync(digest_sum, &sum, sizeof sum));
  const std::size_t blocks = std::min(size_ / (digest_threads * sizeof(std::uint64_t)) + 1, most_digest_blocks);
  sum_digest_terms<<<blocks, digest_threads>>>(static_cast<const std::uint64_t*>(data()), size_);
  check(cudaGetLastError());
  check(cudaMemcpyFromSymbol(&sum, digest_sum, sizeof sum));
  return sum;
}

void DeviceBuffer::download(std::span<std::byte> to) const {
  if (size_ > 0) check(cudaMemcpy(to.data(), data(), size_, cudaMemcpyDeviceToHost));
}

}  // namespace spanlab::timing
