#include "classroom/gradebook/grade_class.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "classroom/gradebook/attempts.hpp"
#include "classroom/gradebook/changes.hpp"
#include "classroom/gradebook/download.hpp"
#include "classroom/gradebook/marking.hpp"
#include "classroom/gradebook/outputs.hpp"
#include "classroom/gradebook/similar.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spanlab::gradebook {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> names_written(const store::Store& store) {
  return {files::grades,  files::upload, files::class_page,  files::feedback, files::results,
          files::reports, files::log,    files::other_files, files::similar,  store.sources().filename()};
}

/// Throws InputError for a pipe, such as the shell's `<(...)`, since an input may be read more than once.
void require_no_pipes(const Request& request) {
  std::vector<std::string> inputs{request.options.submissions, request.roster, request.policy, request.groups};
  for (const auto* more : {&request.marks, &request.earlier}) inputs.insert(inputs.end(), more->begin(), more->end());
  for (const std::string& input : inputs) {
    if (std::error_code ignored; fs::is_other(input, ignored))
      throw InputError(fmt::format("{} is a pipe or a device. Save it as a file, and give that", input));
  }
}

/// Throws InputError if an output lies among the submissions, or if an input would be overwritten.
void require_separate_paths(const Request& request, const store::Store& store) {
  const fs::path submissions = fs::weakly_canonical(fs::absolute(request.options.submissions));
  if (!fs::exists(submissions)) throw InputError(fmt::format("there is no {}", submissions.string()));
  if (is_within(store.out(), submissions)) {
    throw InputError(
        fmt::format("--out {} lies among the submissions, where it would pass for a student's", store.out().string()));
  }
  std::vector<fs::path> inputs{submissions, request.roster, request.policy, request.groups};
  inputs.insert(inputs.end(), request.marks.begin(), request.marks.end());
  for (const std::string& term : request.earlier) {
    const fs::path folder = fs::weakly_canonical(fs::absolute(term));
    if (folder == submissions || is_within(folder, store.out()))
      throw InputError(fmt::format("--earlier {}: that is this class, so everyone would match themselves", term));
  }
  for (const fs::path& input : inputs) {
    for (const std::string& name : names_written(store)) {
      if (input.empty() || !is_within(fs::weakly_canonical(fs::absolute(input)), store.out() / name)) continue;
      throw InputError(
          fmt::format("`grade` writes {}, so it cannot also read it. Give it a copy", (store.out() / name).string()));
    }
  }
}

/// Checks the policy's names against the whole course, since it may name a task that is not being graded now.
void check_policy(const course::Course& course, const policy::Policy& policy, Gradebook& book) {
  std::vector<policy::StudentInfo> infos;
  infos.reserve(book.people.size());
  for (const Person& person : book.people) infos.push_back(person.info);
  std::vector<std::string> items;
  for (const course::Assignment& assignment : course.assignments) {
    for (const course::Task& task : assignment.tasks) items.push_back(task.id());
    for (const course::Question& question : assignment.all_questions())
      items.push_back(assignment.name + "/" + question.name);
  }
  policy::check_names(policy, infos, items);

  for (const policy::Override& change : policy.overrides) {
    const auto is_its_column = [&](const std::string& column) {
      if (column == change.item) return true;
      const auto assignment =
          std::ranges::find(course.assignments, before(change.item, "/"), &course::Assignment::name);
      return column == answers_id(*assignment) &&
             std::ranges::count(assignment->all_questions(), after(change.item, "/"), &course::Question::name) > 0;
    };
    if (change.item.empty() || std::ranges::any_of(book.columns, is_its_column)) continue;
    book.warnings.push_back(fmt::format("{}: the override of {} for {} is not used, since that is not being graded.",
                                        change.place, change.item, change.student));
  }
}

/// Reads and checks all that it can before anything is written to --out.
Class read_class(const course::Course& course, const Request& request) {
  Class setup{.course = &course, .scope = course.scope(request.ids)};
  if (!request.policy.empty()) setup.policy = policy::read_policy(request.policy);
  if (!request.roster.empty()) setup.roster = roster::read_roster(request.roster);
  if (!request.groups.empty()) {
    // Members who handed in nothing need a row, so without a roster the file is one.
    if (!setup.roster) setup.roster = roster::read_roster(request.groups);
    roster::read_groups(request.groups, *setup.roster);
  }
  if (!request.column.empty() && !setup.roster) throw InputError("--column picks a column of --roster: give both");
  if (setup.policy.speed_from_prediction && request.options.profile == "none") {
    throw InputError("the policy awards speed points from predictions, and --profile none makes none");
  }
  return setup;
}

}  // namespace

Gradebook grade_class(const course::Course& course, Request request) {
  if (request.options.out.empty() || request.options.submissions.empty()) throw InputError("a folder's name is empty");
  request.options.slurm.require_consistent();
  const store::Store store(request.options.out);
  require_no_pipes(request);
  require_separate_paths(request, store);
  Class setup = read_class(course, request);
  const process::Descriptor lock = store.claim(names_written(store));
  pipeline::Log log(store.out() / files::log);
  Gradebook book{.out = store.out(), .course_folder = course.folder};

  store::History history = store::read_history(store);
  request.options.seed = store::seed_for(request.options);

  history.ids = ids_to_grade(course, request, history, book);
  setup.scope = course.scope(history.ids);
  book.subject = fmt::format("{}", fmt::join(history.ids, " "));
  if (request.ids.empty()) {
    log.say(fmt::format("No ID was given, so this grades what {}: {}.",
                        request.update ? "the last run did" : "was handed in", book.subject));
  }
  if (setup.roster) {
    setup.column = roster::choose_column(*setup.roster, request.column, setup.scope.tasks);
    book.roster = setup.roster->description;
    book.notes = setup.roster->notes;
    std::ranges::copy(setup.roster->warnings, std::back_inserter(book.warnings));
    if (!setup.column.note.empty()) book.notes.push_back(setup.column.note);
  }
  if (!request.policy.empty() && trimmed(read_text(request.policy).value_or("")).empty())
    book.warnings.push_back(fmt::format("The policy file {} is empty.", request.policy));

  const TempFolder terms(store.scratch());
  for (const std::string& term : request.earlier)
    setup.earlier.push_back(read_earlier_term(setup, term, terms.path() / std::to_string(setup.earlier.size())));
  add_download(request, store, history, setup, book, log);
  add_columns_and_people(setup, book);
  check_policy(course, setup.policy, book);
  add_marks(request.marks, setup.policy, book);
  write_blank_marks(request.marks, book);
  if (!request.marks.empty()) remember_days_late(book, history);
  warn_of_attempts(history, setup.policy, book);

  std::vector<const store::Attempt*> attempts;
  for (const store::Submission& submission : setup.submissions) {
    for (const store::Attempt& attempt : submission.attempts) attempts.push_back(&attempt);
  }
  write_outputs(setup, store::update(course, setup.scope, attempts, request.options, log), history.last, book);
  // A run that wrote nothing to upload is not one to compare with.
  if (!book.has_open_fault()) history.last = grading_of(setup, book);
  save_history(store, history);
  for (const Change& change : book.changes.value_or(std::vector<Change>{}))
    log.keep(fmt::format("{}: {}. {}", change.label, from_and_to(change), change.why));
  log.record(fmt::format("Finished. {}", book.conditions()));
  return book;
}

}  // namespace spanlab::gradebook
