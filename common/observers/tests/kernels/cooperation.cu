// Grid sync, cuda::barrier, cuda::pipeline, wmma and malloc, each used rightly and wrongly.
// A right kernel traps if its result is wrong. A comment `// @name` marks a line that a test looks for.
#include <cooperative_groups.h>
#include <mma.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "kernel.cuh"

namespace {

namespace cg = cooperative_groups;
namespace wmma = nvcuda::wmma;
using Barrier = cuda::barrier<cuda::thread_scope_block>;
constexpr int threads = 64;

__device__ void expect(bool holds) {
  if (!holds) __trap();
}

/// Some compilers refuse a __shared__ variable whose type has a constructor.
template <class T>
__device__ T& shared_object() {
  __shared__ alignas(T) char bytes[sizeof(T)];
  return reinterpret_cast<T&>(bytes);
}

/// Each round, every cell takes the value of one in the next block, plus one.
template <bool after_reading, bool after_writing>
__device__ void rotate(int* data) {
  const cg::grid_group grid = cg::this_grid();
  const auto cell = static_cast<int>(grid.thread_rank());
  constexpr int rounds = 3;
  for (int round = 0; round < rounds; ++round) {
    const int value = data[(cell + blockDim.x) % grid.size()];
    if (after_reading) grid.sync();
    data[cell] = value + 1;
    if (after_writing) grid.sync();
  }
  if (after_reading && after_writing) expect(data[cell] == rounds);
}

/// The shared memory of a kernel, with a barrier that expects `count` threads.
struct Staging {
  alignas(16) int tiles[2][threads];
  Barrier barrier;
  Barrier emptied;
};

__device__ Staging& staging(int count, bool is_published = true) {
  auto& shared = shared_object<Staging>();
  if (threadIdx.x == 0) {
    init(&shared.barrier, count);
    init(&shared.emptied, count);
  }
  if (is_published) __syncthreads();
  return shared;
}

__device__ int own_cell() { return static_cast<int>(threadIdx.x); }
__device__ int mirror() { return threads - 1 - own_cell(); }

__device__ const int* numbered(int* data) {
  for (unsigned i = threadIdx.x; i < 4 * threads; i += threads) data[i] = static_cast<int>(i);
  __syncthreads();
  return data;
}

template <class Size, class Wait>
__device__ void copy_to_barrier(int* data, int* scratch, Size size, int cell, Wait wait) {
  Staging& shared = staging(threads);
  cuda::memcpy_async(cg::this_thread_block(), shared.tiles[0], numbered(data), size, shared.barrier);
  wait(shared.barrier);
  scratch[threadIdx.x] = shared.tiles[0][cell];
  expect(scratch[threadIdx.x] == cell);
}

__device__ void arrive_and_wait(Barrier& barrier) { barrier.arrive_and_wait(); }
__device__ void arrive_and_sync(Barrier& barrier) {
  static_cast<void>(barrier.arrive());
  __syncthreads();
}

enum class Slip { none, no_wait, early_release, no_release };

template <Slip slip>
__device__ void two_stages(int* data, int* scratch) {
  __shared__ int tiles[2][threads];
  auto& state = shared_object<cuda::pipeline_shared_state<cuda::thread_scope_block, 2>>();
  const cg::thread_block block = cg::this_thread_block();
  const int* in = numbered(data);
  auto pipeline = cuda::make_pipeline(block, &state);
  for (int used = 0, fetched = 0; used < 4; ++used) {
    for (; fetched < 4 && fetched < used + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, tiles[fetched % 2], in + (fetched * threads), sizeof tiles[0], pipeline);
      pipeline.producer_commit();
    }
    if (slip != Slip::no_wait) pipeline.consumer_wait();
    if (slip == Slip::early_release) pipeline.consumer_release();
    scratch[threadIdx.x] = tiles[used % 2][mirror()];
    if (slip == Slip::none) expect(scratch[threadIdx.x] == (used * threads) + mirror());
    if (slip == Slip::none || slip == Slip::no_wait) pipeline.consumer_release();
  }
}

using Accumulator = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

