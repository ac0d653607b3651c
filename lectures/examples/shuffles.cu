// Lecture 4: lanes of a warp exchange values, here to sort 32 numbers without touching memory.
// Its arguments `in-branch` and `lock-step` each make one mistake.
#include "example.cuh"

// Lane i gets lane i - 1's value, and lane 0 keeps its own.
__global__ void shift(int* data) {
  const int mine = data[threadIdx.x];
  data[threadIdx.x] = __shfl_up_sync(all_lanes, mine, 1);
}

// Batcher's bitonic network. In each pair of lanes, one keeps the smaller value and one keeps the larger.
__global__ void sort(int* data) {
  const unsigned lane = threadIdx.x;
  int mine = data[lane];
  for (unsigned run = 2; run <= warp_threads; run *= 2) {
    for (unsigned distance = run / 2; distance > 0; distance /= 2) {
      const int theirs = __shfl_xor_sync(all_lanes, mine, distance);
      const bool ascending = (lane & run) == 0;
      const bool is_lower = (lane & distance) == 0;
      mine = ascending == is_lower ? min(mine, theirs) : max(mine, theirs);
    }
  }
  data[lane] = mine;
}

__global__ void shift_in_a_branch(int* data) {
  int mine = data[threadIdx.x];
  if (threadIdx.x > 0) mine = __shfl_up_sync(all_lanes, mine, 1);
  data[threadIdx.x] = mine;
}

__global__ void shift_in_lock_step(int* data) {
  __shared__ volatile int cells[warp_threads];
  cells[threadIdx.x] = data[threadIdx.x];
  if (threadIdx.x > 0) data[threadIdx.x] = cells[threadIdx.x - 1];
}

int main(int argc, char** argv) {
  constexpr unsigned shown = 16;
  const Managed<int> data(warp_threads);
  const auto refill_and_run = [&](void (*kernel)(int*)) {
    for (unsigned i = 0; i < warp_threads; ++i) data[i] = static_cast<int>((13 * i + 5) % warp_threads);
    if (kernel) kernel<<<1, warp_threads>>>(data.data());
    finish();
  };
  if (asked_for("in-branch", argc, argv)) refill_and_run(shift_in_a_branch);
  if (asked_for("lock-step", argc, argv)) refill_and_run(shift_in_lock_step);
  if (argc > 1) return 0;

  refill_and_run(nullptr);
  print_row("in", data, shown);
  refill_and_run(shift);
  print_row("shifted", data, shown);
  refill_and_run(sort);
  print_row("sorted", data, shown);
}
