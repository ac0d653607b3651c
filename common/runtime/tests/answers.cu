// Prints what the CUDA runtime answers to wrong and unusual calls. answers.txt is its output on a real GPU, which the
// stand-in must repeat. A line that starts with ~ depends on the card or its driver, and is only for reading.
// With no argument it lists its topics. Each runs in a process of its own, since some leave the context broken.
#include <cooperative_groups.h>
#include <mma.h>

#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <initializer_list>

namespace cg = cooperative_groups;

#define SHOW(call) show(#call, call)
#define VALUE(expression) std::printf("%s = %lld\n", #expression, static_cast<long long>(expression))

void show(const char* label, cudaError_t error) {
  std::printf("%s: %s, then %s\n", label, cudaGetErrorName(error), cudaGetErrorName(cudaGetLastError()));
}

__constant__ int table[4] = {1, 2, 3, 4};
int not_a_symbol;

__global__ void empty() {}
__global__ void __launch_bounds__(128) bounded() {}
__global__ void store(int* to) { *to = 1; }
__global__ void check(int value) { assert(value == 1); }
__global__ void trap() { __trap(); }
__global__ void tiled(int* out) {
  __shared__ int tile[4096];
  tile[threadIdx.x] = 1;
  __syncthreads();
  if (out != nullptr) *out = tile[0];
}
/// Needs more than 64 registers a thread.
__global__ void __maxnreg__(128) hungry(volatile int* data) {
  if (data == nullptr) return;
  int held[160];
#pragma unroll
  for (int i = 0; i < 160; ++i) held[i] = data[i];
#pragma unroll
  for (int i = 0; i < 160; ++i) data[i] = held[159 - i];
}

template <class T = char>
T* device_buffer(std::size_t count) {
  T* buffer = nullptr;
  cudaMalloc(&buffer, count * sizeof(T));
  cudaMemset(static_cast<void*>(buffer), 0, count * sizeof(T));
  return buffer;
}

void properties() {
  cudaDeviceProp p{};
  SHOW(cudaGetDeviceProperties(&p, 0));
  std::printf("~%s, %zu bytes, runtime %d\n", p.name, p.totalGlobalMem, CUDART_VERSION);
  std::printf("sm_%d%d, %d multiprocessors, warps of %d\n", p.major, p.minor, p.multiProcessorCount, p.warpSize);
  std::printf("block %d: %d %d %d\n", p.maxThreadsPerBlock, p.maxThreadsDim[0], p.maxThreadsDim[1], p.maxThreadsDim[2]);
  std::printf("grid %d %d %d\n", p.maxGridSize[0], p.maxGridSize[1], p.maxGridSize[2]);
  std::printf("shared %zu %zu %zu %zu\n", p.sharedMemPerBlock, p.sharedMemPerBlockOptin, p.sharedMemPerMultiprocessor,
              p.reservedSharedMemPerBlock);
  std::printf("registers %d %d\n", p.regsPerBlock, p.regsPerMultiprocessor);
  std::printf("resident %d %d\n", p.maxThreadsPerMultiProcessor, p.maxBlocksPerMultiProcessor);
  std::printf("constant %zu, pitch %zu\n", p.totalConstMem, p.memPitch);
  std::printf("can %d %d %d %d %d %d\n", p.unifiedAddressing, p.managedMemory, p.canMapHostMemory, p.concurrentKernels,
              p.concurrentManagedAccess, p.memoryPoolsSupported);
  int value = 0;
  for (const int attribute : {1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 14, 16, 17, 18,  19,  20, 31,
                              39, 41, 75, 76, 78, 79, 80, 81, 82, 83, 84, 87, 89, 90, 97, 106, 111, 115}) {
    cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(attribute), 0);
    std::printf("attribute %d = %d\n", attribute, value);
  }
  for (const int attribute : {13, 32, 36, 37, 38, 40, 51, 88, 91, 108, 109}) {
    cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(attribute), 0);
    std::printf("~attribute %d = %d\n", attribute, value);
  }
  SHOW(cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(9999), 0));
  SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99));
  SHOW(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0));
  SHOW(cudaGetDeviceProperties(&p, 99));
  SHOW(cudaGetDeviceCount(nullptr));
  SHOW(cudaSetDevice(99));
  SHOW(cudaSetDevice(-1));
  for (const cudaLimit limit : {cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize}) {
    std::size_t size = 0;
    cudaDeviceGetLimit(&size, limit);
    std::printf("limit %d = %zu\n", limit, size);
  }
  for (const int code : {0,   1,   2,   3,   4,   9,   12,  13,  17,  21,  35,  52,  98,  100, 101, 209,
                         215, 400, 600, 700, 701, 702, 710, 712, 713, 715, 716, 719, 720, 801, 999, 12345}) {
    const auto error = static_cast<cudaError_t>(code);
    std::printf("error %d: %s: %s\n", code, cudaGetErrorName(error), cudaGetErrorString(error));
  }
}