/// Adds the square of a 16 x 16 matrix.
__device__ void add_square(Accumulator& sum, const half* matrix) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
  wmma::load_matrix_sync(a, matrix, 16);  // @fragment_load
  wmma::load_matrix_sync(b, matrix, 16);
  wmma::mma_sync(sum, a, b, sum);
}

/// Only the first `rows` rows of the matrix are written, and a corner of that side goes to the output.
__device__ void square_corner(int* data, unsigned rows, unsigned side, bool clears, bool synchronises) {
  __shared__ alignas(32) half matrix[256];
  __shared__ alignas(32) float squares[2][256];
  for (unsigned i = threadIdx.x; i < rows * 16; i += blockDim.x) matrix[i] = 2;
  if (synchronises) __syncthreads();
  Accumulator sum;
  if (clears) wmma::fill_fragment(sum, 1);
  add_square(sum, matrix);
  for (float& element : sum.x) element *= 2;
  float* square = squares[threadIdx.x / 32];
  wmma::store_matrix_sync(square, sum, 16, wmma::mem_row_major);
  __syncwarp();
  const unsigned lane = threadIdx.x % 32;
  if (lane < side) data[threadIdx.x] = static_cast<int>(square[(lane * 16) + side - 1]);
  if (lane < side && rows >= side && clears && synchronises) expect(data[threadIdx.x] == 130);
}

__device__ int* block_for_all() {
  __shared__ int* block;
  if (threadIdx.x == 0) block = new int[blockDim.x];
  __syncthreads();
  return block;
}

struct Shape {
  __device__ virtual ~Shape() = default;
  [[nodiscard]] __device__ virtual int corners() const { return 0; }
};
struct Square : Shape {
  [[nodiscard]] __device__ int corners() const override { return count; }
  int count = 4;
};

}  // namespace

KERNEL(grid_with_both_syncs) { rotate<true, true>(data); }
KERNEL(grid_without_sync_after_reading) { rotate<false, true>(data); }
KERNEL(grid_without_sync_after_writing) { rotate<true, false>(data); }
KERNEL(grid_with_block_barrier_alone) {
  data[blockIdx.x] = 1;
  __syncthreads();
  if (cg::this_grid().thread_rank() == 0) scratch[0] = data[1];
}
KERNEL(grid_arrives_and_waits) {
  const cg::grid_group grid = cg::this_grid();
  if (threadIdx.x == 0) atomicAdd(data, 1);
  auto token = grid.barrier_arrive();
  scratch[grid.thread_rank()] = 0;
  grid.barrier_wait(cuda::std::move(token));
  const int blocks = static_cast<int>(gridDim.x);
  expect(data[0] == blocks);
}
KERNEL(grid_arrives_without_waiting) {
  if (threadIdx.x == 0) data[blockIdx.x] = 1;
  static_cast<void>(cg::this_grid().barrier_arrive());
  if (threadIdx.x == 0) scratch[blockIdx.x] = data[(blockIdx.x + 1) % gridDim.x];
}
KERNEL(grid_that_a_block_leaves) {
  if (blockIdx.x == 1) return;
  cg::this_grid().sync();  // @grid_sync
}

