/// @file
/// `spanlab verify`: checks that a course is fit to hand out. docs/verify.md says what each part asserts.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "authoring/item.hpp"
#include "report/text.hpp"

namespace spanlab::authoring {

struct VerifyRequest {
  std::vector<std::string> ids;
  std::vector<std::string> only;  ///< names of items, their leading parts, or shell patterns; empty for all
  std::vector<std::string> skip;
  std::string mutants = "12";  ///< how many, or "all"
  std::uint64_t seed = 1;
  std::uint64_t jobs = 0;  ///< 0 for one on each processor
  bool refresh = false;
  bool strict = false;
};

struct Verification {
  struct Entry {
    std::string name;
    Outcome outcome;
  };
  std::filesystem::path course;
  std::uint64_t seed = 1;
  std::vector<Entry> entries;
  std::size_t mutants_left_out = 0;  ///< of the sample

  [[nodiscard]] Verdict verdict() const;
};

/// Returns the names of the items that verify() would run. Both throw InputError for a mistake in the request.
std::vector<std::string> item_names(const course::Course& course, const VerifyRequest& request);

/// Runs the items, and prints a line for each on standard error as it ends.
Verification verify(const course::Course& course, const VerifyRequest& request);

std::string_view name_of(Verdict verdict);

/// Returns the notes and the failures, a table of the parts, and a last line that says whether the course is fit.
std::string render(const Verification& verification, const report::Style& style);

/// docs/verify.md has the fields.
std::string to_json(const Verification& verification);

}  // namespace spanlab::authoring
