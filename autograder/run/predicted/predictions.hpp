/// @file
/// Chooses the profile for predictions, and fills a result's rows with them.
#pragma once

#include "course/plan.hpp"
#include "run/predicted/forecast.hpp"

namespace spanlab::predicted {

/// Returns the profile that `--profile` names. If it names none, that is the shipped or calibrated profile of `gpu`, or
/// else the default. Throws InputError.
model::Profile choose_profile(const std::string& name_or_path, const std::optional<std::string>& gpu = std::nullopt);

/// Returns `rows` with their predictions. If none is given, it makes a row for each input and size, with every operator
/// or, for Sizes::largest, the first. The submission must have given right answers.
std::vector<result::Timing> predict_rows(const build::Builder& builder, const emulated::Submission& submission,
                                         const course::Sweep& sweep, const Options& options,
                                         std::vector<result::Timing> rows = {});

}  // namespace spanlab::predicted
