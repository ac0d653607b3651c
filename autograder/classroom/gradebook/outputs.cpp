#include "classroom/gradebook/outputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <mutex>
#include <span>

#include "classroom/gradebook/changes.hpp"
#include "classroom/gradebook/feedback.hpp"
#include "classroom/gradebook/formats.hpp"
#include "classroom/gradebook/scorer.hpp"
#include "classroom/gradebook/similar.hpp"
#include "report/page.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace spanlab::gradebook {
namespace {

namespace fs = std::filesystem;

void append(std::vector<std::string>& lines, const std::vector<std::string>& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

/// Adds the totals, and the overrides that all the people share, so that the report shows no figure that does not
/// count.
void add_final_scores(std::span<const Person> people, report::PageOptions& page) {
  const policy::Grade& first = people.front().grade;
  const bool are_equal = std::ranges::all_of(people, [&](const Person& it) { return it.grade.total == first.total; });
  for (const Person& person : are_equal ? people.first(1) : people)
    page.totals.push_back({are_equal ? "" : person.label(), person.grade.total, person.grade.max_total});
  for (std::size_t i = 0; i < first.items.size(); ++i) {
    const policy::Item& item = first.items[i];
    const auto shares_it = [&](const Person& it) {
      return it.grade.items[i].overridden && it.grade.items[i].score == item.score;
    };
    if (std::ranges::all_of(people, shares_it)) page.overrides[item.id] = {"", item.score, item.max_score};
  }
}

/// Returns what a student's report says above the tasks.
report::PageOptions heading_of(const Gradebook& book, const intake::Student& student, std::span<const Person> people,
                               const pipeline::Conclusion& scored) {
  std::vector<std::string> names;
  std::ranges::transform(people, std::back_inserter(names), &Person::label);
  const bool are_alike =
      std::ranges::all_of(people, [&](const Person& it) { return it.comment == people.front().comment; });
  std::vector<std::string> lines;
  for (const Person& person : are_alike ? people.first(1) : people) {
    lines.push_back(fmt::format("{}{}.", are_alike ? "" : person.label() + ". ", before(person.comment, "\n")));
    append(lines, mark_lines(person, book.mark_columns));
    append(lines, person.grade.notes);
  }
  append(lines, intake_notes(student));
  const auto differs = [&](const auto& timed) { return timed.second != scored.result.gpu; };
  if (std::ranges::any_of(scored.gpus, differs)) {
    for (const auto& [task, gpu] : scored.gpus) lines.push_back(fmt::format("{} was timed on {}.", task, gpu));
  }
  report::PageOptions page{fmt::format("{}", fmt::join(names, ", ")), fmt::format("{}", fmt::join(lines, "\n"))};
  add_final_scores(people, page);
  return page;
}

/// Sorts the lists by person, since students are scored in parallel and finish in any order.
void put_in_order(Gradebook& book) {
  std::ranges::stable_sort(book.reviews, {}, &Review::person);
  std::ranges::stable_sort(book.faults, {}, &Fault::person);
  std::ranges::stable_sort(book.speeds, {}, &Speed::person);
  std::ranges::stable_sort(book.remarks, {}, &Remark::person);
}

void add_warnings(const Class& setup, const store::Outcome& outcome, Gradebook& book) {
  for (const Person& person : book.people) {
    for (const auto& [change, earned] : person.grade.lowered) {
      book.notes.push_back(fmt::format("{} earned {} {}, but the override at {} gives only {}.", person.label(),
                                       points_text(earned), change.item.empty() ? "in all" : "for " + change.item,
                                       change.place, points_text(change.points)));
    }
    if (person.gets_a_grade() || (!person.grade.overridden && person.info.marks.points.empty())) continue;
    book.warnings.push_back(
        fmt::format("{} has {}, but no files here, and so gets no grade. To give one, override the total.",
                    person.label(), person.grade.overridden ? "an override" : "marks"));
  }
  if (book.sandboxes.contains("none")) {
    book.warnings.emplace_back(
        "Submissions ran in no sandbox, so they could read the solutions and each other's work.");
  }
  if (book.gpus.size() > 1) {
    book.warnings.emplace_back(
        "Speed was measured on different GPU models. Points are fractions of each card's own floor, but times "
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

/// Returns upload.csv.
std::string filled_roster(const Class& setup, Gradebook& book) {
  std::vector<roster::Mark> marks;
  for (const Person& person : book.people) {
    if (person.entry && person.gets_a_grade())
      marks.push_back({*person.entry, person.grade.total, person.grade.max_total, person.comment});
  }
  roster::Upload upload = roster::fill_in(*setup.roster, setup.column, marks);
  for (Person& person : book.people) {
    if (person.entry && upload.grades.contains(*person.entry)) person.uploaded = upload.grades.at(*person.entry);
  }
  append(book.notes, upload.notes);
  if (marks.size() < setup.roster->entries.size()) {
    book.notes.emplace_back("Those who are missing have zeros in grades.csv, and keep what the platform has for them.");
  }
  return std::move(upload.csv);
}

/// Copies the files of the attempt that counts to sources/ and other-files/.
void write_sources(const intake::Student& student, const store::Store& store) {
  fs::create_directories(store.sources() / student.id);
  for (const intake::File& file : student.files) {
    const fs::path copy = store.sources() / student.id / file.path;
    if (fs::exists(student.folder / file.path)) {
      store.write(copy, read_file(student.folder / file.path));
    } else {
      fs::remove(copy);
    }
  }
  const fs::path others = store.out() / files::other_files / student.id;
  fs::remove_all(others);
  if (student.others.empty()) return;
  fs::create_directories(others);
  fs::copy(student.folder / intake::other_files_folder, others);
}

/// Removes the files of students who have left the class, and an upload.csv that this run would not replace.
void remove_outdated(const Class& setup, const store::Store& store) {
  std::set<std::string> current;
  if (setup.roster) current.insert(files::upload);
  std::vector<std::string> ids = setup.set_aside;
  for (const store::Submission& submission : setup.submissions) ids.push_back(submission.student().id);
  for (const std::string& id : ids) current.insert({files::result_of(id), files::report_of(id)});
  const fs::path list = store.folder() / "outputs";
  const std::string written = read_text(list).value_or("");
  for (const std::string_view file : lines_of(written)) {
    if (!file.empty() && !current.contains(std::string(file))) fs::remove(store.out() / file);
  }
  store.write(list, fmt::format("{}\n", fmt::join(current, "\n")));

  // A similarity checker would match a renamed student with their own old copy.
  for (const std::string_view file : lines_of(written)) {
    const fs::path id = fs::path(file).stem();
    if (file == files::result_of(id) && !current.contains(std::string(file))) {
      fs::remove_all(store.sources() / id);
      fs::remove_all(store.out() / files::other_files / id);
    }
  }
}

/// Grades everyone, and writes each submission's own files.
void grade_people(const Class& setup, const Scorer& scorer, const store::Store& store, Gradebook& book) {
  std::mutex guard;
  in_parallel(setup.submissions.size(), processor_count(), [&](std::size_t i) {
    const std::span<const Person> people = people_of(book, setup.submissions[i].student());
    const Scored scored = scorer.score(setup.submissions[i], people);
    const intake::Student& student = scored.attempt->student;
    const pipeline::Conclusion& conclusion = scored.conclusion;
    {
      const std::scoped_lock lock(guard);
      const std::size_t first = people.data() - book.people.data();
      book.add_submission(first, student, conclusion);
      for (std::size_t member = 0; member < people.size(); ++member) {
        book.people[first + member].attempt = scored.attempt->hash();
        book.people[first + member].seed = scored.attempt->seed;
        book.enter_grade(first + member, scored.grades[member], conclusion.result);
      }
    }
    write_sources(student, store);
    store.write(files::result_of(student.id), to_json(book, student, people, conclusion));
    store.write(files::report_of(student.id),
                report::render_html(conclusion.result, heading_of(book, student, people, conclusion)));
  });
  const std::vector<std::size_t> missing = book.missing();
  Scored absent = scorer.score_nothing(std::span(book.people).last(missing.size()));
  for (std::size_t i = 0; i < missing.size(); ++i) {
    policy::Grade& grade = absent.grades[i];
    // They get no grade, so neither their marks nor an override of one task may show as a total.
    if (!grade.is_set_whole) grade.total = grade.penalty = 0;
    book.enter_grade(missing[i], grade, absent.conclusion.result);
  }
}

}  // namespace

void write_outputs(const Class& setup, const store::Outcome& outcome, const store::Grading& last, Gradebook& book) {
  const store::Store store(book.out);
  book.run = outcome.settings;
  book.graded = outcome.graded;
  book.reused = outcome.reused;
  remove_outdated(setup, store);
  grade_people(setup, Scorer(setup, outcome, store), store, book);
  put_in_order(book);
  add_similar(setup, book);
  add_warnings(setup, outcome, book);

  if (book.has_open_fault()) {
    // Files of an earlier run are removed too, since they could be mistaken for this run's.
    for (const char* file : {files::upload, files::feedback}) fs::remove(store.out() / file);
    book.warnings.emplace_back(
        "The machine failed on some files, which have no grade yet. So there is nothing to hand back, and no file for "
        "the platform.");
  } else {
    pack_feedback(setup, book);
    if (setup.roster) store.write(files::upload, filled_roster(setup, book));
    add_changes(last, grading_of(setup, book), book);
  }
  make_sentences(book.notes);
  store.write(files::class_page, render_class_page(book));
  store.write(files::grades, to_csv(book));
}

}  // namespace spanlab::gradebook
