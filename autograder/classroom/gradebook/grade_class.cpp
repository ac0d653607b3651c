#include "classroom/gradebook/grade_class.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "classroom/gradebook/outputs.hpp"
#include "grading/questions/questions.hpp"
#include "support/files.hpp"

namespace spanlab::gradebook {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> names_written(const store::Store& store) {
  return {files::grades,  files::upload,  files::class_page, files::feedback,
          files::results, files::reports, files::log,        store.sources().filename()};
}

/// Throws InputError if an output lies among the submissions, or if an input would be overwritten.
void require_separate_paths(const Request& request, const store::Store& store) {
  const fs::path submissions = fs::weakly_canonical(fs::absolute(request.options.submissions));
  if (!fs::exists(submissions)) throw InputError(fmt::format("there is no {}", submissions.string()));
  if (is_within(store.out(), submissions)) {
    throw InputError(
        fmt::format("--out {} lies among the submissions, where it would pass for a student's", store.out().string()));
  }
  for (const fs::path& input : {submissions, fs::path(request.roster), fs::path(request.policy)}) {
    for (const std::string& name : names_written(store)) {
      if (input.empty() || !is_within(fs::weakly_canonical(fs::absolute(input)), store.out() / name)) continue;
      throw InputError(
          fmt::format("`grade` writes {}, so it cannot also read it. Give it a copy", (store.out() / name).string()));
    }
  }
}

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

/// Checks the policy's names against the whole course, since it may name a task that is not being graded now.
void check_policy(const course::Course& course, const policy::Policy& policy, const Gradebook& book) {
  std::vector<policy::StudentInfo> infos;
  infos.reserve(book.people.size());
  for (const Person& person : book.people) infos.push_back(person.info);
  std::vector<std::string> items;
  for (const course::Assignment& assignment : course.assignments) {
    for (const course::Task& task : assignment.tasks) items.push_back(task.id());
    for (const course::Question& question : assignment.questions)
      items.push_back(assignment.name + "/" + question.name);
  }
  policy::check_names(policy, infos, items);
}

/// Reads and checks all that it can before anything is written to --out.
Class read_class(const course::Course& course, const Request& request) {
  Class setup{.course = &course, .scope = course.scope(request.ids)};
  if (!request.policy.empty()) setup.policy = policy::read_policy(request.policy);
  if (!request.roster.empty()) setup.roster = roster::read_roster(request.roster);
  if (!request.column.empty() && !setup.roster) throw InputError("--column picks a column of --roster: give both");
  if (setup.policy.speed_from_prediction && request.options.profile == "none") {
    throw InputError("the policy awards speed points from predictions, and --profile none makes none");
  }
  return setup;
}

}  // namespace

Gradebook grade_class(const course::Course& course, const Request& request) {
  if (request.options.out.empty() || request.options.submissions.empty()) throw InputError("a folder's name is empty");
  request.options.slurm.require_consistent();
  const store::Store store(request.options.out);
  require_separate_paths(request, store);
  Class setup = read_class(course, request);
  const process::Descriptor lock = store.claim(names_written(store));
  pipeline::Log log(store.out() / files::log);
  Gradebook book{.out = store.out(), .course_folder = course.folder};

  const fs::path submissions = fs::weakly_canonical(fs::absolute(request.options.submissions));
  const std::vector<std::string> ids =
      request.ids.empty() ? assignments_handed_in(course, submissions, store, book) : request.ids;
  setup.scope = course.scope(ids);
  book.subject = fmt::format("{}", fmt::join(ids, " "));
  if (request.ids.empty())
    log.say(fmt::format("No ID was given, so this grades what was handed in: {}.", book.subject));
  if (setup.roster) {
    setup.column = roster::choose_column(*setup.roster, request.column, setup.scope.tasks);
    book.roster = setup.roster->description;
    book.notes = setup.roster->notes;
    if (!setup.column.note.empty()) book.notes.push_back(setup.column.note);
  }

  intake::Download download =
      intake::collect(submissions, intake::request_for(course, tasks_to_collect(course, setup.scope)), store.sources());
  setup.students = std::move(download.students);
  book.source = download.description;
  book.notes.insert(book.notes.end(), download.notes.begin(), download.notes.end());
  log.say(fmt::format("{} is {}, with {} submissions.", submissions.string(), book.source, setup.students.size()));
  add_columns_and_people(setup, book);
  check_policy(course, setup.policy, book);

  const store::Outcome outcome = store::update(course, setup.scope, setup.students, request.options, log);
  write_outputs(setup, outcome, book);
  log.record(fmt::format("Finished. {}", book.conditions()));
  return book;
}

}  // namespace spanlab::gradebook
