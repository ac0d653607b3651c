/// @file
/// The roofline: a kernel's rate of arithmetic against its arithmetic intensity, under the limits of a GPU.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/plot.hpp"
#include "result/result.hpp"

namespace spanlab::report {

/// One task at one size.
struct RooflineKernel {
  std::string name;
  double flops = 0;
  double requested_bytes = 0;  ///< in the sectors that its warps ask global memory for, before any cache
  std::optional<double> predicted_us;
  std::optional<double> measured_us;
  const result::Timing* row = nullptr;  ///< where the figures are from, if they are from a result

  /// Returns its flops for each byte.
  [[nodiscard]] double intensity() const { return flops / requested_bytes; }
};

/// Returns each task whose problem has arithmetic, at its largest power of two, or else its largest size. A size that
/// was measured comes first. They point into the result.
std::vector<RooflineKernel> roofline_kernels(const result::Result& result);

/// Returns a plot without a title. Open marks are predicted, and filled ones measured.
Plot roofline_plot(const result::Roofs& roofs, std::span<const RooflineKernel> kernels);

/// Says where a kernel of roofline_kernels() stands, and which roof binds it, if one does.
std::string roofline_sentences(const result::Roofs& roofs, const RooflineKernel& kernel);

}  // namespace spanlab::report
