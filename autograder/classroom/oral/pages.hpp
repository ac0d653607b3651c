/// @file
/// Writes oral checks as HTML, in which each student starts a printed page.
#pragma once

#include <span>
#include <string>

#include "classroom/oral/sheet.hpp"

namespace spanlab::oral {

/// Shows the questions and the code that they concern, and no answer. A sheet fits one page of A4 or Letter.
std::string render_sheets(std::span<const Sheet> sheets);

/// Shows the questions with their answers.
std::string render_keys(std::span<const Sheet> sheets);

}  // namespace spanlab::oral
