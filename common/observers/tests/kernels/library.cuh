// Stands for a header of the toolkit: the tests tell the emulator that this file is not the user's.
#pragma once

namespace library {

__device__ inline int larger(int a, int b) {
  const int* chosen = &a;
  if (a < b) chosen = &b;
  return *chosen;
}

__device__ inline int sign(int x) {
  int result = 1;
  if (x < 0) result = -1;
  return result;
}

__device__ __forceinline__ void clear(int* cell) { *cell = 0; }

__device__ __forceinline__ unsigned lanes_at_hand() { return __activemask(); }

}  // namespace library

// NOLINTNEXTLINE(misc-definitions-in-headers): each file that includes it is a module of its own
extern "C" __global__ void library_updates_at_once(int* data, int* /*scratch*/) { data[threadIdx.x] += 2; }
