/// @file
/// The stand-in's line to the emulator, and the error that each thread keeps.
#pragma once

#include <cuda_runtime_api.h>

#include <mutex>

#include "runtime/calls.hpp"

/// Ends the program with an `unsupported` finding. The builder defines each CUDA function that is missing as this.
extern "C" [[noreturn]] void spanlab_refuse(const char* name);

namespace spanlab::runtime {

/// Keeps an error for cudaGetLastError(), and returns it. Success does not clear an earlier one.
cudaError_t remember(cudaError_t error);
/// The same, and the emulator is told if the program reads it.
cudaError_t remember_launch(cudaError_t error);

/// One call and its reply, during which no other thread can make one.
class Exchange {
 public:
  explicit Exchange(const Call& call);

  [[nodiscard]] cudaError_t error() const { return error_; }
  Reader& answer() { return answer_; }

 private:
  std::unique_lock<std::mutex> lock_;
  Reader answer_{{}};
  cudaError_t error_ = cudaSuccess;
};

/// Makes a call, and remembers its error. `answer` changes only on success.
template <class Request>
cudaError_t ask(const Request& request, typename Request::Answer& answer) {
  Exchange exchange(request);
  if (exchange.error() == cudaSuccess) answer = exchange.answer().next<typename Request::Answer>();
  return remember(exchange.error());
}

inline cudaError_t ask(const Call& call) { return remember(Exchange(call).error()); }

/// Fills a program's output parameter, which may be null.
template <class T>
cudaError_t give(T* to, std::type_identity_t<T> value) {
  if (to == nullptr) return remember(cudaErrorInvalidValue);
  *to = value;
  return cudaSuccess;
}

/// A pointer or a handle, as the emulator knows it.
inline std::uint64_t number_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

/// Makes a thread's own default stream when it is first used.
Handle handle_of(cudaStream_t stream);

/// For when the stand-in itself cannot go on.
[[noreturn]] void abandon(const char* reason);

}  // namespace spanlab::runtime
