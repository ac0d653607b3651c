/// @file
/// Measures how much a file that was handed in resembles a wanted one, by its name and by its text.
#pragma once

#include <cstdint>
#include <string_view>

#include "classroom/intake/intake.hpp"

namespace spanlab::intake {

enum class Likeness : std::uint8_t {
  none,
  other_name,  ///< `solution.cu`: only the kind of file is right
  loose,       ///< `my_blelloch_final.cuh`
  copy,        ///< `Blelloch (1).cu`: changed only as browsers, editors and platforms change names
  exact
};

Likeness likeness(std::string_view file_name, std::string_view wanted_name);

/// Recognises hidden files and folders, and those that editors and operating systems add.
bool is_clutter(std::string_view name);
/// Recognises the same, and also the folders that a build makes.
bool is_never_searched(std::string_view folder);
bool is_backup_folder(std::string_view folder);

bool is_answers(const WantedFile& wanted);

/// Describes a file by its text, with the comments left out.
struct Traits {
  bool untouched = false;   ///< it is the skeleton, or is empty
  bool unfinished = false;  ///< it still calls not_attempted(), or gives no answer
  bool is_program = false;  ///< it has a `main`, or includes the task's file
  bool fits = false;        ///< it has the task's namespace and function, or answers the assignment's questions
};

Traits traits_of(std::string_view text, const WantedFile& wanted, const Request& request);

}  // namespace spanlab::intake
