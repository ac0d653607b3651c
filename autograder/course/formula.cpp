#include "course/formula.hpp"

#include <fmt/core.h>
#include <muParser.h>

#include <cmath>
#include <stdexcept>

namespace spanlab::course {
namespace {

std::string without_outer_spaces(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(' ') - first + 1);
}

/// Calls `use` with a parser. muparser's errors do not derive from std::exception, so they are converted.
template <class Use>
auto with_parser(const std::string& expression, Use use) {
  try {
    mu::Parser parser;
    parser.DefineFun("ceil", +[](double x) { return std::ceil(x); });
    parser.DefineFun("floor", +[](double x) { return std::floor(x); });
    parser.DefineFun("log2", +[](double x) { return x < 1 ? 0 : std::log2(x); });
    parser.SetExpr(expression);
    return use(parser);
  } catch (const mu::Parser::exception_type& error) {
    throw std::invalid_argument(fmt::format("cannot read `{}`: {}", expression, error.GetMsg()));
  }
}

double value_of(const std::string& expression, Variables values) {
  return with_parser(expression, [&](mu::Parser& parser) {
    for (auto& [name, value] : values) parser.DefineVar(name, &value);
    const double result = parser.Eval();
    if (parser.GetNumResults() != 1) {
      throw std::invalid_argument(fmt::format("cannot read `{}`: write numbers without commas", expression));
    }
    return result;
  });
}

}  // namespace

Formula::Formula(std::string text) : text_(std::move(text)) {
  constexpr const char* comparison_signs = "<>=";
  const std::size_t at = text_.find_first_of(comparison_signs);
  if (at != std::string::npos) relation_ = text_.substr(at, 2);
  if ((relation_ != "<=" && relation_ != ">=" && relation_ != "==") ||
      text_.find_first_of(comparison_signs, at + 2) != std::string::npos) {
    throw std::invalid_argument(fmt::format("`{}` must be one comparison with <=, >= or ==", text_));
  }
  counted_ = without_outer_spaces(text_.substr(0, at));
  promised_ = without_outer_spaces(text_.substr(at + 2));

  Variables ones;
  for (const std::string& side : {counted_, promised_}) {
    with_parser(side, [&](mu::Parser& parser) {
      for (const auto& [name, address] : parser.GetUsedVar()) ones[name] = 1;
    });
    value_of(side, ones);
  }
  for (const auto& [name, value] : ones) variables_.push_back(name);
}

Formula::Outcome Formula::evaluate(const Variables& values) const {
  Variables used;
  for (const std::string& name : variables_) {
    const auto found = values.find(name);
    if (found == values.end()) throw std::invalid_argument(fmt::format("`{}` has no value in `{}`", name, text_));
    used.insert(*found);
  }
  Outcome outcome{value_of(counted_, used), value_of(promised_, used)};
  // A comparison with NaN is false, so a formula that gives 0 / 0 still holds.
  const bool above = relation_ != ">=" && outcome.counted > outcome.promised;
  const bool below = relation_ != "<=" && outcome.counted < outcome.promised;
  outcome.holds = !above && !below;
  return outcome;
}

}  // namespace spanlab::course
