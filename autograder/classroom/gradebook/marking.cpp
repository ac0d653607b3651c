#include "classroom/gradebook/marking.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/csv_line.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace spanlab::gradebook {
namespace {

namespace fs = std::filesystem;

/// A row may also name a group, which stands for its first member.
roster::Directory directory_of(const Gradebook& book) {
  roster::Directory directory;
  std::set<std::string> groups;
  for (std::size_t at = 0; at < book.people.size(); ++at) {
    const Person& person = book.people[at];
    directory.add_for_tables(at, person.id, person.info.names);
    const bool leads = !person.submission.empty() && at + 1 < book.people.size() &&
                       book.people[at + 1].submission == person.submission;
    if (leads && groups.insert(person.submission).second) directory.add(at, {person.group});
  }
  return directory;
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
  if (!files.empty()) {
    for (auto& [person, marks] : policy::read_marks(files, directory_of(book), policy.marks))
      book.people[person].info.marks = std::move(marks);
  }
  std::map<std::string, std::vector<policy::Marks*>> by_submission;
  for (Person& person : book.people) {
    person.info.awaits_marks = !person.submission.empty();
    if (person.info.awaits_marks) by_submission[person.submission].push_back(&person.info.marks);
  }
  for (const auto& [submission, members] : by_submission) policy::share_marks(members);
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
