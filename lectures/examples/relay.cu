// Lecture 5: each block of one launch receives a number, takes one step of the Collatz sequence, and sends it on.
// The argument `atomic-ref` does the same with cuda::atomic_ref. `no-fence` and `backwards` each make one mistake.
#include <cuda/atomic>

#include "example.cuh"

struct Mailbox {
  unsigned value;
  unsigned full;  // the flag: 0 until the value has been written
};

__device__ void send(Mailbox* box, unsigned value) {
  box->value = value;
  __threadfence();            // the value is written before the flag
  atomicExch(&box->full, 1);  // atomic, so it does not race with the reader
}

__device__ unsigned receive(Mailbox* box) {
  const volatile unsigned* const full = &box->full;
  while (*full == 0) continue;  // volatile, so each turn loads it again
  __threadfence();              // the value is read after the flag
  return box->value;
}

using Flag = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;
__device__ void send_by_ref(Mailbox* box, unsigned value) {
  box->value = value;
  Flag(box->full).store(1, cuda::memory_order_release);
}

__device__ unsigned receive_by_ref(Mailbox* box) {
  while (Flag(box->full).load(cuda::memory_order_acquire) == 0) continue;
  return box->value;
}

__device__ unsigned collatz(unsigned x) { return x % 2 == 0 ? x / 2 : 3 * x + 1; }

// Each block has one thread. Its ticket, and not its blockIdx, gives its place.
__global__ void relay(Mailbox* boxes, unsigned* tickets) {
  const unsigned place = atomicAdd(tickets, 1);
  send(&boxes[place + 1], collatz(receive(&boxes[place])));
}

__global__ void relay_by_ref(Mailbox* boxes, unsigned* tickets) {
  const unsigned place = atomicAdd(tickets, 1);
  send_by_ref(&boxes[place + 1], collatz(receive_by_ref(&boxes[place])));
}

__global__ void relay_without_release(Mailbox* boxes, unsigned* tickets) {
  const unsigned place = atomicAdd(tickets, 1);
  boxes[place + 1].value = collatz(receive(&boxes[place]));
  atomicExch(&boxes[place + 1].full, 1);
}

// The number starts at the last block, so every block waits for one with a higher number.
__global__ void relay_backwards(Mailbox* boxes) {
  const unsigned place = gridDim.x - 1 - blockIdx.x;
  if (threadIdx.x == 0) send(&boxes[place + 1], collatz(receive(&boxes[place])));
  __syncthreads();  // the other threads keep their places on the multiprocessor
}

int main(int argc, char** argv) {
  constexpr unsigned blocks = 300;  // an H100 holds 264 blocks of 1,024 threads
  const Managed<Mailbox> boxes(blocks + 1);
  const Managed<unsigned> tickets(1);
  boxes[0] = {27, 1};
  const bool by_ref = asked_for("atomic-ref", argc, argv);
  if (asked_for("no-fence", argc, argv)) {
    relay_without_release<<<2, 1>>>(boxes.data(), tickets.data());
  } else if (asked_for("backwards", argc, argv)) {
    relay_backwards<<<blocks, 1024>>>(boxes.data());
  } else if (by_ref) {
    relay_by_ref<<<blocks, 1>>>(boxes.data(), tickets.data());
  } else {
    relay<<<blocks, 1>>>(boxes.data(), tickets.data());
  }
  finish();
  if (argc > 1 && !by_ref) return 0;
  for (unsigned place = 0; place < 12; ++place) std::printf("%u ", boxes[place].value);
  std::printf("... %u\n", boxes[blocks].value);
}
