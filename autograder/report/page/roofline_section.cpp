/// @file
/// The report's roofline.
#include <fmt/core.h>

#include <algorithm>

#include "report/columns.hpp"
#include "report/page/sections.hpp"
#include "report/roofline.hpp"

namespace spanlab::report {

Html roofline_section(const result::Result& result, Gallery& gallery) {
  std::vector<RooflineKernel> kernels = roofline_kernels(result);
  if (kernels.empty() || !result.roofs) return {};
  Plot plot = roofline_plot(*result.roofs, kernels);
  plot.title = fmt::format("The roofs and the open marks are predicted for {}.", predicted_gpu(result));
  if (std::ranges::any_of(kernels, [](const RooflineKernel& it) { return it.measured_us.has_value(); })) {
    plot.title += fmt::format(" The filled marks were measured on the {}.", result.gpu.value_or("GPU at hand"));
  }
  Html sentences;
  for (RooflineKernel& kernel : kernels) {
    // Another card's time says nothing of which of these roofs binds.
    if (result.gpu != result.profile_gpu) kernel.measured_us.reset();
    sentences += element("p", element("b", kernel.name) + ": " + Html(roofline_sentences(*result.roofs, kernel)));
  }
  const Html bytes = small_print(prose(
      "A kernel can be no faster than the flat roof of arithmetic, nor than its intensity times the bandwidth that "
      "feeds "
      "it. The intensity here is `flops / (32 * sectors)`: the bytes are those that the warps request from global "
      "memory, before any cache. Data that is used again from shared memory or registers moves a kernel to the right. "
      "Data that is used again from a cache does not, but lets it rise towards that cache's roof."));
  return element(
      "section", {{"id", "roofline"}},
      element("h2", "The roofline") + side_by_side(gallery.add(std::move(plot)) + element("div", sentences)) + bytes);
}

}  // namespace spanlab::report
