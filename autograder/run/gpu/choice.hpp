/// @file
/// Decides whether a command uses a GPU, and which.
#pragma once

#include <optional>
#include <string>

#include "run/build/toolchain.hpp"
#include "timing/gpu_search.hpp"

namespace spanlab::gpu {

/// The references are written for this architecture, which is also the oldest that CUDA 13 builds for.
constexpr unsigned oldest_architecture = 75;

/// Looks for a card that this toolchain can build for.
timing::GpuSearch search_gpu(const build::Toolchain& toolchain);

/// Returns the GPU to use, given the value of --gpu. With "auto", it explains on standard error why a card is unusable.
/// With "on", it throws MachineFault if no card is usable.
std::optional<timing::Gpu> choose_gpu(const std::string& use, const build::Toolchain& toolchain);

}  // namespace spanlab::gpu
