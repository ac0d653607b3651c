#include "classroom/gradebook/marking.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "classroom/intake/names.hpp"
#include "support/csv_line.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace spanlab::gradebook {
namespace {

namespace fs = std::filesystem;

/// Numbers the groups that a row may name, after the people. The keys are their folded names.
std::map<std::string, std::size_t> number_groups(const Gradebook& book) {
  std::map<std::string, std::size_t> groups;
  std::set<std::string> submissions;
  for (const Person& person : book.people) {
    const bool shares_work = !person.submission.empty() && !submissions.insert(person.submission).second;
    // The number of a mere tutorial must not be taken for an id that has lost its zeros.
    if (person.group.empty() || (intake::all_digits(person.group) && !shares_work)) continue;
    groups.emplace(intake::folded(person.group), book.people.size() + groups.size());
  }
  return groups;
}

roster::Directory directory_of(const Gradebook& book, const std::map<std::string, std::size_t>& groups) {
  roster::Directory directory;
  for (std::size_t at = 0; at < book.people.size(); ++at) {
    const Person& person = book.people[at];
    std::vector<std::string> names = person.info.names;
    if (const auto group = groups.find(intake::folded(person.group)); group != groups.end()) {
      // Canvas names a member's upload after the group.
      std::erase_if(names, [&](const std::string& name) { return intake::folded(name) == group->first; });
      directory.add(group->second, {person.group});
    }
    directory.add_for_tables(at, person.id, names);
  }
  return directory;
}

/// Fills each member's blanks from the group's row or, if it has none, from the rows of the other members.
void give_marks(const std::vector<std::string>& files, policy::Policy& policy, Gradebook& book) {
  const std::map<std::string, std::size_t> groups = number_groups(book);
  const std::map<std::size_t, policy::Marks> rows = policy::read_marks(files, directory_of(book, groups), policy.marks);
  std::map<std::string, std::vector<const policy::Marks*>> by_submission;
  for (const auto& [at, marks] : rows) {
    if (at >= book.people.size()) continue;
    book.people[at].info.marks = marks;
    if (!book.people[at].submission.empty()) by_submission[book.people[at].submission].push_back(&marks);
  }
  for (std::size_t at = 0; at < book.people.size(); ++at) {
    Person& person = book.people[at];
    const auto group = groups.find(intake::folded(person.group));
    if (group != groups.end() && rows.contains(group->second)) {
      policy::fill_blanks(person.info.marks, rows.at(group->second));
      continue;
    }
    std::vector<std::string> copied =
        policy::fill_blanks(person.info.marks, policy::agreed_marks(by_submission[person.submission]));
    if (copied.empty()) continue;
    for (std::string& title : copied) title = fmt::format("`{}`", title);
    book.notes.push_back(fmt::format("{} takes {} from another member's marks, since the group has no row of its own.",
                                     person.label(), listed(copied)));
  }
}

void remark_on_columns(const policy::Policy& policy, Gradebook& book) {
  std::vector<std::string> extra;
  for (const policy::MarkColumn& column : policy.marks) {
    if (std::ranges::count(book.columns, column.title) > 0) {
      throw InputError(
          fmt::format("the marks have a column `{}`, which is graded already. To change a task's points, "
                      "give an override in the policy file",
                      column.title));
    }
    if (!column.maximum) extra.push_back("`" + column.title + "`");
  }
  if (!extra.empty()) {
    // Beside columns that have a maximum, one without may be a slip in its heading.
    (extra.size() < policy.marks.size() ? book.warnings : book.notes)
        .push_back(
            fmt::format("The policy gives no maximum for {}, so those marks add to each total and not to its maximum.",
                        listed(extra)));
  }
  const bool has_days = std::ranges::any_of(book.people, [](const Person& it) { return it.info.marks.days_late > 0; });
  if (has_days && !policy.late.percent && !policy.late.percent_per_day) {
    book.warnings.emplace_back(
        "The marks give days late, but the policy has no late penalty, so nothing is taken off.");
  }
}

std::string blank_marks(const Gradebook& book) {
  const bool has_groups = std::ranges::any_of(book.people, [](const Person& it) { return !it.group.empty(); });
  std::vector<std::string> header{"id", "name"};
  if (has_groups) header.emplace_back("group");
  for (const policy::MarkColumn& column : book.mark_columns) header.push_back(column.title);
  if (book.mark_columns.empty()) header.emplace_back("points");
  header.insert(header.end(), {policy::days_late_title, policy::comment_title});
  std::string text = csv_line(header);
  for (const Person& person : book.people) {
    std::vector<std::string> cells{person.id, person.name, person.group};
    cells.resize(header.size());
    text += csv_line(cells);
  }
  return text;
}

}  // namespace

void add_marks(const std::vector<std::string>& files, policy::Policy& policy, Gradebook& book) {
  if (!files.empty()) give_marks(files, policy, book);
  for (Person& person : book.people) person.info.awaits_marks = !person.submission.empty();
  book.mark_columns = policy.marks;
  remark_on_columns(policy, book);
}

void write_blank_marks(const std::vector<std::string>& files, Gradebook& book) {
  const store::Store store(book.out);
  const fs::path sheet = store.out() / files::marks;
  const fs::path as_written = store.folder() / files::marks;
  if (!fs::exists(sheet) || (fs::exists(as_written) && read_file(as_written) == read_file(sheet))) {
    for (const fs::path& file : {sheet, as_written}) store.write(file, blank_marks(book));
  } else if (std::ranges::none_of(files, [&](const std::string& file) { return fs::equivalent(file, sheet); })) {
    book.warnings.push_back(
        fmt::format("{} was changed, but is not used. Give it with --marks, or move it away.", sheet.string()));
  }
}

}  // namespace spanlab::gradebook
