#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "classroom/gradebook/formats.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace spanlab::gradebook {
namespace {

using report::element;
using report::Html;
using report::prose;
using report::Tone;
using Rows = std::vector<std::vector<Html>>;

/// A longer list is collapsed until the reader opens it.
constexpr std::size_t most_shown = 10;

Html link_to(const Person& person, const Html& text, std::string_view anchor = {}) {
  return person.submission.empty() ? text : report::link_to_file(files::report_of(person.submission), text, anchor);
}

Html link_to(const Person& person) { return link_to(person, person.label()); }

/// Returns a link to the part of the person's report on a task or a question.
Html link_to(const Gradebook& book, std::size_t person, const std::string& item) {
  auto column = std::ranges::find(book.columns, item);
  if (column == book.columns.end())
    column = std::ranges::find(book.columns, fmt::format("{}/{}", before(item, "/"), course::answers_name));
  const Person& who = book.people[person];
  return link_to(who, who.label(), column == book.columns.end() ? "" : who.cells[column - book.columns.begin()].anchor);
}

Html faint(std::string_view text) { return element("p", {{"class", "faint"}}, prose(text)); }

Html collapsed(std::string_view summary, const Html& content) {
  return element("details", element("summary", summary) + content);
}

Html links_to(const Gradebook& book, const std::vector<std::size_t>& people, const std::string& item = "") {
  Html links;
  for (const std::size_t person : people) links += Html(links.empty() ? "" : "; ") + link_to(book, person, item);
  return people.size() <= most_shown ? links : collapsed(fmt::format("{} students", people.size()), links);
}

/// Shows the first few rows, and puts the others in a collapsed table.
Html long_table(const Rows& rows, std::string_view alignment) {
  if (rows.size() <= most_shown + 1) return report::folding_table(rows, alignment);
  const auto cut = rows.begin() + most_shown + 1;
  Rows rest{rows.front()};
  rest.insert(rest.end(), cut, rows.end());
  return report::folding_table({rows.begin(), cut}, alignment) +
         collapsed(fmt::format("{} more", rest.size() - 1), report::folding_table(rest, alignment));
}

Html headline(const Gradebook& book) {
  Html tiles = report::tile(std::to_string(book.people.size() - book.missing().size()), "handed in");
  if (const std::optional<double> median = book.median()) {
    tiles += report::tile(fmt::format("{} of {}", points_text(median), points_text(book.max_total())), "median");
  }
  tiles += report::tile(std::to_string(book.reviews.size() + book.unmarked().size()), "to review");
  tiles += report::tile(std::to_string(book.late().size()), "late");
  if (!book.roster.empty()) {
    tiles += report::tile(std::to_string(book.missing().size()), "missing");
    tiles += report::tile(std::to_string(book.unknown().size()), "unknown");
  }
  Html html =
      element("h1", "Class: " + book.subject) + faint(fmt::format("From {}. {}", book.source, book.conditions()));
  html += element("div", {{"class", "tiles"}}, tiles);
  for (const std::string& warning : book.warnings) {
    html += element("div", {{"class", "note warning"}}, element("p", prose(warning)));
  }
  return html;
}

Html reviews(const Gradebook& book) {
  const Html heading = element("h2", "Needs review");
  Html unmarked;
  if (const std::vector<std::size_t> people = book.unmarked(); !people.empty()) {
    unmarked = element("h3", "Not marked yet") + faint("A column of marks is blank, so there is no total.") +
               element("div", links_to(book, people));
  }
  if (book.reviews.empty()) return heading + (unmarked.empty() ? faint("Nothing does.") : unmarked);
  Rows rows{{"student", "item", "why"}};
  for (const auto& [person, item, why, cause] : book.reviews)
    rows.push_back({link_to(book, person, item), item, prose(why)});
  return heading +
         element("p",
                 "These students have no total yet. Mend the submission, or give an override in the policy file, "
                 "and run the same command again.") +
         report::folding_table(rows, "llw") + unmarked;
}

Html changes(const Gradebook& book) {
  if (!book.changes) return {};
  const Html heading = element("h2", "Changed since the last run");
  if (book.changes->empty()) return heading + faint("No grade did.");
  Rows rows{{"student", "grade, and why"}};
  for (const Change& change : *book.changes) {
    const auto person = std::ranges::find(book.people, change.id, &Person::id);
    rows.push_back({person == book.people.end() ? Html(change.label) : link_to(*person),
                    element("b", from_and_to(change)) + element("div", prose(change.why))});
  }
  return heading + long_table(rows, "ww");
}

Html attendance(const Gradebook& book) {
  Html html;
  const auto add = [&](std::string_view heading, std::string_view meaning, const std::vector<std::size_t>& people) {
    if (!people.empty()) html += element("h3", heading) + faint(meaning) + element("div", links_to(book, people));
  };
  add("Missing", "On the roster, with nothing handed in.", book.missing());
  add("Unknown", "Graded, but not on the roster, and so not in the upload.", book.unknown());
  add("Late", "After any extension.", book.late());
  return html.empty() ? html : element("h2", "Who to follow up") + html;
}

/// Draws a histogram whose bars are a whole number of points wide, and few enough to label.
Html distribution(const Gradebook& book) {
  constexpr double most_bars = 12;
  const std::vector<double> totals = book.totals();
  if (totals.empty()) return {};
  const double top = std::max(book.max_total(), totals.back());
  const double width = std::max(1.0, std::ceil(top / most_bars));
  report::Plot plot{
      .title = "Score distribution", .x = {"total, rounded down to"}, .y = {.label = "students", .counts = true}};
  report::Series bars{.look = report::Series::Look::bars};
  Rows rows{{"total from"}, {"students"}};
  for (std::size_t bar = 0; static_cast<double>(bar) * width <= top; ++bar) {
    const auto at = static_cast<double>(bar);
    const auto count = std::ranges::count_if(totals, [&](double total) { return std::floor(total / width) == at; });
    plot.categories.push_back(points_text(at * width));
    bars.points.push_back({at, static_cast<double>(count)});
    rows[0].emplace_back(plot.categories.back());
    rows[1].emplace_back(std::to_string(count));
  }
  plot.series = {bars};
  const Html drawn = report::draw({&plot, 1}).front();
  return drawn.empty() ? report::html_table(rows, "l" + std::string(bars.points.size(), 'r'))
                       : element("figure", drawn);
}

Html scores(const Gradebook& book) {
  Rows rows{{"task", "passed", "failed", "not attempted", "needs review", "mean"}};
  for (std::size_t column = 0; column < book.columns.size(); ++column) {
    const Tally tally = book.tally(column);
    std::vector<Html>& row = rows.emplace_back(1, book.columns[column]);
    for (const std::size_t count : tally.by_status) row.emplace_back(std::to_string(count));
    row.emplace_back(fmt::format("{} of {}", points_text(tally.mean), points_text(tally.max_score)));
  }
  return element("h2", "Score distribution") + distribution(book) + report::folding_table(rows, "lrrrrr");
}

Html commonest_faults(const Gradebook& book) {
  const Html heading = element("h2", "Commonest faults");
  if (book.faults.empty()) return heading + faint("No task failed.");
  std::map<std::pair<std::string, std::string>, std::vector<const Fault*>> alike;
  for (const Fault& fault : book.faults) alike[{fault.task, fault.kind}].push_back(&fault);
  std::vector<std::vector<const Fault*>> groups;
  groups.reserve(alike.size());
  for (const auto& [kind, group] : alike) groups.push_back(group);
  std::ranges::stable_sort(groups, std::greater{}, &std::vector<const Fault*>::size);

  Rows rows{{"task", "count", "fault", "for instance", "who"}};
  for (const std::vector<const Fault*>& group : groups) {
    std::vector<std::size_t> people;
    people.reserve(group.size());
    for (const Fault* fault : group) people.push_back(fault->person);
    const Fault& first = *group.front();
    rows.push_back({first.task, std::to_string(group.size()), first.kind, prose(first.message),
                    links_to(book, people, first.task)});
  }
  return heading + faint("By the first error of each task that failed.") + long_table(rows, "lrlww");
}

Html similar_submissions(const Gradebook& book) {
  constexpr double percent = 100;
  const Html heading = element("h2", "Similar submissions");
  if (book.similar.empty()) return heading + faint("None stands out.");
  Rows rows{{"task", "who"}};
  for (const Similar& it : book.similar) {
    Html who = links_to(book, it.people, it.item);
    for (const std::string& other : it.others) who += element("div", other);
    const Html compare = report::link_to_file(it.page, fmt::format("{:.0f}% shared: compare", percent * it.share));
    rows.push_back({it.item + element("div", compare), who});
  }
  return heading +
         faint(
             "Names, layout, comments and order are ignored, as is the skeleton. Short tasks can be alike by chance, "
             "so this is a list to look at, and it costs no points. `spanlab oral` makes questions to ask a student "
             "about their own code.") +
         long_table(rows, "lw");
}

Html ranking(const Gradebook& book, std::vector<Speed> speeds) {
  constexpr double percent = 100;
  std::ranges::stable_sort(speeds, {}, &Speed::us);
  Rows rows{{"student", "rank", "µs", "of the floor"}};
  std::size_t rank = 0;
  for (std::size_t i = 0; i < speeds.size(); ++i) {
    const Speed& speed = speeds[i];
    if (i == 0 || speed.us != speeds[i - 1].us) rank = i + 1;
    rows.push_back({link_to(book, speed.person, speed.task), std::to_string(rank), readable(speed.us),
                    speed.of_floor ? fmt::format("{:.0f}%", percent * *speed.of_floor) : ""});
  }
  return element("div", element("h3", speeds.front().task + ", " + speeds.front().basis) + long_table(rows, "lrrr"));
}

Html speed_rankings(const Gradebook& book) {
  const Html heading = element("h2", "Speed ranking");
  if (book.speeds.empty()) return heading + faint("No task that passed has a measured or a predicted time.");
  Html tables;
  for (const std::string& column : book.columns) {
    std::map<std::string, std::vector<Speed>> by_basis;
    for (const Speed& speed : book.speeds) {
      if (speed.task == column) by_basis[speed.basis].push_back(speed);
    }
    for (const auto& [basis, speeds] : by_basis) tables += ranking(book, speeds);
  }
  return heading +
         faint(
             "Tasks that passed, by the geometric mean of their times on each input at its largest size. Each GPU "
             "model has a table of its own, and so have predicted times.") +
         element("div", {{"class", "plots"}}, tables);
}

Html cell_of(const Cell& cell) {
  constexpr std::array tones{Tone::good, Tone::bad, Tone::plain, Tone::doubtful};
  constexpr std::array words{"", " (failed)", " (not attempted)", ""};
  const auto status = static_cast<std::size_t>(cell.status);
  const std::string text =
      cell.score ? points_text(cell.score) + (cell.overridden ? " (override)" : words.at(status)) : "review";
  return report::badge(tones.at(status), text);
}

Html other_files(const Person& person) {
  constexpr std::size_t most_open = 3;
  Html links;
  for (const intake::OtherFile& file : person.other_files)
    links += element("div", report::link_to_file(files::other_file_of(person.submission, file), file.origin));
  const std::size_t count = person.other_files.size();
  return count <= most_open ? links : collapsed(fmt::format("{} files", count), links);
}

Html everyone(const Gradebook& book) {
  Rows rows{{"id", "name", "total"}};
  rows[0].insert(rows[0].end(), book.columns.begin(), book.columns.end());
  for (const policy::MarkColumn& column : book.mark_columns) rows[0].emplace_back(column.title);
  const bool has_files = std::ranges::any_of(book.people, [](const Person& it) { return !it.other_files.empty(); });
  rows[0].insert(rows[0].end(), {"", has_files ? "other files" : ""});
  for (const Person& person : book.people) {
    std::vector<Html>& row = rows.emplace_back(std::vector<Html>{link_to(person, person.id), person.name});
    if (!person.group.empty()) row.back() += " " + element("span", {{"class", "faint"}}, person.group);
    const char* const lacking = person.grade.is_unmarked ? "unmarked" : "review";
    row.push_back(person.grade.total ? element("b", points_text(person.grade.total)) : Html(lacking));
    for (const Cell& cell : person.cells) row.push_back(link_to(person, cell_of(cell), cell.anchor));
    for (const policy::MarkColumn& column : book.mark_columns)
      row.emplace_back(mark_of(person, column) ? points_text(mark_of(person, column)) : "");
    row.emplace_back(person.submission.empty() ? "missing" : "");
    if (person.grade.late) row.back() += "late";
    row.push_back(other_files(person));
  }
  const std::size_t numbers = book.columns.size() + book.mark_columns.size() + 1;
  return element("h2", "Students") + report::folding_table(rows, "ll" + std::string(numbers, 'r') + "ll");
}

Html remarks(const Gradebook& book) {
  Html html;
  if (!book.remarks.empty()) {
    Rows rows{{"student", "what"}};
    for (const auto& [person, text] : book.remarks) rows.push_back({link_to(book.people[person]), prose(text)});
    html += element("h2", "Files chosen and grades adjusted") + long_table(rows, "lw");
  }
  Html items;
  for (const std::string& note : book.notes) items += element("li", prose(note));
  return items.empty() ? html : html + element("h2", "Notes") + element("ul", items);
}

}  // namespace

std::string render_class_page(const Gradebook& book) {
  const bool has_one_seed = std::ranges::all_of(
      book.people, [&](const Person& person) { return person.submission.empty() || person.seed == book.run.seed; });
  const std::string replay =
      book.replay("STUDENT", has_one_seed ? std::to_string(book.run.seed) : "SEED_IN_THE_REPORT");
  Html body = headline(book) + reviews(book) + changes(book) + attendance(book) + scores(book);
  body += commonest_faults(book) + similar_submissions(book) + speed_rankings(book) + everyone(book) + remarks(book);
  body += element("footer", "To replay a dispute: " + element("code", replay));
  return report::html_page("Class: " + book.subject, body);
}

}  // namespace spanlab::gradebook
