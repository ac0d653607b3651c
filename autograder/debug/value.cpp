#include "debug/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <utility>

namespace spanlab::debug {
namespace {

constexpr unsigned word_bits = 64;

std::uint64_t extended(std::uint64_t bits, std::size_t width, bool is_signed) {
  if (width == 0 || width >= word_bits) return bits;
  const std::size_t spare = word_bits - width;
  bits <<= spare;
  return is_signed ? static_cast<std::uint64_t>(static_cast<std::int64_t>(bits) >> spare) : bits >> spare;
}

Value part_of(const Value& whole, const Type& type, std::size_t offset) {
  if (!whole.problem.empty()) return missing_value(type, whole.problem);
  if (whole.place) {
    const replay::Place place{whole.place->memory, static_cast<std::uint32_t>(whole.place->offset + offset)};
    return {.type = &type, .place = place, .address = whole.address + offset};
  }
  if (offset + type.bytes > whole.bytes.size()) return missing_value(type, "not kept by the compiler");
  const auto first = whole.bytes.begin() + static_cast<std::ptrdiff_t>(offset);
  return {.type = &type, .bytes = {first, first + static_cast<std::ptrdiff_t>(type.bytes)}};
}

/// Returns the bytes from a value in memory to the end of the variable or the allocation that it is in.
std::size_t bytes_from(const Viewpoint& view, const Value& value) {
  namespace local = emulator::local_address;
  if (!value.place) return 0;
  const replay::Memory& memory = view.replay->recording().memories.at(value.place->memory);
  if (memory.window != emulator::Window::local) return memory.bytes - std::min(memory.bytes, value.place->offset);
  return local::end(value.address) - (value.place->offset % replay::Memory::stack_bytes);
}

Value bit_field_of(const Viewpoint& view, const Value& holder, const Member& member) {
  try {
    // Only these bytes are read, since the others may never have been written.
    const std::size_t first = member.first_bit / CHAR_BIT;
    const Type bytes{Type::Kind::integer, "", ((member.first_bit + member.bits - 1) / CHAR_BIT) - first + 1};
    const std::uint64_t bits = bits_of(view, part_of(holder, bytes, first)) >> (member.first_bit % CHAR_BIT);
    return value_from_bits(*member.type, extended(bits, member.bits, member.type->is_signed));
  } catch (const NoValue& lack) {
    return missing_value(*member.type, lack.what());
  }
}

/// Returns what lies so many bytes from where a pointer or a reference points.
Value target_of(const Viewpoint& view, const Value& pointer, std::uint64_t distance) {
  try {
    return value_at(view, *pointer.type->element, bits_of(view, pointer) + distance);
  } catch (const NoValue& lack) {
    return missing_value(*pointer.type->element, lack.what());
  }
}

}  // namespace

Value value_from_bits(const Type& type, std::uint64_t bits) {
  const auto bytes = std::as_bytes(std::span(&bits, 1)).first(std::min(type.bytes, sizeof bits));
  return {.type = &type, .bytes = {bytes.begin(), bytes.end()}};
}

Value value_at(const Viewpoint& view, const Type& type, emulator::Address address) {
  const std::optional<replay::Place> place = view.replay->place_at(view.warp, view.lane, address);
  return {.type = &type, .place = place, .address = address, .problem = place ? "" : "out of bounds"};
}

std::uint64_t bits_of(const Viewpoint& view, const Value& value) {
  using State = replay::Contents::State;
  if (!value.problem.empty()) throw NoValue(value.problem);
  replay::Contents contents{State::written, value.bytes};
  if (value.place) {
    if (bytes_from(view, value) < value.type->bytes) throw NoValue("out of bounds");
    contents = view.replay->read(view.step, *value.place, std::min(value.type->bytes, sizeof(std::uint64_t)));
  }
  if (contents.state == State::unwritten) throw NoValue("never written");
  if (contents.state == State::unknown) throw NoValue("not recorded");
  return extended(contents.bits(), value.type->bytes * CHAR_BIT, value.type->is_signed);
}

Value followed(const Viewpoint& view, const Value& value) {
  return value.type->kind == Type::Kind::reference ? target_of(view, value, 0) : value;
}

std::size_t element_count(const Viewpoint& view, const Value& value) {
  const Type& type = *value.type;
  if (type.element == nullptr || type.element->bytes == 0) return 0;
  if (type.kind == Type::Kind::pointer) return bytes_from(view, target_of(view, value, 0)) / type.element->bytes;
  return type.count != 0 ? type.count : bytes_from(view, value) / type.element->bytes;
}

Value element_of(const Viewpoint& view, const Value& value, std::int64_t index) {
  const Type& type = *value.type;
  if (type.element == nullptr) throw ExpressionError(fmt::format("`{}` is neither an array nor a pointer", type.name));
  const std::uint64_t distance = static_cast<std::uint64_t>(index) * type.element->bytes;
  if (type.kind == Type::Kind::pointer) return target_of(view, value, distance);
  const bool is_inside = index >= 0 && std::cmp_less(index, element_count(view, value));
  if (is_inside || !value.problem.empty()) return part_of(value, *type.element, distance);
  return missing_value(*type.element, "out of bounds");
}

std::vector<NamedValue> members_of(const Viewpoint& view, const Value& value) {
  std::vector<NamedValue> members;
  if (value.type->members == nullptr) return members;
  for (const Member& member : *value.type->members) {
    const Value part = part_of(value, *member.type, member.offset);
    if (member.name.empty()) {
      std::ranges::move(members_of(view, part), std::back_inserter(members));
    } else {
      members.push_back({member.name, member.bits != 0 ? bit_field_of(view, part, member) : followed(view, part)});
    }
  }
  return members;
}

}  // namespace spanlab::debug
