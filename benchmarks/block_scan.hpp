/// @file
/// The input of the benchmarks' scans, and the check of their output.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

// nvcc leaves host code unoptimised, and it would then count against the emulator.
#pragma GCC optimize("O2")

constexpr unsigned tile_size = 256;

struct Arrays {
  std::size_t n;
  std::size_t bytes = n * sizeof(unsigned);
  std::unique_ptr<unsigned[]> storage{new unsigned[2 * n]};  // not cleared
  unsigned* input = storage.get();
  unsigned* output = input + n;

  /// The program's one argument is the logarithm of the length.
  Arrays(int argc, char** argv) : n(std::size_t{1} << std::stoul(argc > 1 ? argv[1] : "8")) {
    for (std::size_t i = 0; i < n; ++i) input[i] = static_cast<unsigned>(i * i);
  }

  /// Whether each run of `length` outputs, a power of two, is the inclusive scan of its inputs.
  [[nodiscard]] bool is_scanned(std::size_t length) const {
    for (std::size_t i = 0; i < n; ++i) {
      if (output[i] != input[i] + ((i & (length - 1)) == 0 ? 0 : output[i - 1])) return false;
    }
    return true;
  }
};
