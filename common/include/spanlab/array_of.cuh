/// @file
/// Makes the inputs of a small program, such as an assignment's questions.cu.
#pragma once

#include <cstdlib>

namespace spanlab {

/// Returns an array in managed memory, in which element i is `value(i)`. It lasts until the program ends.
/// It first waits for the device, so that the host may write. If anything has failed, it ends the program.
template <class T = unsigned, class Value>
T* array_of(unsigned size, Value value) {
  T* array = nullptr;
  if (cudaDeviceSynchronize() != cudaSuccess || cudaMallocManaged(&array, size * sizeof(T)) != cudaSuccess)
    std::abort();
  for (unsigned i = 0; i < size; ++i) array[i] = value(i);
  return array;
}

}  // namespace spanlab
