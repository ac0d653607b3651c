// Lecture 10: eight customers each choose one of three doors. Each learns its place in the queue at its door.
#include "example.cuh"

constexpr unsigned customers = 8;
constexpr unsigned everyone = (1U << customers) - 1;

// Each lane finds how many lower lanes chose the same door, and how many in all.
__global__ void queue_up(const int* door, int* rank, int* length) {
  const unsigned lane = threadIdx.x;
  const unsigned same = __match_any_sync(everyone, door[lane]);
  const unsigned below = (1U << lane) - 1;
  rank[lane] = __popc(same & below);
  length[lane] = __popc(same);
}

int main() {
  const int chosen[customers] = {2, 0, 1, 2, 1, 0, 2, 2};
  const Managed<int> door(customers);
  const Managed<int> rank(customers);
  const Managed<int> length(customers);
  for (unsigned i = 0; i < customers; ++i) door[i] = chosen[i];
  queue_up<<<1, customers>>>(door.data(), rank.data(), length.data());
  finish();
  print_row("door", door, customers);
  print_row("rank", rank, customers);
  print_row("length", length, customers);
}
