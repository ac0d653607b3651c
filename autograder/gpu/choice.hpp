/// @file
/// Whether a command uses a GPU, and which.
#pragma once

#include <optional>
#include <string>

#include "build/toolchain.hpp"
#include "timing/gpu_search.hpp"

namespace spanlab::gpu {

/// What the references are written for, and the oldest that CUDA 13 builds.
constexpr unsigned oldest_architecture = 75;

/// Looks for a card that this toolchain can build for.
timing::GpuSearch search_gpu(const build::Toolchain& toolchain);

/// `use` is the value of --gpu. With "auto" a card that cannot be used is explained on standard error; with "on" the
/// lack of a usable one throws std::runtime_error.
std::optional<timing::Gpu> choose_gpu(const std::string& use, const build::Toolchain& toolchain);

}  // namespace spanlab::gpu
