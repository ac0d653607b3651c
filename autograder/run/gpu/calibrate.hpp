/// @file
/// Measures a GPU's constants.
#pragma once

#include <filesystem>
#include <string>

#include "model/profile.hpp"
#include "run/build/builder.hpp"
#include "timing/gpu_search.hpp"

namespace spanlab::gpu {

/// Builds the microbenchmarks. Throws std::runtime_error.
std::filesystem::path calibration_program(const build::Builder& builder, unsigned architecture);

/// Reads that program's output. Throws std::runtime_error unless every constant has a positive value.
model::Profile profile_from(const std::string& output, const std::string& gpu);

/// Returns whether this machine has a GPU that can be used, and predictions would be for another.
bool lacks_profile();

/// Measures this machine's GPU, writes its profile to `out` (a file or a folder), and returns the file's path.
std::filesystem::path calibrate(std::filesystem::path out);

}  // namespace spanlab::gpu
