/// @file
/// Something that is wrong with a program, said so that its author can mend it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spanlab::observers {

enum class Kind : std::uint8_t {
  compile,
  wrong_result,
  race,
  out_of_bounds,
  uninitialized,
  barrier,
  warp_mask,
  hang,
  launch,
  crash,
  contract,
  rule,
  unsupported,
};

enum class Severity : std::uint8_t { error, warning, note };

std::string_view name_of(Kind kind);
std::string_view name_of(Severity severity);
std::optional<Kind> kind_named(std::string_view name);
std::optional<Severity> severity_named(std::string_view name);

struct Location {
  std::string file;  ///< as the compiler saw it
  std::uint32_t line = 0;
  std::string role;             ///< "thread 1 wrote it"
  std::uint32_t host_call = 0;  ///< if not 0, the place is in host code, and whoever gave this number knows the line
};

struct Finding {
  Kind kind = Kind::crash;
  Severity severity = Severity::error;
  std::string message;              ///< what happened, in one line: "race on shared `tile[1]` (kernel scan, block 0)"
  std::vector<Location> locations;  ///< the line most at fault comes first
  std::string advice;               ///< why it matters even if a GPU gave the right answer, and what to do
};

bool same_place(const Location& a, const Location& b);
/// Whether two findings are repeats of one fault: the same kind, severity and lines.
bool same_fault(const Finding& a, const Finding& b);

}  // namespace spanlab::observers
