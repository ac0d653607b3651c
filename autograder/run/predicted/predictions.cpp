#include "run/predicted/predictions.hpp"

#include <algorithm>

#include "run/emulated/cases.hpp"

namespace spanlab::predicted {
namespace {

namespace fs = std::filesystem;

/// Prefers the user's own profile, which `calibrate` leaves in the working folder, to a shipped one.
std::optional<model::Profile> profile_for(const std::string& gpu, const fs::path& shipped) {
  const fs::path calibrated = model::profile_name_for(gpu) + ".toml";
  if (std::error_code ignored; fs::is_regular_file(calibrated, ignored)) {
    if (model::Profile profile = model::load_profile(calibrated); profile.gpu == gpu) return profile;
  }
  return model::profile_of_gpu(gpu, shipped);
}

/// Returns every size even if the sweep asks for the largest only, since more sizes cost little.
std::vector<course::BenchPoint> points_of(const emulated::Submission& submission, const course::Sweep& sweep) {
  std::vector<course::BenchPoint> points =
      course::plan_points(*submission.assignment, *submission.task, {.only_size = sweep.only_size, .seed = sweep.seed});
  if (sweep.sizes == course::Sweep::Sizes::largest) {
    std::erase_if(points, [](const course::BenchPoint& point) {
      return !point.bench->operators.empty() && point.spec.op != point.bench->operators.front();
    });
  }
  return points;
}

}  // namespace

model::Profile choose_profile(const std::string& name_or_path, const std::optional<std::string>& gpu) {
  const fs::path shipped = build::find_kit().share() / "profiles";
  try {
    if (!name_or_path.empty()) return model::find_profile(name_or_path, shipped);
    if (std::optional<model::Profile> own = gpu ? profile_for(*gpu, shipped) : std::nullopt) return *own;
    return model::find_profile(model::default_profile, shipped);
  } catch (const model::ProfileError& error) {
    throw InputError(error.what());
  }
}

std::vector<result::Timing> predict_rows(const build::Builder& builder, const emulated::Submission& submission,
                                         const course::Sweep& sweep, const Options& options,
                                         std::vector<result::Timing> rows) {
  const std::vector<course::BenchPoint> points = points_of(submission, sweep);
  if (rows.empty()) std::ranges::transform(points, std::back_inserter(rows), emulated::untimed);

  // A row that a GPU made may be of any size, so its spec is read from its name.
  std::vector<grading::Spec> specs;
  std::vector<result::Timing*> planned;
  for (result::Timing& row : rows) {
    for (const course::BenchPoint& point : points) {
      std::optional<grading::Spec> spec = course::spec_named(row.case_name, point.spec);
      if (!spec) continue;
      specs.push_back(*std::move(spec));
      planned.push_back(&row);
      break;
    }
  }
  std::vector<Forecast> forecasts = forecast(builder, submission, specs, options);
  for (std::size_t i = 0; i < planned.size(); ++i) {
    planned[i]->prediction = std::move(forecasts[i].prediction);
    planned[i]->no_prediction = std::move(forecasts[i].no_prediction);
    if (planned[i]->prediction) planned[i]->predicted_us = planned[i]->prediction->machine_us;
  }
  return rows;
}

}  // namespace spanlab::predicted
