/// @file
/// One GPU times one thing at a time, whichever user or checkout asks.
#pragma once

#include <functional>
#include <string>

#include "process/descriptor.hpp"

namespace spanlab::gpu {

/// Waits until no other spanlab has the card, calling `on_wait` first if one does. It is ours until the result is
/// destroyed. Throws std::system_error.
process::Descriptor lock_gpu(const std::string& uuid, const std::function<void()>& on_wait);

}  // namespace spanlab::gpu
