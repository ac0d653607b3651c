#include "drawing.hpp"

#include <fmt/core.h>

#include <cmath>

#include "networks.hpp"
#include "words.hpp"

namespace spanlab::lectures {
namespace {

constexpr double cell_height = 26;
constexpr double line_height = 17;
constexpr double dot_radius = 13;

struct Colour {
  std::string_view name;
  std::string_view ink;
  std::string_view fill;
};

/// No two begin with one letter.
constexpr Colour colours[] = {
    {"blue", "#1c5fa8", "#d9e9fb"},   {"orange", "#b45309", "#fde4c4"}, {"green", "#1b7340", "#d5f1de"},
    {"purple", "#6d3fb5", "#e9defa"}, {"red", "#b9222d", "#fcdcdc"},    {"muted", "#646d78", "#eceef1"},
    {"ink", "#1f2328", "#ffffff"},
};

const Colour& colour_of(std::string_view name) {
  for (const Colour& colour : colours) {
    if (colour.name.starts_with(name)) return colour;
  }
  throw std::runtime_error("no such colour");
}

struct Point {
  double x = 0;
  double y = 0;
};

Point point_of(const std::string& text) {
  const Words parts = split(text, ",");
  return {std::stod(parts.at(0)), std::stod(parts.at(1))};
}

struct Row {
  Point corner;
  double cell_width = 0;

  [[nodiscard]] double middle_of(const std::string& cell) const {
    return corner.x + (std::stod(cell) + 0.5) * cell_width;
  }
};

class Canvas {
 public:
  void obey(const Words& words);
  /// On a white card, so that it reads the same on a dark page.
  [[nodiscard]] std::string svg(const std::string& width, const std::string& height) const;

 private:
  void text(Point at, std::string_view anchor, std::string_view ink, const std::string& lines);
  void box(Point corner, Point size, const Colour& colour, const std::string& label);
  void circle(Point centre, double radius, std::string_view fill, std::string_view ink);
  void path(const std::vector<Point>& points, const Colour& colour, std::string_view kind);
  void row(const Words& words);
  void links(const Words& words);
  void bracket(const Words& words);
  void network(const Words& words);
  void step(const Words& words);
  /// Puts what is drawn next into a group with these attributes, or into none if they are empty.
  void group(const std::string& attributes);

