/// @file
/// Turns the messages of compilers and linkers into findings.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "observers/finding.hpp"
#include "support/process/child.hpp"

namespace spanlab::build {

/// Returns whether a file lies in one of the folders, or is one of them.
bool is_under(std::string_view file, const std::vector<std::string>& folders);

/// Reads the messages of nvcc, ptxas, gcc, clang and the linker. An error inside `library_folders` is placed at the
/// user's line that led there, and a warning there is dropped. `ptx`, if there is any, places ptxas's errors.
std::vector<observers::Finding> parse_diagnostics(std::string_view log, const std::vector<std::string>& library_folders,
                                                  std::string_view ptx = {});

/// Returns whether a compiler rejected a line of some source. A full disk or a lack of memory gives only fatal errors.
bool has_ordinary_error(std::string_view log);

/// Returns the signal that ended a program which the compiler's driver had started, or 0. Drivers say it only in words.
int signal_reported_in(const process::Exit& exit);

/// Returns the functions of the CUDA runtime, driver and libraries that a linker could not find, each once.
std::vector<std::string> missing_cuda_functions(std::string_view log);

/// Returns whether a function, header or library of this name belongs to cuBLAS or one of its kin.
bool is_cuda_library(std::string_view name);

}  // namespace spanlab::build
