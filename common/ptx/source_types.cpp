#include "ptx/source_types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "ptx/debug_info.hpp"

namespace spanlab::ptx {
namespace {

using dwarf::Encoding;
using dwarf::Tag;

SourceType base_type_of(const dwarf::Entry& entry) {
  SourceType type{SourceType::Kind::integer, entry.name, entry.size};
  if (entry.encoding == Encoding::boolean) type.kind = SourceType::Kind::boolean;
  if (entry.encoding == Encoding::real) type.kind = SourceType::Kind::real;
  if (entry.size == 0 || entry.size > sizeof(std::uint64_t)) type.kind = SourceType::Kind::unknown;
  type.is_signed = entry.encoding == Encoding::signed_integer || entry.encoding == Encoding::signed_character;
  return type;
}

SourceType with_qualifier(SourceType type, const std::string& qualifier) {
  type.name = type.kind == SourceType::Kind::pointer ? type.name + " " + qualifier : qualifier + " " + type.name;
  return type;
}

/// nvcc names a template's `T` after the alias through which it was deduced, which tells the reader nothing.
bool is_helpful_alias(const std::string& name) {
  return name != "Value" && name != "type" && name != "value_type" && !name.starts_with('_');
}

/// A lambda's type, and any other that is declared in a function, has only a mangled name.
std::string record_name(const std::string& name) {
  if (!name.starts_with("_Z")) return name.empty() ? "struct" : name;
  return demangle(name).find("{lambda") != std::string::npos ? "lambda" : short_name(name);
}

}  // namespace

SourceType pointer_to(const SourceType& element) {
  return {.kind = SourceType::Kind::pointer,
          .name = element.name + "*",
          .bytes = sizeof(std::uint64_t),
          .element = &element};
}

const SourceType& TypeTable::at(std::uint32_t offset) {
  const SourceType& type = outline(offset);
  while (!unread_members_.empty()) {
    const auto [record, members] = unread_members_.back();
    unread_members_.pop_back();
    add_members(*record, *members);
  }
  return type;
}

const SourceType& TypeTable::outline(std::uint32_t offset) {
  const auto [known, is_new] = types_.try_emplace(offset, SourceType{.name = "void"});
  const Entry* entry = is_new ? entry_at(entries_, offset) : nullptr;
  if (entry != nullptr) known->second = describe(*entry);
  return known->second;
}

SourceType TypeTable::describe(const Entry& entry) {
  switch (entry.tag) {
    case Tag::base_type: return base_type_of(entry);
    case Tag::const_type: return with_qualifier(outline(entry.type), "const");
    case Tag::volatile_type: return with_qualifier(outline(entry.type), "volatile");
    case Tag::restrict_type: return outline(entry.type);
    case Tag::pointer_type: return pointer_to(outline(entry.type));
    case Tag::array_type: return array_of(entry);
    case Tag::enumeration_type: return enumeration_of(entry);
    case Tag::type_alias: {
      SourceType type = outline(entry.type);
      type.alias = entry.name;
      if (is_helpful_alias(entry.name)) type.name = entry.name;
      return type;
    }
    case Tag::reference_type:
    case Tag::rvalue_reference_type: {
      const SourceType& element = outline(entry.type);
      return {.kind = SourceType::Kind::reference,
              .name = element.name + "&",
              .bytes = sizeof(std::uint64_t),
              .element = &element};
    }
    case Tag::structure_type:
    case Tag::class_type:
    case Tag::union_type:
      unread_members_.emplace_back(&entry, &members_.emplace_back());
      return {.kind = SourceType::Kind::record,
              .name = record_name(entry.name),
              .bytes = entry.size,
              .members = &members_.back()};
    default: return {.name = entry.name.empty() ? "void" : entry.name};
  }
}

SourceType TypeTable::array_of(const Entry& entry) {
  const SourceType* type = &outline(entry.type);
  const std::vector<const Entry*> dimensions = children_of(entry);
  for (std::size_t i = dimensions.size(); i-- > 0;) {
    const std::size_t count = dimensions[i]->size;
    std::string name = type->name;
    const std::size_t inner = type->kind == SourceType::Kind::array ? name.find('[') : std::string::npos;
    name.insert(std::min(inner, name.size()), count == 0 ? "[]" : fmt::format("[{}]", count));
    type = &rows_.emplace_back(SourceType{SourceType::Kind::array, name, count * type->bytes, false, type, count});
  }
  return *type;
}

SourceType TypeTable::enumeration_of(const Entry& entry) {
  SourceType type{SourceType::Kind::integer, record_name(entry.name), std::min(entry.size, sizeof(std::uint64_t))};
  for (const Entry* child : children_of(entry)) {
    const auto number = static_cast<std::int64_t>(child->location.constant.value_or(0));
    type.enumerators.emplace(number, short_name(child->name));
    type.is_signed |= number < 0;
  }
  return type;
}

void TypeTable::add_members(const Entry& record, std::vector<SourceMember>& members) {
  for (const Entry* child : children_of(record)) {
    if (child->tag != Tag::member && child->tag != Tag::inheritance) continue;
    // nvcc writes a base class as a member with this prefix.
    SourceMember member{child->name.starts_with("__b_") ? "" : child->name, &outline(child->type),
                        child->location.offset};
    if (child->bits != 0 && child->bits + child->bits_above <= member.type->bytes * CHAR_BIT) {
      member.bits = child->bits;
      member.first_bit = (member.type->bytes * CHAR_BIT) - child->bits_above - child->bits;
    }
    members.push_back(std::move(member));
  }
}

std::vector<const dwarf::Entry*> TypeTable::children_of(const Entry& entry) const {
  std::vector<const Entry*> children;
  const Entry* const end = entries_.data() + entries_.size();
  for (const Entry* child = &entry + 1; child != end && child->depth > entry.depth; ++child) {
    if (child->depth == entry.depth + 1) children.push_back(child);
  }
  return children;
}

}  // namespace spanlab::ptx
