#include "report/plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>

#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/process/child.hpp"
#include "support/text.hpp"

namespace spanlab::report {
namespace {

using Look = Series::Look;
using Scale = Axis::Scale;

constexpr auto palette = std::to_array<std::string_view>(
    {"#0b62c4", "#e0700a", "#1a8a4a", "#8250df", "#cf222e", "#0e8f9c", "#8a5a2b", "#cf4f9e", "#8c959f", "#1f2328"});
/// gnuplot's numbers for a disc, a square, a triangle and a diamond: filled, then open. They tell series apart in grey.
constexpr std::array filled_marks{7, 5, 9, 13};
constexpr std::array open_marks{6, 4, 8, 12};
constexpr int cross_mark = 2;

constexpr int plot_width = 540;
constexpr int height_without_key = 330;
constexpr int key_row_height = 18;
/// These two widths are fractions of the distance between two categories.
constexpr double bars_width = 0.8;
constexpr double dots_width = 0.5;
constexpr double most_ticks = 9;
constexpr int few_decades = 2;  ///< an axis this short also gets ticks at 2 and 5

/// Removes each stretch from `first` to the next `last`.
void erase_between(std::string& text, std::string_view first, std::string_view last) {
  for (std::size_t at = text.find(first); at != std::string::npos; at = text.find(first, at)) {
    const std::size_t end = text.find(last, at + first.size());
    if (end == std::string::npos) return;
    text.erase(at, end + last.size() - at);
  }
}

/// gnuplot lays out a plot with placeholders as long as the labels, such as `|3|____`. The text goes in afterwards.
class Labels {
 public:
  /// Returns the placeholder for the text, quoted for a script.
  std::string placeholder(std::string_view text) {
    if (text.empty()) return "''";
    constexpr std::size_t longest = 80;
    placeholders_.push_back(fmt::format("{:_<{}}", fmt::format("|{}|", texts_.size()), std::min(text.size(), longest)));
    texts_.emplace_back(text);
    return fmt::format("'{}'", placeholders_.back());
  }

  void restore(std::string& svg) const {
    for (std::size_t i = 0; i < texts_.size(); ++i) {
      const std::string text = with_replaced(texts_[i].markup(), {{"|", "&#124;"}});
      svg = with_replaced(svg, {{placeholders_[i], text}});
    }
  }

 private:
  std::vector<std::string> placeholders_;
  std::vector<Html> texts_;
};

bool fits(const Axis& axis, double value) {
  constexpr double limit = 1e30;
  return std::abs(value) < limit && (axis.scale == Scale::linear || value > 1 / limit);
}

Plot without_undrawable_points(Plot plot) {
  if (!plot.categories.empty()) plot.x.scale = Scale::linear;
  for (Series& series : plot.series) {
    std::erase_if(series.points, [&](Series::Point at) { return !fits(plot.x, at.x) || !fits(plot.y, at.y); });
  }
  std::erase_if(plot.series, [](const Series& series) { return series.points.empty(); });
  return plot;
}

std::pair<double, double> range_of(const Plot& plot, double Series::Point::* coordinate) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const Series& series : plot.series) {
    for (const Series::Point& point : series.points) {
      low = std::min(low, point.*coordinate);
      high = std::max(high, point.*coordinate);
    }
  }
  return {low, high};
}

std::string power_text(int base, int exponent) {
  constexpr int most_zeros = 6;
  if (base == 10 && exponent >= -2 && exponent <= most_zeros) return readable(std::pow(base, exponent));
  return fmt::format("{}{}", base, superscript(exponent));
}

std::string tick_at(double value) {
  return fmt::format(", '{}' {}", value < 1 ? fmt::format("{:g}", value) : readable(value), value);
}

std::string logarithmic_axis(char name, Scale scale, std::pair<double, double> range) {
  const int base = scale == Scale::powers_of_two ? 2 : 10;
  const int low = static_cast<int>(std::floor(std::log2(range.first) / std::log2(base)));
  const int high = std::max(low + 1, static_cast<int>(std::ceil(std::log2(range.second) / std::log2(base))));
  const int step = static_cast<int>(std::ceil((high - low) / most_ticks));
  std::string ticks;
  for (int exponent = low; exponent <= high; exponent += step) {
    ticks += fmt::format("{}'{}' {}", ticks.empty() ? "" : ", ", power_text(base, exponent), std::pow(base, exponent));
    if (base != 10 || high - low > few_decades) continue;
    for (const int multiple : {2, 5}) ticks += tick_at(multiple * std::pow(base, exponent));
  }
  const double margin = (high - low) * (name == 'x' ? 0.03 : 0.001);  // rounding must not cost the end ticks
  return fmt::format("set logscale {0}\nset {0}range [{1}:{2}]\nset {0}tics ({3})\n", name,
                     std::pow(base, low - margin), std::pow(base, high + margin), ticks);
}

