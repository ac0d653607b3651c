/// @file
/// The limits of an H100 that only the runtime checks or reports. emulator/launch.hpp has the rest.
#pragma once

#include <cstddef>

#include "emulator/launch.hpp"

namespace spanlab::runtime::h100 {

using namespace emulator::h100;

constexpr emulator::Dim3 largest_block{1024, 1024, 64};
constexpr emulator::Dim3 largest_grid{0x7fffffff, 65535, 65535};
constexpr unsigned registers_per_multiprocessor = 65536;
constexpr std::size_t default_shared_bytes_per_block = std::size_t{48} * 1024;
constexpr std::size_t largest_shared_bytes_per_block =
    shared_bytes_per_multiprocessor - shared_bytes_reserved_per_block;
constexpr std::size_t memory_bytes = std::size_t{79} << 30;
constexpr std::size_t pitch_alignment = 512;
constexpr int highest_stream_priority = -5;

}  // namespace spanlab::runtime::h100
