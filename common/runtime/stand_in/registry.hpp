/// @file
/// The kernels and variables that nvcc's generated code registers before main(), by their addresses on the host.
#pragma once

#include "runtime/stand_in/connection.hpp"

namespace spanlab::runtime {

/// `kernel` stays valid for ever.
cudaError_t find_kernel(const void* host_function, const call::FindKernel::Answer*& kernel);
cudaError_t find_symbol(const void* host_variable, Placement& placement);

}  // namespace spanlab::runtime
