#include "grading/records.hpp"

#include <algorithm>
#include <array>

#include "result/json.hpp"
#include "support/encoding.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace spanlab::pipeline {
namespace {

namespace fs = std::filesystem;

/// The endings of a failure's file, in the order of JobFailure::Reason, and then that of a result's.
constexpr auto endings = std::to_array<std::string_view>({".failed", ".fault", ".no_gpu", ".json"});

}  // namespace

JobFailure JobFailure::from(const std::exception& error) {
  const std::optional<MachineFault> fault = machine_fault_in(error);
  return fault ? JobFailure{Reason::machine, fault->what()} : JobFailure{Reason::kit, error.what()};
}

std::string JobFailure::text() const {
  constexpr auto openings = std::to_array<const char*>({"the kit failed: ", "the machine failed: ", ""});
  return openings.at(static_cast<std::size_t>(reason)) + message;
}

fs::path Records::file(const std::string& key, std::string_view ending) const {
  return folder_ / "units" / (key + std::string(ending));
}

std::optional<result::Result> Records::find(const std::string& key) const {
  if (folder_.empty()) {
    const std::scoped_lock lock(guard_);
    return results_.contains(key) ? std::optional(results_.at(key)) : std::nullopt;
  }
  if (!fs::exists(file(key, endings.back()))) return std::nullopt;
  try {
    result::Result result = result::from_json(read_file(file(key, endings.back())));
    if (result.tasks.empty() && result.answers.empty()) return std::nullopt;
    return result;
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

std::optional<JobFailure> Records::failure(const std::string& key) const {
  if (folder_.empty()) {
    const std::scoped_lock lock(guard_);
    return failures_.contains(key) ? std::optional(failures_.at(key)) : std::nullopt;
  }
  for (std::size_t i = 0; i + 1 < endings.size(); ++i) {
    if (const auto text = read_text(file(key, endings[i])))
      return JobFailure{static_cast<JobFailure::Reason>(i), *text};
  }
  return std::nullopt;
}

bool Records::has(const std::string& key) const {
  const std::scoped_lock lock(guard_);
  if (folder_.empty()) return results_.contains(key) || failures_.contains(key);
  return std::ranges::any_of(endings, [&](std::string_view ending) { return fs::exists(file(key, ending)); });
}

void Records::save(const std::string& key, const result::Result& result) {
  const std::scoped_lock lock(guard_);
  if (folder_.empty()) {
    results_[key] = result;
  } else {
    replace_file(file(key, endings.back()), result::to_json(result), folder_ / "scratch");
  }
}

void Records::save(const std::string& key, const JobFailure& failure) {
  const std::scoped_lock lock(guard_);
  if (folder_.empty()) {
    failures_[key] = failure;
  } else {
    replace_file(file(key, endings.at(static_cast<std::size_t>(failure.reason))), failure.message, folder_ / "scratch");
  }
}

void Records::forget(const std::string& key) {
  const std::scoped_lock lock(guard_);
  results_.erase(key);
  failures_.erase(key);
  if (folder_.empty()) return;
  for (const std::string_view ending : endings) fs::remove(file(key, ending));
}

}  // namespace spanlab::pipeline
