#include "run/emulated/host_lines.hpp"

#include <fmt/core.h>

#include "run/build/diagnostics.hpp"
#include "support/files.hpp"
#include "support/process/child.hpp"
#include "support/text.hpp"

namespace spanlab::emulated {
namespace {

/// A conda environment has its binutils under a longer name, which it gives in this variable.
std::optional<std::filesystem::path> find_addr2line() {
  for (const std::string& name : {environment_variable("ADDR2LINE").value_or("addr2line"),
                                  std::string("x86_64-conda-linux-gnu-addr2line"), std::string("llvm-addr2line")}) {
    if (auto found = find_program(name)) return found;
  }
  return std::nullopt;
}

observers::Finding note_that_addr2line(const std::string& failed) {
  return {.kind = observers::Kind::unsupported,
          .severity = observers::Severity::note,
          .message = "lines of host code cannot be shown, since addr2line " + failed,
          .advice = "Install binutils, or name another addr2line in the variable ADDR2LINE."};
}

}  // namespace

void HostLines::learn(std::span<const std::uint64_t> addresses) {
  std::vector<std::string> arguments{"--addresses", "--functions", "--inlines", "-e", program_.string()};
  std::vector<std::vector<Frame>*> asked;
  for (const std::uint64_t address : addresses) {
    const auto [entry, is_new] = frames_.try_emplace(address);
    if (!is_new) continue;
    arguments.push_back(fmt::format("{:#x}", address));
    asked.push_back(&entry->second);
  }
  if (asked.empty()) return;
  const auto addr2line = find_addr2line();
  if (!addr2line) {
    failure_ = note_that_addr2line("is not on PATH");
    return;
  }

  // Each address is echoed, and followed by a function and a "file:line" for every call that was inlined there.
  const process::Exit exit = process::run({.program = *addr2line,
                                           .arguments = std::move(arguments),
                                           .limits = process::limits::submission_compiler,
                                           .confinement = {sandbox_, process::Role::compiler, {program_}}});
  process::require_undisturbed(exit, "addr2line");
  if (!exit.succeeded()) failure_ = note_that_addr2line(process::describe(exit));
  const std::vector<std::string_view> lines = lines_of(exit.output);
  std::size_t answered = 0;
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    if (lines[i].starts_with("0x")) {
      ++answered;
    } else if (answered >= 1 && answered <= asked.size()) {
      const std::string_view function = lines[i];
      const std::string_view place = lines[++i];
      const std::size_t colon = place.rfind(':');
      asked[answered - 1]->push_back(
          {std::string(function), {std::string(place.substr(0, colon)), leading_number(place.substr(colon + 1))}});
    }
  }
}

std::optional<observers::Location> HostLines::users_line(std::span<const std::uint64_t> backtrace) {
  learn(backtrace);
  bool is_kernel = false;
  for (const std::uint64_t address : backtrace) {
    for (const auto& [function, place] : frames_[address]) {
      // A launch goes through a host function that has the kernel's name and line, and then through nvcc's stubs.
      const bool is_stub = mentions(function, "__device_stub_");
      const bool is_generated = is_stub || is_kernel || place.file.ends_with(".stub.c");
      is_kernel = is_stub;
      if (!is_generated && place.line != 0 && !build::is_under(place.file, library_folders_)) return place;
    }
  }
  return std::nullopt;
}

}  // namespace spanlab::emulated
