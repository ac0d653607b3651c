#include "classroom/gradebook/download.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "classroom/store/merge.hpp"
#include "grading/questions/questions.hpp"
#include "support/files.hpp"

namespace spanlab::gradebook {
namespace {

namespace fs = std::filesystem;

/// Counts, for each assignment, the students who have one of its files with this outcome.
std::map<std::string, std::size_t> students_with(intake::Outcome outcome, const intake::Download& download) {
  std::map<std::string, std::size_t> counts;
  for (const intake::Student& student : download.students) {
    std::set<std::string> assignments;
    for (const intake::File& file : student.files) {
      if (file.outcome == outcome && student.refusal.empty()) assignments.insert(file.id.substr(0, file.id.find('/')));
    }
    for (const std::string& assignment : assignments) ++counts[assignment];
  }
  return counts;
}

/// Finds the assignments that anyone worked on. Skeletons and doubtful files count only if nobody has real work.
std::vector<std::string> assignments_handed_in(const course::Course& course, const fs::path& submissions,
                                               const store::Store& store, Gradebook& book) {
  const TempFolder folder(store.scratch());
  const intake::Download all =
      intake::collect(submissions, intake::request_for(course, course.select({})), folder.path());
  std::map<std::string, std::size_t> counts = students_with(intake::Outcome::found, all);
  if (counts.empty()) counts = students_with(intake::Outcome::skeleton, all);
  if (counts.empty()) counts = students_with(intake::Outcome::needs_review, all);
  if (counts.empty()) {
    throw InputError(fmt::format(
        "no task's file could be taken from {}, which was read as {}. Name the assignment, to see why for each student",
        submissions.string(), all.description));
  }
  std::vector<std::string> ids;
  for (const course::Assignment& assignment : course.assignments) {
    const auto count = counts.find(assignment.name);
    if (count == counts.end()) continue;
    ids.push_back(assignment.name);
    if (counts.size() == 1 || 2 * count->second >= all.students.size()) continue;
    book.warnings.push_back(fmt::format(
        "Only {} of {} handed in any of {}, yet it counts in every total. If it should not, name the IDs to grade.",
        count->second, all.students.size(), assignment.name));
  }
  return ids;
}

/// Adds the tasks that the questions ask about, since answers are graded against the student's own code.
std::vector<course::Selected> tasks_to_collect(const course::Course& course, const course::Scope& scope) {
  std::vector<std::string> ids;
  ids.reserve(scope.tasks.size());
  for (const course::Selected& selected : scope.tasks) ids.push_back(selected.task->id());
  for (const course::Assignment* assignment : scope.questions) {
    for (const course::Selected& selected : questions::tasks_behind(*assignment)) ids.push_back(selected.task->id());
  }
  return course.select(ids);
}

/// Returns the IDs to grade. An update takes the last run's, since the files of other tasks were not kept.
std::vector<std::string> ids_to_update(const course::Course& course, const Request& request,
                                       const store::History& history) {
  if (history.submissions.empty()) {
    throw InputError(fmt::format("--update: {} holds no graded class. Grade the whole download first, without --update",
                                 request.options.out));
  }
  const auto items_of = [&](const std::vector<std::string>& ids) {
    const course::Scope scope = course.scope(ids);
    std::vector<const course::Task*> tasks;
    std::ranges::transform(scope.tasks, std::back_inserter(tasks), &course::Selected::task);
    return std::pair(tasks, scope.questions);
  };
  if (request.ids.empty()) return history.ids;
  if (items_of(request.ids) == items_of(history.ids)) return request.ids;
  throw InputError(fmt::format("--update: {} holds the grades of {}. Name the same IDs, or none", request.options.out,
                               fmt::join(history.ids, " ")));
}

/// Checks that the attempt's files are in the store, and that they were searched for all that is graded now.
bool is_complete(const store::Attempt& attempt, const intake::Request& wanted) {
  return fs::is_directory(attempt.student.folder) &&
         std::ranges::all_of(wanted.files, [&](const intake::WantedFile& file) {
           return !file.taken ||
                  std::ranges::count(attempt.student.files, file.assignment + "/" + file.name, &intake::File::path) > 0;
         });
}

/// Gives the class the submissions that are graded, each with the attempts that the policy lets count.
void take_submissions(const store::History& history, const intake::Request& wanted, Class& setup) {
  for (store::Submission submission : history.submissions) {
    if (submission.is_left_out) continue;
    std::vector<store::Attempt>& attempts = submission.attempts;
    if (!is_complete(attempts.back(), wanted)) {
      throw InputError(fmt::format(
          "--update: the store lacks some of the files of {}. Grade the whole download again, without --update",
          submission.student().id));
    }
    if (!setup.policy.keeps_best_attempt) attempts.erase(attempts.begin(), attempts.end() - 1);
    std::ranges::stable_sort(attempts, {}, &store::Attempt::number);
    std::erase_if(attempts, [&](const store::Attempt& attempt) { return !is_complete(attempt, wanted); });
    setup.submissions.push_back(std::move(submission));
  }
}

/// Warns of those whom the last run graded and this download lacks. If the roster still has them, their reports stay.
void set_aside_absent(const store::History& history, const std::set<std::string>& graded_before, Class& setup,
                      Gradebook& book) {
  constexpr std::size_t most_listed = 8;
  std::vector<intake::Student> absent;
  std::vector<std::string> newly;
  for (const store::Submission& submission : history.submissions) {
    if (!submission.is_left_out) continue;
    absent.push_back(submission.student());
    if (graded_before.contains(absent.back().id)) newly.push_back(absent.back().id);
  }
  if (setup.roster) {
    const roster::Matching matching = roster::match(*setup.roster, absent);
    for (std::size_t i = 0; i < absent.size(); ++i) {
      if (!matching.entries_of[i].empty()) setup.set_aside.push_back(absent[i].id);
    }
  }
  if (newly.empty()) return;
  book.warnings.push_back(fmt::format(
      "This download lacks {} of the last run's submissions ({}{}), which now have no grade here. If it holds only "
      "resubmissions, run the same command with --update, which brings them back.",
      newly.size(), fmt::join(std::span(newly).first(std::min(newly.size(), most_listed)), ", "),
      newly.size() > most_listed ? ", ..." : ""));
}

}  // namespace

std::vector<std::string> ids_to_grade(const course::Course& course, const Request& request,
                                      const store::History& history, Gradebook& book) {
  if (request.update) return ids_to_update(course, request, history);
  if (!request.ids.empty()) return request.ids;
  return assignments_handed_in(course, request.options.submissions, store::Store(book.out), book);
}

void add_download(const Request& request, const store::Store& store, store::History& history, Class& setup,
                  Gradebook& book, pipeline::Log& log) {
  const fs::path submissions = fs::weakly_canonical(fs::absolute(request.options.submissions));
  intake::Request wanted = intake::request_for(*setup.course, tasks_to_collect(*setup.course, setup.scope));
  wanted.keeps_other_files = true;
  wanted.handed_out = {setup.course->folder, build::find_kit().share() / "source"};
  const TempFolder incoming(store.scratch());
  intake::Download download = intake::collect(submissions, wanted, incoming.path());
  book.source = request.update ? "earlier runs and " + download.description : download.description;
  book.notes.insert(book.notes.end(), download.notes.begin(), download.notes.end());
  log.say(fmt::format("{} is {}, with {} submission{}.", submissions.string(), download.description,
                      download.students.size(), download.students.size() == 1 ? "" : "s"));

  std::vector<store::Attempt> attempts;
  attempts.reserve(download.students.size());
  for (intake::Student& student : download.students) {
    attempts.push_back(keep_attempt(store, std::move(student), request.options.seed.value()));
    attempts.back().download = request.options.submissions;
  }
  std::set<std::string> graded_before;
  for (const store::Submission& submission : history.submissions) {
    if (!submission.is_left_out) graded_before.insert(submission.student().id);
  }
  merge(history.submissions, std::move(attempts), setup.roster ? &*setup.roster : nullptr,
        request.update ? store::Merge::update : store::Merge::whole_class);
  take_submissions(history, wanted, setup);
  set_aside_absent(history, graded_before, setup, book);
}

}  // namespace spanlab::gradebook
