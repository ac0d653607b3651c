// These kernels show the usual ways to size a launch, and some odd ones. None computes anything useful.
#pragma once

#include <algorithm>
#include <vector>

#include <spanlab/assignment.cuh>

namespace patterns {

// NOLINTBEGIN(misc-definitions-in-headers): a task is a header that one program includes
constexpr unsigned block_size = 256;

inline unsigned blocks_for(std::size_t count) { return static_cast<unsigned>((count + block_size - 1) / block_size); }

__device__ inline std::size_t thread_index() { return std::size_t{blockIdx.x} * block_size + threadIdx.x; }

template <class T>
__global__ void reach(const unsigned* in, T* out, std::size_t n, std::size_t distance) {
  const std::size_t i = thread_index();
  if (i < n) out[i] = in[i] + (i >= distance ? in[i - distance] : 0);
}

__global__ void join(unsigned* tree, std::size_t parents, std::size_t width) {
  const std::size_t right = (thread_index() + 1) * 2 * width - 1;
  if (thread_index() < parents) tree[right] += tree[right - width];
}

/// A `stride` of 0 stands for the size of the grid.
__global__ void sum(const unsigned* in, std::size_t n, unsigned* totals, std::size_t stride) {
  __shared__ unsigned total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  unsigned own = 0;
  for (std::size_t i = thread_index(); i < n; i += stride != 0 ? stride : gridDim.x * block_size) own += in[i];
  atomicAdd(&total, own);
  __syncthreads();
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

__global__ void tally(const unsigned* in, std::size_t n, unsigned* cell) {
  unsigned own = 0;
  for (std::size_t i = thread_index(); i < n; i += gridDim.x * block_size) own += in[i];
  if (own != 0) atomicAdd(cell, own);
}

/// Each block also reads one element for every block before it.
__global__ void look_at_all_before(const unsigned* in, unsigned* out, std::size_t n) {
  unsigned value = 0;
  for (unsigned block = threadIdx.x; block < blockIdx.x; block += block_size) value += in[block];
  if (thread_index() < n) out[thread_index()] = value + in[thread_index()];
}

/// Each block counts into a table of its own, and then reads all of it, whatever n is.
__global__ void fill_tables(const unsigned* in, std::size_t n, unsigned* tables) {
  unsigned* const table = tables + blockIdx.x * block_size;
  for (std::size_t i = thread_index(); i < n; i += gridDim.x * block_size) atomicAdd(table + in[i], 1);
  __syncthreads();
  table[threadIdx.x] += 1;
}

/// The host chooses the items of a thread, as Thrust does, so the kernel cannot be run with fewer blocks.
__global__ void copy_items(const unsigned* in, unsigned* out, std::size_t n, unsigned items) {
  for (std::size_t i = thread_index() * items; i < min(n, (thread_index() + 1) * items); ++i) out[i] = in[i];
}

__global__ void decide(std::size_t n, bool is_erratic, unsigned* cell) {
  *cell = is_erratic ? 1U << (__ffsll(static_cast<long long>(n)) % 2 * 12) : static_cast<unsigned>(n / 2);
}

inline unsigned resident_blocks() {
  int multiprocessors = 0;
  int each = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, tally, block_size, 0);
  return static_cast<unsigned>(multiprocessors * each);
}

struct Call {
  const unsigned* in;
  std::size_t n;
  spanlab::Workspace& workspace;

  unsigned* scratch(std::size_t count) const { return workspace.alloc<unsigned>(count); }

  void levels() const {
    auto* const out = workspace.alloc<std::uint64_t>(n);
    for (std::size_t distance = 1; distance < n; distance *= 2)
      reach<<<blocks_for(n), block_size>>>(in, out, n, distance);
  }

  void tree() const {
    std::size_t leaves = 1;
    while (leaves < n) leaves *= 2;
    unsigned* const nodes = scratch(leaves);
    cudaMemset(nodes, 0, leaves * sizeof(unsigned));
    for (std::size_t parents = leaves / 2; parents > 0; parents /= 2) {
      join<<<blocks_for(parents), block_size>>>(nodes, parents, leaves / parents / 2);
    }
  }

