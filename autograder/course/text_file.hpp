/// @file
/// Text files as editors on any system save them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace spanlab::course {

/// As UTF-8 with LF line ends, from UTF-8 or UTF-16 with a byte order mark and from CRLF or CR. Lines keep their
/// numbers.
std::string normalised_text(std::string_view bytes);

/// The same of a file; nothing if it is no regular file or cannot be read.
std::optional<std::string> read_text(const std::filesystem::path& file);

}  // namespace spanlab::course
