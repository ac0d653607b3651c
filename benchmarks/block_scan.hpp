/// @file
/// The input of the benchmarks' scans, and the check of their output.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

constexpr unsigned tile_size = 256;

/// The program's one argument is the logarithm of the length.
inline std::vector<unsigned> make_input(int argc, char** argv) {
  std::vector<unsigned> input(std::size_t{1} << std::stoul(argc > 1 ? argv[1] : "8"));
  unsigned state = 1;
  for (unsigned& value : input) value = state = state * 1664525U + 1013904223U;
  return input;
}

/// Whether each run of `length` outputs is the inclusive scan of its inputs.
inline bool is_scanned(const std::vector<unsigned>& input, const std::vector<unsigned>& output, std::size_t length) {
  for (std::size_t first = 0; first < input.size(); first += length) {
    unsigned sum = 0;
    for (std::size_t i = first; i < first + length; ++i) {
      sum += input[i];
      if (output[i] != sum) return false;
    }
  }
  return true;
}
