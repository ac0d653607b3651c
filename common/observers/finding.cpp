#include "observers/finding.hpp"

#include <algorithm>
#include <array>

namespace spanlab::observers {
namespace {

constexpr auto kind_names =
    std::to_array<std::string_view>({"compile", "wrong_result", "race", "out_of_bounds", "uninitialized", "barrier",
                                     "warp_mask", "hang", "launch", "crash", "contract", "rule", "unsupported"});
constexpr auto severity_names = std::to_array<std::string_view>({"error", "warning", "note"});

template <class Enum, std::size_t size>
std::optional<Enum> find_name(const std::array<std::string_view, size>& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string_view name_of(Kind kind) { return kind_names.at(static_cast<std::size_t>(kind)); }
std::string_view name_of(Severity severity) { return severity_names.at(static_cast<std::size_t>(severity)); }
std::optional<Kind> kind_named(std::string_view name) { return find_name<Kind>(kind_names, name); }
std::optional<Severity> severity_named(std::string_view name) { return find_name<Severity>(severity_names, name); }

bool same_place(const Location& a, const Location& b) {
  return a.file == b.file && a.line == b.line && a.host_call == b.host_call;
}

bool same_fault(const Finding& a, const Finding& b) {
  if (a.kind != b.kind || a.severity != b.severity) return false;
  if (a.locations.empty()) return b.locations.empty() && a.message == b.message;
  return std::ranges::is_permutation(a.locations, b.locations, same_place);
}

}  // namespace spanlab::observers
