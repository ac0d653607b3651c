/// @file
/// A network for the terminal, in plain ASCII.
#include <algorithm>

#include "network.hpp"

namespace spanlab::grading {
namespace {

/// Enough for any network that meets a contract.
constexpr std::size_t most_rows = 64;
constexpr std::size_t margin = 9;
constexpr char idle = '|';

char mark_of(Join::Fate fate) {
  switch (fate) {
    case Join::Fate::sound: return '*';
    case Join::Fate::unused: return '+';
    case Join::Fate::first_wrong: return 'X';
    case Join::Fate::wrong: return 'x';
  }
  return '?';
}

class TextPicture {
 public:
  explicit TextPicture(const Network& network) : network_(network), pitch_(network.threads() > warp_threads ? 1 : 2) {}

  std::string draw() && {
    add_row(network_.unit(), ruler());
    if (!network_.heads.empty()) add_row("head", flags(network_.heads, 'H'));
    const auto first_wrong = std::ranges::find(network_.joins, Join::Fate::first_wrong, &Join::fate);
    const unsigned last = first_wrong == network_.joins.end() ? network_.steps : first_wrong->step;
    unsigned step = 0;
    while (step < last && rows_ < most_rows) add_step(++step);
    if (step < network_.steps) add_row("...", "the SVG has all " + std::to_string(network_.steps) + " steps");
    if (std::ranges::count(network_.wrong_results, true) > 0) add_row("wrong", flags(network_.wrong_results, '^'));
    text_ += legend();
    for (const std::string& line : network_.caption) text_ += line + "\n";
    return std::move(text_);
  }

 private:
  void add_row(std::string label, const std::string& row) {
    label.resize(margin, ' ');
    label += row;
    text_ += label.substr(0, label.find_last_not_of(' ') + 1) + "\n";
    ++rows_;
  }

  [[nodiscard]] std::string flags(const std::vector<bool>& set, char mark) const {
    std::string row(set.size() * pitch_, ' ');
    for (std::size_t thread = 0; thread < set.size(); ++thread) {
      if (set[thread]) row[thread * pitch_] = mark;
    }
    return row;
  }

  [[nodiscard]] std::string ruler() const {
    constexpr std::size_t columns_a_number = 8;
    std::string row;
    for (std::size_t column = 0; column < network_.threads() * pitch_; column += columns_a_number) {
      row.resize(column, ' ');
      row += std::to_string(column / pitch_);
    }
    return row;
  }

  /// Draws a wire and its joins in the first row where they touch no other.
  void place(std::vector<std::string>& rows, unsigned source, const std::vector<const Join*>& joins) const {
    const std::size_t begin = std::min(source, joins.front()->thread) * pitch_;
    const std::size_t end = std::max(source, joins.back()->thread) * pitch_ + 1;
    const auto has_room = [&](const std::string& row) { return row.find_first_not_of("| ", begin) >= end; };
    const auto found = std::ranges::find_if(rows, has_room);
    std::string& row =
        found != rows.end() ? *found : rows.emplace_back(flags(std::vector<bool>(network_.threads(), true), idle));
    row.replace(begin, end - begin, end - begin, '-');
    row[source * pitch_] = 'o';
    for (const Join* join : joins) row[join->thread * pitch_] = mark_of(join->fate);
  }

  void add_step(unsigned step) {
    std::vector<std::vector<const Join*>> fed_by(network_.threads());
    for (const Join& join : network_.joins) {
      if (join.step != step) continue;
      for (const unsigned source : join.sources) fed_by[source].push_back(&join);
      if (join.sources.empty()) fed_by[join.thread].push_back(&join);
    }
    std::vector<std::string> rows;
    for (unsigned source = 0; source < fed_by.size(); ++source) {
      std::ranges::sort(fed_by[source], {}, &Join::thread);
      if (!fed_by[source].empty()) place(rows, source, fed_by[source]);
    }
    for (const std::string& row : rows) add_row(&row == rows.data() ? "step " + std::to_string(step) : "", row);
  }

  [[nodiscard]] std::string legend() const {
    const auto has = [this](Join::Fate fate) { return std::ranges::count(network_.joins, fate, &Join::fate) > 0; };
    std::string line = "o gives its value, * joins it";
    if (has(Join::Fate::unused)) line += ", + joins it in vain";
    if (has(Join::Fate::first_wrong)) line += ", X is the first wrong join, x another";
    return line + ". --figures DIR saves an SVG.\n";
  }

  const Network& network_;
  std::size_t pitch_;  ///< columns for each thread
  std::size_t rows_ = 0;
  std::string text_;
};

}  // namespace

std::string draw_as_text(const Network& network) { return TextPicture(network).draw(); }

}  // namespace spanlab::grading
