// Work that a GPU overlaps: asynchronous copies, and launches that start early.
// A comment `// @name` marks a line that a test looks for.
#include <cuda_pipeline_primitives.h>

#include "kernel.cuh"
#include "library.cuh"

namespace {

__device__ void start_copy(int* to, const int* from) { __pipeline_memcpy_async(to, from, sizeof(int)); }  // @copy

/// Each thread copies one cell, does `between`, and reads the cell at a distance.
template <class Between>
__device__ void stage(const int* data, int* scratch, unsigned distance, Between between) {
  __shared__ int tile[64];
  start_copy(&tile[threadIdx.x], &data[threadIdx.x]);
  between();
  scratch[blockIdx.x * blockDim.x + threadIdx.x] = tile[threadIdx.x ^ distance];  // @staged_read
}

__device__ void finish_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

/// Two buffers take turns, with one copy always under way.
template <int groups_left, bool guards_reuse, bool commits_empty_group>
__device__ void double_buffer(const int* data, int* scratch) {
  constexpr int rounds = 4;
  __shared__ int tiles[2][64];
  start_copy(&tiles[0][threadIdx.x], &data[threadIdx.x]);
  __pipeline_commit();
  int sum = 0;
  for (int round = 0; round < rounds; ++round) {
    const bool has_next = round + 1 < rounds;
    if (has_next) start_copy(&tiles[(round + 1) % 2][threadIdx.x], &data[(round + 1) * 64 + threadIdx.x]);
    if (has_next || commits_empty_group) __pipeline_commit();
    __pipeline_wait_prior(groups_left);
    __syncthreads();
    sum += tiles[round % 2][63 - threadIdx.x];
    if (guards_reuse) __syncthreads();
  }
  scratch[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__device__ void trigger() { asm volatile("griddepcontrol.launch_dependents;"); }
__device__ void wait_for_launch() { asm volatile("griddepcontrol.wait;" ::: "memory"); }
__device__ volatile int* as_volatile(int* cells) { return cells; }

}  // namespace

// Asynchronous copies.

KERNEL(copy_with_wait_and_barrier) {
  stage(data, scratch, 63, [] {
    finish_copies();
    __syncthreads();
  });
}
KERNEL(copy_with_wait_for_all) {
  stage(data, scratch, 1, [] {
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncwarp();
  });
}
KERNEL(own_copy_with_wait) {
  stage(data, scratch, 0, [] { finish_copies(); });
}
KERNEL(own_copy_without_wait) {
  stage(data, scratch, 0, [] { __pipeline_commit(); });
}
KERNEL(copy_with_barrier_alone) {
  stage(data, scratch, 63, [] { __syncthreads(); });
}
KERNEL(copy_with_wait_after_barrier) {
  stage(data, scratch, 1, [] {
    __syncthreads();
    finish_copies();
  });
}
KERNEL(copy_never_committed) {
  stage(data, scratch, 0, [] { __pipeline_wait_prior(0); });
}
KERNEL(copy_awaited_by_one_thread) {
  stage(data, scratch, 0, [] {
    if (threadIdx.x == 0) finish_copies();
    __syncthreads();
  });
}
KERNEL(source_overwritten_during_copy) {
  stage(data, scratch, 0, [=] {
    data[threadIdx.x] = 1;
    finish_copies();
  });
}
KERNEL(source_overwritten_after_copy) {
  stage(data, scratch, 0, [=] {
    finish_copies();
    data[threadIdx.x] = 1;
  });
}
KERNEL(wide_copy_read_narrow_without_wait) {
  __shared__ int4 tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &data[4 * threadIdx.x], sizeof(int4));
  __syncthreads();
  scratch[threadIdx.x] = tile[threadIdx.x].z;
}
KERNEL(padded_copy_with_wait) {
  __shared__ int4 tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &data[4 * threadIdx.x], sizeof(int4), sizeof(int));
  finish_copies();
  __syncthreads();
  data[1000 + threadIdx.x] = tile[63 - threadIdx.x].w;
}
KERNEL(copy_left_under_way_at_the_end) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 1;
  scratch[blockIdx.x * blockDim.x + threadIdx.x] = tile[threadIdx.x];
  start_copy(&tile[threadIdx.x], &data[threadIdx.x]);
}
KERNEL(two_buffers) { double_buffer<1, true, true>(data, scratch); }
KERNEL(two_buffers_with_a_group_too_many) { double_buffer<2, true, true>(data, scratch); }
KERNEL(two_buffers_refilled_too_soon) { double_buffer<1, false, true>(data, scratch); }
KERNEL(two_buffers_without_the_last_wait) { double_buffer<1, true, false>(data, scratch); }

// Launches that others may overlap.

KERNEL(triggers_then_writes) {
  trigger();
  data[threadIdx.x] = 1;
}
KERNEL(only_writes) { data[threadIdx.x] = 1; }
KERNEL(writes_fences_and_triggers) {
  data[threadIdx.x] = 1;
  __threadfence();
  __syncthreads();
  trigger();
}
KERNEL(triggers_then_writes_volatile) {
  trigger();
  as_volatile(data)[threadIdx.x] = 1;
}
KERNEL(triggers_then_reads) {
  trigger();
  scratch[threadIdx.x] = data[threadIdx.x];
}
KERNEL(only_reads) { scratch[threadIdx.x] = data[threadIdx.x]; }
KERNEL(triggers_then_signals) {
  trigger();
  data[threadIdx.x] = 1;
  __syncthreads();
  __threadfence();
  if (threadIdx.x == 0) as_volatile(data)[100] = 1;
}
KERNEL(triggers_then_counts) {
  trigger();
  atomicAdd(data, 1);
}

// Launches that start early.

KERNEL(updates_at_once) { data[threadIdx.x] += 2; }
KERNEL(updates_volatile_at_once) { as_volatile(data)[threadIdx.x] = 2; }
KERNEL(counts_at_once) { atomicAdd(data, 1); }
KERNEL(waits_then_updates) {
  wait_for_launch();
  data[threadIdx.x] += 2;
}
KERNEL(updates_then_waits) {
  data[threadIdx.x] += 2;
  wait_for_launch();
}
KERNEL(one_waits_for_all) {
  if (threadIdx.x == 0) wait_for_launch();
  __syncthreads();
  data[threadIdx.x] += 2;
}
KERNEL(one_waits_for_itself) {
  if (threadIdx.x == 0) wait_for_launch();
  data[threadIdx.x] += 2;
}
KERNEL(polls_then_updates) {
  while (as_volatile(data)[100] == 0) {
  }
  __threadfence();
  data[threadIdx.x] += 2;
}
KERNEL(waits_then_triggers) {
  wait_for_launch();
  trigger();
}
KERNEL(triggers_then_waits) {
  trigger();
  wait_for_launch();
}
