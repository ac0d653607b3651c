#include "runtime/stand_in/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "runtime/descriptors.hpp"
#include "runtime/limits.hpp"

namespace spanlab::runtime {
namespace {

std::byte* row_of(call::Rows rows, std::size_t row) {
  return reinterpret_cast<std::byte*>(rows.address + row * rows.pitch);
}

void copy_rows(call::Rows to, call::Rows from, const call::Copy& shape) {
  for (std::size_t row = 0; row < shape.height; ++row) std::memmove(row_of(to, row), row_of(from, row), shape.width);
}

std::size_t product_or_most(std::size_t a, std::size_t b) { return b != 0 && a > SIZE_MAX / b ? SIZE_MAX : a * b; }

void skip(call::Copy& row, std::size_t bytes) {
  row.to.address += bytes;
  row.from.address += bytes;
  row.width -= bytes;
}

/// `piece` is the answer to the first request.
cudaError_t fetch_row(call::Copy rest, std::vector<std::byte>& piece) {
  while (!piece.empty()) {
    std::memcpy(row_of(rest.to, 0), piece.data(), piece.size());
    skip(rest, piece.size());
    if (rest.width == 0) break;
    if (const cudaError_t error = ask(rest, piece)) return error;
  }
  return cudaSuccess;
}

cudaError_t send_row(call::Copy rest) {
  while (rest.width != 0) {
    call::Copy piece = rest;
    piece.width = std::min(rest.width, call::copy_piece_bytes);
    piece.data = {row_of(rest.from, 0), piece.width};
    if (const cudaError_t error = ask(piece)) return error;
    skip(rest, piece.width);
  }
  return cudaSuccess;
}

}  // namespace

void map_shared(const Placement& placement) {
  void* const wanted = reinterpret_cast<void*>(placement.address);
  if (mmap(wanted, placement.bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, shared_descriptor,
           static_cast<off_t>(placement.shared_offset)) != wanted) {
    spanlab_refuse("this much managed or pinned memory");
  }
}

cudaError_t allocate(void** pointer, const call::Allocate& request) {
  if (pointer == nullptr) return remember(cudaErrorInvalidValue);
  Placement placement;
  const cudaError_t error = ask(request, placement);
  if (placement.shared_offset != 0) map_shared(placement);
  *pointer = reinterpret_cast<void*>(placement.address);
  return error;
}

cudaError_t require_managed(const void* pointer) {
  Memory memory{};
  if (const cudaError_t error = ask(call::ClassifyPointer{number_of(pointer)}, memory)) return error;
  return memory == Memory::managed ? cudaSuccess : remember(cudaErrorInvalidValue);
}

cudaError_t release(const call::Free& request) {
  Placement placement;
  const cudaError_t error = ask(request, placement);
  if (placement.shared_offset != 0) munmap(reinterpret_cast<void*>(placement.address), placement.bytes);
  return error;
}

cudaError_t copy(call::Copy request) {
  std::vector<std::byte> packed;
  const cudaError_t error = ask(request, packed);
  if (error != cudaSuccess || request.width == 0 || request.height == 0) return error;

  const bool to_pageable = !is_device_address(request.to.address);
  const bool from_pageable = !is_device_address(request.from.address);
  if (request.height == 1 && to_pageable != from_pageable) {
    return to_pageable ? fetch_row(request, packed) : send_row(request);
  }
  if (to_pageable) {
    copy_rows(request.to, from_pageable ? request.from : call::Rows{number_of(packed.data()), request.width}, request);
  } else if (from_pageable) {
    packed.resize(request.width * request.height);
    copy_rows({number_of(packed.data()), request.width}, request.from, request);
    request.data = packed;
    return ask(request);
  }
  return cudaSuccess;
}

}  // namespace spanlab::runtime

using namespace spanlab::runtime;

/// Behind spanlab::Workspace. The grader frees it.
extern "C" void* spanlab_workspace_alloc(std::size_t count, std::size_t element_bytes) {
  void* pointer = nullptr;
  allocate(&pointer, {Memory::workspace, product_or_most(count, element_bytes), element_bytes});
  return pointer;
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) { return allocate(pointer, {Memory::device, bytes}); }

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  if (pitch == nullptr) return remember(cudaErrorInvalidValue);
  *pitch = (width + h100::pitch_alignment - 1) / h100::pitch_alignment * h100::pitch_alignment;
  return cudaMalloc(pointer, product_or_most(*pitch, height));
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost) return remember(cudaErrorInvalidValue);
  return allocate(pointer, {Memory::managed, bytes});
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) { return allocate(pointer, {Memory::pinned, bytes}); }

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  constexpr unsigned known = cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
  return (flags & ~known) != 0 ? remember(cudaErrorInvalidValue) : cudaMallocHost(pointer, bytes);
}

cudaError_t cudaFree(void* pointer) { return release({number_of(pointer)}); }

cudaError_t cudaFreeHost(void* pointer) { return release({.address = number_of(pointer), .as_pinned = true}); }

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned) {
  if (pointer == nullptr || bytes == 0) return remember(cudaErrorInvalidValue);
  return ask(call::RegisterHostMemory{number_of(pointer), bytes});
}

cudaError_t cudaHostUnregister(void* pointer) { return ask(call::RegisterHostMemory{number_of(pointer), 0}); }

cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* host_pointer, unsigned) {
  Memory memory{};
  if (const cudaError_t error = ask(call::ClassifyPointer{number_of(host_pointer)}, memory)) return error;
  return memory == Memory::pinned ? give(device_pointer, host_pointer) : remember(cudaErrorInvalidValue);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  Memory memory{};
  if (const cudaError_t error = ask(call::ClassifyPointer{number_of(pointer)}, memory)) return error;
  if (attributes == nullptr) return remember(cudaErrorInvalidValue);
  // The fields are set one by one, since the struct is longer in CUDA 13 than in 12.
  cudaPointerAttributes& found = *attributes;
  found.type = cudaMemoryTypeDevice;
  if (memory == Memory::pageable) found.type = cudaMemoryTypeUnregistered;
  if (memory == Memory::pinned) found.type = cudaMemoryTypeHost;
  if (memory == Memory::managed) found.type = cudaMemoryTypeManaged;
  found.device = memory == Memory::pageable ? cudaInvalidDeviceId : 0;
  found.devicePointer = memory != Memory::pageable ? const_cast<void*>(pointer) : nullptr;
  found.hostPointer = found.type != cudaMemoryTypeDevice ? const_cast<void*>(pointer) : nullptr;
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  call::DescribeMemory::Answer memory;
  const cudaError_t error = ask(call::DescribeMemory{}, memory);
  if (free_bytes != nullptr) *free_bytes = memory.free_bytes;
  if (total_bytes != nullptr) *total_bytes = memory.total_bytes;
  return error;
}

// Advice changes where managed memory lies, and never what it holds. Only the pointer is read, so either
// signature serves the programs of both releases.
#if CUDART_VERSION >= 13000
cudaError_t cudaMemAdvise(const void* pointer, size_t, cudaMemoryAdvise, cudaMemLocation) {
#else
cudaError_t cudaMemAdvise(const void* pointer, size_t, cudaMemoryAdvise, int) {
#endif
  return require_managed(pointer);
}
