// Correct uses of the runtime. Each topic checks its own results, and none may get a finding.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <algorithm>
#include <cassert>
#include <cuda/atomic>
#include <fstream>
#include <thread>
#include <vector>

#include "topics.cuh"

namespace cg = cooperative_groups;

int own_variable_of_second_file();
int fetched_by_host_file(const int* device);
void increment_on_per_thread_stream(int* device);

__constant__ int weights[4];
__device__ int total = 5;
__managed__ int shared_counter = 7;

__global__ void increment(int* cell) { ++*cell; }

// NOLINTBEGIN(misc-use-anonymous-namespace): only `static` gives two files' kernels one name in PTX
static __device__ int own = 1;
static __global__ void read_own(int* out) { *out = own; }
// NOLINTEND(misc-use-anonymous-namespace)

__global__ void greet(double half) {
  assert(half < 1);
  if (threadIdx.x == 1) printf("block %d says %s %.1f\n", blockIdx.x, "hello", half);
}

void printing() {
  greet<<<1, 2>>>(0.5);
  std::puts("launched");
  CHECK(cudaDeviceSynchronize());
  std::puts("waited");
}

__global__ void weigh() { atomicAdd(&total, weights[threadIdx.x]); }

void symbols() {
  const int values[] = {1, 10, 100, 1000};
  CHECK(cudaMemcpyToSymbol(weights, values, sizeof values));
  CHECK(cudaMemcpyToSymbol(weights, values, sizeof(int), 3 * sizeof(int)));
  weigh<<<1, 4>>>();
  int sum = 0;
  CHECK(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
  REQUIRE(sum == 5 + 112);
  int* address = nullptr;
  CHECK(cudaGetSymbolAddress(reinterpret_cast<void**>(&address), total));
  REQUIRE(fetch(address) == sum);
}

__global__ void double_counter() { shared_counter *= 2; }

void shared_with_host() {
  int* managed = nullptr;
  int* pinned = nullptr;
  CHECK(cudaMallocManaged(&managed, sizeof(int)));
  CHECK(cudaHostAlloc(&pinned, 2 * sizeof(int), cudaHostAllocMapped));
  *managed = 10;
  *pinned = 20;
  REQUIRE(shared_counter++ == 7);
  for (int* cell : {managed, pinned, &shared_counter}) increment<<<1, 1>>>(cell);
  double_counter<<<1, 1>>>();
  CHECK(cudaMemcpyAsync(pinned + 1, managed, sizeof(int), cudaMemcpyDefault));
  CHECK(cudaDeviceSynchronize());
  REQUIRE(*managed == 11 && pinned[0] == 21 && pinned[1] == 11 && shared_counter == 18);
  CHECK(cudaFree(managed));
  CHECK(cudaFreeHost(pinned));
}

__global__ void signal_result(int* result, volatile int* done) {
  *result = 5;
  __threadfence_system();
  *done = 1;
}

/// What the host may do to shared memory while the device is busy with other bytes of it, or only reads them.
void host_works_meanwhile() {
  constexpr int chunk = 1500;
  int* pinned = nullptr;
  CHECK(cudaMallocHost(&pinned, 2 * chunk * sizeof(int)));
  pinned[0] = 3;
  CHECK(cudaMemcpyAsync(zeroed(chunk), pinned, chunk * sizeof(int), cudaMemcpyHostToDevice));
  std::FILE* zeros = std::fopen("/dev/zero", "rb");
  REQUIRE(std::fread(pinned + chunk, sizeof(int), chunk, zeros) == chunk && pinned[0] == 3);
  std::fclose(zeros);

  int* pair = nullptr;
  CHECK(cudaMallocManaged(&pair, 2 * sizeof(int)));
  pair[0] = 0;
  increment<<<1, 1>>>(pair);
  pair[1] = 0;
  signal_result<<<1, 1>>>(pair, pair + 1);
  while (static_cast<volatile int*>(pair)[1] == 0) std::this_thread::yield();
  REQUIRE(pair[0] == 5);
}

/// The host uses each chunk of a pinned buffer once its event has passed, while later chunks of the same pages are
/// busy.
void chunks_in_turn() {
  constexpr int chunks = 4;
  constexpr int chunk = 2500;
  constexpr std::size_t bytes = chunk * sizeof(int);
  const std::vector<int> ones(std::size_t{chunks} * chunk, 1);
  int* device = zeroed(chunks * chunk);
  int* pinned = nullptr;
  CHECK(cudaMallocHost(&pinned, chunks * bytes));
  CHECK(cudaMemcpy(device, ones.data(), chunks * bytes, cudaMemcpyHostToDevice));
  cudaStream_t stream = new_stream(cudaStreamDefault);
  cudaEvent_t copied[chunks];
  for (int i = 0; i < chunks; ++i) {
    CHECK(cudaMemcpyAsync(pinned + i * chunk, device + i * chunk, bytes, cudaMemcpyDeviceToHost, stream));
    CHECK(cudaEventCreate(&copied[i]));
    CHECK(cudaEventRecord(copied[i], stream));
  }
  CHECK(cudaEventSynchronize(copied[0]));
  REQUIRE(std::count(pinned, pinned + chunk, 1) == chunk);
  CHECK(cudaEventSynchronize(copied[1]));
  std::FILE* file = std::tmpfile();
  REQUIRE(std::fwrite(pinned, bytes, 2, file) == 2);
  std::fclose(file);
  CHECK(cudaEventSynchronize(copied[2]));
  REQUIRE(std::ifstream("/dev/zero").read(reinterpret_cast<char*>(pinned), 3 * bytes).good());
}

void pitched_copies() {
  const int host[2][3] = {{1, 2, 3}, {4, 5, 6}};
  int back[2][4] = {};
  int* device = nullptr;
  std::size_t pitch = 0;
  CHECK(cudaMallocPitch(&device, &pitch, sizeof host[0], 2));
  CHECK(cudaMemcpy2D(device, pitch, host, sizeof host[0], sizeof host[0], 2, cudaMemcpyHostToDevice));
  CHECK(cudaMemset2D(device, pitch, 0, sizeof(int), 2));
  CHECK(cudaMemcpy2D(back, sizeof back[0], device, pitch, sizeof host[0], 2, cudaMemcpyDeviceToHost));
  REQUIRE(back[0][0] == 0 && back[0][2] == 3 && back[0][3] == 0 && back[1][0] == 0 && back[1][1] == 5);
}

void large_copy() {
  std::vector<int> host(1 << 20, 3);
  host.back() = 4;
  int* device = nullptr;
  const std::size_t bytes = host.size() * sizeof(int);
  CHECK(cudaMallocAsync(&device, bytes, nullptr));
  CHECK(cudaMemcpy(device, host.data(), bytes, cudaMemcpyHostToDevice));
  std::vector<int> back(host.size());
  CHECK(cudaMemcpy(back.data(), device, bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaFreeAsync(device, nullptr));
  REQUIRE(back == host);
}

/// Every way in which work on one stream comes before work on another.
void ordered_streams() {
  int* cell = zeroed(1);
  cudaStream_t a = new_stream(cudaStreamNonBlocking);
  cudaStream_t b = new_stream(cudaStreamNonBlocking);
  cudaStream_t blocking = new_stream(cudaStreamDefault);
  cudaEvent_t event = nullptr;
  CHECK(cudaEventCreate(&event));
  int steps = 0;
  const auto step = [&](cudaStream_t stream) {
    increment<<<1, 1, 0, stream>>>(cell);
    ++steps;
  };
  step(a);
  CHECK(cudaEventRecord(event, a));
  CHECK(cudaStreamWaitEvent(b, event));
  step(b);
  CHECK(cudaStreamSynchronize(b));
  step(a);
  CHECK(cudaEventRecord(event, a));
  while (cudaEventQuery(event) == cudaErrorNotReady) std::this_thread::yield();
  step(b);
  while (cudaStreamQuery(b) == cudaErrorNotReady) std::this_thread::yield();
  step(blocking);
  step(nullptr);
  step(cudaStreamPerThread);
  CHECK(cudaEventRecord(event, nullptr));
  CHECK(cudaStreamWaitEvent(a, event));
  step(a);
  CHECK(cudaFree(zeroed(1)));
  step(blocking);
  CHECK(cudaStreamSynchronize(nullptr));
  step(b);
  int seen = 0;
  CHECK(cudaMemcpyAsync(&seen, cell, sizeof seen, cudaMemcpyDeviceToHost, b));
  step(blocking);
  REQUIRE(fetch(cell) == steps);
  step(a);
  CHECK(cudaDeviceSynchronize());
  increment_on_per_thread_stream(cell);
  REQUIRE(fetch(cell) == steps + 1);
}

void callbacks_and_events() {
  cudaStream_t stream = new_stream(cudaStreamNonBlocking);
  int* cell = nullptr;
  CHECK(cudaMallocHost(&cell, sizeof(int)));
  *cell = 1;
  cudaEvent_t ends[2];
  for (cudaEvent_t& end : ends) CHECK(cudaEventCreate(&end));
  CHECK(cudaEventRecord(ends[0], stream));
  increment<<<1, 1, 0, stream>>>(cell);
  CHECK(cudaLaunchHostFunc(stream, [](void* data) { *static_cast<int*>(data) *= 10; }, cell));
  increment<<<1, 1, 0, stream>>>(cell);
  CHECK(cudaEventRecord(ends[1], stream));
  CHECK(cudaEventSynchronize(ends[1]));
  float milliseconds = -1;
  CHECK(cudaEventElapsedTime(&milliseconds, ends[0], ends[1]));
  REQUIRE(*cell == 21 && milliseconds == 0);
}

void host_threads() {
  constexpr int threads = 4;
  constexpr int launches = 50;
  int* cells = zeroed(threads);
  {
    std::vector<std::jthread> workers;
    workers.reserve(threads);
    for (int t = 0; t < threads; ++t) {
      workers.emplace_back([=] {
        for (int i = 0; i < launches; ++i) increment<<<1, 1, 0, cudaStreamPerThread>>>(cells + t);
      });
    }
  }
  for (int t = 0; t < threads; ++t) REQUIRE(fetch(cells + t) == launches);
}

__global__ void sum_by_groups(int* sum) {
  __shared__ int block_sum;
  const cg::thread_block block = cg::this_thread_block();
  if (block.thread_rank() == 0) block_sum = 0;
  assert(cg::this_grid().thread_rank() == blockIdx.x * blockDim.x + threadIdx.x);
  block.sync();
  const auto tile = cg::tiled_partition<16>(block);
  const int tile_sum = cg::reduce(tile, static_cast<int>(block.thread_rank()), cg::plus<int>());
  if (tile.thread_rank() == 0) cuda::atomic_ref<int, cuda::thread_scope_block>(block_sum).fetch_add(tile_sum);
  block.sync();
  // A tile that is wider than a warp works through memory that the hardware reserves.
  const int threads = cg::reduce(cg::tiled_partition<64>(block), 1, cg::plus<int>());
  if (block.thread_rank() + 1 == static_cast<unsigned>(threads)) {
    cuda::atomic_ref<int, cuda::thread_scope_device>(*sum).fetch_add(block_sum);
  }
}

void groups_and_atomics() {
  int* sum = zeroed(1);
  sum_by_groups<<<3, 64>>>(sum);
  REQUIRE(fetch(sum) == 3 * (63 * 64 / 2));
}

void launch_functions() {
  int* cell = zeroed(1);
  void* arguments[] = {static_cast<void*>(&cell)};
  CHECK(cudaLaunchKernel(increment, 1, 1, arguments, 0, nullptr));
  cudaLaunchAttribute overlap{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{.gridDim = 1, .blockDim = 1, .attrs = &overlap, .numAttrs = 1};
  int* other = zeroed(1);
  CHECK(cudaLaunchKernelEx(&config, increment, other));
  REQUIRE(fetch(cell) == 1 && fetch(other) == 1);
}

void several_files() {
  int* out = zeroed(1);
  read_own<<<1, 1>>>(out);
  REQUIRE(fetched_by_host_file(out) == 1 && own_variable_of_second_file() == 2);
}

int main(int argc, char** argv) {
  return run_topic(
      argc, argv,
      {TOPIC(printing), TOPIC(symbols), TOPIC(shared_with_host), TOPIC(host_works_meanwhile), TOPIC(chunks_in_turn),
       TOPIC(pitched_copies), TOPIC(large_copy), TOPIC(ordered_streams), TOPIC(callbacks_and_events),
       TOPIC(host_threads), TOPIC(groups_and_atomics), TOPIC(launch_functions), TOPIC(several_files)});
}