KERNEL(barrier_between_write_and_read) {
  Staging& shared = staging(threads);
  for (int round = 0; round < 3; ++round) {
    shared.tiles[0][threadIdx.x] = round;
    shared.barrier.arrive_and_wait();
    expect(shared.tiles[0][mirror()] == round);
    shared.barrier.wait(shared.barrier.arrive());
  }
}
KERNEL(barrier_once_a_round) {
  Staging& shared = staging(threads);
  for (int round = 0; round < 3; ++round) {
    shared.tiles[0][threadIdx.x] = round;
    shared.barrier.arrive_and_wait();
    scratch[threadIdx.x] = shared.tiles[0][mirror()];
  }
}
KERNEL(barrier_read_before_wait) {
  Staging& shared = staging(threads);
  shared.tiles[0][threadIdx.x] = 1;
  auto token = shared.barrier.arrive();
  scratch[threadIdx.x] = shared.tiles[0][mirror()];
  shared.barrier.wait(cuda::std::move(token));
}
KERNEL(barrier_write_after_arrival) {
  Staging& shared = staging(threads);
  auto token = shared.barrier.arrive();
  shared.tiles[0][threadIdx.x] = 1;
  shared.barrier.wait(cuda::std::move(token));
  scratch[threadIdx.x] = shared.tiles[0][mirror()];
}
KERNEL(barrier_used_before_its_start) { staging(threads, false).barrier.arrive_and_wait(); }
KERNEL(barrier_that_expects_too_many) { staging(threads + 1).barrier.arrive_and_wait(); }
KERNEL(barrier_that_threads_drop) {
  Staging& shared = staging(threads);
  shared.tiles[0][threadIdx.x] = 1;
  for (unsigned width = threads / 2; width > 0; width /= 2) {
    if (threadIdx.x >= width) {
      shared.barrier.arrive_and_drop();
      return;
    }
    shared.barrier.arrive_and_wait();
    shared.tiles[0][threadIdx.x] += shared.tiles[0][threadIdx.x + width];
  }
  expect(shared.tiles[0][0] == threads);
}
KERNEL(barriers_between_producer_and_consumer) {
  Staging& shared = staging(threads);
  for (int round = 0; round < 3; ++round) {
    if (threadIdx.x < 32) {
      shared.emptied.arrive_and_wait();
      shared.tiles[0][threadIdx.x] = round;
      static_cast<void>(shared.barrier.arrive());
    } else {
      static_cast<void>(shared.emptied.arrive());
      shared.barrier.arrive_and_wait();
      expect(shared.tiles[0][mirror()] == round);
    }
  }
}
KERNEL(barrier_with_completion) {
  __shared__ int cells[threads];
  __shared__ int sum;
  const auto add_up = [] {
    sum = 0;
    for (const int cell : cells) sum += cell;
  };
  using Completing = cuda::barrier<cuda::thread_scope_block, decltype(add_up)>;
  auto* barrier = &shared_object<Completing>();
  if (threadIdx.x == 0) new (barrier) Completing(threads, add_up);
  __syncthreads();
  for (int round = 1; round < 4; ++round) {
    cells[threadIdx.x] = round;
    barrier->arrive_and_wait();
    expect(sum == round * threads);
  }
}
KERNEL(copy_to_barrier_by_threads) { copy_to_barrier(data, scratch, sizeof(int) * threads, mirror(), arrive_and_wait); }
KERNEL(copy_to_barrier_in_bulk) {
  copy_to_barrier(data, scratch, cuda::aligned_size_t<16>(sizeof(int) * threads), mirror(), arrive_and_wait);
}
KERNEL(copy_to_barrier_without_wait) {
  copy_to_barrier(data, scratch, sizeof(int) * threads, own_cell(), arrive_and_sync);
}
KERNEL(copy_to_barrier_in_bulk_without_wait) {
  copy_to_barrier(data, scratch, cuda::aligned_size_t<16>(sizeof(int) * threads), mirror(), arrive_and_sync);
}

KERNEL(pipeline_of_two_stages) { two_stages<Slip::none>(data, scratch); }
KERNEL(pipeline_without_wait) { two_stages<Slip::no_wait>(data, scratch); }
KERNEL(pipeline_released_early) { two_stages<Slip::early_release>(data, scratch); }
KERNEL(pipeline_never_released) { two_stages<Slip::no_release>(data, scratch); }
KERNEL(pipeline_with_roles) {
  __shared__ int tiles[2][32];
  auto& state = shared_object<cuda::pipeline_shared_state<cuda::thread_scope_block, 2>>();
  const int* in = numbered(data);
  const bool produces = threadIdx.x % 2 == 0;
  const int cell = static_cast<int>(threadIdx.x / 2);
  auto pipeline = cuda::make_pipeline(cg::this_thread_block(), &state,
                                      produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
  for (int batch = 0; batch < 5; ++batch) {
    if (produces) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&tiles[batch % 2][cell], &in[(batch * 32) + cell], sizeof(int), pipeline);
      pipeline.producer_commit();
    } else {
      pipeline.consumer_wait();
      expect(tiles[batch % 2][31 - cell] == (batch * 32) + 31 - cell);
      pipeline.consumer_release();
    }
  }
}

