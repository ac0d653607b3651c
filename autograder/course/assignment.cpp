#include "course/assignment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace spanlab::course {

std::string Bound::text() const {
  std::vector<std::string> conditions;
  if (!inputs.empty()) conditions.push_back(fmt::format("on input {}", fmt::join(inputs, ", ")));
  if (!operators.empty()) conditions.push_back(fmt::format("with operator {}", fmt::join(operators, ", ")));
  if (min_n > 0) conditions.push_back(fmt::format("from n = {}", min_n));
  if (base && base->input) conditions.push_back(fmt::format("base input {}", *base->input));
  if (base && base->n) conditions.push_back(fmt::format("base n = {}", *base->n));
  return conditions.empty() ? formula.text() : fmt::format("{} ({})", formula.text(), fmt::join(conditions, "; "));
}

}  // namespace spanlab::course
