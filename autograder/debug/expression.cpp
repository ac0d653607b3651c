#include "debug/expression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <climits>

#include "support/suggest.hpp"

namespace spanlab::debug {
namespace {

Value truth(bool holds) { return value_from_bits(types::boolean(), holds ? 1 : 0); }

/// Returns nothing if the operator is no comparison.
template <class Number>
std::optional<Value> compared(const std::string& op, Number a, Number b) {
  if (op == "==" || op == "!=") return truth((a == b) == (op == "=="));
  if (op == "<" || op == ">") return truth(op == "<" ? a < b : a > b);
  if (op == "<=" || op == ">=") return truth(op == "<=" ? a <= b : a >= b);
  return std::nullopt;
}

/// Returns the type to which C++ converts both operands.
const Type& common_type(const Type& a, const Type& b) {
  const auto real_bytes = [](const Type& type) { return type.kind == Type::Kind::real ? type.bytes : 0; };
  if (const std::size_t bytes = std::max(real_bytes(a), real_bytes(b)); bytes != 0) return types::real(bytes);
  const std::size_t bytes = std::max({a.bytes, b.bytes, sizeof(std::int32_t)});
  return types::integer(bytes, (a.is_signed || a.bytes < bytes) && (b.is_signed || b.bytes < bytes));
}

std::uint64_t quotient_or_remainder(const std::string& op, std::uint64_t a, std::uint64_t b, bool is_signed) {
  if (b == 0) throw NoValue("division by zero");
  if (!is_signed) return op == "/" ? a / b : a % b;
  if (b == UINT64_MAX) return op == "/" ? -a : 0;  // the least number over -1 would overflow
  const auto x = static_cast<std::int64_t>(a);
  const auto y = static_cast<std::int64_t>(b);
  return static_cast<std::uint64_t>(op == "/" ? x / y : x % y);
}

std::uint64_t shifted(const std::string& op, std::uint64_t a, std::uint64_t by, const Type& type) {
  if (by >= type.bytes * CHAR_BIT) throw NoValue("shifted too far");
  if (op == "<<") return a << by;
  return type.is_signed ? static_cast<std::uint64_t>(static_cast<std::int64_t>(a) >> by) : a >> by;
}

class Evaluator {
 public:
  explicit Evaluator(const Environment& environment) : environment_(environment), view_(environment.view) {}

  [[nodiscard]] Value evaluate(const Expression& expression) const {
    const std::vector<Expression>& operands = expression.operands;
    switch (expression.kind) {
      case Expression::Kind::literal: return expression.literal;
      case Expression::Kind::name: return environment_.find(expression.text);
      case Expression::Kind::member: return member(evaluate(operands[0]), expression.text);
      case Expression::Kind::element: return element_of(view_, evaluate(operands[0]), whole(evaluate(operands[1])));
      case Expression::Kind::unary: return unary(expression.text, evaluate(operands[0]));
      case Expression::Kind::choice: return evaluate(operands[is_true(operands[0]) ? 1 : 2]);
      case Expression::Kind::binary: break;
    }
    if (expression.text == "&&") return truth(is_true(operands[0]) && is_true(operands[1]));
    if (expression.text == "||") return truth(is_true(operands[0]) || is_true(operands[1]));
    return binary(expression.text, scalar(evaluate(operands[0])), scalar(evaluate(operands[1])));
  }

  [[nodiscard]] bool is_true(const Expression& expression) const { return real(scalar(evaluate(expression))) != 0; }

 private:
  [[nodiscard]] Value member(Value record, const std::string& name) const {
    if (record.type->kind == Type::Kind::pointer) record = element_of(view_, record, 0);
    std::vector<std::string> names;
    for (NamedValue& each : members_of(view_, record)) {
      if (each.name == name) return std::move(each.value);
      names.push_back(each.name);
    }
    throw ExpressionError(fmt::format("`{}` has no member `{}`{}", record.type->name, name,
                                      names.empty() ? "" : ". " + suggestion(name, names)));
  }

  static Value address_of(const Value& value, const Type& type) {
    if (value.address == 0 && !value.problem.empty()) throw NoValue(value.problem);
    if (value.address == 0) throw ExpressionError("that value is not in memory, so it has no address");
    return value_from_bits(types::pointer_to(type), value.address);
  }

  /// Returns a number or a pointer. An array becomes a pointer to its first element.
  static Value scalar(const Value& value) {
    const Type& type = *value.type;
    if (type.kind == Type::Kind::array) return address_of(value, *type.element);
    if (type.kind == Type::Kind::record || type.kind == Type::Kind::unknown)
      throw ExpressionError(fmt::format("`{}` is not a number", type.name));
    return value;
  }

  [[nodiscard]] std::int64_t whole(const Value& value) const {
    if (value.type->kind != Type::Kind::integer && value.type->kind != Type::Kind::boolean)
      throw ExpressionError(fmt::format("a whole number is needed here, not `{}`", value.type->name));
    return static_cast<std::int64_t>(bits_of(view_, value));
  }

