#include "classroom/gradebook/outputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <mutex>
#include <span>

#include "classroom/gradebook/formats.hpp"
#include "report/page.hpp"
#include "support/encoding.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "support/zip/zip_writer.hpp"

namespace spanlab::gradebook {
namespace {

namespace fs = std::filesystem;

void append(std::vector<std::string>& lines, const std::vector<std::string>& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

Person person_of(const roster::Roster& roster, std::size_t index) {
  const roster::Entry& entry = roster.entries[index];
  Person person{.id = entry.id, .name = entry.name, .entry = index};
  person.info = {{entry.id, entry.name}, entry.late, entry.submitted};
  append(person.info.names, entry.aliases);
  return person;
}

void add_people(const intake::Student& student, std::vector<Person> members, Gradebook& book) {
  if (members.empty()) members.push_back({.id = student.key, .name = student.name});
  for (Person& person : members) {
    person.submission = student.id;
    person.info.marked_late |= student.late;
    if (person.name.empty()) person.name = student.name;
    // A group's own name would not say which of its members is meant.
    if (members.size() == 1) append(person.info.names, {student.id, student.key, student.name});
    book.people.push_back(person);
  }
}

std::span<const Person> people_of(const Gradebook& book, const intake::Student& student) {
  const auto first = std::ranges::find(book.people, student.id, &Person::submission);
  return {first, std::find_if(first, book.people.end(), [&](const Person& it) { return it.submission != student.id; })};
}

/// Returns what a student's report says above the tasks.
report::PageOptions heading_of(const intake::Student& student, std::span<const Person> people,
                               const pipeline::Conclusion& scored) {
  std::vector<std::string> names;
  std::vector<std::string> lines;
  for (const Person& person : people) {
    names.push_back(person.label());
    const std::string total(before(person.comment, "\n"));
    lines.push_back(fmt::format("{}{}.", people.size() > 1 ? person.label() + ". " : "", total));
    append(lines, person.grade.notes);
  }
  append(lines, intake_notes(student));
  const auto differs = [&](const auto& timed) { return timed.second != scored.result.gpu; };
  if (std::ranges::any_of(scored.gpus, differs)) {
    for (const auto& [task, gpu] : scored.gpus) lines.push_back(fmt::format("{} was timed on {}.", task, gpu));
  }
  return {fmt::format("{}", fmt::join(names, ", ")), fmt::format("{}", fmt::join(lines, "\n"))};
}

/// Sorts the lists by person, since students are scored in parallel and finish in any order.
void put_in_order(Gradebook& book) {
  std::ranges::stable_sort(book.reviews, {}, &Review::person);
  std::ranges::stable_sort(book.faults, {}, &Fault::person);
  std::ranges::stable_sort(book.speeds, {}, &Speed::person);
  std::ranges::stable_sort(book.remarks, {}, &Remark::person);
}

void add_warnings(const Class& setup, const store::Outcome& outcome, Gradebook& book) {
  if (book.sandboxes.contains("none")) {
    book.warnings.emplace_back(
        "Submissions ran in no sandbox, so they could read the solutions and each other's work.");
  }
  if (book.gpus.size() > 1) {
    book.warnings.emplace_back(
        "Speed was measured on different GPU models. Points are fractions of each card's own memory floor, but times "
        "do not compare. For one model, run again on it with --redo timing.");
  }
  const auto has_speed_points = [](const course::Selected& it) { return it.task->points.speed > 0; };
  if (std::ranges::none_of(setup.scope.tasks, has_speed_points)) return;
  if (setup.policy.speed_from_prediction) {
    (outcome.timed ? book.warnings : book.notes)
        .emplace_back("Speed points come from predicted times wherever no GPU measured them, as the policy asks.");
  } else if (!outcome.timed) {
    book.notes.emplace_back("Speed points were not measured, and are left out of every total.");
  }
}

/// Gives each note a capital letter and a full stop, since some arrive as clauses.
void make_sentences(std::vector<std::string>& notes) {
  for (std::string& note : notes) {
    if (note.empty() || note.ends_with('.')) continue;
    // A first word with a dot or a slash is a file's name, whose letter case matters.
    if (note.find_first_of("./") > note.find(' '))
      note.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(note.front())));
    note += '.';
  }
}

/// Returns upload.csv. Someone who handed in nothing may have been excused, so only an override gives them a mark.
std::string filled_roster(const Class& setup, Gradebook& book) {
  std::vector<roster::Mark> marks;
  for (const Person& person : book.people) {
    if (!person.entry || (person.submission.empty() && !person.grade.overridden)) continue;
    marks.push_back({*person.entry, person.grade.total, person.grade.max_total, person.comment});
  }
  roster::Upload upload = roster::fill_in(*setup.roster, setup.column, marks);
  append(book.notes, upload.notes);
  if (marks.size() < setup.roster->entries.size()) {
    book.notes.emplace_back("Those who are missing have zeros in grades.csv, and keep what the platform has for them.");
  }
  return std::move(upload.csv);
}

void pack_feedback(const Class& setup, const Gradebook& book, const store::Store& store) {
  const fs::path draft = store.scratch() / files::feedback;
  ZipWriter zip(draft);
  for (const intake::Student& student : setup.students) {
    const std::span<const Person> people = people_of(book, student);
    std::string comment;
    for (const Person& person : people)
      comment += (people.size() > 1 ? printable(person.label()) + "\n" : "") + person.comment + "\n";
    zip.add_file(intake::report_name(student, "report.html"), book.out / files::report_of(student.id));
    zip.add(intake::report_name(student, "comment.txt"), comment);
  }
  zip.finish();
  fs::rename(draft, book.out / files::feedback);
}

/// Removes the files of students who have left the download, and an upload.csv that this run would not replace.
void remove_outdated(const Class& setup, const store::Store& store) {
  std::set<std::string> current;
  if (setup.roster) current.insert(files::upload);
  for (const intake::Student& student : setup.students) {
    current.insert({files::result_of(student.id), files::report_of(student.id)});
  }
  const fs::path list = store.folder() / "outputs";
  const std::string written = read_text(list).value_or("");
  for (const std::string_view file : lines_of(written)) {
    if (!file.empty() && !current.contains(std::string(file))) fs::remove(store.out() / file);
  }
  store.write(list, fmt::format("{}\n", fmt::join(current, "\n")));

  // A similarity checker would match a renamed student with their own old copy.
  for (const std::string_view file : lines_of(written)) {
    const fs::path id = fs::path(file).stem();
    if (file == files::result_of(id) && !current.contains(std::string(file))) fs::remove_all(store.sources() / id);
  }
}

}  // namespace

