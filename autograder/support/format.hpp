/// @file
/// Numbers, lists and prose as a person reads them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spanlab {

/// Returns the number with commas, as in "1,049,603".
std::string grouped(std::uint64_t number);

/// Returns the number with commas if it is whole or large, and else with up to two decimals.
std::string readable(double number);

/// Breaks prose at spaces. Each line is indented, and ends with a line feed.
std::string wrapped(std::string_view text, std::size_t indent, std::size_t line_width = 110);

/// Returns "2^20" for a large power of two, and "1,000" for any other size.
std::string size_text(std::uint64_t n);

/// Returns at most six characters, such as "16,384" or "1.05M".
std::string compact(double number);

/// Returns "a, b and c".
std::string listed(std::span<const std::string> names);

/// Groups the items by key, in the order in which the keys first appear.
template <class T, class KeyOf>
std::vector<std::pair<std::string, std::vector<const T*>>> group_by(const std::vector<T>& items, KeyOf key_of) {
  std::vector<std::pair<std::string, std::vector<const T*>>> groups;
  for (const T& item : items) {
    const std::string key = key_of(item);
    const auto found = std::ranges::find_if(groups, [&](const auto& group) { return group.first == key; });
    (found == groups.end() ? groups.emplace_back(key, std::vector<const T*>{}) : *found).second.push_back(&item);
  }
  return groups;
}

}  // namespace spanlab
