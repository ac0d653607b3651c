#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace spanlab {

std::string_view trimmed(std::string_view text) {
  constexpr auto spaces =
      std::to_array<std::string_view>({" ", "\t", "\r", "\n", "\u00a0", "\u202f", "\u200b", "\ufeff"});
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : spaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (; !text.empty(); text = after(text, "\n")) lines.push_back(before(text, "\n"));
  return lines;
}

std::string_view after(std::string_view text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  return at == std::string_view::npos ? std::string_view{} : text.substr(at + mark.size());
}

unsigned leading_number(std::string_view text) {
  unsigned number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::optional<std::uint64_t> decimal_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<std::uint64_t> number_or_power(std::string_view text) {
  constexpr std::uint64_t bits = 64;
  if (!text.starts_with("2^")) return decimal_number(text);
  const std::optional<std::uint64_t> exponent = decimal_number(text.substr(2));
  return exponent && *exponent < bits ? std::optional(std::uint64_t{1} << *exponent) : std::nullopt;
}

std::string in_small_letters(std::string_view text) {
  std::string small(text);
  std::ranges::transform(small, small.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return small;
}

std::string with_replaced(std::string_view text,
                          std::initializer_list<std::pair<std::string_view, std::string_view>> replacements) {
  std::string result(text);
  for (const auto& [from, to] : replacements) {
    std::string next;
    std::size_t done = 0;
    for (std::size_t at = 0; (at = result.find(from, done)) != std::string::npos; done = at + from.size()) {
      next.append(result, done, at - done).append(to);
    }
    result = next.append(result, done);
  }
  return result;
}

std::string shell_word(const std::string& text) {
  if (!text.empty() && text.find_first_of(" \t\n'\"\\$`&|;<>()*?[]{}!#~") == std::string::npos) return text;
  return "'" + with_replaced(text, {{"'", R"('\'')"}}) + "'";
}

}  // namespace spanlab
