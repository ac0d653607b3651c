/// @file
/// Reads the flags that people give nvcc, so that `spanlab run` can take its place in a command.
#pragma once

#include <string>
#include <vector>

#include "run/build/builder.hpp"

namespace spanlab::build {

/// Moves nvcc's flags, with their values, from `words` into `sources`, and object files and libraries too. Other words
/// stay. Throws InputError for a flag that lacks its value, or that asks for something other than a program.
void take_nvcc_flags(std::vector<std::string>& words, Sources& sources);

}  // namespace spanlab::build
