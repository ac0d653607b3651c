// Compiled to PTX for the tests: a little of everything that the compiler spells in a way of its own.
#include <cassert>
#include <cstdio>

struct Pair {
  int number;
  char letters[6];
};

struct __attribute__((packed)) Unaligned {
  char tag;
  int* pointer;
};

__device__ int primes[4] = {2, 3, 5};
__device__ int* second_prime = &primes[1];
__device__ Unaligned unaligned = {1, primes};
__constant__ float weights[2][3] = {{1.5F}, {2, 3}};

struct Step {
  __device__ virtual int apply(int x) { return x; }
};

struct Increment : Step {
  __device__ int apply(int x) override { return x + 1; }
};

__device__ __forceinline__ int inlined(int index) {
  int squares[5];
  for (int i = 0; i < 5; ++i) squares[i] = i * index;
  return __shfl_xor_sync(__activemask(), squares[index % 5], 1);
}

__device__ __noinline__ int called(Pair pair, const double* values) {
  double table[2][3] = {};
  table[pair.number % 2][1] = values[0];
  return static_cast<int>(table[1][pair.number % 3]) + inlined(pair.number);
}

namespace sample {

template <class T>
__global__ void __launch_bounds__(256) kernel(const T* in, T* out, double* reals) {
  __shared__ T tile[8][33];
  const int thread = static_cast<int>(threadIdx.x);
  Step step;
  Increment increment;
  Step* chosen = thread % 2 == 0 ? &step : &increment;
  tile[thread / 32][thread % 32] = in[thread];
  __syncthreads();
  asm volatile("// spanlab.op.b32 %0, %1, 0;" : : "r"(thread), "r"(tile[0][1]));
  out[thread] = called({thread, {}}, reals) + chosen->apply(*second_prime + *unaligned.pointer);
  reals[thread + 1] = weights[thread % 2][0];
  if (atomicAdd(&tile[7][32], 1) == 0) printf("%d {\n", thread);
  assert(thread >= 0);
}

template __global__ void kernel<int>(const int*, int*, double*);

}  // namespace sample
