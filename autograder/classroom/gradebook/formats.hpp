/// @file
/// Writes a gradebook for people and for programs. docs/formats.md has the fields.
#pragma once

#include <span>
#include <string>

#include "classroom/gradebook/gradebook.hpp"
#include "report/text.hpp"

namespace spanlab::gradebook {

/// Writes `id`, `name`, each of the columns, and `total`.
std::string to_csv(const Gradebook& book);

/// Returns what `grade --json` prints.
std::string to_json(const Gradebook& book);

/// Returns a result as `check --json` has it, with two more fields: the `submission`, and its `students`.
std::string to_json(const Gradebook& book, const intake::Student& student, std::span<const Person> people,
                    const pipeline::Conclusion& scored);

/// Returns the class page, whose links lead to the reports beside it.
std::string render_class_page(const Gradebook& book);

/// Says how the class did, and what is left for the instructor to do.
std::string render_summary(const Gradebook& book, const report::Style& style);

}  // namespace spanlab::gradebook
