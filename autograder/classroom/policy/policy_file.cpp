#include <fmt/core.h>

#include "classroom/policy/policy.hpp"
#include "classroom/roster/times.hpp"
#include "course/table_reader.hpp"
#include "support/text.hpp"

namespace spanlab::policy {
namespace {

using course::TableReader;

constexpr std::uint64_t current_format = 1;
constexpr double most_days = 3650;

std::optional<Time> time_at(const TableReader& table, std::string_view key) {
  if (!table.has(key)) return std::nullopt;
  const std::optional<Time> time = roster::time_in(table.literal(key));
  if (!time) {
    table.fail(
        key,
        fmt::format(
            "`{}` must be a time such as 2026-03-01T23:59:00, on the clock that your platform shows and without a zone",
            key));
  }
  return time;
}

std::optional<double> number_up_to(const TableReader& table, std::string_view key, double most) {
  if (!table.has(key)) return std::nullopt;
  const double number = table.number(key);
  if (number > most) table.fail(key, fmt::format("`{}` must be a number from 0 to {}", key, most));
  return number;
}

LatePenalty late_penalty(const TableReader& table) {
  table.allow_only({"due", "percent", "percent_per_day", "max_percent", "grace_minutes"});
  return {.due = time_at(table, "due"),
          .percent = number_up_to(table, "percent", 100),
          .percent_per_day = number_up_to(table, "percent_per_day", 100),
          .max_percent = number_up_to(table, "max_percent", 100).value_or(100),
          .grace_minutes = table.number("grace_minutes", 0)};
}

std::vector<MarkColumn> mark_columns(const TableReader& table) {
  std::vector<MarkColumn> columns;
  for (const std::string& title : table.keys()) {
    if (const std::string objection = objection_to_title(title); !objection.empty()) table.fail(title, objection);
    columns.push_back({title, table.number(title)});
  }
  return columns;
}

Extension extension(const TableReader& table) {
  table.allow_only({"student", "days", "until", "reason"});
  if (table.has("days") && table.has("until")) table.fail("until", "an extension takes `days` or `until`, not both");
  return {table.literal("student"), number_up_to(table, "days", most_days), time_at(table, "until"),
          table.text("reason", ""), table.place()};
}

Override override_of(const TableReader& table) {
  table.allow_only({"student", "task", "points", "total", "reason"});
  if (table.has("total") == (table.has("task") || table.has("points"))) {
    table.fail("total", "an override takes `task` and `points`, or else `total`");
  }
  Override change{.student = table.literal("student"), .reason = table.text("reason"), .place = table.place()};
  if (trimmed(change.reason).empty()) table.fail("reason", "`reason` must say why: the student will read it");
  if (!table.has("total")) change.item = table.text("task");
  if (!table.has("total") && change.item.empty()) table.fail("task", "`task` must be an ID such as \"scan/blelloch\"");
  change.points = table.number(table.has("total") ? "total" : "points");
  return change;
}

}  // namespace

Policy read_policy(const std::filesystem::path& file) {
  const TableReader top(file);
  if (top.whole_number("format", current_format) != current_format) {
    top.fail("format", fmt::format("this version of spanlab reads `format = {}`", current_format));
  }
  top.allow_only({"format", "speed_from_prediction", "keep_attempt", "marks", "late", "extension", "override"});
  Policy policy{.speed_from_prediction = top.flag("speed_from_prediction", false)};
  const std::string kept = top.text("keep_attempt", "latest");
  if (kept != "latest" && kept != "best") top.fail("keep_attempt", R"(`keep_attempt` must be "latest" or "best")");
  policy.keeps_best_attempt = kept == "best";
  if (top.has("marks")) policy.marks = mark_columns(top.table("marks"));
  if (top.has("late")) policy.late = late_penalty(top.table("late"));
  for (const TableReader& table : top.tables("extension")) policy.extensions.push_back(extension(table));
  for (const TableReader& table : top.tables("override")) policy.overrides.push_back(override_of(table));
  return policy;
}

}  // namespace spanlab::policy
