#include "classroom/policy/policy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "classroom/intake/names.hpp"
#include "support/errors.hpp"
#include "support/suggest.hpp"
#include "support/text.hpp"

namespace spanlab::policy {
namespace {

using Days = std::chrono::duration<double, std::chrono::days::period>;
using Minutes = std::chrono::duration<double, std::chrono::minutes::period>;

bool is_called(const StudentInfo& student, const std::string& name) {
  const std::string wanted = intake::folded(trimmed(name));
  return !wanted.empty() &&
         std::ranges::any_of(student.names, [&](const std::string& own) { return intake::folded(own) == wanted; });
}

/// Returns the student's extension with the latest deadline, or null.
const Extension* extension_of(const Policy& policy, const StudentInfo& student) {
  const auto end_of = [&](const Extension& extension) {
    if (extension.until) return Days(extension.until->time_since_epoch());
    return extension.days ? Days(policy.late.due.value_or(Time()).time_since_epoch()) + Days(*extension.days)
                          : Days::max();
  };
  const Extension* longest = nullptr;
  for (const Extension& extension : policy.extensions) {
    if (is_called(student, extension.student) && (!longest || end_of(extension) > end_of(*longest)))
      longest = &extension;
  }
  return longest;
}

struct Lateness {
  bool late = false;
  std::optional<double> days;  ///< rounded up; nothing if the time is unknown
};

/// A marker counts the days from the class's deadline, so an extension still applies to them.
Lateness marked_lateness(const LatePenalty& rule, const Extension* extension, double days) {
  if (extension && extension->until && !rule.due) return {};
  if (extension) days -= extension->until ? Days(*extension->until - *rule.due).count() : *extension->days;
  return days > 0 ? Lateness{.late = true, .days = std::ceil(days)} : Lateness{};
}

Lateness lateness(const LatePenalty& rule, const Extension* extension, const StudentInfo& student) {
  if (extension && !extension->days && !extension->until) return {};
  if (student.marks.days_late) return marked_lateness(rule, extension, *student.marks.days_late);
  std::optional<Time> deadline = rule.due ? rule.due : student.deadline;
  if (extension && extension->until) deadline = extension->until;
  // Without a time of submission, nothing shows that the student missed an extended deadline.
  if (!deadline || !student.submitted) return {.late = student.marked_late && !extension};
  Days over = Days(*student.submitted - *deadline) - Days(extension ? extension->days.value_or(0) : 0);
  if (student.deadline) over = std::min(over, Days(*student.submitted - *student.deadline));
  if (over <= Minutes(rule.grace_minutes)) return {};
  return {.late = true, .days = std::ceil(over.count())};
}

void take_penalty(Grade& grade, const LatePenalty& rule, const Lateness& late) {
  const bool by_day = rule.percent_per_day && (late.days || !rule.percent);
  const double percent =
      std::min(rule.max_percent, by_day ? *rule.percent_per_day * late.days.value_or(1) : rule.percent.value_or(0));
  if (percent == 0) return;
  std::string how_late = by_day ? "Late by an unknown time, counted as one day" : "Late";
  if (late.days) how_late = fmt::format("Late by {:g} {}", *late.days, *late.days == 1 ? "day" : "days");
  grade.notes.push_back(fmt::format("{}: {:g}% of the points earned is taken off.", how_late, percent));
  if (!grade.total) return;
  grade.penalty = *grade.total * percent / 100;
  *grade.total -= grade.penalty;
}

void add_marks(Grade& grade, const Policy& policy, const StudentInfo& student) {
  for (const MarkColumn& column : policy.marks) {
    grade.max_total += column.maximum.value_or(0);
    const auto mark = student.marks.points.find(column.title);
    if (mark == student.marks.points.end()) {
      grade.is_unmarked |= column.maximum && student.awaits_marks;
    } else if (grade.total) {
      *grade.total += mark->second;
    }
  }
  if (grade.is_unmarked) grade.total.reset();
  if (grade.total && *grade.total < 0) grade.total = 0;  // Moodle would skip a negative grade
}

std::string with_reason(const std::string& what, const std::string& reason) {
  if (reason.empty()) return what + ".";
  return fmt::format("{}: {}{}", what, reason, reason.ends_with('.') ? "" : ".");
}

const Override* override_for(const Policy& policy, const StudentInfo& student, const std::string& item) {
  const auto found = std::ranges::find_if(policy.overrides, [&](const Override& change) {
    return change.item == item && is_called(student, change.student);
  });
  return found == policy.overrides.end() ? nullptr : &*found;
}

}  // namespace

void check_names(const Policy& policy, const std::vector<StudentInfo>& students,
                 const std::vector<std::string>& items) {
  roster::Directory directory;
  for (std::size_t at = 0; at < students.size(); ++at) directory.add(at, students[at].names);
  for (const Extension& extension : policy.extensions) std::ignore = directory.find(extension.student, extension.place);
  std::map<std::pair<std::size_t, std::string>, std::string> places;
  for (const Override& change : policy.overrides) {
    const std::size_t student = directory.find(change.student, change.place);
    if (!change.item.empty() && std::ranges::count(items, change.item) == 0) {
      throw InputError(fmt::format("{}: there is no task or question `{}`. {}", change.place, change.item,
                                   suggestion(change.item, items)));
    }
    const auto [first, is_new] = places.emplace(std::pair(student, change.item), change.place);
    if (!is_new) {
      throw InputError(fmt::format("{}: {} of `{}` is already overridden at {}", change.place,
                                   change.item.empty() ? "the total" : change.item, change.student, first->second));
    }
  }
}

std::vector<std::string> rules_of(const Policy& policy) {
  std::vector<std::string> rules;
  if (policy.late.percent || policy.late.percent_per_day) rules.emplace_back("a late penalty");
  if (policy.speed_from_prediction) rules.emplace_back("speed points from predictions");
  if (policy.keeps_best_attempt) rules.emplace_back("keeping the best attempt");
  for (const MarkColumn& column : policy.marks) {
    if (column.maximum) rules.push_back(fmt::format("a maximum for `{}`", column.title));
  }
  for (const Extension& extension : policy.extensions) rules.push_back("an extension for " + extension.student);
  for (const Override& change : policy.overrides) {
    rules.push_back(
        fmt::format("an override of {} for {}", change.item.empty() ? "the total" : change.item, change.student));
  }
  return rules;
}

Grade apply(const Policy& policy, const StudentInfo& student, const result::Result& result, bool speed_counts) {
  Grade grade{.total = 0.0};
  for (const result::TaskResult& task : result.tasks) {
    const double undecided_speed = speed_counts && !task.points.speed ? task.max_points.speed : 0;
    grade.items.push_back({task.id, task.score(), task.max_score() + undecided_speed});
  }
  for (const result::Answer& answer : result.answers) grade.items.push_back({answer.id, answer.score(), answer.points});
  for (Item& item : grade.items) {
    if (const Override* change = override_for(policy, student, item.id)) {
      if (item.score && *item.score > change->points) grade.lowered.push_back({*change, *item.score});
      item.score = change->points;
      item.overridden = grade.overridden = true;
      grade.notes.push_back(with_reason(
          fmt::format("{} is set to {:g} of {:g}", item.id, change->points, item.max_score), change->reason));
    }
    grade.total = grade.total && item.score ? std::optional(*grade.total + *item.score) : std::nullopt;
    grade.max_total += item.max_score;
  }
  grade.is_set_whole = grade.overridden && std::ranges::all_of(grade.items, &Item::overridden);
  add_marks(grade, policy, student);

  const Extension* const extension = extension_of(policy, student);
  const Lateness late = lateness(policy.late, extension, student);
  grade.late = late.late;
  // An extension's reason is often private, and a group's members all read these notes.
  if (extension) grade.notes.emplace_back("An extension applies.");
  if (const Override* change = override_for(policy, student, "")) {
    Grade earned = grade;
    if (late.late) take_penalty(earned, policy.late, late);
    if (earned.total && *earned.total > change->points) grade.lowered.push_back({*change, *earned.total});
    grade.total = change->points;
    grade.is_unmarked = false;
    grade.overridden = grade.is_set_whole = true;
    grade.notes.push_back(
        with_reason(fmt::format("The total is set to {:g} of {:g}", change->points, grade.max_total), change->reason));
  } else if (late.late) {
    take_penalty(grade, policy.late, late);
  }
  return grade;
}

}  // namespace spanlab::policy
