/// @file
/// Compares a class's files with each other, with the references and with earlier terms.
#pragma once

#include "classroom/gradebook/people.hpp"

namespace spanlab::gradebook {

/// Reads a download, or a folder that `grade` wrote, and copies its task files to `out`. Throws InputError.
EarlierTerm read_earlier_term(const Class& setup, const std::filesystem::path& source,
                              const std::filesystem::path& out);

/// Lists the similar files among those in sources/, and writes a page for each entry.
void add_similar(const Class& setup, Gradebook& book);

}  // namespace spanlab::gradebook
