/// @file
/// The calls of the CUDA runtime that the timer must know of. The linker routes them through interception.cpp.
#pragma once

#include <cstdint>
#include <string_view>

namespace spanlab::timing {

/// A program that uses the timer is linked with these, which nvcc and g++ both take after -Xlinker.
constexpr std::string_view interception_flags[] = {"--wrap=cudaMalloc", "--wrap=cudaStreamCreateWithFlags",
                                                   "--wrap=cudaStreamCreateWithPriority"};

/// How often this process has called cudaMalloc.
std::uint64_t allocation_count();

}  // namespace spanlab::timing
