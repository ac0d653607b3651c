/// @file
/// A case's name, such as "uniform/add/n=4096", in its parts.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/text.hpp"

namespace spanlab {

/// Ends the name of a case that the students' copy lacks.
constexpr std::string_view instructors_case_mark = "/instructor";

/// Returns the number after `key=` in a case's name.
inline std::optional<std::uint64_t> number_in_name(std::string_view name, const std::string& key) {
  return decimal_number(before(after("/" + std::string(name), "/" + key + "="), "/"));
}

/// Returns the name with another number after `key=`, which it must have.
inline std::string with_number(std::string_view name, const std::string& key, std::uint64_t number) {
  const std::size_t first = ("/" + std::string(name)).find("/" + key + "=") + key.size() + 1;
  return std::string(name).replace(first, before(name.substr(first), "/").size(), std::to_string(number));
}

struct CaseName {
  std::string input;               ///< all that precedes the size: "uniform/add". It may be empty
  std::optional<std::uint64_t> n;  ///< nothing if the name has no size
  std::string rest;                ///< all that follows the size: "/m=8"

  static CaseName parse(std::string_view name) {
    const std::size_t mark = ("/" + std::string(name)).rfind("/n=");
    if (mark == std::string::npos) return {std::string(name)};
    const std::string_view digits = before(name.substr(mark + 2), "/");
    const std::optional<std::uint64_t> size = decimal_number(digits);
    if (!size) return {std::string(name)};
    return {std::string(name.substr(0, mark == 0 ? 0 : mark - 1)), size,
            std::string(name.substr(mark + 2 + digits.size()))};
  }

  [[nodiscard]] std::string text() const {
    return n ? input + (input.empty() ? "n=" : "/n=") + std::to_string(*n) + rest : input;
  }
  /// Returns the name without its size, which all sizes of one input share. A name that is only "n=..." stays whole.
  [[nodiscard]] std::string series() const { return input.empty() ? text() : input + rest; }
};

}  // namespace spanlab
