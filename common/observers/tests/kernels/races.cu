// Small kernels with and without races.
// A comment `// @name` marks a line that a test looks for.
#include <cuda/atomic>

#include "kernel.cuh"

namespace {

constexpr unsigned whole_warp = 0xffffffff;

__device__ volatile int& flag(int* data, unsigned index = 0) { return static_cast<volatile int*>(data)[index]; }

template <class Synchronise>
__device__ void pass_to_neighbour(int* data, unsigned distance, Synchronise synchronise) {
  __shared__ int cells[64];
  cells[threadIdx.x] = 1;  // @neighbour_write
  synchronise();
  data[threadIdx.x] = cells[threadIdx.x ^ distance];  // @neighbour_read
}

/// Block 0 hands a value to block 1.
template <class Value, class Release, class Acquire>
__device__ void send(int* data, Value* value, Release release, Acquire acquire) {
  if (blockIdx.x == 0) {
    *value = 7;  // @send_write
    release();
    flag(data) = 1;
  } else {
    while (flag(data) == 0) {
    }
    acquire();
    data[1] = *value;  // @send_read
  }
}

template <cuda::thread_scope scope>
__device__ void send_with(int* data, int* scratch, cuda::memory_order store, cuda::memory_order load) {
  const cuda::atomic_ref<int, scope> ready(data[0]);
  if (blockIdx.x == 0) {
    scratch[0] = 7;
    ready.store(1, store);
  } else {
    while (ready.load(load) == 0) {
    }
    data[1] = scratch[0];
  }
}

template <class Fence>
__device__ void last_block_sums(int* data, int* scratch, Fence acquire) {
  __shared__ bool is_last;
  scratch[blockIdx.x * blockDim.x + threadIdx.x] = 1;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicAdd(data, 1) + 1U == gridDim.x;
  __syncthreads();
  if (!is_last) return;
  acquire();
  int sum = 0;
  for (unsigned block = 0; block < gridDim.x; ++block) sum += scratch[block * blockDim.x + (threadIdx.x ^ 1)];
  data[1 + threadIdx.x] = sum;
  if (threadIdx.x == 0) data[0] = 0;
}

template <class Fence>
__device__ void count_under_lock(int* data, Fence fence) {
  while (atomicCAS(data, 0, 1) != 0) {
  }
  fence();
  ++data[1];
  fence();
  atomicExch(data, 0);
}

/// All threads read a cell. All but `straggler` synchronise, and then thread 0 overwrites it.
template <class Synchronise>
__device__ void overwrite_after_reads(int& cell, int* scratch, unsigned straggler, Synchronise synchronise) {
  if (threadIdx.x == 0) cell = 1;
  __syncthreads();
  scratch[threadIdx.x] = cell;
  if (threadIdx.x != straggler) synchronise();
  if (threadIdx.x == 0) cell = 2;
}

/// The blocks read a cell in the order of their numbers. The last overwrites it once it has heard from the others.
__device__ void overwrite_after_blocks(int* data, int* scratch, unsigned unheard_block) {
  while (atomicAdd(data + 1, 0) != static_cast<int>(blockIdx.x)) {
  }
  scratch[blockIdx.x] = data[0];
  atomicAdd(data + 1, 1);
  __threadfence();
  flag(data, 2 + blockIdx.x) = 1;
  if (blockIdx.x + 1 != gridDim.x) return;
  for (unsigned block = 0; block < gridDim.x; ++block) {
    while (block != unheard_block && flag(data, 2 + block) == 0) {
    }
  }
  __threadfence();
  data[0] = 1;
}

}  // namespace

KERNEL(warps_without_barrier) {
  pass_to_neighbour(data, 32, [] {});
}
KERNEL(warps_with_barrier) {
  pass_to_neighbour(data, 32, [] { __syncthreads(); });
}
KERNEL(warps_with_syncwarp) {
  pass_to_neighbour(data, 32, [] { __syncwarp(); });
}
KERNEL(warps_with_fence) {
  pass_to_neighbour(data, 32, [] { __threadfence(); });
}
KERNEL(lanes_in_lock_step) {
  pass_to_neighbour(data, 1, [] {});
}
KERNEL(lanes_with_syncwarp) {
  pass_to_neighbour(data, 1, [] { __syncwarp(); });
}
KERNEL(lanes_with_shuffle) {
  pass_to_neighbour(data, 1, [] { __shfl_xor_sync(whole_warp, 0, 1); });
}
KERNEL(lanes_within_half_warps) {
  pass_to_neighbour(data, 8, [] { __syncwarp(0xffffU << (threadIdx.x & 16)); });
}
KERNEL(lanes_across_half_warps) {
  pass_to_neighbour(data, 16, [] { __syncwarp(0xffffU << (threadIdx.x & 16)); });
}
KERNEL(warps_with_named_barrier) {
  pass_to_neighbour(data, 32, [] { asm volatile("bar.sync 1, 64;"); });
}
KERNEL(warps_with_own_barriers) {
  pass_to_neighbour(data, 32, [] { asm volatile("bar.sync %0, 32;" ::"r"(1 + threadIdx.x / 32)); });
}

