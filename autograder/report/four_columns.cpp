/// @file
/// Lays out the four columns for a terminal.
#include <fmt/core.h>

#include <algorithm>

#include "report/cases.hpp"
#include "report/columns.hpp"
#include "report/timings.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace spanlab::report {
namespace {

using result::Timing;

constexpr std::string_view row_start = "  ";
constexpr std::string_view between_columns = "  ";
constexpr std::string_view between_groups = " | ";

std::vector<const Timing*> rows_to_show(const result::TaskResult& task, Detail detail) {
  std::vector<const Timing*> rows;
  for (auto& [series, group_rows] : by_series(task.timings)) {
    std::erase_if(group_rows, [](const Timing* row) { return !has_time_or_reason(*row); });
    if (group_rows.empty()) continue;
    std::ranges::stable_sort(group_rows, {}, &Timing::n);
    rows.insert(rows.end(), detail == Detail::every_size ? group_rows.begin() : group_rows.end() - 1, group_rows.end());
  }
  return rows;
}

/// Breaks a long heading into short lines, after a `_` or at a space.
std::vector<std::string> heading_lines(std::string_view heading) {
  constexpr std::size_t usual_width = 10;
  std::vector<std::string> lines(1);
  while (!heading.empty()) {
    const std::size_t end = std::min(heading.find_first_of("_ "), heading.size() - 1) + 1;
    const std::string_view word = heading.substr(0, end);
    if (!lines.back().empty() && lines.back().size() + trimmed(word).size() > usual_width) lines.emplace_back();
    lines.back() += word;
    heading.remove_prefix(end);
  }
  for (std::string& line : lines) line = std::string(trimmed(line));
  return lines;
}

std::string ended(const std::string& line) { return line.substr(0, line.find_last_not_of(' ') + 1) + "\n"; }

std::string title_of(Group group) {
  return fmt::format("{}{}", name_of(group), group >= Group::predicted ? " us" : "");
}

/// Says what labels each row. The other of the two becomes a subheading above the rows that share it.
enum class RowName : std::uint8_t { size, input };

class Layout {
 public:
  Layout(std::vector<Column> columns, TimingRows rows, RowName row_name)
      : columns_(std::move(columns)), by_size_(row_name == RowName::size), name_width_(names_heading().size()) {
    for (const Timing* row : rows) name_width_ = std::max(name_width_, name_of_row(*row).size());
    for (const Column& column : columns_) {
      std::size_t& width = widths_.emplace_back(0);
      for (const std::string& part : heading_lines(column.heading)) width = std::max(width, part.size());
      heading_height_ = std::max(heading_height_, heading_lines(column.heading).size());
      for (const Timing* row : rows) width = std::max(width, column.cell(*row).size());
    }
  }

  [[nodiscard]] std::span<const Column> columns() const { return columns_; }

  [[nodiscard]] std::string titles() const {
    std::string text = fmt::format("{}{:{}}", row_start, "", name_width_);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (!starts_group(i)) continue;
      const std::string title = title_of(columns_[i].group);
      text += fmt::format("{}{:{}}", between_groups, title, std::max(title.size(), group_width(i)));
    }
    return text;
  }

  /// Returns whole lines. Every heading ends on the last of them.
  [[nodiscard]] std::string headings() const {
    std::string text;
    for (std::size_t left = heading_height_; left > 0; --left) {
      text += ended(line(left == 1 ? names_heading() : "", [&](const Column& column) {
        const std::vector<std::string> parts = heading_lines(column.heading);
        return left <= parts.size() ? parts[parts.size() - left] : "";
      }));
    }
    return text;
  }

  [[nodiscard]] std::string row(const Timing& timing) const {
    return line(name_of_row(timing), [&](const Column& column) { return column.cell(timing); });
  }

  [[nodiscard]] std::string subheading(const Timing& timing) const {
    return by_size_ ? printable(CaseName::parse(timing.case_name).series()) : "at n = " + size_text(timing.n);
  }

 private:
  [[nodiscard]] std::string names_heading() const { return by_size_ ? "n" : "input"; }
  [[nodiscard]] std::string name_of_row(const Timing& timing) const {
    return by_size_ ? size_text(timing.n) : printable(CaseName::parse(timing.case_name).series());
  }

