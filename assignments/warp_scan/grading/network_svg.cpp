/// @file
/// A network as the textbooks draw it: a line for each thread, and a wire into each join from the step above.
#include <algorithm>
#include <initializer_list>
#include <utility>

#include "network.hpp"

namespace spanlab::grading {
namespace {

constexpr unsigned left_margin = 80;
constexpr unsigned padding = 20;
constexpr unsigned line_height = 20;
constexpr unsigned step_height = 48;
constexpr unsigned dot_radius = 4;
constexpr unsigned ring_radius = 10;

constexpr const char* ink = "#1f2328";
constexpr const char* faint = "#c4cad1";
constexpr const char* blue = "#0b62c4";
constexpr const char* grey = "#8c959f";
constexpr const char* red = "#cf222e";
constexpr const char* pale_red = "#f0a3a8";

const char* colour_of(Join::Fate fate) {
  switch (fate) {
    case Join::Fate::sound: return blue;
    case Join::Fate::unused: return grey;
    case Join::Fate::first_wrong: return red;
    case Join::Fate::wrong: return pale_red;
  }
  return ink;
}

std::string attributes(std::initializer_list<std::pair<const char*, unsigned>> numbers) {
  std::string text;
  for (const auto& [name, value] : numbers) text += std::string(" ") + name + "='" + std::to_string(value) + "'";
  return text;
}

struct Point {
  unsigned x = 0;
  unsigned y = 0;
};

std::string line(Point from, Point to, const char* colour) {
  return "<line" + attributes({{"x1", from.x}, {"y1", from.y}, {"x2", to.x}, {"y2", to.y}}) + " stroke='" + colour +
         "'/>\n";
}

std::string circle(Point centre, unsigned radius, const char* fill, const char* stroke) {
  return "<circle" + attributes({{"cx", centre.x}, {"cy", centre.y}, {"r", radius}}) + " fill='" + fill + "' stroke='" +
         stroke + "'/>\n";
}

/// The words are the kit's own, and hold nothing that XML would need escaped.
std::string text(Point at, const std::string& words, const char* colour = ink, const char* anchor = "start") {
  return "<text" + attributes({{"x", at.x}, {"y", at.y}}) + " fill='" + colour + "' text-anchor='" + anchor + "'>" +
         words + "</text>\n";
}

class SvgPicture {
 public:
  explicit SvgPicture(const Network& network)
      : network_(network),
        is_block_(network.threads() > warp_threads),
        top_(padding + line_height * static_cast<unsigned>(network.caption.size() + 2)),
        bottom_(top_ + step_height * network.steps + line_height) {}

  [[nodiscard]] std::string draw() const {
    const std::string size =
        attributes({{"width", at(network_.threads(), 0).x + padding}, {"height", bottom_ + 2 * line_height + padding}});
    return "<svg xmlns='http://www.w3.org/2000/svg'" + size +
           " font-family='sans-serif' font-size='13' stroke-width='1.5'>\n<rect" + size + " fill='white'/>\n" +
           words() + columns() + wires() + dots() + "</svg>\n";
  }

 private:
  [[nodiscard]] Point at(unsigned thread, unsigned step) const {
    constexpr unsigned lane_pitch = 24;
    constexpr unsigned thread_pitch = 12;
    return {left_margin + thread * (is_block_ ? thread_pitch : lane_pitch), top_ + step * step_height};
  }

  [[nodiscard]] std::string words() const {
    std::string svg;
    unsigned y = padding;
    for (const std::string& words : network_.caption) svg += text({padding, y += line_height}, words);
    svg += text({padding, top_ - dot_radius * 2}, network_.unit(), grey);
    for (unsigned step = 1; step <= network_.steps; ++step) {
      svg += text({padding, at(0, step).y + dot_radius}, "step " + std::to_string(step), grey);
    }
    std::string key = "Blue joins are sound, grey ones thrown away, red ones wrong. A cross marks a wrong result.";
    if (!network_.heads.empty()) key += " A black line is a head.";
    return svg + text({padding, bottom_ + 2 * line_height}, key, grey);
  }

  [[nodiscard]] std::string columns() const {
    constexpr unsigned threads_a_number = 4;
    std::string svg;
    for (unsigned thread = 0; thread < network_.threads(); ++thread) {
      const Point top = at(thread, 0);
      const bool is_head = !network_.heads.empty() && network_.heads[thread];
      svg += line(top, {top.x, bottom_}, is_head ? ink : faint);
      if (!is_block_ || thread % threads_a_number == 0) {
        svg += text({top.x, top.y - dot_radius * 2}, std::to_string(thread), ink, "middle");
      }
      if (network_.wrong_results[thread]) svg += text({top.x, bottom_ + ring_radius}, "&#215;", red, "middle");
    }
    return svg;
  }

  [[nodiscard]] std::string wires() const {
    std::string svg;
    for (const Join& join : network_.joins) {
      for (const unsigned source : join.sources) {
        svg += line(at(source, join.step - 1), at(join.thread, join.step), colour_of(join.fate));
      }
    }
    return svg;
  }

  [[nodiscard]] std::string dots() const {
    std::string svg;
    for (const Join& join : network_.joins) {
      svg += circle(at(join.thread, join.step), dot_radius, colour_of(join.fate), "none");
      if (join.fate == Join::Fate::first_wrong) svg += circle(at(join.thread, join.step), ring_radius, "none", red);
    }
    return svg;
  }

  const Network& network_;
  bool is_block_;
  unsigned top_;
  unsigned bottom_;
};

}  // namespace

std::string draw_as_svg(const Network& network) { return SvgPicture(network).draw(); }

}  // namespace spanlab::grading