  [[nodiscard]] double real(const Value& value) const {
    const std::uint64_t bits = bits_of(view_, value);
    if (value.type->kind != Type::Kind::real)
      return value.type->is_signed ? static_cast<double>(static_cast<std::int64_t>(bits)) : static_cast<double>(bits);
    if (value.type->bytes == sizeof(float)) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    return std::bit_cast<double>(bits);
  }

  [[nodiscard]] Value unary(const std::string& op, const Value& operand) const {
    const Type& narrow = types::integer(sizeof(std::int32_t), true);
    if (op == "*") return element_of(view_, operand, 0);
    if (op == "&") return address_of(operand, *operand.type);
    if (op == "!") return truth(real(scalar(operand)) == 0);
    return binary(op == "~" ? "^" : "*", scalar(operand), value_from_bits(narrow, op == "+" ? 1 : UINT64_MAX));
  }

  [[nodiscard]] Value binary(const std::string& op, const Value& a, const Value& b) const {
    if (a.type->kind == Type::Kind::pointer || b.type->kind == Type::Kind::pointer) return of_pointers(op, a, b);
    const Type& type = common_type(*a.type, op == "<<" || op == ">>" ? *a.type : *b.type);
    if (type.kind != Type::Kind::real) return of_integers(op, a, b, type);
    if (type.bytes == sizeof(double)) return of_reals<double, std::uint64_t>(op, real(a), real(b));
    return of_reals<float, std::uint32_t>(op, static_cast<float>(real(a)), static_cast<float>(real(b)));
  }

  template <class Real, class Bits>
  static Value of_reals(const std::string& op, Real a, Real b) {
    if (const std::optional<Value> comparison = compared(op, a, b)) return *comparison;
    const auto result = [](Real number) {
      return value_from_bits(types::real(sizeof number), std::bit_cast<Bits>(number));
    };
    if (op == "+" || op == "-") return result(op == "+" ? a + b : a - b);
    if (op == "*" || op == "/") return result(op == "*" ? a * b : a / b);
    throw ExpressionError(fmt::format("`{}` needs whole numbers", op));
  }

  [[nodiscard]] Value of_integers(const std::string& op, const Value& left, const Value& right,
                                  const Type& type) const {
    const auto converted = [&](const Value& value) { return bits_of(view_, value_from_bits(type, whole(value))); };
    const std::uint64_t a = converted(left);
    const std::uint64_t b = converted(right);
    const std::optional<Value> comparison =
        type.is_signed ? compared(op, static_cast<std::int64_t>(a), static_cast<std::int64_t>(b)) : compared(op, a, b);
    if (comparison) return *comparison;
    switch (op.front()) {
      case '+': return value_from_bits(type, a + b);
      case '-': return value_from_bits(type, a - b);
      case '*': return value_from_bits(type, a * b);
      case '&': return value_from_bits(type, a & b);
      case '|': return value_from_bits(type, a | b);
      case '^': return value_from_bits(type, a ^ b);
      case '/':
      case '%': return value_from_bits(type, quotient_or_remainder(op, a, b, type.is_signed));
      default: return value_from_bits(type, shifted(op, a, b, type));
    }
  }

  [[nodiscard]] Value of_pointers(const std::string& op, const Value& a, const Value& b) const {
    if (const std::optional<Value> comparison = compared(op, bits_of(view_, a), bits_of(view_, b))) return *comparison;
    if (a.type->kind != Type::Kind::pointer && op == "+") return of_pointers(op, b, a);
    if (a.type->kind != Type::Kind::pointer || (op != "+" && op != "-"))
      throw ExpressionError(fmt::format("`{}` does not take a pointer", op));
    const std::size_t size = std::max<std::size_t>(a.type->element->bytes, 1);
    if (op == "-" && b.type->kind == Type::Kind::pointer) {
      const std::uint64_t distance = bits_of(view_, a) - bits_of(view_, b);
      return value_from_bits(types::integer(sizeof distance, true), quotient_or_remainder("/", distance, size, true));
    }
    const std::uint64_t distance = static_cast<std::uint64_t>(whole(b)) * size;
    return value_from_bits(*a.type, op == "+" ? bits_of(view_, a) + distance : bits_of(view_, a) - distance);
  }

  const Environment& environment_;
  const Viewpoint& view_;
};

}  // namespace

Value evaluate(const Expression& expression, const Environment& environment) {
  return Evaluator(environment).evaluate(expression);
}

bool is_true(const Expression& expression, const Environment& environment) {
  return Evaluator(environment).is_true(expression);
}

bool may_be_true(const Expression& expression, const Environment& environment) {
  const auto may_be = [&](const Expression& part) { return may_be_true(part, environment); };
  if (expression.text == "&&") return std::ranges::all_of(expression.operands, may_be);
  if (expression.text == "||") return std::ranges::any_of(expression.operands, may_be);
  try {
    return is_true(expression, environment);
  } catch (const std::runtime_error&) {
    return true;
  }
}

}  // namespace spanlab::debug
