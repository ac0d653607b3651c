/// @file
/// Small tools for taking text apart and putting it together.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spanlab {

/// Removes white space at both ends, including the invisible kinds that web pages and spreadsheets bring.
std::string_view trimmed(std::string_view text);

std::vector<std::string_view> lines_of(std::string_view text);

inline bool mentions(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Returns what follows the first `mark`, or nothing if there is no mark.
std::string_view after(std::string_view text, std::string_view mark);

/// Returns what precedes the first `mark`, or all of the text if there is no mark.
inline std::string_view before(std::string_view text, std::string_view mark) { return text.substr(0, text.find(mark)); }

inline std::string_view between(std::string_view text, std::string_view open, std::string_view close) {
  return before(after(text, open), close);
}

/// Returns the number that the text starts with, or 0.
unsigned leading_number(std::string_view text);

/// Returns nothing unless the whole text is decimal digits.
std::optional<std::uint64_t> decimal_number(std::string_view text);

/// Reads "1024" or "2^10". Returns nothing for any other text.
std::optional<std::uint64_t> number_or_power(std::string_view text);

/// Changes ASCII letters only.
std::string in_small_letters(std::string_view text);

/// Makes each replacement everywhere, one after the other.
std::string with_replaced(std::string_view text,
                          std::initializer_list<std::pair<std::string_view, std::string_view>> replacements);

/// Returns the text as one word of a shell's command line, quoted only if it must be.
std::string shell_word(const std::string& text);

}  // namespace spanlab
