/// @file
/// Checks counts against a task's contract and rules.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spanlab/grading.hpp>

#include "course/assignment.hpp"
#include "observers/observation.hpp"
#include "result/result.hpp"

namespace spanlab::emulated {

/// A case whose counts must meet the contract.
struct BoundedCase {
  const grading::Spec* spec = nullptr;
  const result::Cost* cost = nullptr;
};

struct ContractVerdict {
  std::vector<result::Promise> promises;     ///< one for each clause that applied to a case
  std::vector<observers::Finding> findings;  ///< one for each that was broken, or that it could not be decided
  std::vector<std::string> case_names;       ///< of each finding: the smallest case that breaks it
};

/// Returns whether a clause of the contract needs to know what reaches the outputs in this case.
bool needs_usefulness(const course::Task& task, const grading::Case& test);
/// Returns whether a rule uses one of the counts that are made for the machine model.
bool rules_need_all_counts(const course::Task& task);

/// Returns whether `base` is the case that a bound compares `spec` with.
bool is_base_of(const grading::Spec& base, const grading::Spec& spec, const course::Base& wanted);
/// Returns whether one case keeps a bound, or nothing if the run was too long to find what reaches the outputs.
std::optional<bool> keeps(const course::Task& task, const course::Bound& bound, const result::Cost& cost,
                          const result::Cost* base);

/// Checks `cases`, which rise in size. Throws InputError if a formula needs a variable that a case does not give.
/// A clause that compares two cases finds the other one among `bases`.
ContractVerdict check_contract(const course::Task& task, std::span<const BoundedCase> cases,
                               std::span<const BoundedCase> bases);
/// Checks the manifest's rules on one case that gave the right answer. It throws like check_contract().
std::vector<observers::Finding> check_rules(const course::Task& task, const result::Cost& cost,
                                            std::uint64_t host_work);

/// Returns a finding for each forbidden library whose device code ran.
std::vector<observers::Finding> check_libraries(const course::Task& task, const observers::Observation& observation);

/// Throws InputError if a clause applies to none of the cases, and so could never be broken.
void require_cases_for_contract(const course::Task& task, std::span<const grading::Case> cases);

}  // namespace spanlab::emulated