void allocations() {
  char host[64];
  char* p = host;
  SHOW(cudaMalloc(&p, 0));
  VALUE(p == nullptr);
  p = host;
  SHOW(cudaMalloc(&p, std::size_t{1} << 50));
  VALUE(p == nullptr);
  SHOW(cudaMalloc(static_cast<void**>(nullptr), 4));
  SHOW(cudaMallocManaged(&p, 0));
  SHOW(cudaMallocManaged(&p, 4, 0));
  SHOW(cudaMallocHost(&p, 0));
  SHOW(cudaMallocAsync(&p, 0, nullptr));
  char* device = device_buffer(1000);
  VALUE(reinterpret_cast<std::uintptr_t>(device) % 256);
  char* pinned = nullptr;
  char* managed = nullptr;
  SHOW(cudaMallocHost(&pinned, 64));
  SHOW(cudaMallocManaged(&managed, 64));
  for (const char* pointer : {device + 8, pinned + 8, managed + 8, host + 8}) {
    cudaPointerAttributes a{};
    SHOW(cudaPointerGetAttributes(&a, pointer));
    std::printf("type %d on %d: %d %d\n", a.type, a.device, a.devicePointer == pointer, a.hostPointer == pointer);
  }
  SHOW(cudaHostGetDevicePointer(&p, pinned, 0));
  VALUE(p == pinned);
  SHOW(cudaHostGetDevicePointer(&p, host, 0));
  SHOW(cudaHostUnregister(host));
  SHOW(cudaFree(nullptr));
  SHOW(cudaFreeHost(nullptr));
  SHOW(cudaFree(host));
  SHOW(cudaFree(device + 8));
  SHOW(cudaFree(pinned));
  SHOW(cudaFreeHost(device));
  SHOW(cudaFreeHost(host));
  SHOW(cudaFreeHost(managed));
  SHOW(cudaFreeHost(pinned));
  SHOW(cudaFree(managed));
  SHOW(cudaFree(device));
  SHOW(cudaFree(device));
  std::size_t pitch = 0;
  SHOW(cudaMallocPitch(&p, &pitch, 100, 3));
  VALUE(pitch);
  SHOW(cudaFreeAsync(p, nullptr));
  SHOW(cudaMallocAsync(&p, 64, nullptr));
  SHOW(cudaFree(p));
}

