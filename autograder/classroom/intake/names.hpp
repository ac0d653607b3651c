/// @file
/// Cleans and compares the names of people and files, which different systems spell differently.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spanlab::intake {

/// Returns the text in lower case, with Latin letters and punctuation in ASCII. Its length may change: ß becomes ss.
std::string folded(std::string_view text);

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);
/// Returns false for an empty text too.
bool all_digits(std::string_view text);

/// Splits a path at its slashes, and drops empty parts and `.`.
std::vector<std::string> path_parts(std::string_view path);

/// Returns a file's name as printable UTF-8. It reads UTF-8, and the code page that Windows uses in zips.
std::string readable_name(std::string_view bytes);

/// Returns a name that is safe as a file's name on any system, in a link, and as an argument of a command.
std::string safe_name(std::string_view name);

struct ArchiveName {
  std::string stem;       ///< "hw1" of "hw1.tar.gz"
  bool readable = false;  ///< zip and tar are; rar and 7z are not
};

/// Returns nothing if the name does not end like an archive's.
std::optional<ArchiveName> archive_name(std::string_view file_name);

}  // namespace spanlab::intake
