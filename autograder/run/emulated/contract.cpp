#include "run/emulated/contract.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "course/libraries.hpp"

namespace spanlab::emulated {
namespace {

using course::Bound;
using course::Formula;

void add_variables(course::Variables& values, const std::string& prefix, const result::Cost& cost) {
  values[prefix + "n"] = static_cast<double>(cost.n);
  values[prefix + "host_work"] = 0;
  for (const auto& [name, value] : cost.variables) values[prefix + name] = static_cast<double>(value);
  for (const auto& [name, value] : cost.useful) values.try_emplace(prefix + name, static_cast<double>(value));
  for (const observers::Measure& measure : observers::measures()) {
    values[prefix + std::string(measure.name)] = static_cast<double>(cost.counts.*measure.field);
  }
}

Formula::Outcome evaluate(const course::Task& task, const Bound& bound, const course::Variables& values) {
  try {
    return bound.formula.evaluate(values);
  } catch (const std::invalid_argument& error) {
    throw InputError(fmt::format("the cases of {} do not fit its manifest: {}", task.id(), error.what()));
  }
}

std::optional<Formula::Outcome> outcome_of(const course::Task& task, const Bound& bound, const result::Cost& cost,
                                           const result::Cost* base) {
  if (bound.needs_usefulness() && (cost.useful.empty() || (base != nullptr && base->useful.empty())))
    return std::nullopt;
  course::Variables values;
  add_variables(values, "", cost);
  if (base != nullptr) add_variables(values, std::string(course::base_prefix), *base);
  return evaluate(task, bound, values);
}

/// Returns whether a bound is judged on a larger case of the same input, which gave each thread more elements.
bool is_superseded(const Bound& bound, const BoundedCase& test, std::span<const BoundedCase> cases) {
  return bound.items_per_thread > 0 && std::ranges::any_of(cases, [&](const BoundedCase& other) {
           return other.spec->input == test.spec->input && other.spec->op == test.spec->op &&
                  other.spec->n > test.spec->n;
         });
}

/// Returns null if the bound compares with no case, or that case was not run.
const result::Cost* cost_of_base(const Bound& bound, const BoundedCase& test, std::span<const BoundedCase> bases) {
  if (!bound.base) return nullptr;
  const auto base = std::ranges::find_if(
      bases, [&](const BoundedCase& other) { return is_base_of(*other.spec, *test.spec, *bound.base); });
  return base == bases.end() ? nullptr : base->cost;
}

std::string number(double value) {
  return value == std::floor(value) || value >= 1000 ? fmt::format("{:.0f}", value) : fmt::format("{:.2f}", value);
}

std::string violation_text(const Formula& formula, const Formula::Outcome& outcome) {
  const char* limit = "exactly";
  if (formula.relation() != "==") limit = formula.relation() == "<=" ? "at most" : "at least";
  const bool is_constant = formula.promised().find_first_not_of("0123456789.") == std::string::npos;
  return fmt::format("{} is {}, and must be {} {}{}", formula.counted(), number(outcome.counted), limit,
                     formula.promised(), is_constant ? "" : " = " + number(outcome.promised));
}

/// Starts the message with the first sentence of the rule's `why`, which says more than the numbers do.
observers::Finding rule_finding(const Bound& rule, const Formula::Outcome& outcome) {
  const std::size_t stop = rule.why.find(". ");
  if (stop == std::string::npos) {
    return {.kind = observers::Kind::rule, .message = violation_text(rule.formula, outcome), .advice = rule.why};
  }
  return {.kind = observers::Kind::rule,
          .message = fmt::format("{}: {}", rule.why.substr(0, stop), violation_text(rule.formula, outcome)),
          .advice = rule.why.substr(stop + 2)};
}

}  // namespace

bool needs_usefulness(const course::Task& task, const grading::Case& test) {
  const grading::Spec& spec = test.spec;
  return test.costs == grading::Costs::bounded && std::ranges::any_of(task.contract, [&](const Bound& bound) {
           if (!bound.needs_usefulness()) return false;
           if (bound.applies_to(spec.input, spec.op, spec.n)) return true;
           if (!bound.base || spec.input != bound.base->input.value_or(spec.input)) return false;
           const std::string& input = bound.inputs.empty() ? spec.input : bound.inputs.front();
           return bound.base->n ? spec.n == *bound.base->n : bound.applies_to(input, spec.op, spec.n);
         });
}

bool rules_need_all_counts(const course::Task& task) {
  const auto for_model = observers::measures().subspan(observers::plain_measures().size());
  return std::ranges::any_of(task.rules, [&](const Bound& rule) {
    return std::ranges::any_of(for_model, [&](const observers::Measure& measure) {
      return std::ranges::count(rule.formula.variables(), measure.name) > 0;
    });
  });
}

/// A base size must be smaller, and then m and the like may differ.
bool is_base_of(const grading::Spec& base, const grading::Spec& spec, const course::Base& wanted) {
  if (base.op != spec.op || base.n != wanted.n.value_or(spec.n)) return false;
  if (base.input != wanted.input.value_or(spec.input)) return false;
  return wanted.n ? base.n < spec.n : base.input != spec.input && base.parameters == spec.parameters;
}

std::optional<bool> keeps(const course::Task& task, const Bound& bound, const result::Cost& cost,
                          const result::Cost* base) {
  const std::optional<Formula::Outcome> outcome = outcome_of(task, bound, cost, base);
  return outcome ? std::optional(outcome->holds) : std::nullopt;
}

ContractVerdict check_contract(const course::Task& task, std::span<const BoundedCase> cases,
                               std::span<const BoundedCase> bases) {
  ContractVerdict verdict;
  const BoundedCase* unfollowed = nullptr;
  std::uint64_t clause = 0;
  for (const Bound& bound : task.contract) {
    result::Promise promise{.bound = bound.formula.text(), .clause = clause++};
    for (const BoundedCase& test : cases) {
      if (!bound.applies_to(test.spec->input, test.spec->op, test.spec->n) || is_superseded(bound, test, cases))
        continue;
      const result::Cost* base_cost = cost_of_base(bound, test, bases);
      if (bound.base && base_cost == nullptr) continue;
      const std::optional<Formula::Outcome> judged = outcome_of(task, bound, *test.cost, base_cost);
      if (!judged) {
        unfollowed = &test;
        continue;
      }
      const Formula::Outcome& outcome = *judged;
      if (!outcome.holds && promise.kept()) {
        verdict.findings.push_back({.kind = observers::Kind::contract,
                                    .message = violation_text(bound.formula, outcome),
                                    .advice = bound.why});
        verdict.case_names.push_back(test.cost->case_name);
      }
      promise.rows.push_back({test.cost->case_name, test.cost->n, outcome.counted, outcome.promised, outcome.holds});
    }
    if (!promise.rows.empty()) verdict.promises.push_back(std::move(promise));
  }
  // If a broken clause takes all the points, one that is undecided no longer matters.
  if (unfollowed != nullptr && (verdict.findings.empty() || task.points.is_split())) {
    verdict.findings.push_back(
        {.kind = observers::Kind::unsupported,
         .message = "the task makes too many values for the emulator to follow them to the outputs",
         .advice = "The answers are right. A person must look at whether it keeps its contract."});
    verdict.case_names.push_back(unfollowed->cost->case_name);
  }
  return verdict;
}

std::vector<observers::Finding> check_rules(const course::Task& task, const result::Cost& cost,
                                            std::uint64_t host_work) {
  course::Variables values;
  add_variables(values, "", cost);
  values["host_work"] = static_cast<double>(host_work);
  for (const Bound& rule : task.rules) {
    if (!rule.applies_to(cost.input, cost.op, cost.n)) continue;
    const Formula::Outcome outcome = evaluate(task, rule, values);
    if (outcome.holds) continue;
    // One finding is enough, because computing on the host breaks several rules at once.
    return {rule_finding(rule, outcome)};
  }
  return {};
}

std::vector<observers::Finding> check_libraries(const course::Task& task, const observers::Observation& observation) {
  std::vector<observers::Finding> findings;
  std::set<std::string> reported;
  for (const observers::LibraryUse& use : observation.libraries) {
    const std::optional<std::string> library = course::forbidden_library(use.file, task.libraries);
    if (!library || !reported.insert(*library).second) continue;
    findings.push_back(
        {.kind = observers::Kind::rule,
         .message = fmt::format("device code from {} ran, which this task does not allow",
                                use.file.substr(use.file.rfind("/" + *library + "/") + 1)),
         .locations = {use.used_at},
         .advice = "Writing that part is the exercise. Intrinsics, atomics and libcu++ are always allowed."});
  }
  return findings;
}

void require_cases_for_contract(const course::Task& task, std::span<const grading::Case> cases) {
  const auto is_bounded = [](const grading::Case& test) { return test.costs == grading::Costs::bounded; };
  for (const Bound& bound : task.contract) {
    const auto is_covered = [&](const grading::Case& test) {
      if (!is_bounded(test) || !bound.applies_to(test.spec.input, test.spec.op, test.spec.n)) return false;
      return !bound.base || std::ranges::any_of(cases, [&](const grading::Case& other) {
        return is_bounded(other) && is_base_of(other.spec, test.spec, *bound.base);
      });
    };
    if (std::ranges::none_of(cases, is_covered)) {
      throw InputError(fmt::format("{} has no bounded case for its contract's {}", task.id(), bound.text()));
    }
  }
}

}  // namespace spanlab::emulated