void add_columns_and_people(const Class& setup, Gradebook& book) {
  for (const course::Selected& selected : setup.scope.tasks) book.columns.push_back(selected.task->id());
  for (const course::Assignment* assignment : setup.scope.questions) {
    const auto is_its = [&](const std::string& id) { return id.starts_with(assignment->name + "/"); };
    const auto first = std::ranges::find_if(book.columns, is_its);
    book.columns.insert(std::find_if_not(first, book.columns.end(), is_its), course::answers_id(*assignment));
  }

  const roster::Matching matching = setup.roster ? roster::match(*setup.roster, setup.students) : roster::Matching{};
  for (std::size_t i = 0; i < setup.students.size(); ++i) {
    std::vector<Person> members;
    if (setup.roster) {
      for (const std::size_t entry : matching.entries_of[i]) members.push_back(person_of(*setup.roster, entry));
    }
    add_people(setup.students[i], std::move(members), book);
  }
  for (const std::size_t entry : matching.missing) {
    Person& person = book.people.emplace_back(person_of(*setup.roster, entry));
    person.info = {person.info.names};  // Moodle dates a row without a submission too
  }
  append(book.notes, matching.notes);
}

void write_outputs(const Class& setup, const store::Outcome& outcome, Gradebook& book) {
  const store::Store store(book.out);
  book.run = outcome.planner.settings();
  book.graded = outcome.graded;
  book.reused = outcome.reused;
  remove_outdated(setup, store);

  const pipeline::Records records(store.folder());
  const pipeline::Terms terms =
      pipeline::terms_for_students(book.run.seed, {outcome.timed, setup.policy.speed_from_prediction});
  std::mutex guard;
  in_parallel(setup.students.size(), processor_count(), [&](std::size_t i) {
    const intake::Student& student = setup.students[i];
    const pipeline::Conclusion scored = conclude(store::work_of(outcome.planner, student), records, terms);
    const std::span<const Person> people = people_of(book, student);
    {
      const std::scoped_lock lock(guard);
      const std::size_t first = people.data() - book.people.data();
      book.add_submission(first, student, scored);
      for (std::size_t member = 0; member < people.size(); ++member)
        book.grade_person(first + member, setup.policy, scored.result);
    }
    store.write(files::result_of(student.id), to_json(book, student, people, scored));
    store.write(files::report_of(student.id), report::render_html(scored.result, heading_of(student, people, scored)));
  });
  const result::Result absent = conclude(outcome.planner.plan_nothing(), records, terms).result;
  for (const std::size_t person : book.missing()) book.grade_person(person, setup.policy, absent);
  put_in_order(book);
  add_warnings(setup, outcome, book);

  if (book.has_open_fault()) {
    // Files of an earlier run are removed too, since they could be mistaken for this run's.
    for (const char* file : {files::upload, files::feedback}) fs::remove(store.out() / file);
    book.warnings.emplace_back(
        "The machine failed on some files, which have no grade yet. So there is nothing to hand back, and no file for "
        "the platform.");
  } else {
    pack_feedback(setup, book, store);
    if (setup.roster) store.write(files::upload, filled_roster(setup, book));
  }
  make_sentences(book.notes);
  store.write(files::class_page, render_class_page(book));
  store.write(files::grades, to_csv(book));
}

}  // namespace spanlab::gradebook
