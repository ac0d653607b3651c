/// @file
/// One build of one source file, or of several that are linked. A function is decoded when a launch first needs it.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "emulator/address.hpp"
#include "emulator/context.hpp"
#include "emulator/decode/linker.hpp"
#include "emulator/symbols.hpp"

namespace spanlab::emulator {

struct SharedVariable {
  std::string name;  ///< in PTX
  std::uint32_t bytes = 0;
  std::uint32_t misalignment = 0;  ///< how far it starts behind a multiple of shared_address::alignment
};

/// Where a kernel keeps a shared variable in a block's memory.
struct SharedPlace {
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;

  /// In the shared space, for the variable of this number.
  [[nodiscard]] std::uint32_t address(std::uint32_t number) const {
    return shared_address::of(number) + (offset % shared_address::alignment);
  }
};

struct Kernel {
  Context* root = nullptr;
  KernelInfo info;
  /// By the variable's number. The dynamic variable comes last in memory, and only a launch knows its size.
  std::vector<SharedPlace> shared;
};

class Program final : public Linker {
 public:
  enum class Build : std::uint8_t { optimised, debug };

  /// Throws ptx::SyntaxError.
  Program(std::vector<std::string> texts, Build build, Symbols& symbols,
          const std::vector<std::string>& library_folders, Address kernel_parameters,
          Decoding decoding = Decoding::fast);

  /// Null if there is none of that name. Throws ptx::SyntaxError.
  const Kernel* kernel(const std::string& name);
  /// Null unless the module defines it. Throws ptx::SyntaxError.
  const Function* function(const std::string& name);
  /// Null if the stack would overflow.
  Context* callee_context(Context& caller, std::uint32_t call_pc, const Function& callee);
  /// A variable in global or constant memory.
  Allocation* variable(const std::string& name);

  [[nodiscard]] Build build() const { return build_; }
  [[nodiscard]] const Symbols& symbols() const { return symbols_; }
  /// By number. The dynamic one has the name of the last `extern` array that was decoded.
  [[nodiscard]] const std::vector<SharedVariable>& shared_variables() const { return shared_variables_; }
  /// The size of an element of a shared, global or constant array; 0 if it is not known.
  std::size_t element_bytes(const std::string& variable);
  [[nodiscard]] Site site(std::uint32_t number) const;
  [[nodiscard]] SourcePlace place(ptx::SourceLine line) const;

  ConstantPool& constants() override { return constants_; }
  std::optional<Symbol> symbol(const std::string& name) override;
  Address shared_variable(const ptx::Function& function, const ptx::Variable& variable) override;
  [[nodiscard]] Address kernel_parameters() const override { return kernel_parameters_; }
  const Function* draft(const std::string& name) override;

 private:
  struct File {
    std::string path;
    bool in_library = false;
  };

  /// What one source file was compiled to.
  struct Unit {
    ptx::Module module;
    std::uint32_t first_file = 0;  ///< added to its numbers for files
    std::optional<ptx::DebugInfo> debug_info;
    std::unordered_map<std::string_view, const ptx::Variable*> variables;
  };
  template <class Declaration>
  using Declared = std::pair<const Declaration*, Unit*>;

  void add_unit(std::string text, const std::vector<std::string>& folders);
  /// The declaration is null if there is none.
  [[nodiscard]] Declared<ptx::Variable> declared_variable(const std::string& name) const;
  [[nodiscard]] ptx::Body body_of(const ptx::Function& function, const Unit& unit) const;
  Address shared_address_of(const std::string& key, const ptx::Variable& variable);
  void relocate(const ptx::Variable& declaration, Allocation& allocation);
  const ptx::DebugInfo& debug_info(Unit& unit) const;
  void lay_out_shared_memory(Kernel& kernel);
  Context& add_context(Context context);

  std::deque<Unit> units_;
  Unit* decoded_unit_ = nullptr;  ///< its own variables hide those of the same name elsewhere, such as its strings
  Build build_;
  Decoding decoding_;
  Symbols& symbols_;
  Address kernel_parameters_;
  std::uint32_t file_count_ = 0;
  std::unordered_map<std::uint32_t, File> files_;
  std::unordered_map<std::string_view, Declared<ptx::Function>> declared_functions_;
  std::unordered_map<std::string_view, Declared<ptx::Variable>> declared_variables_;

  ConstantPool constants_;
  std::map<std::string, std::optional<Function>> drafts_;  ///< empty while it is being made
  unsigned nesting_ = 0;
  std::map<std::string, Function> functions_;
  std::map<std::string, Kernel> kernels_;
  std::vector<SharedVariable> shared_variables_{{}, {"reserved", h100::shared_bytes_reserved_per_block}};
  std::map<std::string, std::uint32_t> shared_numbers_;
  std::size_t packed_shared_bytes_ = 0;  ///< of the variables that the kernel being decoded has declared so far
  std::deque<Context> contexts_;
  std::uint32_t site_count_ = 0;
};

}  // namespace spanlab::emulator
