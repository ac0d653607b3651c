/// @file
/// Writes and reads a result as JSON. docs/formats.md has the fields.
#pragma once

#include <string>
#include <string_view>

#include "result/program_run.hpp"
#include "result/result.hpp"

namespace spanlab::result {

/// Replaces bytes that are not UTF-8, since a student's program may print anything.
std::string to_json(const Result& result);

/// Writes the fields that docs/run.md lists.
std::string to_json(ProgramRun run);

/// Ignores fields that it does not know. Throws std::invalid_argument, saying what is wrong.
Result from_json(std::string_view text);

}  // namespace spanlab::result
