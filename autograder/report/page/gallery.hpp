/// @file
/// The plots of one page, collected while it is written so that gnuplot runs once.
#pragma once

#include <string>
#include <vector>

#include "report/html.hpp"
#include "report/plot.hpp"

namespace spanlab::report {

class Gallery {
 public:
  /// Returns a placeholder for the plot. Its title becomes the caption.
  Html add(Plot plot);

  /// Replaces each placeholder with its figure, or with nothing if the plot could not be drawn.
  [[nodiscard]] Html fill(const Html& page) const;

  [[nodiscard]] bool empty() const { return plots_.empty(); }

 private:
  std::vector<Plot> plots_;
};

inline Html side_by_side(const Html& plots) {
  return plots.empty() ? Html() : element("div", {{"class", "plots"}}, plots);
}

/// Returns an empty plot of microseconds against n, with both axes logarithmic.
inline Plot time_against_n(std::string title) {
  return {std::move(title), {"n", Axis::Scale::powers_of_two}, {"time (µs)", Axis::Scale::powers_of_ten}};
}

}  // namespace spanlab::report
