#include "classroom/gradebook/gradebook.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "report/page.hpp"
#include "support/case_name.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace spanlab::gradebook {
namespace {

using result::Status;

/// Returns the message's first line, cut between words if it is long.
std::string first_line_of(std::string_view message) {
  constexpr std::size_t longest = 160;
  const std::string_view line = before(message, "\n");
  if (line.size() <= longest) return std::string(line);
  return std::string(line.substr(0, std::min(longest, line.rfind(' ', longest)))) + " ...";
}

/// Returns the error that leaves the task undecided. A fault of the machine comes first, since it blocks the upload.
result::Finding why_review(const result::TaskResult& task) {
  result::Finding why{.cause = result::Cause::kit};
  for (const result::Finding& finding : task.findings) {
    if (finding.severity != result::Severity::error || finding.cause == result::Cause::code) continue;
    if (why.message.empty() || finding.cause == result::Cause::machine) why = finding;
  }
  return why;
}

std::string column_of(const result::Answer& answer) {
  return fmt::format("{}/{}", before(answer.id, "/"), course::answers_name);
}

void add_to(Cell& cell, const policy::Item& item, Status status, bool is_first) {
  if (is_first) cell = {.score = 0, .status = status};
  cell.score = cell.score && item.score ? std::optional(*cell.score + *item.score) : std::nullopt;
  cell.max_score += item.max_score;
  cell.overridden |= item.overridden;
  if (status != cell.status && (item.max_score > 0 || is_first)) cell.status = Status::failed;
  if (!cell.score) cell.status = Status::needs_review;
}

/// Sums up the grade for a student who may never open the report.
std::string comment_on(const Person& person, const Gradebook& book, const result::Result& result) {
  const std::vector<std::string>& columns = book.columns;
  const policy::Grade& grade = person.grade;
  std::string text = grade.total
                         ? fmt::format("Total: {} of {}", points_text(grade.total), points_text(grade.max_total))
                         : "Total: to follow, after review by the instructor";
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Cell& cell = person.cells[i];
    text += fmt::format(
        "\n{}: {}", columns[i],
        cell.score ? fmt::format("{} of {}", points_text(cell.score), points_text(cell.max_score)) : "needs review");
    const auto task = std::ranges::find(result.tasks, columns[i], &result::TaskResult::id);
    if (cell.overridden) continue;
    if (cell.status == Status::not_attempted) text += " (not attempted)";
    if (task == result.tasks.end() || task->status != Status::failed) continue;
    const result::Finding* error = first_error(task->findings);
    if (error) text += fmt::format(" ({}: {})", name_of(error->kind), first_line_of(error->message));
  }
  for (const std::string& line : mark_lines(person, book.mark_columns)) text += "\n" + line;
  for (const std::string& note : grade.notes) text += "\n" + note;
  return printable(text);
}

std::string kind_of_fault(const result::TaskResult& task, const result::Finding& error) {
  const auto broken = std::ranges::find_if_not(task.contract, &result::Promise::kept);
  if (error.kind == result::Kind::contract && broken != task.contract.end()) return "contract: " + broken->bound;
  return std::string(name_of(error.kind));
}

/// Returns nothing if an input has no time, since a mean over fewer inputs cannot be compared with the others.
std::optional<Speed> speed_of(const result::TaskResult& task, bool measured) {
  std::map<std::string, const result::Timing*> largest;
  for (const result::Timing& timing : task.timings) {
    largest[CaseName::parse(timing.case_name).input] = &timing;
  }
  if (largest.empty()) return std::nullopt;
  double log_us = 0;
  double log_floor = 0;
  for (const auto& [series, timing] : largest) {
    const std::optional<double> us = measured ? timing->measured_us : timing->predicted_us;
    if (!us || *us <= 0) return std::nullopt;
    const double predicted_floor = timing->prediction ? timing->prediction->floor_us : 0;
    log_us += std::log(*us);
    log_floor += std::log(measured ? timing->floor_us.value_or(0) : predicted_floor);
  }
  const auto count = static_cast<double>(largest.size());
  Speed speed{.task = task.id, .us = std::exp(log_us / count)};
  if (std::isfinite(log_floor)) speed.of_floor = std::exp(log_floor / count) / speed.us;
  return speed;
}

