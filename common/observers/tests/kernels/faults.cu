// Small kernels with and without faults other than races.
// A comment `// @name` marks a line that a test looks for.
#include <cassert>
#include <cstdio>

#include "kernel.cuh"
#include "library.cuh"

namespace {

constexpr unsigned whole_warp = 0xffffffff;

struct Padded {
  char tag;
  int value;
};

struct Fields {
  unsigned low : 3;
  unsigned high : 5;
};

__device__ __noinline__ int depth(int n) { return n == 0 ? 0 : 1 + depth(n - 1); }

__device__ void meet_all_blocks(int* data) {
  if (threadIdx.x != 0) return;
  atomicAdd(data, 1);
  const auto blocks = static_cast<int>(gridDim.x);
  while (static_cast<volatile int*>(data)[0] != blocks) {
  }
}

// NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): as std::max does
__device__ const int& larger_of(const int& a, const int& b) { return a < b ? b : a; }

/// The array keeps this from being inlined in a debug build.
__device__ void exchange(int& a, int& b) {
  const int kept[] = {a, b};
  a = kept[1];
  b = kept[0];
}

/// Cells 0 to 39 are written, and the rest is padding. Each thread does `step` on a pair, and `kept` cells are output.
template <class Step>
__device__ void on_padded_pairs(int* data, unsigned kept, Step step) {
  __shared__ int cells[128];
  if (threadIdx.x < 40) cells[threadIdx.x] = static_cast<int>(threadIdx.x * 7 % 40);
  __syncthreads();
  step(cells[2 * threadIdx.x], cells[2 * threadIdx.x + 1]);
  __syncthreads();
  if (threadIdx.x < kept) data[threadIdx.x] = cells[threadIdx.x];
}

/// Sets one byte of a word, and keeps the others.
__device__ void set_byte(int* word, unsigned byte) {
  int seen = *static_cast<volatile int*>(word);
  for (int guess = 0;;) {
    guess = seen;
    seen = atomicCAS(word, guess, (guess & ~(0xff << (8 * byte))) | (1 << (8 * byte)));
    if (seen == guess) break;
  }
}

}  // namespace

__constant__ int table[4] = {1, 2, 3, 4};

// Bounds.

KERNEL(past_global) { data[threadIdx.x + 4033] = 1; }            // @past_global
KERNEL(past_global_in_library) { library::clear(data + 4096); }  // @library_call
KERNEL(before_global) { scratch[0] = data[static_cast<int>(threadIdx.x) - 1]; }
KERNEL(wrapped_index) { scratch[0] = data[threadIdx.x - 1]; }
KERNEL(into_next_shared) {
  __shared__ int first[32];
  __shared__ int second[32];
  second[threadIdx.x % 32] = 1;
  first[threadIdx.x] = 1;
  __syncthreads();
  data[0] = first[0] + second[0];
}
KERNEL(past_dynamic_shared) {
  extern __shared__ int dynamic[];
  dynamic[threadIdx.x] = 1;
}
KERNEL(into_next_local) {
  int first[4] = {};
  int second[4] = {};
  first[threadIdx.x % 5] = 1;
  data[threadIdx.x] = first[data[100]] + second[data[100]];
}
KERNEL(local_array_walked_backwards) {
  int first[4] = {1, 2, 3, 4};
  int second[4] = {5, 6, 7, 8};
  for (const int *a = first + 4, *b = second + 4; a != first;) data[threadIdx.x] += *--a + *--b;
}
KERNEL(past_constant) { data[threadIdx.x] = table[threadIdx.x]; }
KERNEL(misaligned_word) { scratch[0] = static_cast<int>(*reinterpret_cast<long long*>(data + 1) % 7); }
KERNEL(shared_bytes_behind_a_flag_as_doubles) {
  __shared__ char flag;
  __shared__ char bytes[32 * sizeof(double)];
  flag = 1;
  reinterpret_cast<double*>(bytes)[threadIdx.x] = 1;
}
KERNEL(shared_floats_behind_a_count_as_vectors) {
  __shared__ int count;
  __shared__ float cells[128];
  count = 1;
  reinterpret_cast<float4*>(cells)[threadIdx.x] = *reinterpret_cast<float4*>(data);
}
KERNEL(shared_arrays_that_are_aligned) {
  __shared__ float first[128];
  __shared__ char flag;
  __shared__ char by_hand[33 * sizeof(double)];
  __shared__ alignas(double) char declared[32 * sizeof(double)];
  flag = 1;
  reinterpret_cast<float4*>(first)[threadIdx.x] = *reinterpret_cast<float4*>(data);
  const auto skipped = -reinterpret_cast<std::size_t>(by_hand) % sizeof(double);
  reinterpret_cast<double*>(by_hand + skipped)[threadIdx.x] = 1;
  reinterpret_cast<double*>(declared)[threadIdx.x] = 1;
}
KERNEL(through_null) { *reinterpret_cast<int**>(data)[0] = 1; }

