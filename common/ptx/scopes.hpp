/// @file
/// What each name in a function's body stands for, brace by brace.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "ptx/module.hpp"

namespace spanlab::ptx {

/// Names are kept as views, so the text must outlive this. Each `declare` says false if the name is taken in its scope.
class Scopes {
 public:
  using Id = std::uint32_t;

  /// A register is added to `registers` when it is first used.
  explicit Scopes(std::vector<Register>& registers);

  void open();
  void close();
  [[nodiscard]] Id current() const { return open_.back(); }
  /// 0 outside all braces.
  [[nodiscard]] std::size_t depth() const { return open_.size() - 1; }

  /// With a `count`, the family `name<count>`.
  bool declare_register(std::string_view name, Type type, unsigned vector_width, std::optional<std::uint32_t> count);
  bool declare_variable(std::string_view name, std::uint32_t index);
  /// `meaning` is a label, a list of names (`.branchtargets`) or a sink (a call's prototype).
  bool declare_label(std::string_view name, Operand meaning);

  /// A register, a vector of registers, or a variable.
  std::optional<Operand> find(std::string_view name);
  /// A label may be used before it is defined, so these are looked up once the body is read. Null if there is none.
  [[nodiscard]] const Operand* find_label(std::string_view name, Id from) const;

 private:
  struct Entry {
    Operand::Kind kind = Operand::Kind::reg;
    Type type = Type::b32;
    unsigned vector_width = 1;
    std::uint32_t count = 0;  ///< of a family
    std::optional<std::uint32_t> index;
  };
  struct Scope {
    Id parent = 0;
    std::map<std::string_view, Entry> names;
    std::map<std::string_view, Entry> families;
    std::map<std::string_view, Operand> labels;
  };

  static Entry* find_in(Scope& scope, std::string_view name);
  Operand use(std::string_view name, Entry& entry);

  std::vector<Register>& registers_;
  std::vector<Scope> scopes_;
  std::vector<Id> open_;
};

}  // namespace spanlab::ptx