KERNEL(wmma_of_a_whole_tile) { square_corner(data, 16, 16, true, true); }
KERNEL(wmma_with_padding_that_is_dropped) { square_corner(data, 9, 9, true, true); }
KERNEL(wmma_with_padding_that_is_used) { square_corner(data, 9, 10, true, true); }
KERNEL(wmma_without_clearing) { square_corner(data, 16, 16, false, true); }
KERNEL(wmma_without_barrier) { square_corner(data, 16, 16, true, false); }
KERNEL(wmma_with_rows_of_40_bytes) {
  __shared__ alignas(32) half matrix[16][20];
  for (unsigned i = threadIdx.x; i < 16 * 20; i += blockDim.x) matrix[i / 20][i % 20] = 1;
  __syncthreads();
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::load_matrix_sync(a, &matrix[0][0], 20);
  data[threadIdx.x] = static_cast<int>(a.x[0]);
}
KERNEL(wmma_past_the_end) {
  Accumulator sum;
  wmma::fill_fragment(sum, 0);
  add_square(sum, reinterpret_cast<const half*>(data + 4096) - 240);
  data[0] = static_cast<int>(sum.x[0]);
}

KERNEL(heap_for_each_thread) {
  auto* cells = static_cast<int*>(malloc(sizeof(int) * (threadIdx.x + 1)));
  for (unsigned i = 0; i <= threadIdx.x; ++i) cells[i] = static_cast<int>(i);
  expect(cells[own_cell() / 2] == own_cell() / 2);
  free(cells);
  const Shape* shape = new Square;
  expect(shape->corners() == 4);
  delete shape;
}
KERNEL(heap_for_the_block) {
  int* block = block_for_all();
  block[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 0) delete[] block;
}
KERNEL(heap_freed_without_barrier) {
  int* block = block_for_all();
  block[threadIdx.x] = 1;
  if (threadIdx.x == 0) delete[] block;
}
KERNEL(heap_past_the_end) { block_for_all()[threadIdx.x + 1] = 1; }
KERNEL(heap_never_written) { data[threadIdx.x] = block_for_all()[threadIdx.x]; }
KERNEL(heap_used_after_free) {
  auto* cell = static_cast<volatile int*>(malloc(sizeof(int)));  // @malloc
  free(const_cast<int*>(cell));                                  // @free
  *cell = 1;                                                     // @after_free
}
KERNEL(heap_freed_by_every_thread) { delete[] block_for_all(); }
KERNEL(heap_given_host_allocation) { free(data); }
KERNEL(heap_exhausted) { *static_cast<volatile int*>(malloc(1 << 20)) = 1; }
KERNEL(heap_kept) { *reinterpret_cast<int**>(scratch) = new int(7); }
KERNEL(heap_given_back) {
  int* kept = *reinterpret_cast<int**>(scratch);
  data[0] = ++*kept;
  delete kept;
}

KERNEL(writes_for_ever) {
  for (unsigned i = 8; i < blockDim.x; i /= 2) {
    if (++static_cast<volatile int*>(data)[threadIdx.x] % 3 == 0) __threadfence();
    __syncthreads();
  }
}
KERNEL(writes_for_long) {
  for (unsigned i = 0; i < 5'000'000; ++i) *static_cast<volatile int*>(data) = static_cast<int>(i);
}
/// The first `data[0]` blocks are slow.
KERNEL(slow_blocks) {
  for (unsigned i = 0; blockIdx.x < static_cast<unsigned>(data[0]) && i < 20'000; ++i)
    asm volatile("mov.u32 %0, %0;" : "+r"(i));
}

namespace {

template <class Wait>
__device__ void join_once_a_round(Wait wait) {
  for (int round = 0; round < 5; ++round) {
    asm volatile("// spanlab.op.b32 %0, %1, %2;" ::"r"(1), "r"(1), "r"(0));
    wait();
  }
}

}  // namespace

KERNEL(grid_joins_once_a_round) {
  join_once_a_round([] { cg::this_grid().sync(); });
}
KERNEL(barrier_joins_once_a_round) {
  Staging& shared = staging(blockDim.x);
  join_once_a_round([&] { shared.barrier.arrive_and_wait(); });
}