template <class Test>
std::vector<std::size_t> indices_where(const std::vector<Person>& people, const Test& test) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < people.size(); ++i) {
    if (test(people[i])) indices.push_back(i);
  }
  return indices;
}

}  // namespace

std::string files::result_of(const std::string& submission_id) {
  return fmt::format("{}/{}.json", results, submission_id);
}
std::string files::report_of(const std::string& submission_id) {
  return fmt::format("{}/{}.html", reports, submission_id);
}
std::string files::other_file_of(const std::string& submission_id, const intake::OtherFile& file) {
  return fmt::format("{}/{}/{}", other_files, submission_id, file.name);
}

std::string Person::label() const { return name.empty() || name == id ? id : fmt::format("{} ({})", name, id); }

std::vector<std::size_t> Gradebook::missing() const {
  return indices_where(people, [](const Person& person) { return person.submission.empty(); });
}

std::vector<std::size_t> Gradebook::unknown() const {
  return indices_where(people, [this](const Person& person) { return !roster.empty() && !person.entry; });
}

std::vector<std::size_t> Gradebook::late() const {
  return indices_where(people, [](const Person& person) { return person.grade.late; });
}

std::vector<std::size_t> Gradebook::unmarked() const {
  return indices_where(people, [](const Person& person) { return person.grade.is_unmarked; });
}

bool Gradebook::has_open_fault() const {
  return std::ranges::count(reviews, result::Cause::machine, &Review::cause) > 0;
}

std::vector<double> Gradebook::totals() const {
  std::vector<double> all;
  for (const Person& person : people) {
    if (!person.submission.empty() && person.grade.total) all.push_back(*person.grade.total);
  }
  std::ranges::sort(all);
  return all;
}

double Gradebook::max_total() const {
  double most = 0;
  for (const Person& person : people) most = std::max(most, person.grade.max_total);
  return most;
}

std::optional<double> Gradebook::median() const {
  const std::vector<double> all = totals();
  if (all.empty()) return std::nullopt;
  return (all[(all.size() - 1) / 2] + all[all.size() / 2]) / 2;
}

Tally Gradebook::tally(std::size_t column) const {
  Tally tally;
  double scored = 0;
  for (const Person& person : people) {
    if (person.submission.empty()) continue;
    const Cell& cell = person.cells.at(column);
    ++tally.by_status.at(static_cast<std::size_t>(cell.status));
    tally.max_score = std::max(tally.max_score, cell.max_score);
    if (cell.score) tally.mean += (*cell.score - tally.mean) / ++scored;
  }
  return tally;
}

std::string Gradebook::conditions() const {
  std::string text = fmt::format("Seed {}, spanlab {}, {}.", run.seed, run.kit_version, run.compiler);
  if (!sandboxes.empty()) text += fmt::format(" Sandbox: {}.", fmt::join(sandboxes, " and "));
  for (const auto& [gpu, count] : gpus) text += fmt::format(" Timed on {}: {}.", gpu, count);
  return gpus.empty() ? text + " Nothing was timed on a GPU." : text;
}

std::string Gradebook::replay(const std::string& submission_id, const std::string& seed) const {
  return fmt::format("spanlab check {} --from {} --seed {} --sandbox auto --course {}", subject,
                     shell_word(store::Store(out).sources() / submission_id), seed, shell_word(course_folder));
}

