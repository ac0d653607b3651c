/// @file
/// The part of C++ in which conditions and watches are written: names, numbers, `[]`, `.`, `->`, and the operators that
/// change nothing.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "debug/value.hpp"

namespace spanlab::debug {

struct Expression {
  enum class Kind : std::uint8_t { literal, name, member, element, unary, binary, choice };

  Kind kind = Kind::literal;
  std::string text;  ///< the name, the member's name, or the operator
  std::vector<Expression> operands;
  Value literal;
};

/// Throws ExpressionError.
Expression parse_expression(std::string_view text);

/// What an expression's names and addresses mean.
struct Environment {
  Viewpoint view;
  std::function<Value(const std::string&)> find;  ///< throws ExpressionError for a name that it does not know
};

/// Follows the rules of C++, so that `threadIdx.x - 1` wraps around and `5 / 2` is 2. Throws ExpressionError and
/// NoValue.
Value evaluate(const Expression& expression, const Environment& environment);
bool is_true(const Expression& expression, const Environment& environment);

/// Returns false only if the expression is false whatever the names mean that the environment does not know.
bool may_be_true(const Expression& expression, const Environment& environment);

}  // namespace spanlab::debug
