/// @file
/// The types of a program's variables, as its DWARF describes them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "ptx/dwarf.hpp"

namespace spanlab::ptx {

struct SourceType;

struct SourceMember {
  std::string name;  ///< empty for a base class or an anonymous union, whose own members count as the outer type's
  const SourceType* type = nullptr;
  std::size_t offset = 0;
  unsigned bits = 0;       ///< of a bit field
  unsigned first_bit = 0;  ///< counted from the lowest bit at `offset`
};

/// An alias, or a type with `const`, is a copy of the type under another name.
struct SourceType {
  enum class Kind : std::uint8_t { unknown, boolean, integer, real, pointer, reference, array, record };

  Kind kind = Kind::unknown;
  std::string name;
  std::size_t bytes = 0;
  bool is_signed = false;
  const SourceType* element = nullptr;                 ///< of an array, a pointer or a reference
  std::size_t count = 0;                               ///< of an array's elements; 0 for `extern __shared__`
  const std::vector<SourceMember>* members = nullptr;  ///< of a record
  std::map<std::int64_t, std::string> enumerators;
  std::string alias;  ///< the outermost, even where `name` is that of the type behind it
};

/// `element` must outlive the result.
SourceType pointer_to(const SourceType& element);

/// Builds each type of one module when it is first asked for. The entries must outlive it.
class TypeTable {
 public:
  explicit TypeTable(const std::vector<dwarf::Entry>& entries) : entries_(entries) {}

  /// Returns `void` if there is no type at this offset of the DWARF.
  const SourceType& at(std::uint32_t offset);

 private:
  using Entry = dwarf::Entry;

  const SourceType& outline(std::uint32_t offset);
  SourceType describe(const Entry& entry);
  SourceType array_of(const Entry& entry);
  SourceType enumeration_of(const Entry& entry);
  void add_members(const Entry& record, std::vector<SourceMember>& members);
  [[nodiscard]] std::vector<const Entry*> children_of(const Entry& entry) const;

  const std::vector<Entry>& entries_;
  std::map<std::uint32_t, SourceType> types_;
  std::deque<SourceType> rows_;  ///< the inner arrays of arrays with several dimensions
  std::deque<std::vector<SourceMember>> members_;
  /// Members are read after their record, since they may point to it.
  std::vector<std::pair<const Entry*, std::vector<SourceMember>*>> unread_members_;
};

}  // namespace spanlab::ptx
