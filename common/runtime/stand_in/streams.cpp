// Making and destroying streams and events. stream_ordered.cpp puts them to use.
#include <atomic>
#include <cstdio>

#include "runtime/limits.hpp"
#include "runtime/stand_in/connection.hpp"

using namespace spanlab::runtime;

namespace {

template <class Object, class Request>
cudaError_t create(Object** object, const Request& request) {
  if (object == nullptr) return remember(cudaErrorInvalidValue);
  Handle handle = 0;
  if (const cudaError_t error = ask(request, handle)) return error;
  return give(object, reinterpret_cast<Object*>(handle));
}

}  // namespace

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return create(stream, call::CreateStream{flags, priority});
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, cudaStreamDefault); }

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return ask(call::DestroyStream{number_of(stream)}); }

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = h100::highest_stream_priority;
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  constexpr unsigned known = cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
  if ((flags & ~known) != 0) return remember(cudaErrorInvalidValue);
  return create(event, call::CreateEvent{(flags & cudaEventDisableTiming) == 0});
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventDestroy(cudaEvent_t event) { return ask(call::DestroyEvent{number_of(event)}); }

cudaError_t cudaEventSynchronize(cudaEvent_t event) { return ask(call::WaitForEvent{number_of(event)}); }

// Work is always finished, and a program that has been told so may rely on it.
cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  if (milliseconds == nullptr) return remember(cudaErrorInvalidValue);
  if (const cudaError_t error = ask(call::CheckInterval{number_of(start), number_of(stop)})) return error;
  static std::atomic_flag has_warned;
  if (!has_warned.test_and_set()) {
    std::fputs("spanlab: there is no GPU to time, so cudaEventElapsedTime always gives 0\n", stderr);
  }
  return give(milliseconds, 0.0F);
}
