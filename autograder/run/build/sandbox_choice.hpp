/// @file
/// Finds a sandbox that works on this machine, by using it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "run/build/kit.hpp"
#include "run/build/toolchain.hpp"
#include "support/process/sandbox.hpp"

namespace spanlab::build {

/// Returns the values of `--sandbox`.
inline std::vector<std::string> sandbox_choices() { return {"auto", "bubblewrap", "landlock", "none"}; }

/// Returns why this kind does not work here and how to fix that, or nothing if it works.
std::optional<std::string> sandbox_trouble(process::Sandbox::Kind kind, const Kit& kit, const Toolchain& toolchain);

/// Tries bubblewrap and then Landlock for "auto", and never none. `secrets` stay unreadable even if they lie among the
/// system's or the compilers' files. Throws MachineFault, with the remedy, if what is asked for does not work.
process::Sandbox choose_sandbox(std::string_view choice, const Kit& kit, const Toolchain& toolchain,
                                const std::vector<std::filesystem::path>& secrets);

}  // namespace spanlab::build
