/// @file
/// Reads dates and times as Moodle and people write them.
#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace spanlab::roster {

/// Reads "Sunday, 1 March 2026, 9:15 AM", the same in any language that ICU knows, and "2026-03-01T09:15:00". A date
/// alone means its last second. Returns nothing for a time with a zone, and for 1/3/2026, which has two readings.
std::optional<std::chrono::local_seconds> time_in(std::string_view text);

}  // namespace spanlab::roster
