/// @file
/// Turns a submission's stored results into its people's grades. It runs nothing and writes nothing.
#pragma once

#include "classroom/gradebook/people.hpp"

namespace spanlab::gradebook {

struct Scored {
  const store::Attempt* attempt = nullptr;  ///< null for those who handed in nothing
  pipeline::Conclusion conclusion;
  std::vector<policy::Grade> grades;  ///< one for each person
  std::optional<double> merit;        ///< what attempts are compared by; nothing if it needs review
};

/// Any number of threads may use it. Its arguments must outlive it.
class Scorer {
 public:
  Scorer(const Class& setup, const store::Outcome& outcome, const store::Store& store)
      : setup_(&setup), outcome_(&outcome), records_(store.folder()) {}

  /// Of several attempts, it takes the one with the highest total after any penalty, and of equals the latest.
  [[nodiscard]] Scored score(const store::Submission& submission, std::span<const Person> people) const;
  [[nodiscard]] Scored score_nothing(std::span<const Person> people) const { return score(nullptr, people, true); }

 private:
  [[nodiscard]] Scored score(const store::Attempt* attempt, std::span<const Person> people, bool is_latest) const;

  const Class* setup_;
  const store::Outcome* outcome_;
  pipeline::Records records_;
};

}  // namespace spanlab::gradebook
