// task: histogram/general_atomic
// expect: passed
// atomicCAS on the value's bits, seeded by a plain load, in a fixed grid.
#pragma once

#include <spanlab/assignment.cuh>

namespace histogram {

template <class T, class Word>
union Bits {
  T value;
  Word word;
};

template <class Word, class T, class Op>
__device__ void join(T* bin, T value, Op op) {
  Bits<T, Word> before{*bin};
  while (true) {
    const Bits<T, Word> after{op(value, before.value)};
    const Word found = atomicCAS(reinterpret_cast<Word*>(bin), before.word, after.word);
    if (found == before.word) return;
    before.word = found;
  }
}

template <class T>
__global__ void start(T* bins, std::size_t bin_count, T identity) {
  for (std::size_t b = blockIdx.x * 64 + threadIdx.x; b < bin_count; b += gridDim.x * 64) bins[b] = identity;
}

template <class T, class Op>
__global__ void scatter(const std::uint32_t* indices, const T* values, std::size_t n, T* bins, std::size_t bin_count,
                        Op op) {
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    if (indices[i] >= bin_count) continue;
    if constexpr (sizeof(T) == sizeof(unsigned)) {
      join<unsigned>(bins + indices[i], values[i], op);
    } else {
      join<unsigned long long>(bins + indices[i], values[i], op);
    }
  }
}

template <class T, class Op>
void general_atomic(const std::uint32_t* indices, const T* values, std::size_t n, T* bins, std::size_t bin_count, Op op,
                    T identity, spanlab::Workspace&) {
  start<<<32, 64>>>(bins, bin_count, identity);
  scatter<<<32, 64>>>(indices, values, n, bins, bin_count, op);
}

}  // namespace histogram
