/// @file
/// What compilers and linkers say, as findings.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "observers/finding.hpp"

namespace spanlab::build {

/// Whether a file lies in one of the folders, or is one of them.
bool is_under(std::string_view file, const std::vector<std::string>& folders);

/// A C++ symbol as source code spells it. Any other name is returned as it is.
std::string demangled(const std::string& symbol);

/// Reads the messages of nvcc, ptxas, gcc, clang and the linker. An error inside `library_folders` is placed at the
/// user's line that led there, and a warning there is dropped. `ptx`, if there is any, places ptxas's errors.
std::vector<observers::Finding> parse_diagnostics(std::string_view log, const std::vector<std::string>& library_folders,
                                                  std::string_view ptx = {});

/// The functions of the CUDA runtime, driver and libraries that a linker could not find, each once.
std::vector<std::string> missing_cuda_functions(std::string_view log);

}  // namespace spanlab::build
