/// @file
/// Draws plots as SVG with gnuplot. No label ever reaches gnuplot, so none can be run as a command.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/html.hpp"

namespace spanlab::report {

enum class Colour : std::uint8_t { blue, orange, green, purple, red, teal, brown, pink, grey, black };

/// Returns the colour for an item of a list. The colours repeat after ten.
Colour nth_colour(std::size_t index);

struct Series {
  /// `line` has filled marks and `dashed` open ones. A `limit` is a plain line, and a `faint_limit` a thin one.
  enum class Look : std::uint8_t { line, dashed, dotted, bars, limit, faint_limit };
  struct Point {
    double x = 0;
    double y = 0;
  };

  std::string label;          ///< for the key, which leaves out an empty one
  std::vector<Point> points;  ///< those that are not finite, or not positive on a logarithmic axis, are left out
  Colour colour = Colour::blue;
  Look look = Look::line;
};

struct Axis {
  enum class Scale : std::uint8_t { linear, powers_of_ten, powers_of_two };

  std::string label;
  Scale scale = Scale::linear;
  bool counts = false;  ///< if true, no tick stands between two whole numbers
};

struct Plot {
  std::string title;  ///< for screen readers and captions; it is not drawn
  Axis x;
  Axis y;
  /// If there are any, each x is an index into these, and the series stand side by side: as bars, or else as dots.
  std::vector<std::string> categories;
  std::vector<Series> series;
};

bool has_gnuplot();

/// Returns an `svg` element for each plot, or an empty one for a plot with no point. If gnuplot is missing or fails, it
/// warns and all are empty. Their ids start with `id_prefix`, which must differ between calls for one page.
std::vector<Html> draw(std::span<const Plot> plots, std::string_view id_prefix = "plot");

std::string svg_file(const Html& drawn);

}  // namespace spanlab::report
