// The one device, and what it says of itself. What the emulator lacks, it does not claim.
#include <algorithm>
#include <array>
#include <atomic>
#include <climits>

#include "emulator/lanes.hpp"
#include "runtime/limits.hpp"
#include "runtime/stand_in/connection.hpp"
#include "runtime/toolkit/toolkit.hpp"

using namespace spanlab::runtime;

namespace {

struct Attribute {
  cudaDeviceAttr name;
  std::size_t value;
};

/// Any other attribute is 0.
constexpr auto attributes = std::to_array<Attribute>({
    {cudaDevAttrComputeCapabilityMajor, 9},
    {cudaDevAttrWarpSize, spanlab::emulator::warp_size},
    {cudaDevAttrMaxThreadsPerBlock, h100::max_threads_per_block},
    {cudaDevAttrMaxBlockDimX, h100::largest_block.x},
    {cudaDevAttrMaxBlockDimY, h100::largest_block.y},
    {cudaDevAttrMaxBlockDimZ, h100::largest_block.z},
    {cudaDevAttrMaxGridDimX, h100::largest_grid.x},
    {cudaDevAttrMaxGridDimY, h100::largest_grid.y},
    {cudaDevAttrMaxGridDimZ, h100::largest_grid.z},
    {cudaDevAttrMaxRegistersPerBlock, h100::registers_per_multiprocessor},
    {cudaDevAttrMaxRegistersPerMultiprocessor, h100::registers_per_multiprocessor},
    {cudaDevAttrMaxSharedMemoryPerBlock, h100::default_shared_bytes_per_block},
    {cudaDevAttrMaxSharedMemoryPerBlockOptin, h100::largest_shared_bytes_per_block},
    {cudaDevAttrReservedSharedMemoryPerBlock, h100::shared_bytes_reserved_per_block},
    {cudaDevAttrTotalConstantMemory, 65536},
    {cudaDevAttrMaxPitch, INT_MAX},
    {cudaDevAttrTextureAlignment, h100::pitch_alignment},
    {cudaDevAttrTexturePitchAlignment, 32},
    {cudaDevAttrClockRate, 1'980'000},
    {cudaDevAttrMemoryClockRate, 2'619'000},
    {cudaDevAttrGlobalMemoryBusWidth, 5120},
    {cudaDevAttrAsyncEngineCount, 3},
    {cudaDevAttrSingleToDoublePrecisionPerfRatio, 2},
    {cudaDevAttrGpuOverlap, 1},
    {cudaDevAttrEccEnabled, 1},
    {cudaDevAttrCanMapHostMemory, 1},
    {cudaDevAttrHostRegisterSupported, 1},
    {cudaDevAttrConcurrentKernels, 1},
    {cudaDevAttrUnifiedAddressing, 1},
    {cudaDevAttrStreamPrioritiesSupported, 1},
    {cudaDevAttrGlobalL1CacheSupported, 1},
    {cudaDevAttrLocalL1CacheSupported, 1},
    {cudaDevAttrManagedMemory, 1},
    {cudaDevAttrConcurrentManagedAccess, 1},
    {cudaDevAttrComputePreemptionSupported, 1},
    {cudaDevAttrMemoryPoolsSupported, 1},
    {cudaDevAttrCooperativeLaunch, 1},
});

const DeviceSize& device_size() {
  static const DeviceSize size = [] {
    DeviceSize answer;
    ask(call::DescribeDevice{}, answer);
    return answer;
  }();
  return size;
}

int value_of(cudaDeviceAttr name) {
  switch (name) {
    case cudaDevAttrMultiProcessorCount: return device_size().multiprocessors;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return device_size().threads_per_multiprocessor;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return device_size().blocks_per_multiprocessor;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return device_size().shared_bytes_per_multiprocessor;
    case cudaDevAttrL2CacheSize: return device_size().l2_bytes;
    default: break;
  }
  const auto* const found = std::ranges::find(attributes, name, &Attribute::name);
  return found != attributes.end() ? static_cast<int>(found->value) : 0;
}

cudaError_t check_device(int device) { return device == 0 ? cudaSuccess : remember(cudaErrorInvalidDevice); }

// These settings are kept so that they can be read back. They change nothing.
std::atomic<unsigned> device_flags = cudaDeviceMapHost;
std::atomic<cudaFuncCache> cache_preference = cudaFuncCachePreferNone;
/// By cudaLimit: stack, printf buffer, heap (the emulator has it), two of dynamic parallelism, L2 fetch granularity,
/// persisting L2.
std::array<std::atomic<std::size_t>, 7> limits{1024, 8'650'752, 0, 0, 2048, 64, 0};

}  // namespace

cudaError_t cudaGetDeviceCount(int* count) { return give(count, 1); }

cudaError_t cudaGetDevice(int* device) { return give(device, 0); }

cudaError_t cudaSetDevice(int device) { return check_device(device); }

cudaError_t cudaInitDevice(int device, unsigned, unsigned) { return check_device(device); }

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp*) { return give(device, 0); }

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int device, int peer) {
  if (const cudaError_t error = check_device(device | peer)) return error;
  return give(can_access, 0);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  if (const cudaError_t error = check_device(device)) return error;
  if (attribute <= 0 || attribute >= device_attribute_count()) return remember(cudaErrorInvalidValue);
  return give(value, value_of(attribute));
}

cudaError_t cudaRuntimeGetVersion(int* version) { return give(version, toolkit_version()); }

cudaError_t cudaDriverGetVersion(int* version) { return give(version, toolkit_version()); }

cudaError_t cudaDeviceSynchronize() { return ask(call::WaitForDevice{}); }

cudaError_t cudaDeviceReset() { return ask(call::ResetDevice{}); }

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  device_flags = flags | cudaDeviceMapHost;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) { return give(flags, device_flags); }

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  cache_preference = preference;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) { return give(preference, cache_preference); }

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  if (limit == cudaLimitMallocHeapSize) return ask(call::SizeHeap{true, value});
  if (limit >= limits.size()) return remember(cudaErrorUnsupportedLimit);
  limits[limit] = value;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  if (limit == cudaLimitMallocHeapSize) {
    std::size_t bytes = 0;
    if (const cudaError_t error = ask(call::SizeHeap{}, bytes)) return error;
    return give(value, bytes);
  }
  return limit < limits.size() ? give(value, limits[limit]) : remember(cudaErrorUnsupportedLimit);
}

// With no profiler attached, the real ones do nothing either.
extern "C" cudaError_t cudaProfilerStart() { return cudaSuccess; }
extern "C" cudaError_t cudaProfilerStop() { return cudaSuccess; }
