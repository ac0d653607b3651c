// Part of features.cu's program, with a kernel and a variable of the same names as two of its own.
#include "topics.cuh"

// NOLINTBEGIN(misc-use-anonymous-namespace)
static __device__ int own = 2;
static __global__ void read_own(int* out) { *out = own; }
// NOLINTEND(misc-use-anonymous-namespace)

int own_variable_of_second_file() {
  int* out = zeroed(1);
  read_own<<<1, 1>>>(out);
  return fetch(out);
}
