// The entry points that put work on a stream or ask about one. This file is compiled a second time with
// CUDA_API_PER_THREAD_DEFAULT_STREAM, under which the toolkit's header gives each of them a second name.
#include "runtime/stand_in/kernels.hpp"
#include "runtime/stand_in/memory.hpp"
#include "runtime/stand_in/registry.hpp"

using namespace spanlab::runtime;

namespace {

cudaStream_t or_default(cudaStream_t stream) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  if (stream == nullptr) return cudaStreamPerThread;
#endif
  return stream;
}

/// Where work goes, and whether its function's name ends in Async.
struct Queue {
  Handle stream;
  bool is_async;
};

Handle handle(cudaStream_t stream) { return handle_of(or_default(stream)); }
Queue blocking() { return {handle(nullptr), false}; }
Queue on(cudaStream_t stream) { return {handle(stream), true}; }

cudaError_t copy_2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                    cudaMemcpyKind kind, Queue queue) {
  return copy(
      {{number_of(to), to_pitch}, {number_of(from), from_pitch}, width, height, kind, queue.stream, queue.is_async});
}

cudaError_t copy_1d(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, Queue queue) {
  return copy_2d(to, bytes, from, bytes, bytes, 1, kind, queue);
}

cudaError_t locate(const void* symbol, size_t offset, cudaMemcpyKind kind, cudaMemcpyKind usual, void*& pointer) {
  Placement placement;
  if (const cudaError_t error = find_symbol(symbol, placement)) return error;
  if (kind != usual && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault) {
    return remember(cudaErrorInvalidMemcpyDirection);
  }
  pointer = reinterpret_cast<void*>(placement.address + offset);
  return cudaSuccess;
}

cudaError_t copy_to_symbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind,
                           Queue queue) {
  void* to = nullptr;
  if (const cudaError_t error = locate(symbol, offset, kind, cudaMemcpyHostToDevice, to)) return error;
  return copy_1d(to, from, bytes, kind, queue);
}

cudaError_t copy_from_symbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                             Queue queue) {
  void* from = nullptr;
  if (const cudaError_t error = locate(symbol, offset, kind, cudaMemcpyDeviceToHost, from)) return error;
  return copy_1d(to, from, bytes, kind, queue);
}

cudaError_t fill(void* to, size_t pitch, int value, size_t width, size_t height, Queue queue) {
  return ask(
      call::Fill{{number_of(to), pitch}, width, height, static_cast<std::byte>(value), queue.stream, queue.is_async});
}

cudaError_t describe(cudaStream_t stream, call::CreateStream& description) {
  return ask(call::DescribeStream{handle(stream)}, description);
}

cudaError_t check(cudaStream_t stream) { return ask(call::DescribeStream{handle(stream)}); }

}  // namespace

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copy_1d(to, from, bytes, kind, blocking());
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_1d(to, from, bytes, kind, on(stream));
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
  return copy_2d(to, to_pitch, from, from_pitch, width, height, kind, blocking());
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_2d(to, to_pitch, from, from_pitch, width, height, kind, on(stream));
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return copy_to_symbol(symbol, from, bytes, offset, kind, blocking());
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_to_symbol(symbol, from, bytes, offset, kind, on(stream));
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return copy_from_symbol(to, symbol, bytes, offset, kind, blocking());
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  return copy_from_symbol(to, symbol, bytes, offset, kind, on(stream));
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) { return fill(to, bytes, value, bytes, 1, blocking()); }

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return fill(to, bytes, value, bytes, 1, on(stream));
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return fill(to, pitch, value, width, height, blocking());
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
  return fill(to, pitch, value, width, height, on(stream));
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  if (const cudaError_t error = check(stream)) return error;
  return allocate(pointer, {Memory::device, bytes});
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return release({.address = number_of(pointer), .is_async = true, .stream = handle(stream)});
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t, unsigned) {
  if (const cudaError_t error = check(stream)) return error;
  return require_managed(pointer);
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  return launch({grid, block, shared_bytes, or_default(stream)}, function, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeCooperative;
  attribute.val.cooperative = 1;
  return launch({grid, block, shared_bytes, or_default(stream), &attribute, 1}, function, arguments);
}

/// What <<<>>> becomes in CUDA 13.
cudaError_t __CUDART_API_PTSZ(__cudaLaunchKernel)(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                                  size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** arguments) {
  if (config == nullptr) return remember(cudaErrorInvalidValue);
  cudaLaunchConfig_t resolved = *config;
  resolved.stream = or_default(config->stream);
  return launch(resolved, function, arguments);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return ask(call::WaitForStream{handle(stream)}); }

// Work is always finished, and a program that has been told so may rely on it.
cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

// A callback runs at once, on the caller's thread. It may pass on the news that the stream has got this far.
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  if (function == nullptr) return remember(cudaErrorInvalidValue);
  if (const cudaError_t error = cudaStreamSynchronize(stream)) return error;
  function(data);
  return cudaSuccess;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags) {
  if (callback == nullptr || flags != 0) return remember(cudaErrorInvalidValue);
  if (const cudaError_t error = check(stream)) return error;
  callback(stream, cudaStreamSynchronize(stream), data);
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return ask(call::RecordEvent{number_of(event), handle(stream)});
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned) {
  return cudaEventRecord(event, stream);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  return ask(call::StreamWaitsForEvent{handle(stream), number_of(event)});
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  call::CreateStream description;
  if (const cudaError_t error = describe(stream, description)) return error;
  return give(flags, description.flags);
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  call::CreateStream description;
  if (const cudaError_t error = describe(stream, description)) return error;
  return give(priority, description.priority);
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  if (const cudaError_t error = check(stream)) return error;
  return give(id, handle(stream));
}

#undef cudaStreamGetDevice  // headers before CUDA 12.8 lack it, and so give it no second name
cudaError_t __CUDART_API_PTSZ(cudaStreamGetDevice)(cudaStream_t stream, int* device) {
  if (const cudaError_t error = check(stream)) return error;
  return give(device, 0);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  if (const cudaError_t error = check(stream)) return error;
  return give(status, cudaStreamCaptureStatusNone);
}

}  // extern "C"
