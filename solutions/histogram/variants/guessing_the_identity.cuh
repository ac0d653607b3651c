// task: histogram/general_atomic
// expect: passed
// The first swap guesses that the bin is still empty, so nothing loads a bin. The bins are copied from the host.
#pragma once

#include <type_traits>
#include <vector>

#include <spanlab/assignment.cuh>

namespace histogram {

template <class T>
using Word = std::conditional_t<sizeof(T) == sizeof(unsigned), unsigned, unsigned long long>;

template <class To, class From>
__device__ To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof(to));
  return to;
}

template <class T, class Op>
__global__ void scatter(const std::uint32_t* indices, const T* values, std::size_t n, Word<T>* bins,
                        std::size_t bin_count, Op op, T identity) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n || indices[i] >= bin_count) return;
  auto found = same_bits<Word<T>>(identity);
  Word<T> expected;
  do {
    expected = found;
    found = atomicCAS(bins + indices[i], expected, same_bits<Word<T>>(op(same_bits<T>(expected), values[i])));
  } while (found != expected);
}

template <class T, class Op>
void general_atomic(const std::uint32_t* indices, const T* values, std::size_t n, T* bins, std::size_t bin_count, Op op,
                    T identity, spanlab::Workspace&) {
  const std::vector<T> empty(bin_count, identity);
  cudaMemcpy(bins, empty.data(), bin_count * sizeof(T), cudaMemcpyHostToDevice);
  scatter<<<n / 128 + 1, 128>>>(indices, values, n, reinterpret_cast<Word<T>*>(bins), bin_count, op, identity);
}

}  // namespace histogram
