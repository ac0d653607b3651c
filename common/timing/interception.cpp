#include "timing/interception.hpp"

#include <cuda_runtime_api.h>

#include <atomic>

namespace spanlab::timing {
namespace {

std::atomic<std::uint64_t> allocations{0};

/// The default stream, which carries the timer's events, is ordered with every stream but the non-blocking ones.
/// Without those, no work can start before the first event or end after the second. Streams still overlap each other.
unsigned joined(unsigned flags) { return flags & ~unsigned{cudaStreamNonBlocking}; }

}  // namespace

std::uint64_t allocation_count() { return allocations; }

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker chooses these names
extern "C" {

decltype(cudaMalloc) __real_cudaMalloc;
decltype(cudaStreamCreateWithFlags) __real_cudaStreamCreateWithFlags;
decltype(cudaStreamCreateWithPriority) __real_cudaStreamCreateWithPriority;

cudaError_t __wrap_cudaMalloc(void** memory, std::size_t bytes) {
  ++allocations;
  return __real_cudaMalloc(memory, bytes);
}

cudaError_t __wrap_cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return __real_cudaStreamCreateWithFlags(stream, joined(flags));
}

cudaError_t __wrap_cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return __real_cudaStreamCreateWithPriority(stream, joined(flags), priority);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace spanlab::timing
