/// @file
/// Launches, for the entry points that come with and without a per-thread default stream.
#pragma once

#include "runtime/stand_in/connection.hpp"

namespace spanlab::runtime {

cudaError_t launch(const cudaLaunchConfig_t& config, const void* host_function, void** arguments);

}  // namespace spanlab::runtime
