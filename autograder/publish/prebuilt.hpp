/// @file
/// Puts the running kit's own programs into a handout, so that students need not build them.
#pragma once

#include <string>

#include "publish/bundle.hpp"
#include "run/build/kit.hpp"

namespace spanlab::publish {

/// Adds `prebuilt/`: what the kit installs, less the course and the sources, with the shared libraries that its
/// programs load and a `needs.txt` for the launcher. Returns a sentence that says which machines can run it.
std::string add_prebuilt(Bundle& handout, const build::Kit& kit);

/// Returns the newest release of glibc that a program or a library asks for by name: "2.28".
std::string glibc_needed_by(const Bundle& binaries);

}  // namespace spanlab::publish
