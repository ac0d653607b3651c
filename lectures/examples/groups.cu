// Lecture 4: cooperative groups cut a block into groups of four threads, and each group works by itself.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "example.cuh"

namespace cg = cooperative_groups;

__global__ void in_fours(const int* in, int* first, int* largest) {
  const cg::thread_block block = cg::this_thread_block();
  const auto four = cg::tiled_partition<4>(block);
  const unsigned i = block.thread_rank();
  first[i] = four.shfl(in[i], 0);  // from thread 0 of the four
  largest[i] = cg::reduce(four, in[i], cg::greater<int>());
}

int main() {
  constexpr unsigned shown = 12;
  const Managed<int> in(warp_threads);
  const Managed<int> first(warp_threads);
  const Managed<int> largest(warp_threads);
  for (unsigned i = 0; i < warp_threads; ++i) in[i] = static_cast<int>((13 * i + 5) % warp_threads);
  in_fours<<<1, warp_threads>>>(in.data(), first.data(), largest.data());
  finish();
  print_row("in", in, shown);
  print_row("first", first, shown);
  print_row("largest", largest, shown);
}
