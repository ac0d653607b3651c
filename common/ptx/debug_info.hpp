/// @file
/// The source names of variables, from the DWARF that `nvcc -G` writes into PTX text.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "ptx/module.hpp"

namespace spanlab::ptx {

struct SourceVariable {
  std::string name;
  std::size_t bytes = 0;
  std::size_t element_bytes = 0;  ///< of an array's innermost element or of what a pointer points to; else 0
  std::size_t offset = 0;         ///< for a local: its place in the function's `__local_depot`
};

struct FunctionInfo {
  std::vector<SourceVariable> parameters;  ///< in order
  std::vector<SourceVariable> locals;      ///< those that live in the depot, of inlined functions too
};

struct DebugInfo {
  std::map<std::string, FunctionInfo, std::less<>> functions;    ///< by PTX name
  std::map<std::string, SourceVariable, std::less<>> variables;  ///< shared, global and constant ones, by PTX name
};

/// Empty where the module has no DWARF, or has some that cannot be read: names are a courtesy, never a reason to fail.
DebugInfo read_debug_info(const Module& module);

/// "scan::level<unsigned int, Add>(...)" for a mangled name; any other name as it is.
std::string demangle(const std::string& name);
/// The last name alone: "level" for that function, "tile" for a `__shared__` array declared in it.
std::string short_name(const std::string& name);

}  // namespace spanlab::ptx
