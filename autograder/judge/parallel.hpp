/// @file
/// A loop whose turns run at once.
#pragma once

#include <cstddef>
#include <functional>

namespace spanlab::judge {

/// The processors that this process may use.
std::size_t processor_count();

/// Calls `turn` with each index below `count`, starting them in order on up to `jobs` threads. If one throws, no more
/// are started, and the exception is thrown from here.
void in_parallel(std::size_t count, std::size_t jobs, const std::function<void(std::size_t)>& turn);

}  // namespace spanlab::judge
