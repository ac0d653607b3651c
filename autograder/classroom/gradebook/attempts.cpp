#include "classroom/gradebook/attempts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "classroom/roster/times.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace spanlab::gradebook {
namespace {

/// Checks whether the last attempt has the files of another, and a later time.
bool repeats_files_later(const store::Submission& submission) {
  const store::Attempt& last = submission.attempts.back();
  return std::ranges::any_of(submission.attempts, [&](const store::Attempt& it) {
    return it.hash() == last.hash() && it.stamp != last.stamp &&
           roster::time_in(it.stamp) < roster::time_in(last.stamp);
  });
}

/// Returns the tasks that the last attempt lacks and another one has.
std::vector<std::string> tasks_dropped(const store::Submission& submission) {
  std::vector<std::string> ids;
  for (const intake::File& file : submission.student().files) {
    if (file.outcome != intake::Outcome::missing && file.outcome != intake::Outcome::skeleton) continue;
    const auto has_it = [&](const store::Attempt& it) {
      const intake::File* const earlier = it.student.file(file.id);
      return earlier && earlier->outcome == intake::Outcome::found;
    };
    if (std::ranges::any_of(submission.attempts, has_it)) ids.push_back(file.id);
  }
  return ids;
}

}  // namespace

void remember_days_late(const Gradebook& book, store::History& history) {
  for (store::Submission& submission : history.submissions) {
    if (submission.is_left_out) continue;
    store::Attempt& newest = submission.attempts[&submission.newest() - submission.attempts.data()];
    newest.days_late.clear();
    for (const Person& person : people_of(book, submission.student())) {
      if (const std::optional<double> days = person.info.marks.days_late) newest.days_late[person.id] = *days;
    }
  }
}

void warn_of_attempts(const store::History& history, const policy::Policy& policy, Gradebook& book) {
  std::map<std::string, std::vector<std::string>> outdated;  // by the download that has their newest files
  std::vector<std::string> same_time;
  std::vector<std::string> same_files;
  for (const store::Submission& submission : history.submissions) {
    if (submission.is_left_out) continue;
    const store::Attempt& last = submission.attempts.back();
    const Person& person = people_of(book, last.student).front();
    if (submission.newest().hash() != last.hash()) {
      outdated[submission.newest().download].push_back(person.label());
      continue;
    }
    // With days late in the marks, the worksheet's time is not used.
    if (!person.info.marks.days_late) {
      if (last.is_time_doubtful) same_time.push_back(person.label());
      if (repeats_files_later(submission)) same_files.push_back(person.label());
    }
    if (const std::vector<std::string> dropped = tasks_dropped(submission);
        !dropped.empty() && !policy.keeps_best_attempt) {
      book.warnings.push_back(fmt::format(
          "{} handed in again without {}, so the earlier work on that no longer counts. To keep it, add the earlier "
          "files to the new ones, and grade those with --update.",
          person.label(), listed(dropped)));
    }
  }
  for (const auto& [download, names] : outdated) {
    book.warnings.push_back(fmt::format(
        "The files of {} are older than an attempt in the store, {}. To grade the newest files, run `spanlab grade {} "
        "--update` with this run's other options.",
        listed(names),
        policy.keeps_best_attempt ? "which still competes with them, and to which the marks' days late apply"
                                  : "so their resubmission does not count",
        shell_word(download)));
  }
  if (!same_time.empty()) {
    book.warnings.push_back(fmt::format(
        "The worksheet gives the new files of {} the same time as the earlier ones, so they may be later than it "
        "says. Download the worksheet again and grade those files with it, or give days late in the marks.",
        listed(same_time)));
  }
  if (!same_files.empty()) {
    book.warnings.push_back(fmt::format(
        "The worksheet has a later time for {}, but the files are the same as before. If the download is older than "
        "the worksheet, download it again. Otherwise they handed the same files in again, at that time.",
        listed(same_files)));
  }
}

}  // namespace spanlab::gradebook