void Gradebook::enter_grade(std::size_t person, policy::Grade grade, const result::Result& result) {
  Person& who = people.at(person);
  who.grade = std::move(grade);
  who.cells.resize(columns.size());
  std::set<std::string> begun;
  const auto add = [&](const policy::Item& item, const std::string& column, Status status, const result::Finding& why) {
    Cell& cell = who.cells.at(std::ranges::find(columns, column) - columns.begin());
    add_to(cell, item, status, begun.insert(column).second);
    cell.anchor = report::anchor_for(result, item.id);
    if (!item.score && !who.grade.total) reviews.push_back({person, item.id, why.message, why.cause});
  };
  auto item = who.grade.items.begin();
  for (const result::TaskResult& task : result.tasks) add(*item++, task.id, task.status, why_review(task));
  for (const result::Answer& answer : result.answers)
    add(*item++, column_of(answer), answer.status, {.message = answer.message, .cause = answer.cause});
  who.comment = comment_on(who, *this, result);
  for (const std::string& note : who.grade.notes) remarks.push_back({person, note});
}

void Gradebook::add_submission(std::size_t person, const intake::Student& student, const pipeline::Conclusion& scored) {
  people.at(person).other_files = student.others;
  for (const std::string& note : intake_notes(student)) remarks.push_back({person, note});
  for (const std::string& note : scored.notes) remarks.push_back({person, note});
  sandboxes.insert(scored.sandboxes.begin(), scored.sandboxes.end());
  for (const result::TaskResult& task : scored.result.tasks) {
    const auto gpu = scored.gpus.find(task.id);
    const bool measured = gpu != scored.gpus.end();
    if (measured) ++gpus[gpu->second];
    if (const result::Finding* error = first_error(task.findings); error && task.status == Status::failed) {
      faults.push_back({person, task.id, kind_of_fault(task, *error), first_line_of(error->message)});
    }
    std::optional<Speed> speed = task.status == Status::passed ? speed_of(task, measured) : std::nullopt;
    if (!speed) continue;
    speed->person = person;
    speed->basis = measured ? "measured on " + gpu->second : "predicted for " + scored.result.profile.value_or("");
    speeds.push_back(*speed);
  }
}

std::string points_text(double points) {
  constexpr double hundredths = 100;
  return fmt::format("{}", std::round(points * hundredths) / hundredths);
}

std::string points_text(const std::optional<double>& points) {
  return points ? points_text(*points) : std::string(name_of(Status::needs_review));
}

std::optional<double> mark_of(const Person& person, const policy::MarkColumn& column) {
  const std::map<std::string, double>& points = person.info.marks.points;
  return points.contains(column.title) ? std::optional(points.at(column.title)) : std::nullopt;
}

std::vector<std::string> mark_lines(const Person& person, const std::vector<policy::MarkColumn>& columns) {
  std::vector<std::string> lines;
  for (const policy::MarkColumn& column : columns) {
    const std::string of = column.maximum ? " of " + points_text(column.maximum) : "";
    if (const std::optional<double> mark = mark_of(person, column)) {
      lines.push_back(fmt::format("{}: {}{}", column.title, points_text(mark), of));
    } else if (column.maximum && person.grade.is_unmarked) {
      lines.push_back(column.title + ": not marked yet");
    }
  }
  for (const std::string& comment : person.info.marks.comments) lines.push_back("Comment: " + comment);
  return lines;
}

std::string from_and_to(const Change& change) {
  const auto text = [](const std::optional<double>& grade) { return grade ? points_text(grade) : "no grade"; };
  return fmt::format("from {} to {}", text(change.from), text(change.to));
}

std::vector<std::string> intake_notes(const intake::Student& student) {
  if (!student.refusal.empty()) return {"Nothing was taken: " + student.refusal};
  std::vector<std::string> notes = student.notes;
  for (const intake::File& file : student.files) {
    if (file.note.empty() || file.is_plainly_missing || file.outcome == intake::Outcome::needs_review) continue;
    notes.push_back(fmt::format("{}: {}", file.id, file.note));
  }
  return notes;
}

}  // namespace spanlab::gradebook