KERNEL(producer_arrives_and_consumer_waits) {
  __shared__ int cells[32];
  if (threadIdx.x < 32) {
    cells[threadIdx.x] = 1;
    asm volatile("bar.arrive 1, 64;");
  } else {
    asm volatile("bar.sync 1, 64;");
    data[threadIdx.x] = cells[threadIdx.x - 32];
  }
}

KERNEL(writer_exits_before_barrier) {
  __shared__ int cell;
  if (threadIdx.x == 63) {
    cell = 1;
    return;
  }
  __syncthreads();
  data[threadIdx.x] = cell;
}

KERNEL(overwritten_while_read) {
  __shared__ int cell;
  for (int round = 0; round < 2; ++round) {
    if (threadIdx.x == 0) cell = round;
    __syncthreads();
    data[threadIdx.x] += cell;
  }
}

KERNEL(volatile_warp_reduction) {
  __shared__ volatile int cells[128];
  cells[threadIdx.x] = cells[threadIdx.x + 64] = 1;
  __syncthreads();
  for (unsigned d = 16; d > 0; d /= 2) cells[threadIdx.x] = max(cells[threadIdx.x], cells[threadIdx.x + d]) + 1;
}

KERNEL(volatile_shared_flag) {
  __shared__ volatile int ready;
  __shared__ int value;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x == 5) {
    value = 7;
    __threadfence_block();
    ready = 1;
  } else {
    while (ready == 0) {
    }
    __threadfence_block();
    data[threadIdx.x] = value;
  }
}

