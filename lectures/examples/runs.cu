// Lecture 7: calls Thrust to add up a value for each run of equal keys. The values are computed, and never stored.
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>

#include "example.cuh"

struct Square {
  __host__ __device__ int operator()(int i) const { return i * i; }
};

// Element i has the value i * i. Returns the number of runs.
int sum_runs(const int* keys, int n, int* run_keys, int* run_sums) {
  const thrust::counting_iterator<int> indices(0);
  const auto values = thrust::make_transform_iterator(indices, Square{});
  const cuda::std::equal_to<int> same_run;
  const cuda::std::plus<int> join;
  const auto ends = thrust::reduce_by_key(thrust::device, keys, keys + n,  // n keys
                                          values, run_keys, run_sums, same_run, join);
  return static_cast<int>(ends.first - run_keys);
}

int main() {
  constexpr int given[] = {7, 7, 2, 2, 2, 7};
  constexpr int n = sizeof given / sizeof(int);
  const Managed<int> keys(n);
  const Managed<int> run_keys(n);
  const Managed<int> run_sums(n);
  std::memcpy(keys.data(), given, sizeof given);
  const int runs = sum_runs(keys.data(), n, run_keys.data(), run_sums.data());
  finish();
  print_row("keys", keys, n);
  print_row("run keys", run_keys, runs);
  print_row("run sums", run_sums, runs);
}
