/// @file
/// The three cost models. docs/cost_model.md explains them.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/profile.hpp"
#include "model/workload.hpp"

namespace spanlab::model {

struct Term {
  std::string_view name;  ///< one of term_names()
  double us = 0;          ///< what it alone would take, summed over the steps
};

struct Prediction {
  double brent_us = 0;
  double queued_us = 0;
  double machine_us = 0;
  double low_us = 0;  ///< nine measured times in ten are meant to lie between this and `high_us`
  double high_us = 0;
  std::vector<Term> terms;  ///< all of them, in the order of term_names(). They overlap, so their sum is no time
  std::string_view binds;   ///< the term that sets the largest share of machine_us
  std::string_view advice;  ///< what a student can do about it
};

/// "memory traffic", "memory latency", "instruction issue", "shared memory", "starting blocks", "hottest address",
/// "critical path" and "launches".
std::span<const std::string_view> term_names();

Prediction predict(const Workload& workload, const Profile& profile);

}  // namespace spanlab::model