KERNEL(neighbouring_bytes) { reinterpret_cast<char*>(data)[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x; }
KERNEL(byte_under_vector) {
  if (blockIdx.x == 0) reinterpret_cast<int4*>(data)[threadIdx.x] = {1, 2, 3, 4};
  if (blockIdx.x == 1 && threadIdx.x == 0) scratch[0] = reinterpret_cast<unsigned char*>(data)[37];
}

KERNEL(same_value) { data[0] = 1; }
KERNEL(different_values_in_a_warp) { data[blockIdx.x] = static_cast<int>(threadIdx.x); }
KERNEL(different_values_between_blocks) { data[0] = static_cast<int>(blockIdx.x); }
KERNEL(cleared_and_then_set_by_all) {
  if (blockIdx.x == 0 && threadIdx.x == 0) scratch[0] = 0;
  scratch[0] = 1;
}

KERNEL(plain_increment) { ++data[0]; }
KERNEL(atomic_increment) { atomicAdd(data, 1); }
KERNEL(block_atomic_between_blocks) { atomicAdd_block(data, 1); }
KERNEL(block_atomic_within_a_block) { atomicAdd_block(data + blockIdx.x, 1); }
KERNEL(read_while_others_add) {
  atomicAdd(data, 1);
  scratch[blockIdx.x * blockDim.x + threadIdx.x] = data[0];
}
KERNEL(cleared_while_others_add) {
  if (blockIdx.x == 0 && threadIdx.x == 0) data[0] = 0;
  atomicAdd(data, 1);
}
KERNEL(seeded_compare_and_swap) {
  for (int seen = data[0], old = 0; (old = atomicCAS(data, seen, seen + 1)) != seen;) seen = old;
}

KERNEL(flag_with_fences) {
  send(data, scratch, [] { __threadfence(); }, [] { __threadfence(); });
}
KERNEL(flag_without_release) {
  send(data, scratch, [] {}, [] { __threadfence(); });
}
KERNEL(flag_without_acquire) {
  send(data, scratch, [] { __threadfence(); }, [] {});
}
KERNEL(flag_with_block_fences) {
  send(data, scratch, [] { __threadfence_block(); }, [] { __threadfence_block(); });
}
KERNEL(volatile_value_with_fences) {
  send(data, &flag(scratch), [] { __threadfence(); }, [] { __threadfence(); });
}
KERNEL(volatile_value_without_release) {
  send(data, &flag(scratch), [] {}, [] { __threadfence(); });
}
KERNEL(volatile_value_without_acquire) {
  send(data, &flag(scratch), [] { __threadfence(); }, [] {});
}
KERNEL(release_and_acquire) {
  send_with<cuda::thread_scope_device>(data, scratch, cuda::memory_order_release, cuda::memory_order_acquire);
}
KERNEL(relaxed_flag) {
  send_with<cuda::thread_scope_device>(data, scratch, cuda::memory_order_relaxed, cuda::memory_order_relaxed);
}
KERNEL(release_for_the_block_alone) {
  send_with<cuda::thread_scope_block>(data, scratch, cuda::memory_order_release, cuda::memory_order_acquire);
}

KERNEL(plain_flag) {
  if (blockIdx.x == 1) data[0] = 1;
  while (data[0] == 0) {
  }
}

KERNEL(fence_of_one_lane_for_all) {
  if (blockIdx.x == 0) {
    scratch[threadIdx.x] = 7;
    __threadfence();
    if (threadIdx.x == 0) flag(data) = 1;
  } else if (threadIdx.x == 0) {
    while (flag(data) == 0) {
    }
    __threadfence();
    data[1] = scratch[1];
  }
}

/// Every block reads what the first wrote, and hears only from the one before it.
KERNEL(relayed_through_every_block) {
  if (blockIdx.x == 0) scratch[threadIdx.x] = 7;
  if (blockIdx.x > 0 && threadIdx.x == 0) {
    while (flag(data, blockIdx.x - 1) == 0) {
    }
    __threadfence();
  }
  __syncthreads();
  scratch[(blockIdx.x + 1) * blockDim.x + threadIdx.x] = scratch[threadIdx.x ^ 1];
  if (threadIdx.x == 0) {
    __threadfence();
    flag(data, blockIdx.x) = 1;
  }
}

KERNEL(last_block_with_fence) {
  last_block_sums(data, scratch, [] { __threadfence(); });
}
KERNEL(last_block_without_fence) {
  last_block_sums(data, scratch, [] {});
}
KERNEL(lock_with_fences) {
  count_under_lock(data, [] { __threadfence(); });
}
KERNEL(lock_without_fences) {
  count_under_lock(data, [] {});
}

KERNEL(third_reader_among_lanes) {
  __shared__ int cell;
  overwrite_after_reads(cell, scratch, 20, [] { __syncwarp(~(1U << 20)); });
}
KERNEL(third_reader_among_lanes_in_global_memory) {
  overwrite_after_reads(data[0], scratch, 20, [] { __syncwarp(~(1U << 20)); });
}
KERNEL(all_readers_among_lanes) {
  __shared__ int cell;
  overwrite_after_reads(cell, scratch, 32, [] { __syncwarp(); });
}
KERNEL(third_reader_among_warps) {
  __shared__ int cell;
  overwrite_after_reads(cell, scratch, 999, [] {
    if (threadIdx.x / 32 != 2) asm volatile("bar.sync 1, 128;");
  });
}
KERNEL(all_readers_among_warps) {
  __shared__ int cell;
  overwrite_after_reads(cell, scratch, 999, [] { asm volatile("bar.sync 1, 160;"); });
}
KERNEL(third_reader_of_a_row) {
  __shared__ int row[32];
  if (threadIdx.x < 32) row[threadIdx.x] = 1;
  __syncthreads();
  scratch[threadIdx.x] = row[threadIdx.x % 32];
  if (threadIdx.x / 32 != 2) asm volatile("bar.sync 1, 128;");
  if (threadIdx.x < 32) row[threadIdx.x] = 2;
}
KERNEL(third_reader_among_blocks) { overwrite_after_blocks(data, scratch, 2); }
KERNEL(all_readers_among_blocks) { overwrite_after_blocks(data, scratch, 99); }

KERNEL(unrolled_warp_tail) {
  __shared__ volatile int cells[64];
  const unsigned t = threadIdx.x;
  cells[t] = cells[t + 32] = 1;
  __syncwarp();
  cells[t] = cells[t] + cells[t + 16];  // @tail_16
  cells[t] = cells[t] + cells[t + 8];   // @tail_8
  cells[t] = cells[t] + cells[t + 4];   // @tail_4
  cells[t] = cells[t] + cells[t + 2];   // @tail_2
  cells[t] = cells[t] + cells[t + 1];   // @tail_1
}
KERNEL(two_arrays_without_one_barrier) {
  __shared__ int first[64];
  __shared__ int second[64];
  first[threadIdx.x] = 1;
  second[threadIdx.x] = 2;
  data[threadIdx.x] = first[63 - threadIdx.x];
  data[threadIdx.x] += second[63 - threadIdx.x];
}
KERNEL(two_separate_races) {
  __shared__ int cells[64];
  cells[threadIdx.x] = 1;
  scratch[threadIdx.x] = cells[63 - threadIdx.x];
  __syncthreads();
  ++data[0];
}

KERNEL(read_one_cell) { scratch[data[0] + threadIdx.x] = 0; }
KERNEL(write_own_cell) { data[threadIdx.x] = static_cast<int>(threadIdx.x) + 1; }
KERNEL(read_own_cell) { scratch[threadIdx.x] = data[threadIdx.x]; }
