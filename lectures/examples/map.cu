// Lecture 2: one kernel for every type and every operator. It joins two arrays, element by element.
#include "example.cuh"

struct Larger {
  __host__ __device__ int operator()(int a, int b) const {
    return a > b ? a : b;  // its identity is the smallest int
  }
};

struct Times {
  __host__ __device__ float operator()(float a, float b) const { return a * b; }
};

template <class T, class Op>
__global__ void join_arrays(const T* a, T* b, unsigned n, Op op) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) b[i] = op(a[i], b[i]);
}

template <class T, class Op>
void show(const char* label, Op op) {
  constexpr unsigned n = 6;
  const Managed<T> a(n);
  const Managed<T> b(n);
  for (unsigned i = 0; i < n; ++i) {
    a[i] = static_cast<T>(i + 1);
    b[i] = static_cast<T>(n - i);
  }
  join_arrays<<<1, warp_threads>>>(a.data(), b.data(), n, op);  // the compiler deduces T and Op
  finish();
  print_row(label, b, n);
}

int main() {
  show<int>("larger", Larger{});
  show<float>("times", Times{});
}
