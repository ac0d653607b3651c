#include "report/roofline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <tuple>

#include "report/cases.hpp"

namespace spanlab::report {
namespace {

constexpr double bytes_of_a_sector = 32;

double gflop_per_s(double flops, double us) { return flops / us / 1000; }

/// Returns three digits and a unit, such as "8.12 TFLOP/s".
std::string rate_text(double gflop) {
  constexpr double rounds_to_thousand = 999.5;
  return gflop < rounds_to_thousand ? fmt::format("{:.3g} GFLOP/s", gflop)
                                    : fmt::format("{:.3g} TFLOP/s", gflop / 1000);
}

/// One limit, and the rate that it allows a kernel.
struct Roof {
  std::string_view name;
  double gflop_per_s = 0;
};

/// A level of memory limits a kernel only by the bytes that reach that level.
std::array<Roof, 4> roofs_over(const result::Roofs& roofs, const RooflineKernel& kernel) {
  const observers::Counts& counts = kernel.row->prediction->counts;
  const auto by = [&](double gb_per_s, double bytes) { return gb_per_s * kernel.flops / std::max(bytes, 1.0); };
  constexpr double bytes_a_pass = 128;
  const auto from_memory =
      static_cast<double>(counts.footprint_read + counts.footprint_written + counts.scattered_bytes);
  return {{{"arithmetic", roofs.gflop_per_s},
           {"memory", by(roofs.memory_gb_per_s, from_memory)},
           {"L2", by(roofs.l2_gb_per_s, static_cast<double>(counts.traffic))},
           {"L1", by(roofs.l1_gb_per_s, bytes_a_pass * static_cast<double>(counts.cache_passes))}}};
}

std::string what_binds(const result::Roofs& roofs, const RooflineKernel& kernel, double rate) {
  // No kernel overlaps its work perfectly, so one that reaches this part of a roof is up against it.
  constexpr double near = 0.55;
  const Roof lowest = std::ranges::min(roofs_over(roofs, kernel), {}, &Roof::gflop_per_s);
  const double percent = 100 * std::min(1.0, rate / lowest.gflop_per_s);
  if (rate < near * lowest.gflop_per_s) {
    return fmt::format(
        "No roof binds: it uses {:.0f}% of the nearest limit, that of {}. By the machine model it is bound by {}.",
        percent, lowest.name, kernel.row->prediction->binds);
  }
  if (lowest.name == "arithmetic") {
    return fmt::format(
        "The roof of arithmetic binds: it reaches {:.0f}% of it. The machine model has more limits than "
        "the roofline, and the largest of those is {}.",
        percent, kernel.row->prediction->binds);
  }
  return fmt::format("The roof of {0} binds: it keeps {0} busy for {1:.0f}% of the time.", lowest.name, percent);
}

}  // namespace

std::vector<RooflineKernel> roofline_kernels(const result::Result& result) {
  std::vector<RooflineKernel> kernels;
  for (const result::TaskResult& task : result.tasks) {
    const result::Timing* largest = nullptr;
    const auto rank = [](const result::Timing& row) {
      return std::tuple(row.measured_us.has_value(), std::has_single_bit(row.n), row.prediction->floor_operations);
    };
    for (const result::Timing& row : task.timings) {
      const std::optional<result::Prediction>& it = row.prediction;
      if (!it || it->floor_operations == 0 || it->counts.flops == 0 || it->counts.sectors == 0) continue;
      if (largest == nullptr || rank(row) > rank(*largest)) largest = &row;
    }
    if (largest == nullptr) continue;
    const observers::Counts& counts = largest->prediction->counts;
    kernels.push_back({task.id.substr(task.id.rfind('/') + 1), static_cast<double>(counts.flops),
                       bytes_of_a_sector * static_cast<double>(counts.sectors), largest->prediction->machine_us,
                       largest->measured_us, largest});
  }
  return kernels;
}

Plot roofline_plot(const result::Roofs& roofs, std::span<const RooflineKernel> kernels) {
  double left = 0.1;
  double right = 100;
  for (const RooflineKernel& kernel : kernels) {
    left = std::min(left, std::pow(10, std::floor(std::log10(kernel.intensity()))));
    right = std::max(right, std::pow(10, std::ceil(std::log10(kernel.intensity()))));
  }
  const auto slope = [&](double gb_per_s) -> std::vector<Series::Point> {
    return {{left, left * gb_per_s}, {roofs.gflop_per_s / gb_per_s, roofs.gflop_per_s}};
  };
  Plot plot{"",
            {"arithmetic intensity (flops a byte requested)", Axis::Scale::powers_of_ten},
            {"GFLOP/s", Axis::Scale::powers_of_ten}};
  plot.series = {{"roofs of memory, arithmetic", slope(roofs.memory_gb_per_s), Colour::black, Series::Look::limit},
                 {"roof of L2", slope(roofs.l2_gb_per_s), Colour::brown, Series::Look::faint_limit},
                 {"roof of L1", slope(roofs.l1_gb_per_s), Colour::grey, Series::Look::faint_limit}};
  plot.series.front().points.push_back({right, roofs.gflop_per_s});
  plot.series.back().points.push_back({roofs.gflop_per_s / roofs.memory_gb_per_s, roofs.gflop_per_s});
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const RooflineKernel& kernel = kernels[i];
    const auto add = [&](std::string_view origin, std::optional<double> us, Series::Look look) {
      if (!us) return;
      plot.series.push_back({fmt::format("{}, {}", kernel.name, origin),
                             {{kernel.intensity(), gflop_per_s(kernel.flops, *us)}},
                             nth_colour(i),
                             look});
    };
    add("predicted", kernel.predicted_us, Series::Look::dashed);
    add("measured", kernel.measured_us, Series::Look::line);
  }
  return plot;
}

std::string roofline_sentences(const result::Roofs& roofs, const RooflineKernel& kernel) {
  const result::Prediction& prediction = *kernel.row->prediction;
  const double predicted = gflop_per_s(kernel.flops, prediction.machine_us);
  const double rate = kernel.measured_us ? gflop_per_s(kernel.flops, *kernel.measured_us) : predicted;
  std::string text =
      fmt::format("In the case {} it does {:.3g} flops a byte, at a predicted {}{}. {}", kernel.row->case_name,
                  kernel.intensity(), rate_text(predicted),
                  kernel.measured_us ? " and a measured " + rate_text(rate) : "", what_binds(roofs, kernel, rate));
  if (rate > kernel.intensity() * roofs.memory_gb_per_s) {
    const auto from_memory =
        static_cast<double>(prediction.counts.footprint_read + prediction.counts.footprint_written);
    text += fmt::format(
        " It stands above the roof of memory because caches serve most of its requests: of {} bytes, {} are distinct.",
        compact(kernel.requested_bytes), compact(from_memory));
  }
  constexpr double much_more = 1.1;
  const auto needed = static_cast<double>(prediction.floor_operations);
  if (kernel.flops > much_more * needed) {
    text += fmt::format(" The problem needs only {:.0f}% of its flops.", 100 * needed / kernel.flops);
  }
  return text;
}

}  // namespace spanlab::report
