#include "support/suggest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <span>
#include <utility>

namespace spanlab {
namespace {

/// Returns the Levenshtein distance, ignoring the case of letters.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j - 1]));
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view typed, const std::vector<std::string>& known) {
  if (known.empty()) return "There are none.";
  const auto distance = [typed](std::string_view name) {
    return std::min(edit_distance(typed, name), edit_distance(typed, name.substr(name.rfind('/') + 1)));
  };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (distance(*nearest) <= std::max<std::size_t>(2, typed.size() / 2)) {
    return fmt::format("Did you mean `{}`?", *nearest);
  }
  constexpr std::size_t most_listed = 16;
  const auto listed = std::span(known).first(std::min(known.size(), most_listed));
  return fmt::format("Choose from: {}{}", fmt::join(listed, ", "), listed.size() < known.size() ? ", ..." : ".");
}

}  // namespace spanlab