void copies() {
  static char host[4096];
  char* device = device_buffer(1000);
  SHOW(cudaMemcpy(device, host, 1000, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, host, 1001, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, device + 1, 1000, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, host, std::size_t{1} << 40, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, device, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, host, 4, static_cast<cudaMemcpyKind>(7)));
  SHOW(cudaMemcpy(device, device + 4, 8, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy2D(device, 100, host, 50, 50, 10, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 100, host, 50, 50, 11, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 10, host, 50, 50, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 10, host, 50, 50, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 100, host, 50, 50, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemset(device, 0, 1001));
  SHOW(cudaMemset(host, 0, 4));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMemset(nullptr, 0, 4));
  SHOW(cudaMemset2D(device, 10, 0, 50, 2));
  SHOW(cudaMemset(device, 0x1234, 4));
  SHOW(cudaMemcpy(host, device, 4, cudaMemcpyDefault));
  VALUE(host[3]);
  SHOW(cudaMemcpyFromSymbol(host, table, 4, 8));
  VALUE(host[0]);
  SHOW(cudaMemcpyToSymbol(table, host, 17));
  SHOW(cudaMemcpyToSymbol(table, host, 8, 12));
  SHOW(cudaMemcpyToSymbol(table, host, 0));
  SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyToSymbol(table, device, 4, 0, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpyFromSymbol(host, table, 4, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToSymbol(not_a_symbol, host, 4));
  std::size_t size = 0;
  SHOW(cudaGetSymbolSize(&size, table));
  VALUE(size);
  SHOW(cudaGetSymbolSize(&size, not_a_symbol));
}

/// Every kind of memory on each side of a copy.
template <cudaMemcpyKind kind>
void directions() {
  static char pageable[64];
  const char* const names[] = {"pageable", "pinned", "managed", "device"};
  char* memory[] = {pageable, nullptr, nullptr, device_buffer(64)};
  cudaMallocHost(&memory[1], 64);
  cudaMallocManaged(&memory[2], 64);
  for (int to = 0; to < 4; ++to) {
    for (int from = 0; from < 4; ++from) {
      std::printf("%s from ", names[to]);
      show(names[from], cudaMemcpy(memory[to] + 32, memory[from], 8, kind));
    }
  }
}

#define LAUNCH(...) show(#__VA_ARGS__, ((__VA_ARGS__), cudaPeekAtLastError()))

void launches() {
  // clang-format off
  LAUNCH(empty<<<0, 1>>>());
  LAUNCH(empty<<<1, 0>>>());
  LAUNCH(empty<<<1, 1024>>>());
  LAUNCH(empty<<<1, 1025>>>());
  LAUNCH(empty<<<1, dim3(32, 33)>>>());
  LAUNCH(empty<<<1, dim3(1, 1, 65)>>>());
  LAUNCH(empty<<<dim3(1, 65536), 1>>>());
  LAUNCH(empty<<<dim3(1, 1, 65536), 1>>>());
  LAUNCH(empty<<<0x80000000U, 1>>>());
  LAUNCH(bounded<<<1, 128>>>());
  LAUNCH(bounded<<<1, 129>>>());
  LAUNCH(hungry<<<1, 512>>>(nullptr));
  LAUNCH(hungry<<<1, 513>>>(nullptr));
  LAUNCH(empty<<<1, 1, 49152>>>());
  LAUNCH(empty<<<1, 1, 49153>>>());
  LAUNCH(tiled<<<1, 1, 32768>>>(nullptr));
  LAUNCH(tiled<<<1, 1, 32769>>>(nullptr));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 232448 - 16383));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 232448 - 16384));
  LAUNCH(tiled<<<1, 1, 232448 - 16384>>>(nullptr));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 100));
  LAUNCH(tiled<<<1, 1, 101>>>(nullptr));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, -1));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
  SHOW(cudaLaunchKernel(static_cast<const void*>(&not_a_symbol), 1, 1, nullptr, 0, nullptr));
  SHOW(cudaLaunchKernel(empty, 1, 2048, nullptr, 0, nullptr));
  empty<<<0, 1>>>();
  LAUNCH(empty<<<1, 1>>>());
  empty<<<0, 1>>>();
  SHOW(cudaDeviceSynchronize());
  // clang-format on
}

template <class Kernel>
void describe(const char* name, Kernel kernel) {
  cudaFuncAttributes a{};
  show(name, cudaFuncGetAttributes(&a, kernel));
  std::printf("threads %d, shared %zu + %d, versions %d %d, carveout %d\n", a.maxThreadsPerBlock, a.sharedSizeBytes,
              a.maxDynamicSharedSizeBytes, a.ptxVersion, a.binaryVersion, a.preferredShmemCarveout);
  std::printf("~registers %d\n", a.numRegs);
  for (const std::size_t shared : {0, 6272, 6273, 30000, 49152, 60000}) {
    std::printf("resident with %zu:", shared);
    for (const int threads : {1, 32, 65, 96, 129, 256, 700, 1024, 1025}) {
      int blocks = -1;
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared);
      std::printf(" %d", blocks);
    }
    show("", cudaSuccess);
  }
  int grid = 0;
  int block = 0;
  SHOW(cudaOccupancyMaxPotentialBlockSize(&grid, &block, kernel));
  std::printf("suggested %d x %d\n", grid, block);
}

void kernels() {
  describe("empty", empty);
  describe("bounded", bounded);
  describe("tiled", tiled);
  describe("hungry", hungry);
  int blocks = 0;
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, empty, 0, 0));
  cudaFuncAttributes a{};
  SHOW(cudaFuncGetAttributes(&a, static_cast<const void*>(&not_a_symbol)));
}

