/// @file
/// What the debug build says of the source: each instruction's line, and the variables that are in scope there.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "debug/types.hpp"
#include "run/build/builder.hpp"

namespace spanlab::debug {

struct SourceFile {
  std::filesystem::path path;  ///< canonical, and of the user's own file if the compiler read a copy
  bool in_library = false;
};

struct SourceLine {
  const SourceFile* file = nullptr;
  std::uint32_t number = 0;

  [[nodiscard]] bool is_users() const { return file != nullptr && number != 0 && !file->in_library; }
  friend auto operator<=>(const SourceLine&, const SourceLine&) = default;
};

/// A run of a function's instructions.
struct CodeRange {
  std::uint32_t begin = 0;
  std::uint32_t end = UINT32_MAX;

  [[nodiscard]] bool holds(std::uint32_t instruction) const { return instruction >= begin && instruction < end; }
};

/// Where a variable is in a part of its function.
struct Storage {
  CodeRange range;
  ptx::dwarf::Location location;
  std::optional<std::uint32_t> register_index;  ///< in ptx::Body::registers
};

struct Variable {
  enum class Role : std::uint8_t { parameter, local, shared, global };

  std::string name;
  const Type* type = nullptr;
  Role role = Role::local;
  SourceLine declared;
  std::vector<Storage> storage;  ///< empty if the compiler kept none
};

/// A function's body, a block in it, or the body of a function that the compiler inlined.
struct Scope {
  const Scope* parent = nullptr;
  CodeRange range;
  std::string function;  ///< empty for a block
  SourceLine declared;   ///< of a function
  SourceLine call;       ///< of an inlined function
  std::vector<Variable> variables;

  /// Returns the scope of the function that this one is, or is a block of.
  [[nodiscard]] const Scope& body() const { return function.empty() ? parent->body() : *this; }
};

struct Function {
  struct Instruction {
    SourceLine line;
    const Scope* scope = nullptr;  ///< the innermost
    bool is_jump = false;
  };

  const ptx::Function* declaration = nullptr;
  std::vector<Instruction> instructions;
  std::uint32_t prologue_end = 0;              ///< the instructions before it fetch the parameters
  std::optional<std::uint32_t> stack_pointer;  ///< the register that holds the address of its local memory
  std::deque<Scope> scopes;
  const std::vector<Variable>* globals = nullptr;  ///< those that the user declared outside any function
};

/// Reads each function when it is first asked for, since a library's PTX is huge.
class Symbols {
 public:
  /// For each file that the compiler read from a copy, the original.
  using Originals = std::map<std::filesystem::path, std::filesystem::path>;

  /// Throws ptx::SyntaxError.
  Symbols(const build::EmulatedBuild& build, Originals originals);

  /// Returns null if no module defines it. `module` is searched first.
  const Function* function(std::size_t module, const std::string& name);
  /// Returns the file that the compiler knew by this path.
  const SourceFile& file(const std::string& path);
  /// Returns the first line with code at or after this one, if both are in one device function.
  [[nodiscard]] std::optional<SourceLine> line_with_code(const std::filesystem::path& file, std::uint32_t line) const;

 private:
  using Entry = ptx::dwarf::Entry;

  struct Unit {
    ptx::Module module;
    std::vector<Entry> entries = ptx::dwarf::read_entries(module).value_or(std::vector<Entry>{});
    ptx::dwarf::LocationLists location_lists = ptx::dwarf::read_location_lists(module);
    ptx::TypeTable types{entries};
    std::map<std::uint32_t, const SourceFile*> files;
    std::map<std::string, const ptx::Function*> declarations;
    std::map<std::string, const Entry*> descriptions;
    std::map<std::string, Function> functions;
    std::vector<Variable> globals;

    [[nodiscard]] SourceLine line(ptx::SourceLine numbered) const;
  };
  class FunctionReader;

  void index(Unit& unit);
  static const Function* function_of(Unit& unit, const std::string& name);
  void add_lines_of(const Function& function);

  std::vector<std::string> library_folders_;
  Originals originals_;
  std::map<std::filesystem::path, SourceFile> files_;
  std::deque<Unit> units_;
  std::map<SourceLine, std::uint32_t> function_starts_;  ///< for each of the user's lines with code
};

}  // namespace spanlab::debug
