/// @file
/// What the stand-in must know of the toolkit that compiled the program, which need not be the one that built the kit.
#pragma once

namespace spanlab::runtime {

/// That toolkit's CUDART_VERSION: 12080 for CUDA 12.8.
int toolkit_version();

/// That toolkit's cudaDevAttrMax.
int device_attribute_count();

}  // namespace spanlab::runtime
