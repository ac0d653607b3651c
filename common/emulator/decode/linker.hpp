/// @file
/// What decoding a function needs to know of the module around it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "emulator/constant_pool.hpp"
#include "emulator/instruction.hpp"
#include "emulator/launch.hpp"

namespace spanlab::emulator {

struct Symbol {
  enum class Kind : std::uint8_t { memory, shared, function };
  Kind kind = Kind::memory;
  Address address = 0;  ///< in the symbol's own space
};

class Linker {
 public:
  virtual ~Linker() = default;
  virtual ConstantPool& constants() = 0;
  virtual std::optional<Symbol> symbol(const std::string& name) = 0;
  /// The address of a `.shared` variable that `function` declares.
  virtual Address shared_variable(const ptx::Function& function, const ptx::Variable& variable) = 0;
  /// Where the running kernel's parameters are, for code that takes their address.
  [[nodiscard]] virtual Address kernel_parameters() const = 0;
  /// A function with its calls inlined and its registers still numbered. Null if it is undefined or calls itself.
  virtual const Function* draft(const std::string& name) = 0;
};

/// The offsets of a kernel's parameters, each at its alignment.
std::vector<KernelInfo::Parameter> parameter_layout(const ptx::Function& kernel);

/// Translates instruction by instruction. What the emulator lacks becomes Opcode::refuse. Throws ptx::SyntaxError.
Function decode_function(const ptx::Function& declaration, const ptx::Body& body, const ptx::FunctionInfo* names,
                         Linker& linker);

}  // namespace spanlab::emulator
