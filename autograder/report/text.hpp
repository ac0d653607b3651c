/// @file
/// The pieces of terminal output: colour, numbers, tables and wrapped prose.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace spanlab::report {

/// Tables of times stay within this many columns.
constexpr std::size_t screen_width = 100;

/// The lines under a heading are indented by this many spaces.
constexpr std::size_t indent = 2;

enum class Tone : std::uint8_t { plain, strong, faint, good, bad, doubtful };

struct Style {
  bool colour = false;

  /// Turns colour on if the stream is a terminal that supports it, and NO_COLOR is unset or empty.
  static Style of(std::FILE* stream);

  [[nodiscard]] std::string paint(Tone tone, std::string_view text) const;
};

/// Indents each line that is not empty, and replaces what could steer a terminal.
std::string indented(std::string_view text, std::size_t depth);

/// Returns whether spaces place the words of this text, as in a table, so that it must not be wrapped.
bool is_laid_out(std::string_view text);

std::string superscript(int exponent);

/// Aligns the cells in columns, two spaces apart. `alignment` has an `l` or an `r` for each. Cells may be coloured.
std::string table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment, std::size_t margin);

}  // namespace spanlab::report