// Uninitialised values.

KERNEL(garbage_decides_branch) {
  __shared__ int cells[64];
  if (threadIdx.x != 9) cells[threadIdx.x] = 0;
  const int value = cells[threadIdx.x];      // @garbage_read
  if (value + 1 > 0) data[threadIdx.x] = 1;  // @garbage_branch
}
KERNEL(garbage_picks_address) { data[threadIdx.x] = data[100 + (scratch[threadIdx.x] & 1)]; }
KERNEL(garbage_reaches_output) { data[threadIdx.x] = 2 * scratch[threadIdx.x]; }
KERNEL(garbage_through_shuffle) {
  const int value = threadIdx.x == 3 ? scratch[0] : 0;
  data[threadIdx.x] = __shfl_up_sync(whole_warp, value, 1);
}
KERNEL(garbage_under_atomic) {
  atomicAdd(scratch, 1);
  __syncthreads();
  data[threadIdx.x] = scratch[0];
}
KERNEL(garbage_is_printed) { printf("%d\n", scratch[0]); }
KERNEL(unset_accumulator) {
  int sum;
  for (unsigned i = 0; i <= threadIdx.x; ++i) sum += data[100];  // NOLINT(clang-diagnostic-uninitialized)
  data[threadIdx.x] = sum;
}
KERNEL(unset_local_element) {
  int values[4];
  values[0] = values[1] = values[2] = 1;
  data[threadIdx.x] = values[threadIdx.x % 4];
}
KERNEL(garbage_is_dropped) {
  __shared__ int cells[64];
  if (threadIdx.x < 40) cells[threadIdx.x] = 1;
  const int doubled = __shfl_up_sync(whole_warp, 2 * cells[threadIdx.x], 1);
  if (threadIdx.x < 40) data[threadIdx.x] = doubled;
}
KERNEL(garbage_is_masked_off) {
  reinterpret_cast<char*>(scratch + threadIdx.x)[1] = 1;
  const int word = scratch[threadIdx.x];
  if (((word >> 8) & 0xff) == 1) data[threadIdx.x] = (word & 0xff00) + 1;
}
KERNEL(garbage_times_zero) { data[threadIdx.x] = static_cast<int>(threadIdx.x > 99) * scratch[threadIdx.x]; }
KERNEL(padding_and_bit_fields) {
  Padded padded;
  padded.tag = 1;
  padded.value = 2;
  Fields fields;
  fields.low = 5;
  auto* copy = reinterpret_cast<Padded*>(scratch) + threadIdx.x;
  *copy = padded;
  if (fields.low == 5 && copy->tag == 1) data[threadIdx.x] = copy->value;
}
KERNEL(library_chooses_on_dropped_garbage) {
  const int larger = library::larger(threadIdx.x < 40 ? 1 : scratch[0], 0);
  if (threadIdx.x < 40) data[threadIdx.x] = larger;
}
KERNEL(library_chooses_on_kept_garbage) { data[threadIdx.x] = library::sign(scratch[0]); }

