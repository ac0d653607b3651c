// Mistakes that the runtime must find, and things that it must refuse. A comment names the topic whose finding must
// point at that line.
#include <sys/socket.h>
#include <unistd.h>

#include <cassert>
#include <cstdint>
#include <stdexcept>

#include "topics.cuh"

extern "C" int cublasCreate_v2(void** handle);  // NOLINT(readability-identifier-naming)
extern "C" void* spanlab_workspace_alloc(std::size_t count, std::size_t element_bytes);

__constant__ int table[4];

template <class T>
__global__ void store(T* to) {
  *to = static_cast<T>(blockIdx.x + 1);
}
__global__ void load(const int* from, int* to) { *to = *from; }
__global__ void empty() {}
__global__ void check(int value) {
  assert(value == 1);  // device_assert
}

void large_block() {
  store<<<1, 2048>>>(zeroed(1));  // large_block
}
void empty_grid() {
  empty<<<0, 32>>>();  // empty_grid
}
void noticed_launch() {
  empty<<<1, 1, 1 << 20>>>();  // noticed_launch
  REQUIRE(cudaGetLastError() == cudaErrorInvalidValue);
}
void destroyed_stream() {
  cudaStream_t stream = new_stream(cudaStreamDefault);
  cudaStreamDestroy(stream);
  empty<<<1, 1, 0, stream>>>();  // destroyed_stream
}
void device_assert() {
  check<<<1, 1>>>(0);
  REQUIRE(cudaDeviceSynchronize() == cudaErrorAssert);
}

void swapped_copy() {
  int host = 0;
  cudaMemcpy(&host, zeroed(1), sizeof host, cudaMemcpyHostToDevice);  // swapped_copy
}
void mislabelled_copy() {
  cudaMemcpy(zeroed(1), zeroed(1), sizeof(int), cudaMemcpyHostToDevice);  // mislabelled_copy
}
void long_copy() {
  const int host[2] = {};
  cudaMemcpy(zeroed(1), host, sizeof host, cudaMemcpyHostToDevice);  // long_copy
}
void host_memset() {
  int* device = zeroed(1);
  cudaMemset(static_cast<void*>(&device), 0, sizeof(int));  // host_memset
}
void address_of_symbol() {
  const int host = 0;
  cudaMemcpyToSymbol(&table, &host, sizeof host);  // address_of_symbol
}
void double_free() {
  int* device = zeroed(1);
  cudaFree(device);
  cudaFree(device);  // double_free
}

void free_after_reset() {
  int* device = zeroed(1);
  cudaDeviceReset();
  cudaFree(device);  // free_after_reset
}

void unordered_streams() {
  int* cells = zeroed(2);
  store<<<1, 1, 0, new_stream(cudaStreamDefault)>>>(cells);
  load<<<1, 1, 0, new_stream(cudaStreamDefault)>>>(cells, cells + 1);
}
void memset_does_not_wait() {
  int* cells = zeroed(2);
  cudaMemset(cells, 1, sizeof(int));  // memset_does_not_wait
  load<<<1, 1, 0, new_stream(cudaStreamNonBlocking)>>>(cells, cells + 1);
}

void early_read() {
  int* managed = nullptr;
  cudaMallocManaged(&managed, sizeof(int));
  store<<<1, 1>>>(managed);
  REQUIRE(*managed == 1);  // early_read
}
void early_reuse() {
  constexpr int count = 3000;
  int* pinned = nullptr;
  cudaMallocHost(&pinned, count * sizeof(int));
  cudaMemcpyAsync(zeroed(count), pinned, count * sizeof(int), cudaMemcpyHostToDevice);
  pinned[count - 1] = 1;  // early_reuse
}