  [[nodiscard]] bool starts_group(std::size_t i) const { return i == 0 || columns_[i].group != columns_[i - 1].group; }

  [[nodiscard]] std::size_t group_width(std::size_t first) const {
    std::size_t width = widths_[first];
    for (std::size_t i = first + 1; i < columns_.size() && !starts_group(i); ++i) {
      width += between_columns.size() + widths_[i];
    }
    return width;
  }

  [[nodiscard]] std::string line(const std::string& name, const std::function<std::string(const Column&)>& cell) const {
    std::string text = std::string(row_start) +
                       (by_size_ ? fmt::format("{:>{}}", name, name_width_) : fmt::format("{:{}}", name, name_width_));
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      std::size_t width = widths_[i];
      if (starts_group(i)) width += std::max(title_of(columns_[i].group).size(), group_width(i)) - group_width(i);
      const std::string content = printable(cell(columns_[i]));
      text += starts_group(i) ? between_groups : between_columns;
      text += columns_[i].is_number ? fmt::format("{:>{}}", content, width) : fmt::format("{:{}}", content, width);
    }
    return text;
  }

  std::vector<Column> columns_;
  std::vector<std::size_t> widths_;
  bool by_size_;
  std::size_t name_width_;
  std::size_t heading_height_ = 1;
};

/// Adds the columns rank by rank, and skips each rank that does not fit on the screen.
Layout widest_that_fits(const std::vector<Column>& columns, TimingRows rows, RowName row_name) {
  std::vector<int> ranks;
  std::ranges::transform(columns, std::back_inserter(ranks), &Column::rank);
  std::ranges::sort(ranks);
  std::vector<int> taken{0};
  const auto layout = [&] {
    std::vector<Column> chosen = columns;
    std::erase_if(chosen, [&](const Column& column) { return std::ranges::count(taken, column.rank) == 0; });
    return Layout(std::move(chosen), rows, row_name);
  };
  for (const int rank : ranks) {
    taken.push_back(rank);
    if (layout().titles().size() > screen_width) taken.pop_back();
  }
  return layout();
}

/// Labels the rows by input if all have one size and there is room, and otherwise by size.
Layout layout_for(const std::vector<Column>& columns, TimingRows rows) {
  if (rows.size() > 1 && std::ranges::all_of(rows, [&](const Timing* row) { return row->n == rows.front()->n; })) {
    Layout by_input = widest_that_fits(columns, rows, RowName::input);
    if (by_input.titles().size() <= screen_width) return by_input;
  }
  return widest_that_fits(columns, rows, RowName::size);
}

std::string render_remarks(const std::vector<Remark>& remarks, const Style& style) {
  std::size_t label_width = 0;
  for (const Remark& remark : remarks) label_width = std::max(label_width, remark.label.size());
  const std::size_t margin = row_start.size() + label_width + between_columns.size();
  std::string text;
  std::string_view last_label;
  for (const Remark& remark : remarks) {
    const std::string label =
        fmt::format("{}{:{}}", row_start, remark.label == last_label ? "" : remark.label, margin - row_start.size());
    text += style.paint(Tone::faint, label) + wrapped(printable(remark.text), margin, screen_width).substr(margin);
    last_label = remark.label;
  }
  return text;
}

}  // namespace

std::string render_columns(const result::Result& result, const result::TaskResult& task, Detail detail,
                           const Style& style) {
  const std::vector<const Timing*> rows = rows_to_show(task, detail);
  if (rows.empty()) return {};
  const Layout layout = layout_for(columns_for(task, rows), rows);
  std::string text = style.paint(Tone::strong, task.id) + ": promised, counted, predicted, measured\n";
  text += style.paint(Tone::faint, ended(layout.titles()) + layout.headings());
  std::string subheading;
  for (const Timing* row : rows) {
    if (layout.subheading(*row) != subheading) {
      subheading = layout.subheading(*row);
      text += fmt::format("{}{}\n", row_start, style.paint(Tone::strong, subheading));
    }
    text += ended(layout.row(*row));
  }
  return text + render_remarks(remarks_on(result, task, rows, layout.columns()), style) + "\n";
}

}  // namespace spanlab::report
