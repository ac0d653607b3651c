#include "ptx/operand.hpp"

#include <algorithm>
#include <array>

#include "ptx/constant.hpp"

namespace spanlab::ptx {
namespace {

using Kind = Operand::Kind;

bool is_special_register(std::string_view name) {
  // clang-format off
  constexpr auto stems = std::to_array<std::string_view>({
      "%tid", "%ntid", "%ctaid", "%nctaid", "%laneid", "%lanemask_", "%warpid", "%nwarpid", "%smid", "%nsmid",
      "%gridid", "%clock", "%globaltimer", "%pm", "%envreg", "%cluster", "%nclusterid", "%is_explicit_cluster",
      "%dynamic_smem_size", "%total_smem_size", "%aggr_smem_size", "%reserved_smem_offset", "%current_graph_exec",
  });
  // clang-format on
  return std::ranges::any_of(stems, [&](std::string_view stem) { return name.starts_with(stem); });
}

/// The `.x` or `.r` after a vector register.
Operand parse_element(Lexer& lexer, const Operand& vector) {
  constexpr std::string_view element_names = "xyzwrgba";
  const std::string_view name = lexer.peek().text;
  const std::size_t place = name.size() == 1 ? element_names.find(name) : std::string_view::npos;
  if (place == std::string_view::npos || place % 4 >= vector.parts.size()) lexer.expected("an element of the vector");
  lexer.take();
  return vector.parts[place % 4];
}

Operand parse_name(Lexer& lexer, Scopes& scopes) {
  const std::string_view name = lexer.expect(Token::Kind::name, "a name");
  if (name == "_") return {.kind = Kind::sink};
  if (std::optional<Operand> declared = scopes.find(name)) {
    if (!lexer.at(Token::Kind::dotted) || declared->kind == Kind::variable) return std::move(*declared);
    if (declared->kind == Kind::vector) return parse_element(lexer, *declared);
    declared->name = lexer.take();
    return std::move(*declared);
  }
  if (!name.starts_with('%')) return {.kind = Kind::symbol, .name = std::string(name)};
  if (!is_special_register(name)) lexer.fail("the register `" + std::string(name) + "` is not declared");
  Operand special{.kind = Kind::special, .name = std::string(name)};
  if (lexer.at(Token::Kind::dotted)) special.name.append(".").append(lexer.take());
  return special;
}

bool at_name(const Lexer& lexer) { return lexer.at(Token::Kind::name) && lexer.peek().text != "WARP_SZ"; }

Operand parse_scalar(Lexer& lexer, Scopes& scopes) {
  bool negated = false;
  if (lexer.at('!') || lexer.at('-')) {
    Lexer after_sign = lexer;
    after_sign.take();
    negated = at_name(after_sign);
    if (negated) lexer = after_sign;
  }
  if (!at_name(lexer)) return parse_constant(lexer);
  Operand operand = parse_name(lexer, scopes);
  operand.negated = negated;
  if (operand.kind == Kind::variable || operand.kind == Kind::symbol) operand.value = parse_offset(lexer);
  return operand;
}

Operand parse_sequence(Lexer& lexer, Scopes& scopes, Kind kind, char closer) {
  Operand sequence{.kind = kind};
  while (!lexer.accept(closer)) {
    if (!sequence.parts.empty()) lexer.expect(',');
    sequence.parts.push_back(parse_scalar(lexer, scopes));
  }
  return sequence;
}

Operand parse_value(Lexer& lexer, Scopes& scopes) {
  return lexer.accept('{') ? parse_sequence(lexer, scopes, Kind::vector, '}') : parse_scalar(lexer, scopes);
}

Operand parse_address(Lexer& lexer, Scopes& scopes) {
  Operand address{.kind = Kind::address};
  if (at_name(lexer)) {
    address.parts.push_back(parse_name(lexer, scopes));
    address.value = parse_offset(lexer);
    while (lexer.accept(',')) address.parts.push_back(parse_value(lexer, scopes));  // a texture's coordinates
  } else {
    address.value = parse_constant(lexer).value;
  }
  lexer.expect(']');
  lexer.accept_dotted("unified");
  return address;
}

}  // namespace

Operand parse_operand(Lexer& lexer, Scopes& scopes) {
  if (lexer.accept('[')) return parse_address(lexer, scopes);
  Operand value = parse_value(lexer, scopes);
  if (!lexer.accept('|')) return value;
  return {.kind = Kind::pair, .parts = {std::move(value), parse_name(lexer, scopes)}};
}

Operand parse_call_operand(Lexer& lexer, Scopes& scopes) {
  return lexer.accept('(') ? parse_sequence(lexer, scopes, Kind::list, ')') : parse_name(lexer, scopes);
}

Operand parse_guard(Lexer& lexer, Scopes& scopes) {
  const bool negated = lexer.accept('!');
  Operand guard = parse_name(lexer, scopes);
  if (guard.kind != Kind::reg) lexer.fail("a guard must be a declared predicate");
  guard.negated = negated;
  return guard;
}

}  // namespace spanlab::ptx
