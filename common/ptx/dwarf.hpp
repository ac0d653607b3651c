/// @file
/// The tree of DWARF entries in a module's `.debug_info`, with the few attributes that describe variables.
#pragma once

#include <cstdint>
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
  pointer_type = 0x0f,
  reference_type = 0x10,
  structure_type = 0x13,
  type_alias = 0x16,
  union_type = 0x17,
  subrange_type = 0x21,
  base_type = 0x24,
  const_type = 0x26,
  subprogram = 0x2e,
  variable = 0x34,
  volatile_type = 0x35,
  restrict_type = 0x37,
  rvalue_reference_type = 0x42,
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
  std::string_view symbol;  ///< where the location is exactly a symbol's address plus `symbol_offset`
  std::uint64_t symbol_offset = 0;
};

/// In the order of the section. Nothing if the module has no DWARF of versions 2 to 4, or if any of it is malformed.
std::optional<std::vector<Entry>> read_entries(const Module& module);

}  // namespace spanlab::ptx::dwarf
