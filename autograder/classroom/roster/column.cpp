#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "classroom/intake/names.hpp"
#include "classroom/roster/headings.hpp"
#include "classroom/roster/roster.hpp"
#include "support/text.hpp"

namespace spanlab::roster {
namespace {

using Places = std::vector<std::size_t>;
using TitleTest = std::function<bool(const std::string&)>;

Places among(const Roster& roster, Places places, const TitleTest& test) {
  std::erase_if(places, [&](std::size_t at) { return !test(roster.header[at]); });
  return places;
}

Places assignment_columns(const Roster& roster) {
  Places places;
  for (std::size_t at = 0; at < roster.header.size(); ++at) {
    if (!assignment_id_in(roster.header[at]).empty()) places.push_back(at);
  }
  return places;
}

std::string titles(const Roster& roster, const Places& places) {
  std::vector<std::string> all;
  for (const std::size_t at : places) all.push_back(fmt::format("`{}`", roster.header[at]));
  return fmt::to_string(fmt::join(all, ", "));
}

/// Returns the letters of a title such as "Lab 3 (5120)", without its id.
std::string title_letters(const std::string& title) { return letters_of(title.substr(0, title.rfind('('))); }

/// Finds "Lab 1" in "Lab 1: scan", but not in "Lab 10".
bool has_part(const std::string& title, const std::string& part) {
  const std::string text = intake::folded(title.substr(0, title.rfind('(')));
  const std::size_t at = text.find(intake::folded(part));
  return at != std::string::npos && !intake::all_digits(text.substr(at + intake::folded(part).size(), 1));
}

Column asked_of_canvas(const Roster& roster, const std::string& asked) {
  const Places all = assignment_columns(roster);
  const std::vector<TitleTest> tests{
      [&](const std::string& title) { return title == asked || assignment_id_in(title) == asked; },
      [&](const std::string& title) {
        return title_letters(title) == letters_of(asked) || letters_of(title) == letters_of(asked);
      },
      [&](const std::string& title) { return has_part(title, asked); }};
  for (const TitleTest& test : tests) {
    const Places found = among(roster, all, test);
    if (found.size() == 1) return {roster.header[found.front()], found.front()};
    if (found.size() > 1) {
      throw InputError(
          fmt::format("--column {}: that could be {}. Give the number in brackets", asked, titles(roster, found)));
    }
  }
  throw InputError(
      fmt::format("--column {}: {} has no such assignment. {}", asked, roster.file,
                  all.empty() ? "It has none: make one in Canvas and export the gradebook again, or leave --column out"
                              : "Choose from: " + titles(roster, all)));
}

Column default_of_canvas(const Roster& roster, const std::vector<course::Selected>& tasks) {
  std::vector<std::string> names;
  for (const course::Selected& task : tasks) {
    if (std::ranges::count(names, task.assignment->name) == 0) names.push_back(task.assignment->name);
  }
  const Places all = assignment_columns(roster);
  const std::string name = names.size() == 1 ? letters_of(names.front()) : "";
  Places ungraded = all;
  std::erase_if(ungraded, [&](std::size_t at) {
    return std::ranges::any_of(
        roster.entries, [&](const Entry& entry) { return number_in(roster.rows[entry.row].cells[at]).has_value(); });
  });
  const std::vector<std::pair<Places, std::string_view>> guesses{
      {all, "the gradebook's only assignment"},
      {among(roster, all, [&](const std::string& title) { return !name.empty() && title_letters(title) == name; }),
       "which has the assignment's name"},
      {among(roster, ungraded,  // a similar name, such as "Warp scan" for scan, must not overwrite grades
             [&](const std::string& title) { return !name.empty() && mentions(title_letters(title), name); }),
       "which has the assignment's name"},
      {ungraded, "the only assignment without grades"}};
  for (const auto& [found, why] : guesses) {
    if (found.size() != 1) continue;
    const std::string& title = roster.header[found.front()];
    return {title, found.front(), fmt::format("the grades go to `{}`, {}; --column picks another", title, why)};
  }
  Column column{.title = fmt::format("spanlab {}", fmt::join(names, " "))};
  column.note =
      fmt::format("the grades go to a new column, `{}`, for which Canvas will propose a new assignment", column.title);
  if (!all.empty()) column.note += "; --column picks one of " + titles(roster, all);
  return column;
}

Column of_moodle(const Roster& roster, const std::string& asked) {
  if (find_heading(roster.header, Heading::scale)) {
    throw InputError(
        fmt::format("{}: this assignment is graded on a scale. Set its grade type to points in Moodle, and download "
                    "the worksheet again",
                    roster.file));
  }
  const Place usual = worksheet_columns(roster).grade;
  const Place place = asked.empty() ? usual : find_title(roster.header, asked);
  if (place && (place == usual || heading_of(roster.header[usual.value_or(0)]) != Heading::grade))
    return {roster.header[*place], place};
  if (usual) {
    throw InputError(fmt::format("--column {}: a Moodle worksheet takes its grades in `{}`. Leave --column out", asked,
                                 roster.header[*usual]));
  }
  throw InputError(fmt::format("{}: name the column for the grades with --column. Its headings are: {}", roster.file,
                               fmt::join(roster.header, ", ")));
}

Column of_plain_list(const Roster& roster, const std::string& asked) {
  const std::string title = asked.empty() ? "grade" : asked;
  if (heading_of(title) <= Heading::group) {
    throw InputError(fmt::format("--column {}: that column says who a student is. Name another, or a new one", asked));
  }
  const Place place = find_title(roster.header, title);
  if (place) return {roster.header[*place], place};
  return {title, std::nullopt,
          asked.empty() ? "" : fmt::format("{} has no column `{}`, so it is added", roster.file, title)};
}

}  // namespace

Column choose_column(const Roster& roster, const std::string& asked, const std::vector<course::Selected>& tasks) {
  if (roster.kind == Kind::moodle) return of_moodle(roster, asked);
  if (roster.kind == Kind::plain) return of_plain_list(roster, asked);
  return asked.empty() ? default_of_canvas(roster, tasks) : asked_of_canvas(roster, asked);
}

}  // namespace spanlab::roster
