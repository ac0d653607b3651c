// The part of the stand-in whose structs and signatures differ between releases of CUDA. The grader compiles it with
// the headers of the toolkit at hand, so that one build of the kit serves them all. It includes little, to be quick.
#include "toolkit.hpp"

#include <cuda_runtime_api.h>

#include <cstdio>

namespace {

int value_of(cudaDeviceAttr attribute) {
  int value = 0;
  cudaDeviceGetAttribute(&value, attribute, 0);
  return value;
}

void describe_limits(cudaDeviceProp& p) {
  p.multiProcessorCount = value_of(cudaDevAttrMultiProcessorCount);
  p.warpSize = value_of(cudaDevAttrWarpSize);
  p.maxThreadsPerBlock = value_of(cudaDevAttrMaxThreadsPerBlock);
  for (int axis = 0; axis < 3; ++axis) {
    p.maxThreadsDim[axis] = value_of(static_cast<cudaDeviceAttr>(cudaDevAttrMaxBlockDimX + axis));
    p.maxGridSize[axis] = value_of(static_cast<cudaDeviceAttr>(cudaDevAttrMaxGridDimX + axis));
  }
  p.maxThreadsPerMultiProcessor = value_of(cudaDevAttrMaxThreadsPerMultiProcessor);
  p.maxBlocksPerMultiProcessor = value_of(cudaDevAttrMaxBlocksPerMultiprocessor);
  p.regsPerBlock = value_of(cudaDevAttrMaxRegistersPerBlock);
  p.regsPerMultiprocessor = value_of(cudaDevAttrMaxRegistersPerMultiprocessor);
  p.sharedMemPerBlock = value_of(cudaDevAttrMaxSharedMemoryPerBlock);
  p.sharedMemPerBlockOptin = value_of(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  p.sharedMemPerMultiprocessor = value_of(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  p.reservedSharedMemPerBlock = value_of(cudaDevAttrReservedSharedMemoryPerBlock);
  p.totalConstMem = value_of(cudaDevAttrTotalConstantMemory);
  p.memPitch = value_of(cudaDevAttrMaxPitch);
  p.textureAlignment = value_of(cudaDevAttrTextureAlignment);
  p.texturePitchAlignment = value_of(cudaDevAttrTexturePitchAlignment);
  p.memoryBusWidth = value_of(cudaDevAttrGlobalMemoryBusWidth);
  p.l2CacheSize = value_of(cudaDevAttrL2CacheSize);
  p.asyncEngineCount = value_of(cudaDevAttrAsyncEngineCount);
#if CUDART_VERSION < 13000
  p.clockRate = value_of(cudaDevAttrClockRate);
  p.memoryClockRate = value_of(cudaDevAttrMemoryClockRate);
  p.singleToDoublePrecisionPerfRatio = value_of(cudaDevAttrSingleToDoublePrecisionPerfRatio);
  p.deviceOverlap = value_of(cudaDevAttrGpuOverlap);
#endif
}

void describe_abilities(cudaDeviceProp& p) {
  p.ECCEnabled = value_of(cudaDevAttrEccEnabled);
  p.canMapHostMemory = value_of(cudaDevAttrCanMapHostMemory);
  p.hostRegisterSupported = value_of(cudaDevAttrHostRegisterSupported);
  p.concurrentKernels = value_of(cudaDevAttrConcurrentKernels);
  p.unifiedAddressing = value_of(cudaDevAttrUnifiedAddressing);
  p.streamPrioritiesSupported = value_of(cudaDevAttrStreamPrioritiesSupported);
  p.globalL1CacheSupported = value_of(cudaDevAttrGlobalL1CacheSupported);
  p.localL1CacheSupported = value_of(cudaDevAttrLocalL1CacheSupported);
  p.managedMemory = value_of(cudaDevAttrManagedMemory);
  p.concurrentManagedAccess = value_of(cudaDevAttrConcurrentManagedAccess);
  p.computePreemptionSupported = value_of(cudaDevAttrComputePreemptionSupported);
  p.cooperativeLaunch = value_of(cudaDevAttrCooperativeLaunch);
  p.memoryPoolsSupported = value_of(cudaDevAttrMemoryPoolsSupported);
}

}  // namespace

int spanlab::runtime::toolkit_version() { return CUDART_VERSION; }

int spanlab::runtime::device_attribute_count() { return cudaDevAttrMax; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the toolkit's header has its own style

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  cudaDeviceProp found{};
  // This call fails, and leaves the error for cudaGetLastError(), if the device or the pointer is bad.
  int* const major = properties != nullptr ? &found.major : nullptr;
  if (const cudaError_t error = cudaDeviceGetAttribute(major, cudaDevAttrComputeCapabilityMajor, device)) return error;
  if (const cudaError_t error = cudaMemGetInfo(nullptr, &found.totalGlobalMem)) return error;
  std::snprintf(found.name, sizeof found.name, "NVIDIA H100 (emulated by spanlab)");
  describe_limits(found);
  describe_abilities(found);
  if (properties != nullptr) *properties = found;
  return cudaSuccess;
}

// Prefetching changes where managed memory lies, and never what it holds. So it only checks the stream and the pointer,
// as attaching does. The second name is the one that --default-stream per-thread calls.
#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation, unsigned, cudaStream_t stream) {
#else
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int, cudaStream_t stream) {
#endif
  return cudaStreamAttachMemAsync(stream, const_cast<void*>(pointer), bytes, cudaMemAttachGlobal);
}
extern "C" [[gnu::alias("cudaMemPrefetchAsync")]] decltype(cudaMemPrefetchAsync) cudaMemPrefetchAsync_ptsz;

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
