/// @file
/// `spanlab new`: writes a small plain assignment that passes `verify`.
#pragma once

#include <string>

namespace spanlab::authoring {

/// Writes it into the course that is named, else the one that the working folder is in, else the working folder.
/// Returns what to tell the user. Throws InputError, and writes nothing, if the name is taken or can name no namespace.
std::string write_new_assignment(const std::string& name, const std::string& course_folder);

}  // namespace spanlab::authoring
