// Kernels that mix work which reaches `data` with work which does not. `scratch` is the input here.
#include "kernel.cuh"

namespace {

constexpr unsigned whole_warp = 0xffffffff;

__device__ int spare[64];

__device__ int op(int a, int b) {
  const int sum = a + b;
  asm volatile("// spanlab.op.b32 %0, %1, %2, %3;" ::"r"(a), "r"(b), "r"(0), "r"(sum));
  return sum;
}

__device__ __noinline__ int joined_in_a_call(int a, int b) { return op(a, b); }

}  // namespace

KERNEL(halves_joined_in_every_lane) {
  int x = scratch[threadIdx.x];
  for (unsigned half = 1; half < 32; half *= 2) {
    const int joined = op(__shfl_sync(whole_warp, x, half - 1, 2 * half), x);
    x = (threadIdx.x & half) != 0 ? joined : x;
  }
  data[threadIdx.x] = x;
}

KERNEL(join_repeated) {
  const int x = scratch[threadIdx.x];
  op(x, x);
  data[threadIdx.x] = op(x, x);
}

KERNEL(join_overwritten) {
  volatile int* const out = data + threadIdx.x;
  const int x = scratch[threadIdx.x];
  *out = op(x, 5);
  *out = joined_in_a_call(x, 7);
}

KERNEL(half_of_what_is_stored_is_read) {
  spare[threadIdx.x] = scratch[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < 32) data[threadIdx.x] = spare[2 * threadIdx.x];
}

KERNEL(flag_set_by_a_branch) {
  __shared__ int flag;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (scratch[threadIdx.x] != 0) flag = 1;
  __syncthreads();
  if (threadIdx.x == 0 && flag != 0) data[0] = 1;
}

KERNEL(vote_that_decides_nothing) {
  const int x = scratch[threadIdx.x];
  spare[0] = __any_sync(whole_warp, x);
  if (x != 0) data[0] = 1;
}

KERNEL(counters_for_each_lane) {
  __shared__ int counters[2][32];
  if (threadIdx.x < 32) counters[0][threadIdx.x] = counters[1][threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&counters[scratch[threadIdx.x] % 2][threadIdx.x % 32], 1);
  __syncthreads();
  if (threadIdx.x < 32 && counters[1][threadIdx.x] != 0) atomicAdd(data, counters[1][threadIdx.x]);
}

KERNEL(stripes_read_until_one_is_set) {
  __shared__ volatile int cells[32];
  if (threadIdx.x < 32) cells[threadIdx.x] = 0;
  __syncthreads();
  if (scratch[threadIdx.x] != 0) cells[threadIdx.x % 32] = 1;
  __syncthreads();
  if (threadIdx.x != 0) return;
  cells[0] = static_cast<int>(cells[0] != 0 || cells[1] != 0);
  data[0] = cells[0];
}

KERNEL(first_to_set_a_flag_writes) {
  __shared__ int flag;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (scratch[threadIdx.x] != 0 && atomicExch(&flag, 1) == 0) data[0] = 1;
}

KERNEL(value_stored_twice) {
  volatile int* const out = data + threadIdx.x;
  *out = scratch[threadIdx.x] + 40;
  *out = scratch[threadIdx.x + 32] + 40;
}

KERNEL(neighbours_swapped_in_shared_memory) {
  __shared__ int cells[64];
  cells[threadIdx.x] = scratch[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = cells[threadIdx.x ^ 1];
}
