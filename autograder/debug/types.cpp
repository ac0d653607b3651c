#include "debug/types.hpp"

#include <array>
#include <utility>

namespace spanlab::debug {

const Type& types::boolean() {
  static const Type type{Type::Kind::boolean, "bool", 1};
  return type;
}

const Type& types::integer(std::size_t bytes, bool is_signed) {
  using enum Type::Kind;
  static const std::array<Type, 4> all{{{integer, "unsigned int", 4},
                                        {integer, "int", 4, true},
                                        {integer, "unsigned long", 8},
                                        {integer, "long", 8, true}}};
  return all.at((bytes > sizeof(std::uint32_t) ? 2 : 0) + (is_signed ? 1 : 0));
}

const Type& types::real(std::size_t bytes) {
  static const std::array<Type, 2> all{{{Type::Kind::real, "float", 4}, {Type::Kind::real, "double", 8}}};
  return all.at(bytes == sizeof(float) ? 0 : 1);
}

const Type& types::dim3() {
  const Type* const part = &integer(sizeof(std::uint32_t), false);
  static const std::vector<Member> members{{"x", part, 0}, {"y", part, part->bytes}, {"z", part, 2 * part->bytes}};
  static const Type type{.kind = Type::Kind::record, .name = "dim3", .bytes = 3 * part->bytes, .members = &members};
  return type;
}

const Type& types::pointer_to(const Type& element) {
  static std::map<std::pair<const Type*, std::string>, Type> pointers;
  return pointers.try_emplace({&element, element.name}, ptx::pointer_to(element)).first->second;
}

}  // namespace spanlab::debug
