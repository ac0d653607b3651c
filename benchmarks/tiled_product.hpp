/// @file
/// The input of the benchmarks' matrix products, and the check of their output.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

// nvcc leaves host code unoptimised, and it would then count against the emulator.
#pragma GCC optimize("O2")

constexpr unsigned tile_side = 16;

/// The numbers are small and whole, so every sum is exact.
struct Matrices {
  std::size_t side;
  std::size_t bytes = side * side * sizeof(float);
  std::vector<float> a = std::vector<float>(side * side);
  std::vector<float> b = a;
  std::vector<float> c = a;

  /// The program's one argument is the logarithm of the number of multiplications, a multiple of three.
  Matrices(int argc, char** argv) : side(std::size_t{1} << (std::stoul(argc > 1 ? argv[1] : "12") / 3)) {
    for (std::size_t i = 0; i < a.size(); ++i) {
      a[i] = static_cast<float>(i * i % 7);
      b[i] = static_cast<float>(i % 5);
    }
  }

  /// Compares the sum of each row, which takes far less time than the product.
  [[nodiscard]] bool is_product() const {
    std::vector<double> sums_of_b(side);
    for (std::size_t i = 0; i < b.size(); ++i) sums_of_b[i / side] += b[i];
    for (std::size_t row = 0; row < side; ++row) {
      double difference = 0;
      for (std::size_t k = 0; k < side; ++k) difference += (a[(row * side) + k] * sums_of_b[k]) - c[(row * side) + k];
      if (difference != 0) return false;
    }
    return true;
  }
};