std::string numeric_axis(char name, const Axis& axis, std::pair<double, double> range) {
  if (axis.scale != Scale::linear) return logarithmic_axis(name, axis.scale, range);
  const double low = name == 'y' ? std::min(range.first, 0.0) : range.first;
  if (range.second <= low) return fmt::format("set {}range [{}:{}]\n", name, low, low + std::abs(low) + 1);
  if (axis.counts && range.second < most_ticks) return fmt::format("set {0}range [{1}:*]\nset {0}tics 1\n", name, low);
  return name == 'y' ? fmt::format("set yrange [{}:*]\n", low) : "";
}

std::string category_axis(const Plot& plot, Labels& labels) {
  constexpr std::size_t characters_across = 64;
  std::string ticks;
  std::string bands;
  std::size_t longest = 0;
  for (std::size_t i = 0; i < plot.categories.size(); ++i) {
    ticks += fmt::format("{}{} {}", i == 0 ? "" : ", ", labels.placeholder(plot.categories[i]), i);
    longest = std::max(longest, plot.categories[i].size());
    if (i % 2 == 0) continue;
    bands +=
        fmt::format("set object rectangle from {}, graph 0 to {}, graph 1 behind fc rgb '#f2f4f7' fs solid noborder\n",
                    i - 0.5, i + 0.5);
  }
  const bool is_crowded = (longest + 1) * plot.categories.size() > characters_across;
  return bands + fmt::format("set xrange [-0.5:{}]\nset xtics ({}) {}\nset grid noxtics\n",
                             plot.categories.size() - 0.5, ticks, is_crowded ? "rotate by 30 right" : "");
}

std::string style_of(const Series& series, bool has_categories) {
  const auto index = static_cast<std::size_t>(series.colour);
  const std::string colour = fmt::format("lc rgb '{}'", palette.at(index));
  if (series.look == Look::bars) return "boxes fs solid noborder " + colour;
  if (series.look == Look::limit) return "lines lw 2.5 " + colour;
  if (series.look == Look::faint_limit) return "lines lw 1.2 " + colour;
  int mark = (series.look == Look::line ? filled_marks : open_marks)[index % filled_marks.size()];
  if (series.look == Look::dotted) mark = cross_mark;
  if (has_categories) return fmt::format("points pt {} ps 0.8 lw 1.5 {}", mark, colour);
  // A lone open mark is the larger, so that a filled one in the same place does not hide it.
  if (series.points.size() == 1) {
    return fmt::format("points pt {} ps {} lw 1.5 {}", mark, series.look == Look::line ? 0.9 : 1.4, colour);
  }
  if (series.look == Look::dotted) return "lines lw 1.5 dt (2,4) " + colour;
  return fmt::format("linespoints pt {} ps 0.7 lw {} {}", mark, series.look == Look::line ? "2" : "1.5 dt (6,4)",
                     colour);
}

/// Returns the commands that size the plot and put its key under it, in as many columns as fit.
std::string page_and_key(const Plot& plot) {
  constexpr std::size_t characters_across = 66;
  constexpr std::size_t sample_characters = 6;
  std::size_t entries = 0;
  std::size_t longest = 0;
  for (const Series& series : plot.series) {
    entries += series.label.empty() ? 0 : 1;
    longest = std::max(longest, series.label.size());
  }
  const std::size_t columns = std::max<std::size_t>(1, characters_across / (longest + sample_characters));
  // A short label of the x axis fits between the key's columns, and a longer one needs a free row.
  const std::size_t free_rows = plot.x.label.size() > sample_characters ? 1 : 0;
  const std::size_t rows = (entries + columns - 1) / columns + free_rows;
  return fmt::format(
      "reset\nset terminal svg size {},{} dynamic noenhanced font 'sans-serif,12'\n"
      "set key below Left reverse samplen 2.5 width -2 maxcols {} height {}\n",
      plot_width, height_without_key + rows * key_row_height, columns, free_rows);
}