  std::string body_;
  std::string group_;  ///< the attributes of the open group
  int step_ = 0;
  std::map<std::string, Row> rows_;
};

void Canvas::text(Point at, std::string_view anchor, std::string_view ink, const std::string& lines) {
  const Words pieces = split(lines, " | ");
  double baseline = at.y + 5 - line_height * static_cast<double>(pieces.size() - 1) / 2;
  for (const std::string& piece : pieces) {
    const bool bold = piece.starts_with('*');
    if (!piece.empty()) {
      body_ +=
          fmt::format("<text x=\"{:g}\" y=\"{:g}\" text-anchor=\"{}\" fill=\"{}\"{}>{}</text>\n", at.x, baseline,
                      anchor, ink, bold ? " font-weight=\"bold\"" : "", escaped_for_xml(piece.substr(bold ? 1 : 0)));
    }
    baseline += line_height;
  }
}

void Canvas::box(Point corner, Point size, const Colour& colour, const std::string& label) {
  body_ +=
      fmt::format("<rect x=\"{:g}\" y=\"{:g}\" width=\"{:g}\" height=\"{:g}\" rx=\"3\" fill=\"{}\" stroke=\"{}\"/>\n",
                  corner.x, corner.y, size.x, size.y, colour.fill, colour.ink);
  text({corner.x + size.x / 2, corner.y + size.y / 2}, "middle", colour_of("ink").ink, label);
}

void Canvas::circle(Point centre, double radius, std::string_view fill, std::string_view ink) {
  body_ += fmt::format("<circle cx=\"{:g}\" cy=\"{:g}\" r=\"{:g}\" fill=\"{}\" stroke=\"{}\"/>\n", centre.x, centre.y,
                       radius, fill, ink);
}

void Canvas::path(const std::vector<Point>& points, const Colour& colour, std::string_view kind) {
  std::string list;
  for (const Point& point : points) list += fmt::format("{}{:g},{:g}", list.empty() ? "" : " ", point.x, point.y);
  body_ +=
      fmt::format("<polyline points=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"{}\"{}/>\n", list, colour.ink,
                  colour.name == "muted" ? "0.8" : "1.6", kind == "dashes" ? " stroke-dasharray=\"5 4\"" : "");
  if (kind != "arrow") return;
  const Point tip = points.back();
  const Point before = points.at(points.size() - 2);
  const double length = std::hypot(tip.x - before.x, tip.y - before.y);
  const Point along{(tip.x - before.x) / length, (tip.y - before.y) / length};
  const Point base{tip.x - 8 * along.x, tip.y - 8 * along.y};
  body_ += fmt::format("<polygon points=\"{:g},{:g} {:.1f},{:.1f} {:.1f},{:.1f}\" fill=\"{}\"/>\n", tip.x, tip.y,
                       base.x + 3.5 * along.y, base.y - 3.5 * along.x, base.x - 3.5 * along.y, base.y + 3.5 * along.x,
                       colour.ink);
}

void Canvas::row(const Words& words) {
  const Row row{point_of(words.at(2)), std::stod(words.at(3))};
  rows_[words.at(1)] = row;
  Point corner = row.corner;
  for (std::size_t i = 4; i < words.size(); ++i) {
    const Words repeated = split(words[i], "*");
    const Words parts = split(repeated.front(), ":");
    const Colour& colour = colour_of(parts.size() > 1 && !parts.front().empty() ? parts.front() : "ink");
    for (int left = repeated.size() > 1 ? std::stoi(repeated.back()) : 1; left > 0; --left) {
      if (parts.back() != "_") box({corner.x + 1, corner.y}, {row.cell_width - 2, cell_height}, colour, parts.back());
      corner.x += row.cell_width;
    }
  }
}

void Canvas::links(const Words& words) {
  const Row& from = rows_.at(words.at(1));
  const Row& to = rows_.at(words.at(2));
  const bool down = from.corner.y < to.corner.y;
  for (std::size_t i = 4; i < words.size(); ++i) {
    const Words cells = split(words[i], ">");
    path({{from.middle_of(cells.at(0)), from.corner.y + (down ? cell_height : 0)},
          {to.middle_of(cells.at(1)), to.corner.y + (down ? 0 : cell_height)}},
         colour_of(words.at(3)), "arrow");
  }
}

void Canvas::bracket(const Words& words) {
  const Row& row = rows_.at(words.at(1));
  const double left = row.middle_of(words.at(2)) - row.cell_width / 2 + 3;
  const double right = row.middle_of(words.at(3)) + row.cell_width / 2 - 3;
  const double top = row.corner.y + cell_height + 4;
  const Colour& colour = colour_of(words.at(4));
  path({{left, top}, {left, top + 6}, {right, top + 6}, {right, top}}, colour, "line");
  text({(left + right) / 2, top + 18}, "middle", colour.ink, joined(words, " ", 5));
}

void Canvas::network(const Words& words) {
  const auto lanes = static_cast<unsigned>(std::stoul(words.at(2)));
  const Network steps = network_named(words.at(1), lanes);
  const Point corner = point_of(words.at(3));
  const Point room{std::stod(words.at(4)), std::stod(words.at(5))};
  const auto at = [&](unsigned lane, double step) { return Point{corner.x + lane * room.x, corner.y + step * room.y}; };
  const Point last = at(lanes - 1, static_cast<double>(steps.size()) + 0.4);
  for (unsigned lane = 0; lane < lanes; ++lane)
    path({at(lane, 0), {at(lane, 0).x, last.y}}, colour_of("muted"), "line");
  const Colour& blue = colour_of("blue");
  const std::string outer_group = group_;
  int level = 0;
  for (const Step& step : steps) {
    group(fmt::format("data-step=\"{}\"", step_ + level + 1));
    for (const auto [from, to] : step) path({at(from, level + 0.15), at(to, level + 1)}, blue, "line");
    for (const Join join : step) circle(at(join.to, level + 1), 3.5, blue.ink, blue.ink);
    ++level;
  }
  group(outer_group);
  text({(corner.x + last.x) / 2, corner.y - 24}, "middle", colour_of("ink").ink,
       fmt::format("*{} | {} joins, {} steps, depth {}", words[1], size_of(steps), steps.size(),
                   depth_of(steps, lanes)));
}

void Canvas::group(const std::string& attributes) {
  if (!group_.empty()) body_ += "</g>\n";
  group_ = attributes;
  if (!group_.empty()) body_ += fmt::format("<g {}>\n", group_);
}

void Canvas::step(const Words& words) {
  step_ = std::stoi(words.at(1));
  if (words[0] == "only") {
    group(fmt::format(R"(data-only="{}" visibility="hidden")", step_));
  } else {
    group(step_ == 0 ? "" : fmt::format("data-step=\"{}\"", step_));
  }
}

void Canvas::obey(const Words& words) {
  static const std::map<std::string, std::string> anchors{{"left", "start"}, {"centre", "middle"}, {"right", "end"}};
  static const std::map<std::string, void (Canvas::*)(const Words&)> groups{
      {"row", &Canvas::row},         {"links", &Canvas::links}, {"under", &Canvas::bracket},
      {"network", &Canvas::network}, {"step", &Canvas::step},   {"only", &Canvas::step}};
  const std::string& command = words.at(0);
  if (anchors.contains(command)) {
    text(point_of(words.at(1)), anchors.at(command), colour_of(words.at(2)).ink, joined(words, " ", 3));
  } else if (command == "box") {
    box(point_of(words.at(1)), point_of(words.at(2)), colour_of(words.at(3)), joined(words, " ", 4));
  } else if (command == "dot") {
    circle(point_of(words.at(1)), dot_radius, colour_of(words.at(2)).fill, colour_of(words.at(2)).ink);
    text(point_of(words.at(1)), "middle", colour_of("ink").ink, joined(words, " ", 3));
  } else if (command == "line" || command == "dashes" || command == "arrow") {
    std::vector<Point> points;
    for (std::size_t i = 2; i < words.size(); ++i) points.push_back(point_of(words[i]));
    path(points, colour_of(words.at(1)), command);
  } else {
    (this->*groups.at(command))(words);
  }
}

std::string Canvas::svg(const std::string& width, const std::string& height) const {
  return fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" "
      "font-family=\"Helvetica, Arial, sans-serif\" font-size=\"14\">\n"
      "<rect width=\"{0}\" height=\"{1}\" rx=\"6\" fill=\"#ffffff\"/>\n{2}{3}</svg>\n",
      width, height, body_, group_.empty() ? "" : "</g>\n");
}

}  // namespace

std::map<std::string, std::string> draw_figures(const std::string& description) {
  std::map<std::string, std::string> figures;
  const Words sections = split("\n" + description, "\nfigure ");
  for (std::size_t section = 1; section < sections.size(); ++section) {
    const Words lines = split(sections[section], "\n");
    Canvas canvas;
    for (std::size_t i = 1; i < lines.size(); ++i) {
      try {
        if (!lines[i].empty()) canvas.obey(words_of(lines[i]));
      } catch (const std::exception& error) {
        throw std::runtime_error(fmt::format("cannot draw `{}`: {}", lines[i], error.what()));
      }
    }
    const Words heading = words_of(lines.front());
    figures[heading.at(0)] = canvas.svg(heading.at(1), heading.at(2));
  }
  return figures;
}

}  // namespace spanlab::lectures
