/// @file
/// Finds out which platform a download comes from, and to which student each of its entries belongs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "classroom/intake/intake.hpp"
#include "classroom/intake/walk.hpp"

namespace spanlab::intake {

/// Holds what the name of an entry at the top of a download says.
struct Label {
  std::string key;
  std::string name;
  std::string file_name;  ///< the student's own name for it; empty for a folder that only holds their files
  std::string return_prefix;
  std::uint64_t upload = 0;  ///< Canvas's attachment id, which grows with time
  bool late = false;
  bool is_text_entry = false;  ///< a text entry or a link, and no file
};

/// Returns nothing if the platform would not give an entry that name.
std::optional<Label> label_of(Platform platform, const std::string& name, Item::Type type);

struct Layout {
  Platform platform = Platform::folders;
  std::vector<std::string> root;  ///< the folders that wrap the students' entries
  /// If it is set, the folder that was named holds only this archive, which is the real download.
  std::optional<std::filesystem::path> inner_archive;
};

/// Skips the entry `ignored` at the top. Throws InputError if `submissions` is not the download of a class.
Layout recognise(const std::filesystem::path& submissions, const Request& request, const std::string& ignored);

/// Returns the item with its path relative to `root`, or nothing if it lies elsewhere.
std::optional<Item> relative_to(const std::vector<std::string>& root, const Item& item);

/// Returns the type of the first part of the item's path.
Item::Type top_type(const Item& item);

/// Returns the names' common start up to a `-` or `_`, such as "hw1-". More than a number must remain of each name.
std::string shared_prefix(const std::vector<std::string>& names);

}  // namespace spanlab::intake
