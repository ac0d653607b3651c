/// @file
/// Small tools for reading what compilers print.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace spanlab::build {

inline std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

inline std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

inline bool mentions(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// What follows the first `mark`; empty if there is none.
inline std::string_view after(std::string_view text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  return at == std::string_view::npos ? std::string_view{} : text.substr(at + mark.size());
}

/// What precedes the first `mark`; all of it if there is none.
inline std::string_view before(std::string_view text, std::string_view mark) { return text.substr(0, text.find(mark)); }

inline std::string_view between(std::string_view text, std::string_view open, std::string_view close) {
  return before(after(text, open), close);
}

/// The number that the text starts with, or 0.
inline unsigned leading_number(std::string_view text) {
  unsigned number = 0;
  for (const char digit : text.substr(0, text.find_first_not_of("0123456789"))) {
    number = number * 10 + static_cast<unsigned>(digit - '0');
  }
  return number;
}

}  // namespace spanlab::build
