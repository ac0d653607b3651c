#include "run/build/sandbox_choice.hpp"

#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <set>
#include <sstream>
#include <stdexcept>

#include "support/errors.hpp"
#include "support/process/confine/protocol.hpp"
#include "support/process/sandboxed_child.hpp"
#include "support/text.hpp"

namespace spanlab::build {
namespace fs = std::filesystem;
namespace {

using process::Sandbox;
using Paths = std::vector<fs::path>;

/// These parts of a prefix (/usr, the toolkit, conda) are readable. share/ is not, since it may hold the course.
constexpr std::array parts_of_a_prefix{"bin",
                                       "include",
                                       "lib",
                                       "lib64",
                                       "libexec",
                                       "nvvm",
                                       "targets",
                                       "x86_64-conda-linux-gnu",
                                       "aarch64-conda-linux-gnu"};
constexpr std::array system_files{"/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"};

/// Returns the folders in which the loader finds the kit's own libraries and the GPU's driver.
Paths library_folders() {
  Paths folders;
  const auto add_loaded = [](dl_phdr_info* loaded, std::size_t, void* list) {
    const fs::path file = loaded->dlpi_name;
    if (mentions(file.filename().native(), ".so")) static_cast<Paths*>(list)->push_back(file.parent_path());
    return 0;
  };
  dl_iterate_phdr(add_loaded, &folders);
  std::istringstream searched(environment_variable("LD_LIBRARY_PATH").value_or(""));
  for (std::string folder; std::getline(searched, folder, ':');) folders.emplace_back(folder);
  std::error_code ignored;
  for (const fs::path& list : fs::directory_iterator("/etc/ld.so.conf.d", ignored)) {
    std::ifstream lines(list);
    for (std::string line; std::getline(lines, line);) folders.emplace_back(trimmed(line));
  }
  std::erase_if(folders, [](const fs::path& folder) { return !folder.is_absolute(); });
  return folders;
}

/// A sandbox can only grant, so a folder that holds a secret is granted piece by piece.
void grant(const fs::path& folder, const Paths& secrets, std::set<fs::path>& granted) {
  if (std::ranges::none_of(secrets, [&](const fs::path& secret) { return is_within(secret, folder); })) {
    granted.insert(folder);
  } else if (std::ranges::count(secrets, folder) == 0) {
    std::error_code ignored;
    for (const fs::path& piece : fs::directory_iterator(folder, ignored)) grant(piece, secrets, granted);
  }
}

Paths readable_system_paths(const Toolchain& toolchain, Paths secrets) {
  std::erase(secrets, fs::path{});
  for (fs::path& secret : secrets) secret = (fs::weakly_canonical(fs::absolute(secret)) / "").parent_path();

  Paths wanted = library_folders();
  wanted.insert(wanted.end(), system_files.begin(), system_files.end());
  wanted.insert(wanted.end(), toolchain.library_folders.begin(), toolchain.library_folders.end());
  wanted.insert(wanted.end(), {toolchain.nvcc, toolchain.host_compiler});
  for (const char* part : parts_of_a_prefix) {
    wanted.push_back(fs::path("/usr") / part);
    for (const fs::path& prefix : toolchain.prefixes) wanted.push_back(prefix / part);
  }
  std::set<fs::path> granted;
  for (const fs::path& path : wanted) {
    for (const fs::path& part_of_route : process::route_to(path)) grant(part_of_route, secrets, granted);
  }
  return {granted.begin(), granted.end()};
}

/// Runs two programs in the sandbox, and returns what went wrong, if anything.
std::optional<std::string> failure_in_use(const Sandbox& sandbox, const Toolchain& toolchain) {
  const TempFolder outside;
  write_file(outside.path() / "secret", "");
  const auto attempt = [&](const fs::path& program, std::vector<std::string> arguments, process::Role role) {
    const process::Exit exit = process::run({.program = program,
                                             .arguments = std::move(arguments),
                                             .environment = {"CCACHE_DISABLE=1"},
                                             .streams = process::Streams::merged,
                                             .confinement = {sandbox, role}});
    if (exit.succeeded()) return;
    throw std::runtime_error(fmt::format("{} {} in it: {}", program.filename().string(), process::describe(exit),
                                         before(exit.output, "\n")));
  };
  try {
    attempt(sandbox.helper, {std::string(process::confine::probe_option), (outside.path() / "secret").string()},
            process::Role::program);
    // nvcc runs the host compiler to learn its version, and so shows that both work.
    attempt(toolchain.nvcc, {"--dryrun", "-ccbin", toolchain.host_compiler.string(), "-E", "-x", "cu", "/dev/null"},
            process::Role::compiler);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return std::nullopt;
}

std::optional<std::string> trouble_with(const Sandbox& sandbox, const Toolchain& toolchain) {
  if (!find_program(sandbox.helper.string())) {
    return "its helper, spanlab-confine, is not built. Install libseccomp (Debian: libseccomp-dev) and build the "
           "target `sandbox`; ./spanlab does both when it is given --sandbox";
  }
  const bool is_bubblewrap = sandbox.kind == Sandbox::Kind::bubblewrap;
  if (is_bubblewrap && !find_program("bwrap")) return "bwrap is not on PATH. Install the package bubblewrap";
  const std::optional<std::string> failure = failure_in_use(sandbox, toolchain);
  if (!failure) return std::nullopt;
  return *failure + (is_bubblewrap ? ". It needs namespaces, which Docker refuses by default, and Ubuntu 24.04 refuses "
                                     "to ordinary users unless an AppArmor profile lets bwrap have them"
                                   : ". It needs Linux 5.13 or newer, with landlock among its security modules (lsm=)");
}

Sandbox sandbox_of(Sandbox::Kind kind, const Kit& kit, Paths system) {
  return {kind, kit.program("spanlab-confine"), std::move(system)};
}

}  // namespace

std::optional<std::string> sandbox_trouble(Sandbox::Kind kind, const Kit& kit, const Toolchain& toolchain) {
  return trouble_with(sandbox_of(kind, kit, readable_system_paths(toolchain, {})), toolchain);
}

Sandbox choose_sandbox(std::string_view choice, const Kit& kit, const Toolchain& toolchain, const Paths& secrets) {
  if (choice == "none") return {};
  const Paths system = readable_system_paths(toolchain, secrets);
  std::string troubles;
  for (const Sandbox::Kind kind : {Sandbox::Kind::bubblewrap, Sandbox::Kind::landlock}) {
    Sandbox sandbox = sandbox_of(kind, kit, system);
    if (choice != "auto" && choice != sandbox.name()) continue;
    const std::optional<std::string> trouble = trouble_with(sandbox, toolchain);
    if (!trouble) return sandbox;
    troubles += fmt::format("  {}: {}.\n", sandbox.name(), *trouble);
  }
  if (troubles.empty()) throw std::invalid_argument(fmt::format("there is no sandbox called \"{}\"", choice));
  throw MachineFault(choice == "auto" ? "no sandbox works here, so nothing was run"
                                      : "that sandbox does not work here, so nothing was run",
                     "Mend it, or give `--sandbox none` to run submissions unconfined, with all of your own rights",
                     troubles);
}

}  // namespace spanlab::build
