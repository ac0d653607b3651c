/// @file
/// All that a task needs from the kit.
#pragma once

#include <cstddef>
#include <cstdint>

#include <spanlab/call.hpp>
#include <spanlab/print.cuh>
#include <spanlab/workspace.hpp>

namespace spanlab {

/// The body of a skeleton, on the host or the device. It does not return.
[[noreturn]] __host__ __device__ __forceinline__ void not_attempted() {
#ifdef __CUDA_ARCH__
  asm volatile("// spanlab.not_attempted;");
  asm volatile("trap;");
  __builtin_unreachable();
#else
  throw NotAttempted{};
#endif
}

}  // namespace spanlab
