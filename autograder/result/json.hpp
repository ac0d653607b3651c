/// @file
/// A result as JSON. docs/formats.md has the fields.
#pragma once

#include <string>
#include <string_view>

#include "result/result.hpp"

namespace spanlab::result {

/// Bytes that are not UTF-8, which a student's program may print, are replaced.
std::string to_json(const Result& result);

/// Ignores fields that it does not know. Throws std::invalid_argument, saying what is wrong.
Result from_json(std::string_view text);

}  // namespace spanlab::result
