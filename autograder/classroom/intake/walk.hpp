/// @file
/// Visits what a folder or an archive holds. No link is followed, and no name in an archive is ever used as a path.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <ostream>
#include <stdexcept>
#include <string>
#include <vector>

namespace spanlab::intake {

/// Says in a clause why a submission is not accepted: "hw1.zip is encrypted".
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Item {
  enum class Type : std::uint8_t { file, folder, link, special, encrypted, unreadable };

  std::vector<std::string> path;  ///< as printable UTF-8
  Type type = Type::file;
  bool escapes = false;    ///< its path is absolute, or has a `..`
  std::uint64_t size = 0;  ///< as declared
  /// Writes its bytes, stops after more than `most`, and returns their number. Call it once, during the visit. Throws
  /// Refusal.
  std::function<std::uint64_t(std::ostream& out, std::uint64_t most)> copy;
};

/// Returns whether a folder's contents are wanted. An archive's are visited in any case.
using Visitor = std::function<bool(const Item&)>;

/// Visits a zip or a tar file, which messages call `name`. Throws Refusal if it cannot be read.
void walk_archive(const std::filesystem::path& file, const std::string& name, const Visitor& visit);

void walk(const std::filesystem::path& source, const Visitor& visit);

/// Returns an item whose path is only the file's name.
Item item_on_disk(const std::filesystem::path& file);

}  // namespace spanlab::intake
