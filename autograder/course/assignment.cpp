#include "course/assignment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "observers/useful_counts.hpp"

namespace spanlab::course {

bool Bound::needs_usefulness() const {
  return std::ranges::any_of(formula.variables(), [](std::string_view name) {
    if (name.starts_with(base_prefix)) name.remove_prefix(base_prefix.size());
    return std::ranges::count(observers::useful_measures(), name, &observers::UsefulMeasure::name) > 0;
  });
}

std::string Bound::text() const {
  std::vector<std::string> conditions;
  if (!inputs.empty()) conditions.push_back(fmt::format("on input {}", fmt::join(inputs, ", ")));
  if (!operators.empty()) conditions.push_back(fmt::format("with operator {}", fmt::join(operators, ", ")));
  if (min_n > 0) conditions.push_back(fmt::format("from n = {}", min_n));
  if (only_n) conditions.push_back(fmt::format("at n = {}", *only_n));
  if (items_per_thread > 0) conditions.push_back(fmt::format("with {} or more elements a thread", items_per_thread));
  if (base && base->input) conditions.push_back(fmt::format("base input {}", *base->input));
  if (base && base->n) conditions.push_back(fmt::format("base n = {}", *base->n));
  return conditions.empty() ? formula.text() : fmt::format("{} ({})", formula.text(), fmt::join(conditions, "; "));
}

bool Bound::applies_to(const std::string& input, const std::string& op, std::uint64_t n) const {
  const auto allows = [](const std::vector<std::string>& names, const std::string& name) {
    return names.empty() || std::ranges::find(names, name) != names.end();
  };
  return allows(inputs, input) && allows(operators, op) && n >= min_n && n == only_n.value_or(n);
}

std::optional<double> Points::of_clause(std::size_t index) const {
  return index < clauses.size() ? clauses[index] : std::nullopt;
}

bool Points::is_split() const { return std::ranges::any_of(clauses, &std::optional<double>::has_value); }

std::vector<Question> Assignment::all_questions() const {
  std::vector<Question> all = questions;
  all.insert(all.end(), earlier_questions.begin(), earlier_questions.end());
  return all;
}

}  // namespace spanlab::course
