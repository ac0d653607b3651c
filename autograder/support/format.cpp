#include "support/format.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

namespace spanlab {

std::string grouped(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string readable(double number) {
  constexpr double exact_limit = 0x1p53;
  if (!std::isfinite(number) || std::abs(number) >= exact_limit) return fmt::format("{:g}", number);
  if (number < 0) return "-" + readable(-number);
  if (number >= 1000 || number == std::floor(number)) return grouped(static_cast<std::uint64_t>(std::round(number)));
  return fmt::format("{:g}", std::round(number * 100) / 100);
}

std::string wrapped(std::string_view text, std::size_t indent, std::size_t line_width) {
  const std::size_t room = line_width - indent;
  std::string lines;
  while (!text.empty()) {
    std::size_t end = std::min(text.find('\n'), text.size());
    if (end > room) end = std::min({end, text.rfind(' ', room), text.find(' ', room)});
    lines += fmt::format("{:{}}{}\n", "", indent, text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string size_text(std::uint64_t n) {
  constexpr std::uint64_t smallest_power = 1024;
  return n >= smallest_power && std::has_single_bit(n) ? fmt::format("2^{}", std::countr_zero(n)) : grouped(n);
}

std::string compact(double number) {
  constexpr double exact_below = 100'000;
  constexpr double rounds_to_thousand = 999.5;
  if (!(number >= exact_below)) return readable(number);
  double scaled = number;
  for (const char prefix : {'k', 'M', 'G', 'T', 'P'}) {
    scaled /= 1000;
    if (scaled < rounds_to_thousand) return fmt::format("{:.3g}{}", scaled, prefix);
  }
  return fmt::format("{:.0e}", number);
}

std::string listed(std::span<const std::string> names) {
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i > 0) text += i + 1 == names.size() ? " and " : ", ";
    text += names[i];
  }
  return text;
}

}  // namespace spanlab
