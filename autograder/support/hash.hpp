/// @file
/// Hashes that name things by their contents.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace spanlab {

/// Returns 32 hexadecimal digits.
std::string hash_of(std::string_view bytes);

/// Returns the hash of a file's contents, or nothing if it cannot be read.
std::optional<std::string> hash_of_file(const std::filesystem::path& file);

/// Hashes the names and contents of a folder's files, wherever it lies. Hidden files and backups do not count.
std::string hash_of_folder(const std::filesystem::path& folder);

}  // namespace spanlab
