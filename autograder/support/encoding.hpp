/// @file
/// Decodes text as editors on any system save it, and makes text safe to show. iconv does the decoding.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace spanlab {

/// Returns UTF-8 with LF line ends. It takes the encodings that format 1 of every file allows: UTF-8 and UTF-16, with
/// or without a byte order mark, and Windows-1252. Lines keep their numbers.
std::string normalised_text(std::string_view bytes);

/// Does the same for a file. Returns nothing if it is not a regular file or cannot be opened.
std::optional<std::string> read_text(const std::filesystem::path& file);

/// Returns UTF-8. A byte that is not part of a UTF-8 character is read in `code_page`, which iconv knows by that name.
std::string as_utf8(std::string_view bytes, const char* code_page);

/// Makes text that someone else wrote safe for a terminal, a CSV file, a comment or a page. Invalid UTF-8 and control
/// characters become `mark`, as do the characters that reverse the text. Tabs and line feeds stay.
std::string printable(std::string_view text, char32_t mark = U'?');

/// Prints "spanlab: " and the line on standard error.
void warn(std::string_view line);

}  // namespace spanlab
