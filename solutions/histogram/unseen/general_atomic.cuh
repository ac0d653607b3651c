// Fill the bins with the identity. A thread for each value then retries atomicCAS on the bin's bits until it succeeds.
#pragma once

#include <cstring>
#include <type_traits>

#include <spanlab/assignment.cuh>

namespace histogram {

template <class To, class From>
__device__ To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

template <class T, class Op>
__device__ void atomic_join(T* address, T value, Op op) {
  using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned int>;
  Word* cell = reinterpret_cast<Word*>(address);
  Word old = *static_cast<volatile Word*>(cell), assumed;
  do {
    assumed = old;
    old = atomicCAS(cell, assumed, same_bits<Word>(op(same_bits<T>(assumed), value)));
  } while (old != assumed);
}

template <class T>
__global__ void fill_bins(T* bins, std::size_t bin_count, T identity) {
  const std::size_t b = blockIdx.x * blockDim.x + threadIdx.x;
  if (b < bin_count) bins[b] = identity;
}

template <class T, class Op>
__global__ void join_values(const std::uint32_t* indices, const T* values, std::size_t n, T* bins,
                            std::size_t bin_count, Op op) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const std::uint32_t b = indices[i];
  if (b < bin_count) atomic_join(bins + b, values[i], op);
}

template <class T, class Op>
void general_atomic(const std::uint32_t* indices, const T* values, std::size_t n, T* bins, std::size_t bin_count, Op op,
                    T identity, spanlab::Workspace& workspace) {
  fill_bins<<<(bin_count + 255) / 256, 256>>>(bins, bin_count, identity);
  if (n > 0) join_values<<<(n + 127) / 128, 128>>>(indices, values, n, bins, bin_count, op);
}

}  // namespace histogram
