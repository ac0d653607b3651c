// Kernels whose counts can be worked out by hand.
#include "kernel.cuh"

namespace {

constexpr unsigned whole_warp = 0xffffffff;

__device__ int op(int a, int b) {
  asm volatile("// spanlab.op.b32 %0, %1, %2;" ::"r"(a), "r"(b), "r"(0));
  return a + b;
}

__device__ void touch_shared(int* data, unsigned index) {
  __shared__ int cells[2048];
  cells[index] = 1;
  __syncthreads();
  data[threadIdx.x] = cells[threadIdx.x];
}

}  // namespace

KERNEL(doubling_padded_with_identity) {
  int x = 1;
  for (unsigned d = 1; d < 32; d *= 2) {
    const int left = __shfl_up_sync(whole_warp, x, d);
    x = op(threadIdx.x >= d ? left : 0, x);
  }
  data[threadIdx.x] = x;
}

KERNEL(tree_in_shared_memory) {
  __shared__ int cells[256];
  cells[threadIdx.x] = 1;
  for (unsigned half = 128; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) cells[threadIdx.x] = op(cells[threadIdx.x], cells[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) data[blockIdx.x] = cells[0];
}

KERNEL(tree_walked_by_one_thread) {
  for (int i = 0; i < 256; ++i) scratch[i] = 1;
  for (int half = 128; half > 0; half /= 2) {
    for (int i = 0; i < half; ++i) scratch[i] = op(scratch[i], scratch[i + half]);
  }
}

KERNEL(chain_of_flags) {
  volatile int* sums = data;
  int before = 1;
  while (blockIdx.x > 0 && (before = sums[blockIdx.x - 1]) == 0) {
    __syncthreads();
  }
  sums[blockIdx.x] = op(before, 1);
}

/// Each block notes how many of those before it had not finished when it looked.
KERNEL(counts_unfinished_predecessors) {
  volatile int* states = data;
  states[blockIdx.x] = 1;
  int unfinished = 0;
  for (unsigned block = 0; block < blockIdx.x; ++block) unfinished += states[block] != 2 ? 1 : 0;
  scratch[blockIdx.x] = unfinished;
  states[blockIdx.x] = 2;
}

KERNEL(reconverges_after_loops_and_branches) {
  int x = 0;
  for (unsigned i = 0; i < threadIdx.x; ++i) {
    if (data[i] + i % 3 == threadIdx.x % 5) break;
    x += (threadIdx.x + i) % 2 == 0 ? data[i + 1] : 3;
  }
  data[100 + threadIdx.x] = x;
  scratch[threadIdx.x] = static_cast<int>(__activemask());
}

KERNEL(all_write_one_cell) { data[0] = 1; }
KERNEL(all_write_their_own_cell) { data[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
KERNEL(reads_with_a_stride) { scratch[threadIdx.x] = data[threadIdx.x * 16]; }
KERNEL(every_warp_reads_the_same) { scratch[threadIdx.x] = data[threadIdx.x % 32]; }
KERNEL(reads_again_after_a_barrier) {
  const int first = data[threadIdx.x];
  __syncthreads();
  scratch[threadIdx.x] = first + data[threadIdx.x ^ 1];
}
KERNEL(shared_stride_32) { touch_shared(data, threadIdx.x * 32); }
KERNEL(shared_stride_33) { touch_shared(data, threadIdx.x * 33); }
KERNEL(shared_broadcast) { touch_shared(data, 0); }
KERNEL(costs_on_several_lines) {
  __shared__ int tile[1024];
  tile[threadIdx.x * 32] = data[threadIdx.x * 8];  // @strided
  __syncthreads();
  atomicAdd(scratch + threadIdx.x % 2, tile[0]);  // @contended
}

KERNEL(chases_four_pointers) {
  unsigned place = threadIdx.x;
  for (int step = 0; step < 4; ++step) place += 64 + data[place];
  scratch[threadIdx.x] = static_cast<int>(place);
}
KERNEL(loads_four_at_once) {
  int sum = 0;
  for (int step = 0; step < 4; ++step) sum += data[threadIdx.x + 64 * step];
  scratch[threadIdx.x] = sum;
}
KERNEL(copies_four_in_turn) {
  for (int step = 0; step < 4; ++step) scratch[threadIdx.x + 64 * step] = data[threadIdx.x + 64 * step];
}
KERNEL(first_block_chases) {
  unsigned place = threadIdx.x;
#pragma unroll 1
  for (int step = 0; step < (blockIdx.x == 0 ? 10 : 1); ++step) place += 64 + data[place + 1024 * blockIdx.x];
  scratch[blockIdx.x * blockDim.x + threadIdx.x] = static_cast<int>(place);
}
KERNEL(gathers) { scratch[threadIdx.x] = data[threadIdx.x * 7 % 32 * 64]; }
KERNEL(adds_to_a_plain_address) { atomicAdd(scratch, 1); }
KERNEL(adds_to_a_loaded_address) { atomicAdd(scratch + data[threadIdx.x], 1); }
KERNEL(adds_to_neighbours) { atomicAdd(scratch + threadIdx.x % 32, 1); }
KERNEL(swaps_until_it_has_added) {
  for (int seen = 0, expected = -1; seen != expected;) {
    expected = seen;
    seen = atomicCAS(data, expected, expected + 1);
  }
}
KERNEL(stores_what_it_found) {
  if (data[threadIdx.x] == 0) scratch[0] = 1;
}
KERNEL(divides_twice) { scratch[threadIdx.x] = threadIdx.x / 3 + threadIdx.x % blockDim.x; }
KERNEL(computes_with_floats) {
  const float x = __int_as_float(data[threadIdx.x]);
  if (threadIdx.x < 40) scratch[threadIdx.x] = __float_as_int(__fadd_rn(fmaf(x, x, 3), fmaxf(x, 1)));
}

KERNEL(tiles_by_ticket) {
  constexpr int tiles = 128;
  __shared__ int tile;
  for (;;) {
    if (threadIdx.x == 0) tile = atomicAdd(data, 1);
    __syncthreads();
    if (tile >= tiles) return;
    scratch[tile * blockDim.x + threadIdx.x] = 1;
    __syncthreads();
  }
}

KERNEL(waits_in_a_chain) {
  volatile int* const flags = data;
  while (blockIdx.x > 0 && flags[blockIdx.x - 1] == 0) {
  }
  __threadfence();
  flags[blockIdx.x] = 1;
}

KERNEL(looks_back) {
  volatile int* const flags = data;
  flags[blockIdx.x] = 1;
  for (int tile = static_cast<int>(blockIdx.x) - 1; tile >= 0;) {
    const int flag = flags[tile];
    tile = flag == 2 ? -1 : tile - flag;
  }
  flags[blockIdx.x] = 2;
}

KERNEL(adds_to_the_bin_of_its_half) { atomicAdd(scratch + data[threadIdx.x] + blockIdx.x / 512 * 1024, 1); }

KERNEL(indexes_a_local_array) {
  int own[64] = {};
  own[threadIdx.x + data[threadIdx.x]] = 1;
  scratch[threadIdx.x] = own[data[0]];
}

KERNEL(repeats_an_invariant_test) {
  int sum = data[threadIdx.x];
#pragma unroll 1
  for (int round = 0; round < 100; ++round) {
    if (threadIdx.x % 3 == 0) sum = op(sum, round);
  }
  scratch[threadIdx.x] = sum;
}

// The last eight lanes are past an edge.
KERNEL(async_copy_of_all_or_nothing) {
  __shared__ int4 tile[32];
  const auto to = static_cast<unsigned>(__cvta_generic_to_shared(&tile[threadIdx.x]));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to),
               "l"(__cvta_generic_to_global(data + 4 * threadIdx.x)), "r"(threadIdx.x < 24 ? 16 : 0));
}
