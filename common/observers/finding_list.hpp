/// @file
/// Where checks put what they find.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "observers/finding.hpp"

namespace spanlab::observers {

class FindingList {
 public:
  /// Keeps the first of each fault.
  void add(Finding finding) {
    const auto repeats = [&](const Finding& known) { return same_fault(known, finding); };
    if (findings_.size() < max_findings && std::ranges::none_of(findings_, repeats)) {
      findings_.push_back(std::move(finding));
    }
  }

  /// Adds a further place to a finding that was added before.
  void add_location(const Finding& finding, Location place) {
    const auto known = std::ranges::find_if(findings_, [&](const Finding& each) {
      return each.message == finding.message && same_place(each.locations.at(0), finding.locations.at(0));
    });
    if (known != findings_.end()) known->locations.push_back(std::move(place));
  }

  [[nodiscard]] const std::vector<Finding>& all() const { return findings_; }
  [[nodiscard]] bool has_error() const {
    return std::ranges::count(findings_, Severity::error, &Finding::severity) > 0;
  }

 private:
  static constexpr std::size_t max_findings = 100;
  std::vector<Finding> findings_;
};

}  // namespace spanlab::observers