/// Two streams each copy a total to one pinned buffer, and the host waits for the first.
int* totals_after_one_wait(int count, int second_index) {
  int* pinned = nullptr;
  cudaMallocHost(&pinned, count * sizeof(int));
  const int* totals = zeroed(2);
  cudaStream_t first = new_stream(cudaStreamDefault);
  cudaMemcpyAsync(pinned + second_index, totals + 1, sizeof(int), cudaMemcpyDeviceToHost,
                  new_stream(cudaStreamDefault));
  cudaMemcpyAsync(pinned, totals, sizeof(int), cudaMemcpyDeviceToHost, first);
  cudaStreamSynchronize(first);
  return pinned;
}
void wrong_stream_awaited() {
  const volatile int* pinned = totals_after_one_wait(2, 1);
  REQUIRE(pinned[0] == 0);
  REQUIRE(pinned[1] == 0);  // wrong_stream_awaited
}
void middle_of_large_buffer() {
  const int* pinned = totals_after_one_wait(1 << 20, 5000);
  REQUIRE(pinned[5000] == 0);  // middle_of_large_buffer
}
void event_before_the_copy() {
  int* pinned = nullptr;
  cudaMallocHost(&pinned, sizeof(int));
  const int* total = zeroed(1);
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  cudaEventRecord(event);
  cudaMemcpyAsync(pinned, total, sizeof(int), cudaMemcpyDeviceToHost);
  cudaEventSynchronize(event);
  REQUIRE(*pinned == 0);  // event_before_the_copy
}
void pageable_copy_does_not_wait() {
  int* cells = zeroed(2);
  const int host = 1;
  cudaMemcpy(cells, &host, sizeof host, cudaMemcpyHostToDevice);  // pageable_copy_does_not_wait
  load<<<1, 1, 0, new_stream(cudaStreamNonBlocking)>>>(cells, cells + 1);
}
__global__ void load_constant(int* to) { *to = table[0]; }
void symbol_copy_does_not_wait() {
  int* cell = zeroed(1);
  const int host = 1;
  cudaMemcpyToSymbol(table, &host, sizeof host);  // symbol_copy_does_not_wait
  load_constant<<<1, 1, 0, new_stream(cudaStreamNonBlocking)>>>(cell);
}
void early_start() {
  int* cells = zeroed(2);
  store<<<1, 1>>>(cells);
  cudaLaunchAttribute overlap{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{.gridDim = 1, .blockDim = 1, .attrs = &overlap, .numAttrs = 1};
  cudaLaunchKernelEx(&config, load, cells, cells + 1);
}

void host_dereference() {
  int* device = zeroed(1);
  *device = 1;  // host_dereference
}
void freed_managed() {
  int* managed = nullptr;
  cudaMallocManaged(&managed, sizeof(int));
  cudaFree(managed);
  *managed = 1;  // freed_managed
}
void null_pointer() {
  int* volatile nowhere = nullptr;
  *nowhere = 1;  // null_pointer
}
void uncaught() {
  throw std::runtime_error("no luck");  // uncaught
}
void host_assert() {
  assert(zeroed(1) == nullptr);  // host_assert
}
volatile bool for_ever = true;
int deeper(int depth) { return for_ever ? deeper(depth + 1) + 1 : depth; }  // endless_recursion
void endless_recursion() { deeper(0); }
void endless_loop() {
  while (for_ever) for_ever = true;  // endless_loop
}
void endless_sleep() {
  while (for_ever) sleep(1);  // endless_sleep
}
void endless_launches() {
  while (for_ever) empty<<<1, 1>>>();  // endless_launches
}
void endless_output() {
  while (for_ever) std::puts("again");
}
/// As a program does that closes a file twice, or writes to one that it never opened.
void stray_write() {
  REQUIRE(write(3, "a line for a log file\n", 22) > 0);
  cudaDeviceSynchronize();
}

void texture() {
  cudaTextureObject_t object = 0;
  cudaCreateTextureObject(&object, nullptr, nullptr, nullptr);  // texture
}
void graph() {
  cudaStreamBeginCapture(new_stream(cudaStreamDefault), cudaStreamCaptureModeGlobal);  // graph
}
void cooperative() {
  cudaLaunchCooperativeKernel(empty, 265, 1024, nullptr, 0, nullptr);  // cooperative
}
__global__ void allocate(void** block) { *block = malloc(4); }
void host_frees_heap() {
  auto** block = reinterpret_cast<void**>(zeroed(2));
  allocate<<<1, 1>>>(block);
  void* pointer = nullptr;
  cudaMemcpy(static_cast<void*>(&pointer), static_cast<void*>(block), sizeof pointer, cudaMemcpyDeviceToHost);
  cudaFree(pointer);  // host_frees_heap
}
__global__ void talk() {
  printf("%4000d\n", threadIdx.x);  // talkative_kernel
}
void talkative_kernel() {
  REQUIRE(std::freopen("/dev/null", "w", stdout) != nullptr);
  talk<<<3, 1024>>>();
}
/// Uses a few pages on each side of 2 GiB and 4 GiB, and then goes past the end.
__global__ void number(int* cells, std::size_t first) { cells[first + threadIdx.x] = static_cast<int>(threadIdx.x); }
void past_huge_allocation() {
  constexpr std::size_t gibibyte = std::size_t{1} << 28;  // in ints
  int* huge = nullptr;
  CHECK(cudaMalloc(&huge, 5 * gibibyte * sizeof(int)));
  for (const std::size_t border : {2 * gibibyte, 4 * gibibyte}) {
    int host[32] = {};
    number<<<1, 32>>>(huge, border - 16);
    CHECK(cudaMemcpy(host, huge + border - 16, sizeof host, cudaMemcpyDeviceToHost));
    REQUIRE(host[15] == 15 && host[31] == 31);
  }
  number<<<1, 2>>>(huge, (5 * gibibyte) - 1);
}
void blas() {
  void* handle = nullptr;
  cublasCreate_v2(&handle);  // blas
}
void too_much_memory() {
  void* memory = nullptr;
  cudaMalloc(&memory, std::size_t{40} << 30);  // too_much_memory
}

/// Stands where a task's harness does: copies one int by way of a workspace, and of a buffer that it keeps.
void cases() {
  constexpr int harness = 4;
  int* kept = zeroed(1);
  struct {
    int* in;
    int* out;
    std::size_t index;
  } request{};
  while (recv(harness, &request, sizeof request, MSG_WAITALL) == sizeof request) {
    auto* scratch = static_cast<int*>(spanlab_workspace_alloc(3, sizeof(int)));
    load<<<1, 1>>>(request.in, scratch + request.index);
    load<<<1, 1>>>(scratch + request.index, kept);
    load<<<1, 1>>>(kept, request.out);
    const cudaError_t error = cudaDeviceSynchronize();
    send(harness, &error, sizeof error, 0);
  }
}

int main(int argc, char** argv) {
  return run_topic(argc, argv,
                   {TOPIC(large_block),
                    TOPIC(empty_grid),
                    TOPIC(noticed_launch),
                    TOPIC(destroyed_stream),
                    TOPIC(device_assert),
                    TOPIC(swapped_copy),
                    TOPIC(mislabelled_copy),
                    TOPIC(long_copy),
                    TOPIC(host_memset),
                    TOPIC(address_of_symbol),
                    TOPIC(double_free),
                    TOPIC(free_after_reset),
                    TOPIC(unordered_streams),
                    TOPIC(memset_does_not_wait),
                    TOPIC(early_read),
                    TOPIC(early_reuse),
                    TOPIC(wrong_stream_awaited),
                    TOPIC(middle_of_large_buffer),
                    TOPIC(event_before_the_copy),
                    TOPIC(pageable_copy_does_not_wait),
                    TOPIC(symbol_copy_does_not_wait),
                    TOPIC(early_start),
                    TOPIC(host_dereference),
                    TOPIC(freed_managed),
                    TOPIC(null_pointer),
                    TOPIC(uncaught),
                    TOPIC(host_assert),
                    TOPIC(endless_recursion),
                    TOPIC(endless_loop),
                    TOPIC(endless_sleep),
                    TOPIC(endless_launches),
                    TOPIC(endless_output),
                    TOPIC(stray_write),
                    TOPIC(texture),
                    TOPIC(graph),
                    TOPIC(cooperative),
                    TOPIC(host_frees_heap),
                    TOPIC(talkative_kernel),
                    TOPIC(past_huge_allocation),
                    TOPIC(blas),
                    TOPIC(too_much_memory),
                    TOPIC(cases)});
}
