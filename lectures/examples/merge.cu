// Lecture 7: merges two sorted lists. Every thread makes the same number of outputs, however the lists interleave.
#include "example.cuh"

struct List {
  const int* items;
  unsigned size;
};

// How many of the first `diagonal` outputs come from a. On a tie, a goes first.
__device__ unsigned taken_from_a(List a, List b, unsigned diagonal) {
  unsigned low = diagonal > b.size ? diagonal - b.size : 0;
  unsigned high = min(diagonal, a.size);
  while (low < high) {
    const unsigned i = (low + high) / 2;
    if (a.items[i] <= b.items[diagonal - 1 - i]) {
      low = i + 1;  // a[i] is among the first `diagonal` outputs
    } else {
      high = i;
    }
  }
  return low;
}

__global__ void merge(List a, List b, int* out, unsigned share) {
  const unsigned begin = min((blockIdx.x * blockDim.x + threadIdx.x) * share, a.size + b.size);
  const unsigned end = min(begin + share, a.size + b.size);
  unsigned i = taken_from_a(a, b, begin);
  unsigned j = begin - i;
  for (unsigned k = begin; k < end; ++k) {
    const bool from_a = j == b.size || (i < a.size && a.items[i] <= b.items[j]);
    out[k] = from_a ? a.items[i++] : b.items[j++];
  }
}

int main() {
  constexpr int first[] = {2, 3, 4, 5, 6, 11, 14};
  constexpr int second[] = {1, 7, 8, 9, 12};
  constexpr unsigned first_size = sizeof first / sizeof(int);
  constexpr unsigned second_size = sizeof second / sizeof(int);
  const Managed<int> a(first_size);
  const Managed<int> b(second_size);
  const Managed<int> out(first_size + second_size);
  std::memcpy(a.data(), first, sizeof first);
  std::memcpy(b.data(), second, sizeof second);
  merge<<<1, 3>>>({a.data(), first_size}, {b.data(), second_size}, out.data(), 4);
  finish();
  print_row("a", a, first_size);
  print_row("b", b, second_size);
  print_row("merged", out, first_size + second_size);
}
