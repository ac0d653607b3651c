#include "course/libraries.hpp"

#include <algorithm>
#include <array>

namespace spanlab::course {
namespace {

constexpr auto guarded_paths = std::to_array<std::string_view>(
    {"/cub/", "/thrust/", "/cooperative_groups/details/scan.h", "/cooperative_groups/details/reduce.h"});

}  // namespace

std::vector<std::string> guarded_libraries() { return {"cub", "thrust", "cooperative_groups"}; }

std::optional<std::string> forbidden_library(std::string_view header, const std::vector<std::string>& allowed) {
  // Folders above the toolkit's own may have any name.
  if (const std::size_t root = header.rfind("/include/"); root != std::string_view::npos) header.remove_prefix(root);
  for (const std::string_view path : guarded_paths) {
    const std::size_t at = header.find(path);
    if (at == std::string_view::npos) continue;
    const std::string_view inside = header.substr(at + 1);
    if (std::ranges::any_of(allowed, [inside](const std::string& name) { return inside.starts_with(name); })) break;
    return std::string(inside.substr(0, inside.find('/')));
  }
  return std::nullopt;
}

}  // namespace spanlab::course
