/// @file
/// Estimates how large an input is without making it. A size alone cannot tell: n may count elements, or be the side of
/// a matrix. So a few small instances are made, and their figures are extended along each of the spec's numbers.
#pragma once

#include <cstdint>

#include <spanlab/grading.hpp>

namespace spanlab::emulated {

struct Bulk {
  /// It has no contents. A figure is exact if it is a sum of products of the sizes, or a size's square or cube.
  grading::Outline outline;
  std::uint64_t bytes = 0;   ///< of all buffers
  std::uint64_t weight = 0;  ///< the n of a scan that takes the emulator about as long. For most problems it is n
};

/// Throws std::invalid_argument if the grading cannot make such an input.
Bulk bulk_of(const grading::Grading& grading, const grading::Spec& spec);

/// Returns whether a buffer or the arithmetic grows like n^2 or faster, when all dimensions equal n.
bool outgrows_n(const grading::Grading& grading, grading::Spec spec);

bool weighs_at_most(std::uint64_t weight, const grading::Grading& grading, const grading::Spec& spec);

/// Halves the spec's sides until it has at most that weight.
grading::Spec shrunk_to(std::uint64_t weight, const grading::Grading& grading, grading::Spec spec);

}  // namespace spanlab::emulated