KERNEL(bits_set_and_cleared_by_atomics) {
  const int bit = 1 << threadIdx.x;
  if (threadIdx.x % 3 == 0) {
    atomicOr(scratch, bit);
  } else {
    atomicAnd(scratch, ~bit);
  }
  __syncthreads();
  data[threadIdx.x] = scratch[0];
}
KERNEL(bits_only_set_by_atomics) {
  if (threadIdx.x % 3 == 0) atomicOr(scratch, 1 << threadIdx.x);
  __syncthreads();
  data[threadIdx.x] = scratch[0];
}
KERNEL(bytes_set_by_compare_and_swap) {
  set_byte(scratch, threadIdx.x);
  __syncthreads();
  data[threadIdx.x] = scratch[0];
}
KERNEL(bytes_set_by_compare_and_swap_but_one) {
  set_byte(scratch, threadIdx.x + 1);
  __syncthreads();
  data[threadIdx.x] = scratch[0];
}
KERNEL(lock_that_was_never_cleared) {
  if (atomicCAS(scratch, 0, 1) == 0) data[0] = 1;
}
KERNEL(ternary_on_dropped_padding) {
  on_padded_pairs(data, 40, [](int& a, const int& b) { a = a > b ? a : b; });
}
KERNEL(ternary_on_kept_padding) {
  on_padded_pairs(data, 41, [](int& a, const int& b) { a = a > b ? 1 : 2; });
}
KERNEL(reference_to_dropped_padding) {
  on_padded_pairs(data, 40, [](int& a, const int& b) { a = larger_of(a, b); });
}
KERNEL(swap_of_dropped_padding) {
  on_padded_pairs(data, 40, [](int& a, int& b) {
    if (a >= b) exchange(a, b);
  });
}
KERNEL(swap_with_padding_that_is_not_made) {
  if (scratch[0] > data[0]) exchange(scratch[0], data[0]);
}
KERNEL(insertion_into_dropped_padding) {
  int cells[8];
  for (int i = 0; i < 5; ++i) cells[i] = i;
  for (int i = 6; i < 8; ++i) {
    for (int j = i; j > 5 && cells[j - 1] >= cells[j]; --j) exchange(cells[j - 1], cells[j]);
  }
  data[threadIdx.x] = cells[threadIdx.x % 5];
}
KERNEL(garbage_before_the_bound_that_excludes_it) {
  if (threadIdx.x < 40) scratch[threadIdx.x] = 1;
  if (scratch[threadIdx.x] > 0 && threadIdx.x < 40) data[threadIdx.x] = 1;
}
KERNEL(garbage_sets_register_on_other_side) {
  int result = 0;
  if (scratch[0] > 0) result = 1;
  data[threadIdx.x] = result;
}
KERNEL(garbage_chooses_an_index) { scratch[1] = data[scratch[0] > 0 ? 1 : 2]; }
KERNEL(garbage_decides_who_waits) {
  if (scratch[threadIdx.x] > 0) __syncthreads();
}
KERNEL(garbage_ends_a_loop) {
  for (int i = 0; i < scratch[0]; ++i) ++data[threadIdx.x];
}
KERNEL(ternary_on_dropped_absent_lane) {
  if (threadIdx.x >= 20) return;
  const int other = __shfl_down_sync(0xfffff, 5, 16);
  const int larger = other > 3 ? other : 3;
  if (threadIdx.x < 4) data[threadIdx.x] = larger;
}
KERNEL(ternary_on_kept_absent_lane) {
  if (threadIdx.x >= 20) return;
  data[threadIdx.x] = __shfl_down_sync(0xfffff, 5, 16) > 3 ? 1 : 2;
}

// Barriers and masks.

KERNEL(active_mask_for_a_reduction) {
  if (threadIdx.x >= 16) return;
  const unsigned mask = __activemask();
  int sum = 1;
  for (int distance = 8; distance > 0; distance /= 2) sum += __shfl_xor_sync(mask, sum, distance);
  if (threadIdx.x == 0) atomicAdd(data, sum);
}
KERNEL(active_mask_as_a_count) {
  if (threadIdx.x % 3 == 0) data[threadIdx.x] = __popc(__activemask());
}
KERNEL(active_mask_for_a_count_by_lane_0) {
  if (threadIdx.x >= 20) return;
  const unsigned votes = __ballot_sync(__activemask(), data[100] == 0);
  if (threadIdx.x == 0) atomicAdd(data, __popc(votes));
}
KERNEL(active_mask_tested_for_a_whole_warp) {
  if (threadIdx.x >= 20) return;
  const unsigned mask = __activemask();
  if (__popc(mask) == 32) data[threadIdx.x] = __shfl_xor_sync(mask, 1, 1);
}
KERNEL(active_mask_for_one_atomic) {
  if (threadIdx.x % 3 != 0) return;
  const unsigned mask = __activemask();
  const unsigned leader = __ffs(static_cast<int>(mask)) - 1;
  int first = 0;
  if (threadIdx.x == leader) first = atomicAdd(data, __popc(mask));
  data[1 + threadIdx.x] = __shfl_sync(mask, first, static_cast<int>(leader)) + __popc(mask & ((1U << threadIdx.x) - 1));
}
KERNEL(active_mask_for_a_shortcut) {
  if (threadIdx.x % 3 == 0 && __any_sync(__activemask(), data[100]) != 0) scratch[threadIdx.x] = 1;
}
KERNEL(active_mask_of_a_library) {
  if (threadIdx.x < 16) data[threadIdx.x] = __shfl_xor_sync(library::lanes_at_hand(), 1, 1);
}

