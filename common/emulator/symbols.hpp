/// @file
/// The addresses of a source file's variables and functions. Both of its builds use the same ones, so that either can
/// carry on from what the other left in memory.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "emulator/memory.hpp"
#include "ptx/module.hpp"

namespace spanlab::emulator {

class Symbols {
 public:
  explicit Symbols(GlobalMemory& memory) : memory_(memory) {}

  /// The variable's memory, and whether this call made it. Throws Unsupported if there is no room.
  std::pair<Allocation&, bool> variable(const ptx::Variable& declaration);

  Address function_address(const std::string& name);
  /// Null if the address is not a function's.
  [[nodiscard]] const std::string* function_at(Address address) const;

 private:
  GlobalMemory& memory_;
  /// By name and first value, since the two builds may number their string literals differently.
  std::map<std::pair<std::string, std::vector<std::byte>>, Allocation*> variables_;
  std::vector<std::string> functions_;
};

}  // namespace spanlab::emulator