void streams() {
  cudaStream_t stream = nullptr;
  int least = 0;
  int greatest = 0;
  unsigned flags = 0;
  SHOW(cudaStreamCreateWithFlags(&stream, 7));
  SHOW(cudaStreamCreate(nullptr));
  SHOW(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  std::printf("priorities %d %d\n", least, greatest);
  SHOW(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
  SHOW(cudaStreamGetPriority(stream, &least));
  SHOW(cudaStreamGetFlags(stream, &flags));
  std::printf("priority %d, flags %u\n", least, flags);
  SHOW(cudaStreamQuery(stream));
  SHOW(cudaStreamSynchronize(cudaStreamPerThread));
  SHOW(cudaStreamSynchronize(cudaStreamLegacy));
  SHOW(cudaStreamDestroy(nullptr));
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  cudaEvent_t untimed = nullptr;
  float milliseconds = 0;
  SHOW(cudaEventCreateWithFlags(&start, 0x100));
  SHOW(cudaEventCreate(&start));
  SHOW(cudaEventCreate(&stop));
  SHOW(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  SHOW(cudaEventQuery(start));
  SHOW(cudaEventSynchronize(start));
  SHOW(cudaStreamWaitEvent(stream, start));
  SHOW(cudaEventElapsedTime(&milliseconds, start, stop));
  for (cudaEvent_t event : {start, stop, untimed}) SHOW(cudaEventRecord(event, stream));
  SHOW(cudaStreamSynchronize(stream));
  SHOW(cudaEventElapsedTime(&milliseconds, start, stop));
  SHOW(cudaEventElapsedTime(&milliseconds, start, untimed));
  SHOW(cudaEventElapsedTime(nullptr, start, stop));
  SHOW(cudaEventRecord(nullptr));
  SHOW(cudaStreamWaitEvent(stream, nullptr));
  SHOW(cudaEventDestroy(nullptr));
  SHOW(cudaEventDestroy(start));
  SHOW(cudaStreamDestroy(stream));
}

template <class T>
T fetch(const T* device) {
  T value{};
  cudaMemcpy(static_cast<void*>(&value), static_cast<const void*>(device), sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

/// Every block counts itself, and the first then sees them all.
__global__ void __launch_bounds__(1024, 2) count_blocks(int* counts) {
  if (threadIdx.x == 0) atomicAdd(&counts[0], 1);
  cg::this_grid().sync();
  if (cg::this_grid().thread_rank() == 0) counts[1] = atomicExch(&counts[0], 0);
}
__global__ void is_cooperative(int* answer) { *answer = cg::this_grid().is_valid() ? 1 : 0; }

void cooperative_launches() {
  int* counts = device_buffer<int>(2);
  void* arguments[] = {static_cast<void*>(&counts)};
  int value = 0;
  SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrCooperativeLaunch, 0));
  cudaDeviceProp properties{};
  cudaGetDeviceProperties(&properties, 0);
  std::printf("cooperative %d %d\n", value, properties.cooperativeLaunch);
  SHOW(cudaLaunchCooperativeKernel(count_blocks, 264, 1024, arguments));
  VALUE(fetch(counts + 1));
  SHOW(cudaLaunchCooperativeKernel(count_blocks, 265, 1024, arguments));
  SHOW(cudaLaunchCooperativeKernel(count_blocks, dim3(5, 3, 2), 33, arguments));
  VALUE(fetch(counts + 1));
  SHOW(cudaLaunchCooperativeKernel(empty, 4224, 32, nullptr));
  SHOW(cudaLaunchCooperativeKernel(empty, 4225, 32, nullptr));
  SHOW(cudaLaunchCooperativeKernel(empty, dim3(65, 65), 32, nullptr));
  SHOW(cudaLaunchCooperativeKernel(empty, 528, 32, nullptr, 49152));
  SHOW(cudaLaunchCooperativeKernel(empty, 529, 32, nullptr, 49152));
  SHOW(cudaLaunchCooperativeKernel(empty, 1, 32, nullptr, 49153));
  SHOW(cudaLaunchCooperativeKernel(empty, 0, 32, nullptr));
  SHOW(cudaLaunchCooperativeKernel(empty, 1, 0, nullptr));
  SHOW(cudaLaunchCooperativeKernel(empty, 1, 1025, nullptr));
  SHOW(cudaLaunchCooperativeKernel(bounded, 1, 129, nullptr));
  int* none = nullptr;
  void* no_data[] = {static_cast<void*>(&none)};
  SHOW(cudaLaunchCooperativeKernel(hungry, 132, 512, no_data));
  SHOW(cudaLaunchCooperativeKernel(hungry, 133, 512, no_data));
  SHOW(cudaLaunchCooperativeKernel(hungry, 1, 513, no_data));
  SHOW(cudaLaunchCooperativeKernel(static_cast<const void*>(&not_a_symbol), 1, 1, nullptr, 0, nullptr));

  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeCooperative;
  attribute.val.cooperative = 1;
  cudaLaunchConfig_t config{7, 64, 0, nullptr, &attribute, 1};
  SHOW(cudaLaunchKernelEx(&config, count_blocks, counts));
  VALUE(fetch(counts + 1));
  config.gridDim = 4225;
  SHOW(cudaLaunchKernelEx(&config, empty));
  SHOW(cudaLaunchCooperativeKernel(is_cooperative, 1, 1, arguments));
  VALUE(fetch(counts));
}

void grid_sync_in_a_plain_launch() {
  count_blocks<<<2, 32>>>(device_buffer<int>(2));
  SHOW(cudaDeviceSynchronize());
}

__global__ void take(char** block, std::size_t bytes) {
  *block = static_cast<char*>(malloc(bytes));
  if (*block != nullptr && bytes != 0) **block = 42;
}
__global__ void give_back(char** block, int* first_byte) {
  if (*block != nullptr && first_byte != nullptr) *first_byte = static_cast<unsigned char>(**block);
  free(*block);
}
__global__ void take_too_much_with_new(int* is_null) {
  char* volatile block = new char[std::size_t{1} << 30];
  *is_null = block == nullptr ? 1 : 0;
}

std::size_t heap_limit() {
  std::size_t bytes = 0;
  cudaDeviceGetLimit(&bytes, cudaLimitMallocHeapSize);
  return bytes;
}

bool heap_has(std::size_t bytes) {
  char** block = device_buffer<char*>(1);
  take<<<1, 1>>>(block, bytes);
  give_back<<<1, 1>>>(block, nullptr);
  return fetch(block) != nullptr;
}

void heap() {
  VALUE(heap_has(0));
  VALUE(heap_has(4 << 20));
  VALUE(heap_has(4 << 20));
  VALUE(heap_has(4 << 20));
  VALUE(heap_has(16 << 20));
  char** block = device_buffer<char*>(1);
  int* number = device_buffer<int>(1);
  take<<<1, 1>>>(block, 100);
  char* pointer = fetch(block);
  char byte = 0;
  SHOW(cudaMemcpy(&byte, pointer, 1, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(number, pointer, 1, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemset(pointer + 1, 0, 1));
  SHOW(cudaFree(pointer));
  give_back<<<1, 1>>>(block, number);
  VALUE(fetch(number));
  take_too_much_with_new<<<1, 1>>>(number);
  VALUE(fetch(number));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
  VALUE(heap_limit());
}

void larger_heap() {
  for (const std::size_t bytes : {0, 1000, 5'000'000, 20'000'000}) {
    const cudaError_t error = cudaDeviceSetLimit(cudaLimitMallocHeapSize, bytes);
    std::printf("a heap of %zu: %s, %zu\n", bytes, cudaGetErrorName(error), heap_limit());
  }
  empty<<<1, 1>>>();
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
  VALUE(heap_has(32 << 20));
  VALUE(heap_has(128 << 20));
  SHOW(cudaDeviceReset());
  VALUE(heap_limit());
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
}

/// Some compilers refuse a __shared__ variable whose type has a constructor.
template <class T>
__device__ T& shared_object() {
  __shared__ alignas(T) char bytes[sizeof(T)];
  return reinterpret_cast<T&>(bytes);
}

/// Each thread adds up what its mirror image copied, tile by tile.
__global__ void staged_sums(const int* in, int* sum) {
  constexpr int threads = 64;
  __shared__ alignas(16) int tiles[2][threads];
  auto& barrier = shared_object<cuda::barrier<cuda::thread_scope_block>>();
  auto& state = shared_object<cuda::pipeline_shared_state<cuda::thread_scope_block, 2>>();
  const cg::thread_block block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, threads);
  auto pipeline = cuda::make_pipeline(block, &state);
  cuda::memcpy_async(block, tiles[0], in, cuda::aligned_size_t<16>(sizeof tiles[0]), barrier);
  barrier.arrive_and_wait();
  int total = tiles[0][threads - 1 - threadIdx.x];
  barrier.wait(barrier.arrive());
  for (int used = 0, fetched = 0; used < 4; ++used) {
    for (; fetched < 4 && fetched < used + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, tiles[fetched % 2], in + (fetched * threads), sizeof tiles[0], pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    total = (3 * total) + tiles[used % 2][threads - 1 - threadIdx.x];
    pipeline.consumer_release();
  }
  atomicAdd(sum, total * static_cast<int>(threadIdx.x));
}

void barriers_and_pipelines() {
  int numbers[256];
  for (int i = 0; i < 256; ++i) numbers[i] = i * i % 97;
  int* in = device_buffer<int>(256);
  int* sum = device_buffer<int>(1);
  cudaMemcpy(in, numbers, sizeof numbers, cudaMemcpyHostToDevice);
  staged_sums<<<2, 64>>>(in, sum);
  SHOW(cudaDeviceSynchronize());
  VALUE(fetch(sum));
}

/// Squares a matrix of inexact numbers on the tensor cores, and scales the result element by element.
template <class Element, class Stored, int depth>
__global__ void square(float* out) {
  namespace wmma = nvcuda::wmma;
  __shared__ alignas(32) Stored matrix[256];
  for (unsigned i = threadIdx.x; i < 256; i += 32) matrix[i] = static_cast<float>(i * i % 97) / 7.0F;
  __syncwarp();
  wmma::fragment<wmma::matrix_a, 16, 16, depth, Element, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, depth, Element, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, depth, float> c;
  wmma::fill_fragment(c, 0.1F);
  for (int k = 0; k < 16; k += depth) {
    wmma::load_matrix_sync(a, matrix + k, 16);
    wmma::load_matrix_sync(b, matrix + k, 16);
    if constexpr (depth == 8) {
      for (float& element : a.x) element = wmma::__float_to_tf32(element);
    }
    wmma::mma_sync(c, a, b, c);
  }
  for (int i = 0; i < c.num_elements; ++i) c.x[i] *= static_cast<float>(i + 1);
  wmma::store_matrix_sync(out, c, 16, wmma::mem_row_major);
}

void tensor_cores() {
  auto* out = device_buffer<float>(256);
  for (const auto kernel : {square<half, half, 16>, square<nvcuda::wmma::precision::tf32, float, 8>}) {
    kernel<<<1, 32>>>(out);
    for (const int place : {0, 1, 8, 77, 130, 255}) std::printf(" %a", fetch(out + place));
    show("", cudaDeviceSynchronize());
  }
}

/// What each call says once a kernel has failed.
void aftermath(int* device) {
  int host = 0;
  cudaStream_t stream = nullptr;
  cudaDeviceProp properties{};
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaGetLastError());
  SHOW(cudaPeekAtLastError());
  SHOW(cudaGetDevice(&host));
  SHOW(cudaGetDeviceProperties(&properties, 0));
  SHOW(cudaMemcpy(&host, device, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaStreamCreate(&stream));
  SHOW(cudaLaunchKernel(empty, 1, 1, nullptr, 0, nullptr));
  SHOW(cudaFree(device));
  SHOW(cudaMalloc(&device, 4));
}

void illegal_address() {
  int* device = device_buffer<int>(2);
  store<<<1, 1>>>(nullptr);
  aftermath(device);
}

void misaligned_address() {
  store<<<1, 1>>>(reinterpret_cast<int*>(device_buffer(8) + 1));
  SHOW(cudaDeviceSynchronize());
}

void failed_assertion() {
  check<<<1, 1>>>(0);
  SHOW(cudaDeviceSynchronize());
}

void trapped() {
  trap<<<1, 1>>>();
  SHOW(cudaDeviceSynchronize());
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*run)();
  } topics[] = {{"properties", properties},
                {"allocations", allocations},
                {"copies", copies},
                {"host_to_host", directions<cudaMemcpyHostToHost>},
                {"host_to_device", directions<cudaMemcpyHostToDevice>},
                {"device_to_host", directions<cudaMemcpyDeviceToHost>},
                {"device_to_device", directions<cudaMemcpyDeviceToDevice>},
                {"default_direction", directions<cudaMemcpyDefault>},
                {"launches", launches},
                {"kernels", kernels},
                {"streams", streams},
                {"cooperative_launches", cooperative_launches},
                {"grid_sync_in_a_plain_launch", grid_sync_in_a_plain_launch},
                {"heap", heap},
                {"larger_heap", larger_heap},
                {"barriers_and_pipelines", barriers_and_pipelines},
                {"tensor_cores", tensor_cores},
                {"illegal_address", illegal_address},
                {"misaligned_address", misaligned_address},
                {"failed_assertion", failed_assertion},
                {"trap", trapped}};
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  for (const auto& topic : topics) {
    if (argc < 2) {
      std::puts(topic.name);
    } else if (std::strcmp(argv[1], topic.name) == 0) {
      topic.run();
    }
  }
}
