/// @file
/// Inputs for tasks on matrices of floats.
#pragma once

#include <spanlab/grading/values.hpp>

namespace spanlab::grading {

/// The `index`th random float of a seed, from -1 up to 1.
constexpr float random_float(std::uint64_t seed, std::uint64_t index) {
  return static_cast<float>(random_bits(seed, index) >> 40) * 0x1p-23F - 1;
}

/// Appends a matrix of zeros that is stored by rows. A finding then names an element by its row and column.
template <class T>
std::span<T> add_matrix(Instance& instance, std::string name, Role role, std::size_t rows, std::size_t columns) {
  const std::span<T> elements = add_buffer<T>(instance, std::move(name), role, rows * columns);
  instance.buffers.back().columns = columns;
  return elements;
}

}  // namespace spanlab::grading
