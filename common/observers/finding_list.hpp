/// @file
/// Where checks put what they find.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "emulator/context.hpp"
#include "observers/finding.hpp"

namespace spanlab::observers {

/// Who made one of the two accesses of a race.
struct RaceSide {
  std::uint32_t serial = 0;  ///< of the launch, copy or fill
  std::uint64_t block = 0;
  std::uint32_t thread = 0;
  emulator::Site site;  ///< has no context for a copy or a fill
};

class FindingList {
 public:
  /// If set, it hears of each finding that is kept.
  std::function<void(const Finding&, std::span<const RaceSide>)> listener;

  /// Keeps the first of each fault.
  void add(Finding finding, std::span<const RaceSide> sides = {}) {
    const auto repeats = [&](const Finding& known) { return same_fault(known, finding); };
    if (findings_.size() < max_findings && std::ranges::none_of(findings_, repeats)) {
      if (listener) listener(finding, sides);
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
