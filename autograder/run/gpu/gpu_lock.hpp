/// @file
/// Lets only one spanlab at a time use a GPU, across all users and checkouts.
#pragma once

#include <functional>
#include <string>

#include "support/process/descriptor.hpp"

namespace spanlab::gpu {

/// Locks the card until the result is destroyed, calling `on_wait` first if it must wait. Throws std::system_error.
process::Descriptor lock_gpu(const std::string& uuid, const std::function<void()>& on_wait);

}  // namespace spanlab::gpu
