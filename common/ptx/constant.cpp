#include "ptx/constant.hpp"

#include <bit>
#include <charconv>
#include <limits>

namespace spanlab::ptx {
namespace {

constexpr unsigned deepest_expression = 64;
constexpr std::uint64_t warp_size_constant = 32;

std::optional<std::uint64_t> digits(std::string_view text, int base) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}

/// Whether the text starts with a zero and that letter, in either case.
bool has_prefix(std::string_view text, char letter) {
  constexpr char lower_case_bit = 'a' - 'A';
  return text.size() > 2 && text[0] == '0' && (text[1] | lower_case_bit) == letter;
}

std::optional<Operand> real_literal(std::string_view text) {
  const bool single = has_prefix(text, 'f');
  if (single || has_prefix(text, 'd')) {
    const std::optional<std::uint64_t> bits = digits(text.substr(2), 16);
    if (!bits || text.size() != 2 + 2 * (single ? sizeof(float) : sizeof(double))) return std::nullopt;
    return Operand{.kind = single ? Operand::Kind::real32 : Operand::Kind::real64, .value = *bits};
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || text.find_first_of(".eE") == std::string_view::npos) {
    return std::nullopt;
  }
  return Operand{.kind = Operand::Kind::real64, .value = std::bit_cast<std::uint64_t>(value)};
}

Operand integer(std::uint64_t value) { return {.kind = Operand::Kind::integer, .value = value}; }

std::uint64_t integer_in(const Lexer& lexer, const Operand& constant) {
  if (constant.kind != Operand::Kind::integer) lexer.fail("expected an integer, found a floating-point number");
  return constant.value;
}

/// C's order; 0 for a token that is no binary operator.
int precedence(const Token& token) {
  if (token.kind != Token::Kind::symbol) return 0;
  switch (token.text[0]) {
    case '|': return 1;
    case '^': return 2;
    case '&': return 3;
    case '<':
    case '>': return token.text.size() == 2 ? 4 : 0;
    case '+':
    case '-': return 5;
    case '*':
    case '/':
    case '%': return 6;
    default: return 0;
  }
}

std::uint64_t apply(const Lexer& lexer, char operation, std::uint64_t a, std::uint64_t b) {
  constexpr unsigned shift_mask = 63;
  if (b == 0 && (operation == '/' || operation == '%')) lexer.fail("a constant is divided by zero");
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  switch (operation) {
    case '|': return a | b;
    case '^': return a ^ b;
    case '&': return a & b;
    case '<': return a << (b & shift_mask);
    case '>': return signed_a >> (b & shift_mask);
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return signed_b == -1 ? -a : signed_a / signed_b;
    default: return a % b;
  }
}

Operand parse_expression(Lexer& lexer, int weakest, unsigned depth);

Operand negative(Operand constant) {
  if (constant.kind == Operand::Kind::integer) return integer(-constant.value);
  constant.value ^= std::uint64_t{1} << (constant.kind == Operand::Kind::real32 ? 31 : 63);
  return constant;
}

Operand parse_unary(Lexer& lexer, unsigned depth) {
  if (++depth > deepest_expression) lexer.fail("this expression is nested too deeply");
  if (lexer.accept('+')) return parse_unary(lexer, depth);
  if (lexer.accept('-')) return negative(parse_unary(lexer, depth));
  if (lexer.accept('~')) return integer(~integer_in(lexer, parse_unary(lexer, depth)));
  if (lexer.accept('!')) return integer(integer_in(lexer, parse_unary(lexer, depth)) == 0 ? 1 : 0);
  if (lexer.accept('(')) {
    Operand inner = parse_expression(lexer, 1, depth);
    lexer.expect(')');
    return inner;
  }
  std::optional<Operand> literal;
  if (lexer.at(Token::Kind::number)) {
    const std::optional<std::uint64_t> value = integer_literal(lexer.peek().text);
    literal = value ? integer(*value) : real_literal(lexer.peek().text);
  } else if (lexer.peek().text == "WARP_SZ") {
    literal = integer(warp_size_constant);
  }
  if (!literal) lexer.expected("a number");
  lexer.take();
  return *literal;
}

Operand parse_expression(Lexer& lexer, int weakest, unsigned depth) {
  Operand left = parse_unary(lexer, depth);
  for (int strength = precedence(lexer.peek()); strength >= weakest; strength = precedence(lexer.peek())) {
    const char operation = lexer.take()[0];
    const Operand right = parse_expression(lexer, strength + 1, depth);
    left.value = apply(lexer, operation, integer_in(lexer, left), integer_in(lexer, right));
  }
  return left;
}

}  // namespace

std::optional<std::uint64_t> integer_literal(std::string_view text) {
  if (text.ends_with('U')) text.remove_suffix(1);
  if (has_prefix(text, 'x')) return digits(text.substr(2), 16);
  if (has_prefix(text, 'b')) return digits(text.substr(2), 2);
  return digits(text, text.starts_with('0') ? 8 : 10);
}

Operand parse_constant(Lexer& lexer) { return parse_expression(lexer, 1, 0); }

std::uint64_t parse_offset(Lexer& lexer) {
  return lexer.at('+') || lexer.at('-') ? integer_in(lexer, parse_constant(lexer)) : 0;
}

std::uint32_t parse_count(Lexer& lexer, const char* what) {
  const auto value = lexer.at(Token::Kind::number) ? integer_literal(lexer.peek().text) : std::nullopt;
  if (!value || *value > std::numeric_limits<std::uint32_t>::max()) lexer.expected(what);
  lexer.take();
  return static_cast<std::uint32_t>(*value);
}

}  // namespace spanlab::ptx
