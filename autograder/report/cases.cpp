#include "report/cases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/encoding.hpp"
#include "support/text.hpp"

namespace spanlab::report {

std::string time_text(std::optional<double> us) {
  constexpr double whole_from = 1000;
  constexpr double compact_from = 1e6;
  constexpr double least = 0.01;
  if (!us) return nothing;
  if (*us >= compact_from) return compact(*us);
  if (*us > 0 && *us < 1) return *us < least ? "<0.01" : fmt::format("{:.2f}", *us);
  return *us >= 0 && *us < whole_from ? fmt::format("{:.1f}", *us) : readable(*us);
}

std::string spread_text(const result::Timing& row) {
  return row.spread ? fmt::format("{:.1f}%", 100 * *row.spread) : nothing;
}

std::string spaced(std::string_view name) { return with_replaced(name, {{"_", " "}}); }

std::string share(const std::optional<double>& points, double most) {
  return fmt::format("{}/{}", points ? readable(*points) : "?", readable(most));
}

std::string points_of_clause(const result::Promise& promise) {
  if (!promise.points) return "";
  return fmt::format(" (points: {})", share(promise.kept() ? *promise.points : 0, *promise.points));
}

bool has_word(std::string_view formula, std::string_view word) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz_";
  while (!formula.empty()) {
    const std::size_t end = std::min(formula.find_first_not_of(letters), formula.size());
    if (formula.substr(0, end) == word) return true;
    formula.remove_prefix(std::min(end + 1, formula.size()));
  }
  return false;
}

std::string file_of(const result::TaskResult& task) { return task.id.substr(task.id.rfind('/') + 1) + ".cuh"; }

bool went_wrong(const result::TaskResult& task) {
  return task.status == result::Status::failed || task.status == result::Status::needs_review;
}

std::string remark_on(const result::TaskResult& task) {
  if (const result::Finding* error = first_error(task.findings)) {
    return spaced(name_of(error->kind)) + (error->case_name.empty() ? "" : " in " + error->case_name);
  }
  if (task.cases == 0) return "";
  if (task.status == result::Status::not_attempted) return "it calls not_attempted()";
  return fmt::format("{} case{}", task.cases_passed, task.cases_passed == 1 ? "" : "s");
}

std::string answer_status(const result::Answer& answer) {
  if (answer.is_withheld) return "verdict withheld";
  if (answer.status == result::Status::not_attempted && !answer.given.empty()) return "waits for its task";
  constexpr auto words = std::to_array<std::string_view>({"right", "wrong", "not answered", "needs review"});
  return std::string(words.at(static_cast<std::size_t>(answer.status)));
}

std::string remark_on(const result::Answer& answer) {
  constexpr std::size_t longest = 30;
  const std::string line = printable(before(answer.given, "\n"));
  return line.size() <= longest ? line : "";
}

Tone tone_of(result::Status status) {
  constexpr std::array tones{Tone::good, Tone::bad, Tone::plain, Tone::doubtful};
  return tones.at(static_cast<std::size_t>(status));
}

Tone tone_of(result::Severity severity) {
  constexpr std::array tones{Tone::bad, Tone::doubtful, Tone::strong};
  return tones.at(static_cast<std::size_t>(severity));
}

std::string speed_of(const result::TaskResult& task) {
  if (task.max_points.speed == 0) return "";
  if (!task.points.speed) return "not measured";
  return share(task.points.speed, task.max_points.speed) + (task.points.speed_is_predicted ? " predicted" : "");
}

std::size_t find_or_add(std::vector<std::string>& names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  names.push_back(name);
  return names.size() - 1;
}

}  // namespace spanlab::report
