/// @file
/// The generated parts of the notes and the slides. Each stands between `<!-- generated: REQUEST -->` and
/// `<!-- end -->`:
///
///     code FILE [NAME...]            an example, or its definitions of those names, each with its comment
///     run FILE [ARGUMENT]            what `spanlab run` prints for it, less the counts
///     counts FILE A,B,C [ARGUMENT]   those counts of each kernel. The example must pass
///     finding VARIANT [OPTION...]    the first finding of `spanlab check` for solutions/VARIANT
///     table NAME                     a table of tables.toml
///     networks LANES NAME...         their sizes and depths
///     tasks ID...                    those tasks, and their hours
///     hours [ASSIGNMENT...]          a table of the hours of those assignments, or of all
#pragma once

#include <string>

#include "words.hpp"

namespace spanlab::lectures {

/// The page with every generated part made anew. Its links start with `way_to_lectures`, which is "../" for a deck.
/// Throws std::runtime_error.
std::string refreshed_page(const std::string& page, const std::string& way_to_lectures = "");

/// Returns the file's definitions of these names as a block of code, or the whole file if there are no names.
std::string listing(const std::filesystem::path& file, const Words& names);

}  // namespace spanlab::lectures
