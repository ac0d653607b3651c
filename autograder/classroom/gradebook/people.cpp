#include "classroom/gradebook/people.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "classroom/roster/headings.hpp"
#include "classroom/roster/times.hpp"

namespace spanlab::gradebook {
namespace {

Person person_of(const roster::Roster& roster, std::size_t index) {
  const roster::Entry& entry = roster.entries[index];
  Person person{
      .id = entry.id, .name = entry.name, .entry = index, .group = entry.group, .info = {{entry.id, entry.name}}};
  std::ranges::copy(entry.aliases, std::back_inserter(person.info.names));
  return person;
}

void add_people(const intake::Student& student, std::vector<Person> members, Gradebook& book) {
  if (members.empty()) members.push_back({.id = student.key, .name = student.name});
  const bool has_one_author = std::ranges::count(members, false, &Person::has_joined) == 1;
  for (Person& person : members) {
    if (person.has_joined) {
      book.remarks.push_back({book.people.size(), fmt::format("is graded on what {} handed in for {}",
                                                              members.front().label(), person.group)});
    }
    person.submission = student.id;
    const bool is_groups_name =
        !person.group.empty() && roster::letters_of(student.name) == roster::letters_of(person.group);
    if (person.name.empty() && has_one_author && !person.has_joined && !is_groups_name) person.name = student.name;
    // A group's own name would not say which of its members is meant.
    std::vector<std::string>& names = person.info.names;
    if (has_one_author && !person.has_joined) names.insert(names.end(), {student.id, student.key, student.name});
    book.people.push_back(person);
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

  std::vector<intake::Student> students;
  std::ranges::transform(setup.submissions, std::back_inserter(students), &store::Submission::student);
  const roster::Matching matching = setup.roster ? roster::match(*setup.roster, students) : roster::Matching{};
  for (std::size_t i = 0; i < students.size(); ++i) {
    std::vector<Person> members;
    if (setup.roster) {
      for (const std::size_t entry : matching.entries_of[i]) {
        members.push_back(person_of(*setup.roster, entry));
        members.back().has_joined = matching.joined.contains(entry);
      }
    }
    add_people(students[i], std::move(members), book);
  }
  for (const std::size_t entry : matching.missing) book.people.push_back(person_of(*setup.roster, entry));
  std::ranges::copy(matching.notes, std::back_inserter(book.notes));
  std::ranges::copy(matching.warnings, std::back_inserter(book.warnings));
}

std::span<const Person> people_of(const Gradebook& book, const intake::Student& student) {
  const auto first = std::ranges::find(book.people, student.id, &Person::submission);
  return {first, std::find_if(first, book.people.end(), [&](const Person& it) { return it.submission != student.id; })};
}

policy::StudentInfo info_for(const Class& setup, const Person& person, const store::Attempt& attempt) {
  const roster::Entry entry = person.entry ? setup.roster->entries[*person.entry] : roster::Entry{};
  policy::StudentInfo info = person.info;
  // Today's worksheet may speak of a later upload than this attempt, which then keeps its own time.
  const bool is_current = attempt.stamp.empty() || attempt.stamp == entry.stamp;
  info.marked_late = attempt.student.late || (is_current ? entry.late : attempt.was_late);
  if (!entry.is_deadline_unread) info.submitted = is_current ? entry.submitted : roster::time_in(attempt.stamp);
  info.deadline = entry.deadline;
  return info;
}

}  // namespace spanlab::gradebook
