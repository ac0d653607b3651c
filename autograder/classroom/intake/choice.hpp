/// @file
/// Decides which of a student's files is the wanted one.
#pragma once

#include <cstddef>
#include <filesystem>

#include "classroom/intake/gatherer.hpp"
#include "classroom/intake/intake.hpp"

namespace spanlab::intake {

struct Choice {
  File file;
  std::filesystem::path text;  ///< the chosen candidate's copy; empty if none was chosen
};

/// Chooses the file for `request.files[wanted]`. The order in which the files were found makes no difference.
Choice choose(const Request& request, std::size_t wanted, const Gathered& gathered);

}  // namespace spanlab::intake
