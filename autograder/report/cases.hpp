/// @file
/// Puts cases, sizes and times into words, for every kind of output.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/text.hpp"
#include "result/result.hpp"
#include "support/case_name.hpp"
#include "support/format.hpp"

namespace spanlab::report {

/// A cell that has no value shows this.
constexpr const char* nothing = "-";

/// This note goes with a measured row that is not `held`.
constexpr const char* unheld_note =
    "the call waits for the GPU or allocates, so its time and its peers' include the host's";

/// Returns the microseconds without their unit.
std::string time_text(std::optional<double> us);
std::string spread_text(const result::Timing& row);
/// Turns "needs_review" into "needs review".
std::string spaced(std::string_view name);
/// Returns "2/4", or "?/4" while the points are undecided.
std::string share(const std::optional<double>& points, double most);
/// Returns what follows a clause that has points of its own: " (points: 0/1)".
std::string points_of_clause(const result::Promise& promise);

bool has_word(std::string_view formula, std::string_view word);

/// Returns the name of the task's file, as its findings give it.
std::string file_of(const result::TaskResult& task);
/// Returns whether it failed or needs review.
bool went_wrong(const result::TaskResult& task);
/// Returns the task's first error, or how many cases it passed.
std::string remark_on(const result::TaskResult& task);
/// Returns "right", "wrong", "not answered", "waits for its task" or "needs review".
std::string answer_status(const result::Answer& answer);
/// Returns the first line of the given answer, if it is short.
std::string remark_on(const result::Answer& answer);
Tone tone_of(result::Status status);
Tone tone_of(result::Severity severity);
/// Returns the speed points as text, or nothing for a task that has none.
std::string speed_of(const result::TaskResult& task);

template <class T>
auto by_series(const std::vector<T>& items) {
  return group_by(items, [](const T& item) { return CaseName::parse(item.case_name).series(); });
}

/// Appends `name` unless it is there, and returns its index.
std::size_t find_or_add(std::vector<std::string>& names, const std::string& name);

}  // namespace spanlab::report
