/// @file
/// Which launches an H100 accepts, and how many of their blocks it holds at once.
#pragma once

#include <driver_types.h>

#include <optional>
#include <string>
#include <string_view>

#include "runtime/calls.hpp"

namespace spanlab::runtime {

struct BrokenLimit {
  cudaError_t error;
  std::string reason;
  std::string advice;
};

/// A kernel's attributes before the program sets any. `resources` is what ptxas -v printed for its module.
call::KernelAttributes initial_attributes(const emulator::KernelInfo& info, std::string_view name,
                                          std::string_view resources);

std::optional<BrokenLimit> broken_limit(const call::Launch& launch, const emulator::KernelInfo& info,
                                        const call::KernelAttributes& attributes, const DeviceSize& device);

/// On one multiprocessor, which is no larger than an H100's.
unsigned resident_blocks(const DeviceSize& device, const call::KernelAttributes& attributes, unsigned threads,
                         std::size_t dynamic_shared_bytes);

}  // namespace spanlab::runtime