KERNEL(barrier_in_each_arm) {
  if (threadIdx.x < 10) {
    __syncthreads();  // @first_arm
    data[threadIdx.x] = 1;
  } else {
    scratch[threadIdx.x] = 1;
    __syncthreads();  // @second_arm
  }
}
KERNEL(barrier_after_early_exit) {
  if (threadIdx.x >= 10) return;
  __syncthreads();
  data[threadIdx.x] = 1;
}
KERNEL(barrier_that_cannot_fill) { asm volatile("bar.sync 1, 128;"); }
KERNEL(lane_outside_its_mask) { data[threadIdx.x] = __shfl_up_sync(0xffff, 1, 1); }  // @half_mask
KERNEL(mask_names_lanes_at_barrier) {
  if (threadIdx.x % 2 == 0) data[threadIdx.x] = __any_sync(whole_warp, 1);
  __syncthreads();
}
KERNEL(value_from_exited_lane) {
  if (threadIdx.x >= 20) return;
  data[threadIdx.x] = __shfl_down_sync(whole_warp, 1, 16);  // @absent_lane
}
KERNEL(unused_value_from_exited_lane) {
  if (threadIdx.x >= 20) return;
  const int value = __shfl_down_sync(whole_warp, 1, 16);
  if (threadIdx.x < 4) data[threadIdx.x] = value;
}
KERNEL(shuffles_meet_from_two_arms) {
  if (threadIdx.x % 2 == 0) {
    data[threadIdx.x] = __shfl_xor_sync(whole_warp, 10, 1);
  } else {
    data[threadIdx.x] = 2 * __shfl_xor_sync(whole_warp, 20, 1);
  }
}

// Hangs and aborts.

KERNEL(waits_for_nobody) {
  while (static_cast<volatile int*>(data)[0] == 0) {  // @waits_for_nobody
  }
}
KERNEL(waits_with_a_counter) {
  unsigned tries = 0;
  while (atomicAdd(data, 0) == 0) __nanosleep(++tries);
}
KERNEL(waits_behind_barriers) {
  __shared__ int ready;
  do {
    __syncthreads();
    if (threadIdx.x == 0) ready = static_cast<volatile int*>(data)[0];
    __syncthreads();
  } while (ready == 0);
}
KERNEL(stride_that_stays_zero) {
  for (int d = data[0]; d < 32; d *= 2) scratch[threadIdx.x] = d;
}
KERNEL(counts_for_ever) {
  for (unsigned i = 0; data[100] == 0; ++i) scratch[threadIdx.x] = static_cast<int>(i);
}
KERNEL(long_loop_that_watches_a_flag) {
  int sum = 0;
  for (int i = 0; i < 300'000 && static_cast<volatile int*>(data)[0] == 0; ++i) sum += data[1 + i % 4000];
  scratch[threadIdx.x] = sum;
}
KERNEL(all_blocks_meet) { meet_all_blocks(data); }
KERNEL(more_blocks_meet_than_fit) { meet_all_blocks(data); }
KERNEL(failed_assertion) { assert(threadIdx.x < 40); }
KERNEL(endless_recursion) { data[0] = depth(data[1] - 1); }
KERNEL(texture_when_reached) {
  if (data[0] != 0) scratch[0] = tex1Dfetch<int>(0, 0);
}
