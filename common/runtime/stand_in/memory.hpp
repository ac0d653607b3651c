/// @file
/// Allocations and copies, for the entry points that come with and without a stream.
#pragma once

#include "runtime/stand_in/connection.hpp"

namespace spanlab::runtime {

cudaError_t allocate(void** pointer, const call::Allocate& request);
cudaError_t release(const call::Free& request);
cudaError_t copy(call::Copy request);
cudaError_t require_managed(const void* pointer);

/// Makes managed or pinned memory appear at the address that kernels know it by.
void map_shared(const Placement& placement);

}  // namespace spanlab::runtime
