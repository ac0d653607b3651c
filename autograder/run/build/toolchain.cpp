#include "run/build/toolchain.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/process/child.hpp"
#include "support/text.hpp"

namespace spanlab::build {
namespace fs = std::filesystem;
namespace {

constexpr unsigned oldest_cuda = 12;

fs::path find_compiler(const char* variable, const char* configured, const char* name, std::string_view remedy) {
  if (const auto chosen = environment_variable(variable)) {
    if (const auto found = find_program(*chosen)) return *found;
    throw MachineFault(fmt::format("{} is set to {}, which is not a program", variable, *chosen),
                       "Correct or unset it");
  }
  for (const char* candidate : {configured, name}) {
    if (const auto found = find_program(candidate)) return *found;
  }
  throw MachineFault(fmt::format("cannot find {}", name), fmt::format("{}, or set {}", remedy, variable));
}

std::string compiler_output(const fs::path& compiler, std::vector<std::string> arguments) {
  const process::Exit exit =
      process::run({.program = compiler, .arguments = std::move(arguments), .streams = process::Streams::merged});
  if (!exit.succeeded()) {
    process::require_undisturbed(exit, compiler.string());
    process::require_promised_limits(exit.output);
    throw MachineFault(compiler.string() + " " + process::describe(exit), choose_other_compilers, exit.output);
  }
  return exit.output;
}

void add_library_folder(Toolchain& toolchain, const fs::path& folder) {
  for (const fs::path& spelling : {folder, folder.lexically_normal(), fs::weakly_canonical(folder)}) {
    if (std::ranges::count(toolchain.library_folders, spelling.string()) == 0) {
      toolchain.library_folders.push_back(spelling.string());
    }
  }
}

/// The program may be a link, or a script that starts the real one.
void add_prefix_of(Toolchain& toolchain, const fs::path& program) {
  if (!program.is_absolute()) return;
  for (const fs::path& spelling : {program, fs::weakly_canonical(program)}) {
    toolchain.prefixes.push_back(spelling.parent_path().parent_path());
  }
}

/// Returns the folders that exist among quoted options such as "-I/usr/include".
std::vector<fs::path> folders_in(std::string_view options) {
  std::vector<fs::path> folders;
  for (; mentions(options, "\""); options = after(after(options, "\""), "\"")) {
    std::string_view folder = between(options, "\"", "\"");
    if (folder.starts_with("-I") || folder.starts_with("-L")) folder.remove_prefix(2);
    if (fs::is_directory(folder)) folders.emplace_back(folder);
  }
  return folders;
}

/// A dry run shows the version and the include folders, wherever a distribution has put them.
void describe_nvcc(Toolchain& toolchain) {
  const std::string steps = compiler_output(
      toolchain.nvcc, {"--dryrun", "-ccbin", toolchain.host_compiler.string(), "-E", "-x", "cu", "/dev/null"});
  const unsigned major = leading_number(after(steps, "__CUDACC_VER_MAJOR__="));
  toolchain.nvcc_version = fmt::format("{}.{}.{}", major, leading_number(after(steps, "__CUDACC_VER_MINOR__=")),
                                       leading_number(after(steps, "__CUDACC_VER_BUILD__=")));
  if (major < oldest_cuda) {
    throw MachineFault(fmt::format("{} is version {}", toolchain.nvcc.string(), toolchain.nvcc_version),
                       fmt::format("Install CUDA {} or newer", oldest_cuda));
  }
  add_prefix_of(toolchain, toolchain.nvcc);
  add_prefix_of(toolchain, fs::path(between(steps, "#$ _HERE_=", "\n")) / "nvcc");
  for (const std::string_view variable : {"#$ INCLUDES=", "#$ SYSTEM_INCLUDES="}) {
    for (const fs::path& folder : folders_in(between(steps, variable, "\n"))) {
      toolchain.include_folders.push_back(fs::canonical(folder));
      add_library_folder(toolchain, folder);
    }
  }
  for (const fs::path& folder : folders_in(between(steps, "#$ LIBRARIES=", "\n"))) {
    // A stub can be linked with, but not run.
    if (folder.filename() != "stubs") toolchain.link_folders.push_back(fs::canonical(folder));
  }
}

void describe_host_compiler(Toolchain& toolchain) {
  const std::string output = compiler_output(toolchain.host_compiler, {"-v", "-E", "-x", "c++", "/dev/null"});
  add_prefix_of(toolchain, toolchain.host_compiler);
  add_prefix_of(toolchain, between(output, "COLLECT_GCC=", "\n"));
  for (const std::string_view line : lines_of(output)) {
    if (toolchain.host_version.empty() && mentions(line, " version ")) toolchain.host_version = trimmed(line);
  }
  for (const std::string_view line :
       lines_of(between(output, "#include <...> search starts here:\n", "End of search"))) {
    add_library_folder(toolchain, trimmed(line));
  }
}

}  // namespace

Toolchain find_toolchain() {
  Toolchain toolchain;
  toolchain.nvcc = find_compiler("CUDACXX", SPANLAB_NVCC, "nvcc", "Install the CUDA Toolkit (it needs no GPU)");
  toolchain.host_compiler = find_compiler("CUDAHOSTCXX", SPANLAB_HOST_COMPILER, "g++", "Install it");
  describe_nvcc(toolchain);
  describe_host_compiler(toolchain);
  return toolchain;
}

std::optional<fs::path> folder_of_library(const Toolchain& toolchain, const std::string& name) {
  for (const fs::path& folder : toolchain.link_folders) {
    if (fs::exists(folder / fmt::format("lib{}.so", name))) return folder;
  }
  return std::nullopt;
}

}  // namespace spanlab::build