std::string script_for(const Plot& plot, Labels& labels) {
  const bool has_categories = !plot.categories.empty();
  const double width_of_all = plot.series.front().look == Look::bars ? bars_width : dots_width;
  const double pitch = has_categories ? width_of_all / plot.series.size() : 0;
  std::string script = page_and_key(plot) +
                       "set border 3 lc rgb '#59636e'\nset tics nomirror out scale 0.5 textcolor rgb '#1f2328'\n"
                       "set grid xtics ytics lt 1 lw 0.6 lc rgb '#e0e4e9'\n";
  script += fmt::format("set xlabel {} offset 0,0.5\n", labels.placeholder(plot.x.label));
  script += fmt::format("set ylabel {} offset 1.5,0\n", labels.placeholder(plot.y.label));
  script += has_categories ? category_axis(plot, labels) : numeric_axis('x', plot.x, range_of(plot, &Series::Point::x));
  script += numeric_axis('y', plot.y, range_of(plot, &Series::Point::y));
  script += has_categories ? fmt::format("set boxwidth {}\n", pitch) : "set boxwidth 0.9 relative\n";
  std::string data;
  for (std::size_t i = 0; i < plot.series.size(); ++i) {
    const Series& series = plot.series[i];
    script += fmt::format("{} '-' using 1:2 with {} title {}", i == 0 ? "plot" : ",", style_of(series, has_categories),
                          labels.placeholder(series.label));
    const double shift = pitch * (i - (plot.series.size() - 1) / 2.0);
    for (const Series::Point& point : series.points) data += fmt::format("{} {}\n", point.x + shift, point.y);
    data += "e\n";
  }
  return script + "\n" + data;
}

/// Removes the parts of the SVG that only a file needs, and makes its ids unique on the page.
Html for_a_page(std::string svg, const Plot& plot, const Labels& labels, const std::string& id) {
  svg.erase(0, svg.find("<svg"));
  erase_between(svg, " xmlns", "\"\n");
  erase_between(svg, "<title>", "</title>");
  erase_between(svg, "<desc>", "</desc>");
  erase_between(svg, "<filter", "</filter>");
  svg = with_replaced(svg, {{"xlink:href", "href"}});
  for (const std::string start : {" id='", " id=\"", "href='#", "href=\"#", "url(#"})
    svg = with_replaced(svg, {{start, std::string(start).append(id)}});
  labels.restore(svg);
  svg.insert(std::string_view("<svg").size(), fmt::format(R"( role="img" aria-label="{}")", Html(plot.title).markup()));
  return Html::trusted(std::move(svg));
}

/// Returns empty plots, since a page is still useful without them. It warns only once, as a class has many pages.
std::vector<Html> without_plots(std::size_t count, const std::string& what_gnuplot_did) {
  static std::once_flag warned;
  std::call_once(warned, warn, "pages have tables but no plots, since gnuplot " + what_gnuplot_did);
  return std::vector<Html>(count);
}

}  // namespace

Colour nth_colour(std::size_t index) { return static_cast<Colour>(index % palette.size()); }

bool has_gnuplot() { return find_program("gnuplot").has_value(); }

std::vector<Html> draw(std::span<const Plot> plots, std::string_view id_prefix) {
  std::vector<Html> drawn(plots.size());
  std::vector<Labels> labels(plots.size());
  std::vector<std::size_t> wanted;
  std::string script = "set encoding utf8\n";
  for (std::size_t i = 0; i < plots.size(); ++i) {
    const Plot plot = without_undrawable_points(plots[i]);
    if (plot.series.empty()) continue;
    wanted.push_back(i);
    script += fmt::format("set output '{}.svg'\n{}unset output\n", i, script_for(plot, labels[i]));
  }
  if (wanted.empty()) return drawn;
  if (!has_gnuplot()) return without_plots(plots.size(), "is not installed");

  const TempFolder folder;
  write_file(folder.path() / "plots.gp", script);
  const process::Exit exit =
      process::run({.program = "gnuplot", .arguments = {"-d", "plots.gp"}, .folder = folder.path()});
  if (!exit.succeeded())
    return without_plots(plots.size(), fmt::format("{}: {}", process::describe(exit), trimmed(exit.errors)));
  for (const std::size_t i : wanted) {
    const std::optional<std::string> svg = read_text(folder.path() / fmt::format("{}.svg", i));
    if (!svg || !mentions(*svg, "</svg>")) return without_plots(plots.size(), "left a plot unfinished");
    drawn[i] = for_a_page(*svg, plots[i], labels[i], Html(fmt::format("{}{}-", id_prefix, i)).markup());
  }
  return drawn;
}

std::string svg_file(const Html& drawn) {
  std::string svg = drawn.markup();
  if (svg.empty()) return svg;
  return svg.insert(std::string_view("<svg").size(), R"( xmlns="http://www.w3.org/2000/svg" style="background:white")");
}

}  // namespace spanlab::report
