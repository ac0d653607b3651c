#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "debug/expression.hpp"
#include "support/text.hpp"

namespace spanlab::debug {
namespace {

/// It bounds the depth of the parser's recursion too.
constexpr std::size_t longest_expression = 1000;

/// From the loosest to the tightest.
constexpr std::array<std::array<std::string_view, 4>, 10> binary_operators{{{"||"},
                                                                            {"&&"},
                                                                            {"|"},
                                                                            {"^"},
                                                                            {"&"},
                                                                            {"==", "!="},
                                                                            {"<", "<=", ">", ">="},
                                                                            {"<<", ">>"},
                                                                            {"+", "-"},
                                                                            {"*", "/", "%"}}};

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }
bool is_in_name(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

bool starts_with_number(std::string_view text) {
  if (text.starts_with('.')) text.remove_prefix(1);
  return !text.empty() && is_digit(text[0]);
}

std::size_t token_length(std::string_view text) {
  constexpr std::array pairs{"||", "&&", "==", "!=", "<=", ">=", "<<", ">>", "->", "::", "++", "--"};
  if (std::ranges::count(pairs, text.substr(0, 2)) > 0) return 2;
  const bool is_number = starts_with_number(text);
  const auto goes_on = [&](std::size_t at) {
    if (is_in_name(text[at]) || static_cast<signed char>(text[at]) < 0) return true;
    if (!is_number) return false;
    if (text[at] == '.' || text[at] == '\'') return true;
    return (text[at] == '-' || text[at] == '+') && std::tolower(text[at - 1]) == 'e' && !text.starts_with("0x");
  };
  std::size_t length = 0;
  while (length < text.size() && goes_on(length)) ++length;
  return std::max<std::size_t>(length, 1);
}

std::optional<Value> real_literal(const std::string& text) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  const std::string_view suffix = end;
  if (suffix.empty()) return value_from_bits(types::real(sizeof(double)), std::bit_cast<std::uint64_t>(number));
  if (suffix != "f") return std::nullopt;
  return value_from_bits(types::real(sizeof(float)), std::bit_cast<std::uint32_t>(static_cast<float>(number)));
}

std::optional<Value> number_literal(std::string_view token) {
  const std::string text = in_small_letters(with_replaced(token, {{"'", ""}}));
  const bool is_binary = text.starts_with("0b");
  const bool is_decimal = !is_binary && !text.starts_with("0x");
  if (is_decimal && text.find_first_of(".e") != std::string::npos) return real_literal(text);
  char* end = nullptr;
  errno = 0;
  const std::uint64_t number = std::strtoull(text.c_str() + (is_binary ? 2 : 0), &end, is_binary ? 2 : 0);
  const std::string_view suffix = end;
  if (errno != 0 || suffix.find_first_not_of("ul") != std::string_view::npos) return std::nullopt;
  const bool may_be_unsigned = !is_decimal || mentions(suffix, "u");
  const bool is_wide = mentions(suffix, "l") || number > (may_be_unsigned ? UINT32_MAX : INT32_MAX);
  const bool is_signed = !mentions(suffix, "u") && std::cmp_less_equal(number, is_wide ? INT64_MAX : INT32_MAX);
  return value_from_bits(types::integer(is_wide ? sizeof(std::uint64_t) : sizeof(std::uint32_t), is_signed), number);
}

class ExpressionParser {
 public:
  explicit ExpressionParser(std::string_view text) : rest_(text) { take(); }

  Expression parse() {
    Expression whole = parse_choice();
    if (!token_.empty()) fail("an operator");
    return whole;
  }

 private:
  using Kind = Expression::Kind;

  std::string take() {
    std::string taken(token_);
    rest_ = trimmed(rest_);
    token_ = rest_.substr(0, rest_.empty() ? 0 : token_length(rest_));
    rest_.remove_prefix(token_.size());
    return taken;
  }

  bool accept(std::string_view token) {
    if (token_ != token) return false;
    take();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("`{}`", token));
  }

  [[noreturn]] void fail(const std::string& expected) const {
    if (token_ == "=" || token_ == "++" || token_ == "--")
      throw ExpressionError("a recorded run cannot be changed. To compare two values, write `==`");
    if (token_ == "(") throw ExpressionError("the debugger cannot call functions");
    throw ExpressionError(
        fmt::format("expected {}, but found {}", expected, token_.empty() ? "the end" : fmt::format("`{}`", token_)));
  }

  Expression parse_choice() {
    Expression condition = parse_binary(0);
    if (!accept("?")) return condition;
    Expression chosen = parse_choice();
    expect(":");
    return {Kind::choice, "", {std::move(condition), std::move(chosen), parse_choice()}};
  }

  Expression parse_binary(std::size_t level) {
    if (level == binary_operators.size()) return parse_unary();
    Expression left = parse_binary(level + 1);
    while (!token_.empty() && std::ranges::count(binary_operators[level], token_) > 0) {
      left = {Kind::binary, take(), {std::move(left), parse_binary(level + 1)}};
    }
    return left;
  }

  Expression parse_unary() {
    if (token_.size() == 1 && mentions("+-!~*&", token_)) return {Kind::unary, take(), {parse_unary()}};
    Expression whole = parse_primary();
    while (true) {
      if (accept("[")) {
        whole = {Kind::element, "", {std::move(whole), parse_choice()}};
        expect("]");
      } else if (accept(".") || accept("->")) {
        whole = {Kind::member, parse_name(), {std::move(whole)}};
      } else {
        return whole;
      }
    }
  }

  Expression parse_primary() {
    if (accept("(")) {
      Expression inner = parse_choice();
      expect(")");
      return inner;
    }
    if (token_ == "true" || token_ == "false")
      return {.literal = value_from_bits(types::boolean(), take() == "true" ? 1 : 0)};
    if (accept("nullptr")) return {.literal = value_from_bits(types::integer(sizeof(std::uint64_t), false), 0)};
    if (!starts_with_number(token_)) {
      // The DWARF has no namespaces, so only the last part of a name counts.
      std::string name = parse_name();
      while (accept("::")) name = parse_name();
      return {Kind::name, name};
    }
    const std::optional<Value> number = number_literal(token_);
    if (!number) throw ExpressionError(fmt::format("`{}` is not a number", token_));
    take();
    return {.literal = *number};
  }

  std::string parse_name() {
    if (token_.empty() || !is_in_name(token_[0]) || is_digit(token_[0])) fail("a name or a number");
    return take();
  }

  std::string_view rest_;
  std::string_view token_;
};

}  // namespace

Expression parse_expression(std::string_view text) {
  if (text.size() > longest_expression)
    throw ExpressionError(fmt::format("an expression may have {} characters at most", longest_expression));
  return ExpressionParser(text).parse();
}

}  // namespace spanlab::debug
