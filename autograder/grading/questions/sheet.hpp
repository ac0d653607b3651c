/// @file
/// Reads answers.toml a line at a time, so that one bad line costs one answer.
///
/// A TOML parser would refuse the whole file for `span = 2^20`, which is how people type an answer.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spanlab::questions {

constexpr std::string_view sheet_format = "1";

/// Holds a line that is neither empty nor a comment.
struct SheetLine {
  std::uint32_t number = 0;
  std::string key;    ///< in small letters; empty if the line has none
  std::string value;  ///< without its quotes
  std::string fault;  ///< what is wrong with its form, if anything
};

std::vector<SheetLine> read_sheet(std::string_view text);

/// Returns the line that answers a question. Blank answers are skipped, so a student may add a line further down.
std::optional<SheetLine> line_for(std::string_view question, const std::vector<SheetLine>& lines);

/// Returns "a", "b" and so on, by which a sheet names the statements of a choice.
std::vector<std::string> letters(std::size_t count);

}  // namespace spanlab::questions