  void recursion() const {
    const unsigned* from = in;
    for (std::size_t count = n; count > 1; count = blocks_for(count)) {
      unsigned* const totals = scratch(blocks_for(count));
      sum<<<blocks_for(count), block_size>>>(from, count, totals, 0);
      from = totals;
    }
  }

  void two_stages(std::size_t blocks, std::size_t stride) const {
    unsigned* const totals = scratch(blocks);
    sum<<<blocks, block_size>>>(in, n, totals, stride);
    tally<<<1, block_size>>>(totals, blocks, scratch(1));
  }

  void read_back(bool is_erratic) const {
    unsigned* const cell = scratch(1);
    decide<<<1, 1>>>(n, is_erratic, cell);
    unsigned count = 0;
    cudaMemcpy(&count, cell, sizeof count, cudaMemcpyDeviceToHost);
    reach<<<blocks_for(count), block_size>>>(in, scratch(count), count, 1);
  }

  void own_tables() const {
    constexpr unsigned blocks = 1024;
    unsigned* const tables = scratch(blocks * block_size);
    cudaMemset(tables, 0, blocks * block_size * sizeof(unsigned));
    fill_tables<<<blocks, block_size>>>(in, n, tables);
  }

  void chosen_items() const {
    const unsigned items = n > std::size_t{1} << 26 ? 8 : 1;
    copy_items<<<blocks_for((n + items - 1) / items), block_size>>>(in, scratch(n), n, items);
  }

  void round_trip() const {
    std::vector<unsigned> host(n);
    cudaMemcpy(host.data(), in, n * sizeof(unsigned), cudaMemcpyDeviceToHost);
    cudaMemcpy(scratch(n), host.data(), n * sizeof(unsigned), cudaMemcpyHostToDevice);
  }
};

/// The patterns are in the order in which the test lists its inputs.
enum class Pattern : std::uint8_t {
  levels,
  tree,
  recursion,
  resident,
  fixed_grid,
  stride_argument,
  lone_block,
  read_back,
  erratic,
  quadratic,
  threshold,
  wrong,
  tall_grid,
  round_trip,
  own_tables,
  chosen_items
};

inline void launch(const unsigned* in, std::size_t n, unsigned* answer, std::size_t input,
                   spanlab::Workspace& workspace) {
  const auto pattern = static_cast<Pattern>(input);
  const Call call{in, n, workspace};
  const std::size_t capped = std::min(blocks_for(n), 1024U);
  const bool is_large = n > std::size_t{1} << 26;
  cudaMemset(answer, pattern == Pattern::wrong && n > 20'000 ? 1 : 0, sizeof(unsigned));
  switch (pattern) {
    case Pattern::levels: call.levels(); break;
    case Pattern::tree: call.tree(); break;
    case Pattern::recursion: call.recursion(); break;
    case Pattern::resident:
      tally<<<std::min(blocks_for(n), resident_blocks()), block_size>>>(in, n, call.scratch(1));
      break;
    case Pattern::fixed_grid: tally<<<1024, block_size>>>(in, n, call.scratch(1)); break;
    case Pattern::stride_argument: call.two_stages(capped, capped * block_size); break;
    case Pattern::lone_block: call.two_stages(blocks_for(n), 0); break;
    case Pattern::read_back: call.read_back(false); break;
    case Pattern::erratic: call.read_back(true); break;
    case Pattern::quadratic: look_at_all_before<<<blocks_for(n), block_size>>>(in, call.scratch(n), n); break;
    case Pattern::threshold: is_large ? call.tree() : call.recursion(); break;
    case Pattern::tall_grid: reach<<<dim3(1, blocks_for(n)), block_size>>>(in, call.scratch(n), n, 1); break;
    case Pattern::round_trip: call.round_trip(); break;
    case Pattern::own_tables: call.own_tables(); break;
    case Pattern::chosen_items: call.chosen_items(); break;
    case Pattern::wrong: break;
  }
}

// NOLINTEND(misc-definitions-in-headers)

}  // namespace patterns
