/// @file
/// The tree of DWARF entries in a module's `.debug_info`, with the attributes that describe variables, their types and
/// their scopes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/module.hpp"

namespace spanlab::ptx::dwarf {

enum class Tag : std::uint16_t {
  none = 0x00,
  array_type = 0x01,
  class_type = 0x02,
  enumeration_type = 0x04,
  formal_parameter = 0x05,
  lexical_block = 0x0b,
  member = 0x0d,
  pointer_type = 0x0f,
  reference_type = 0x10,
  structure_type = 0x13,
  type_alias = 0x16,
  union_type = 0x17,
  inheritance = 0x1c,
  inlined_call = 0x1d,
  subrange_type = 0x21,
  base_type = 0x24,
  const_type = 0x26,
  enumerator = 0x28,
  subprogram = 0x2e,
  variable = 0x34,
  volatile_type = 0x35,
  restrict_type = 0x37,
  rvalue_reference_type = 0x42,
};

/// What the bits of a base type mean.
enum class Encoding : std::uint8_t { none = 0, boolean = 2, real = 4, signed_integer = 5, signed_character = 6 };

/// Where a variable is: at a symbol's address plus an offset, in a register, or nowhere, since its value is constant.
/// A member has only the offset.
struct Location {
  std::string_view symbol;
  std::uint64_t offset = 0;
  std::string register_name;
  std::optional<std::uint64_t> constant;
};

/// Where a variable is between two labels of the code.
struct ListedLocation {
  std::string_view begin;
  std::string_view end;
  Location location;
};

struct Entry {
  std::uint32_t offset = 0;  ///< in the section. Other entries refer to this one by it, and never by 0
  std::uint32_t depth = 0;   ///< an entry's descendants are the deeper entries that follow it
  Tag tag{};
  bool has_code = false;
  std::uint32_t type = 0;
  std::uint32_t origin = 0;  ///< the abstract instance or declaration that holds the attributes this one lacks
  std::uint64_t size = 0;    ///< a type's bytes or a subrange's elements; 0 if unknown
  std::string name;
  std::string linkage_name;
  std::string_view code_begin;  ///< a label
  std::string_view code_end;
  SourceLine declared;
  SourceLine call;  ///< of an inlined call
  Location location;
  std::optional<std::uint32_t> location_list;  ///< of a variable that moves: a key of LocationLists
  Encoding encoding{};
  bool is_shared = false;
  std::uint8_t bits = 0;        ///< of a bit field
  std::uint8_t bits_above = 0;  ///< between a bit field and the top of the `size` bytes that hold it
};

/// In the order of the section. Nothing if the module has no DWARF of versions 2 to 4, or if any of it is malformed.
std::optional<std::vector<Entry>> read_entries(const Module& module);

using LocationLists = std::map<std::size_t, std::vector<ListedLocation>>;
/// Empty if any of them is malformed.
LocationLists read_location_lists(const Module& module);

/// Bounds every walk along references, which malformed DWARF can tie in a loop.
constexpr unsigned longest_walk = 64;

/// Null if no entry starts there.
const Entry* entry_at(const std::vector<Entry>& entries, std::uint32_t offset);

/// An entry's own value of an attribute, or else that of the entry it completes.
template <class T>
T inherited(const std::vector<Entry>& entries, const Entry& entry, T Entry::* attribute) {
  const Entry* holder = &entry;
  for (unsigned step = 0; holder != nullptr && step < longest_walk;
       ++step, holder = entry_at(entries, holder->origin)) {
    if (holder->*attribute != T{}) return holder->*attribute;
  }
  return {};
}

using Labels = std::map<std::string, std::uint32_t, std::less<>>;
/// Does what ptx::parse_body() does, and also says which instruction follows each label. Code that the compiler gives
/// no line has origin 0 here, and not the line before it, which may be in a branch that was not taken.
Body parse_body(const Module& module, const Function& function, Labels& labels);

}  // namespace spanlab::ptx::dwarf
