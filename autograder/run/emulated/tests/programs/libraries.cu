// CUB and Thrust, used as their manuals show. It checks its own results, and may get no finding.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>

#include <cub/device/device_scan.cuh>

#include "topics.cuh"

int main() {
  constexpr int n = 30'000;
  thrust::device_vector<int> in(n);
  thrust::sequence(in.begin(), in.end());
  constexpr int sum = n * (n - 1) / 2;
  REQUIRE(thrust::reduce(in.begin(), in.end()) == sum);

  int* out = zeroed(n);
  std::size_t bytes = 0;
  CHECK(cub::DeviceScan::InclusiveSum(nullptr, bytes, in.data().get(), out, n));
  void* scratch = nullptr;
  CHECK(cudaMalloc(&scratch, bytes));
  CHECK(cub::DeviceScan::InclusiveSum(scratch, bytes, in.data().get(), out, n));
  REQUIRE(fetch(out + 4) == 10 && fetch(out + n - 1) == sum);
}
