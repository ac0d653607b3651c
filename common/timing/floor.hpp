/// @file
/// The floor: the time to read a problem's input and write its output once, computing nothing, or the time to do its
/// arithmetic without touching memory.
#pragma once

#include <cstddef>

#include "timing/device_memory.hpp"
#include "timing/timer.hpp"

namespace spanlab::timing {

/// The best of several ways to move that many bytes, since none is the fastest on every card and at every size.
Measurement measure_floor(const Timer& timer, std::size_t bytes_read, std::size_t bytes_written, Hold hold);

/// Times so many single-precision operations, as multiply-adds on registers. Each counts as two.
Measurement measure_arithmetic(const Timer& timer, std::size_t operations, Hold hold);

/// Enqueues a kernel that reads the buffer, and does nothing else.
void enqueue_read(const DeviceBuffer& buffer);

}  // namespace spanlab::timing
