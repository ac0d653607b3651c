/// @file
/// Finds out what each column of a roster holds: by its heading, or in an unknown language by its position.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classroom/roster/roster.hpp"

namespace spanlab::roster {

/// The headings that identify a student best come first.
enum class Heading : std::uint8_t {
  id,
  number,
  login,
  email,
  name,
  last_name,
  first_name,
  group,
  status,
  grade,
  maximum,
  scale,
  other
};

Heading heading_of(std::string_view cell);
std::size_t known_headings(const Row& row);

/// Returns the text in lower case, without accents, spaces or punctuation: "sisuserid".
std::string letters_of(std::string_view text);

using Place = std::optional<std::size_t>;

Place find_heading(const std::vector<std::string>& header, Heading heading);
/// Compares the titles by letters_of().
Place find_title(const std::vector<std::string>& header, std::string_view title);
/// Returns the trimmed cell, or "" if there is no such column.
std::string cell_at(const Row& row, Place place);

/// Returns "5120" for Canvas's "Lab 3 (5120)", or "" if the column is not an assignment's.
std::string assignment_id_in(std::string_view title);
/// Returns "8812" for Moodle's "Participant 8812", or "" if the cell has another form.
std::string participant_in(std::string_view cell);

struct WorksheetColumns {
  Place grade;
  Place maximum;
  Place submitted;
  Place graded;
  Place comments;
};

WorksheetColumns worksheet_columns(const Roster& roster);

Kind kind_of(const Roster& roster);

/// Returns Canvas's row of maximum points, or null if it has been deleted.
const Row* points_possible(const Roster& roster);

}  // namespace spanlab::roster
