#include "classroom/gradebook/changes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace spanlab::gradebook {
namespace {

using store::Standing;
using Sentences = std::vector<std::string>;

/// Compares points as they are written, since the last run's may have been rounded.
bool differ(const std::optional<double>& first, const std::optional<double>& second) {
  return points_text(first) != points_text(second);
}

Sentences only_in(const Sentences& these, const Sentences& others) {
  const std::set<std::string> known(others.begin(), others.end());
  Sentences left = these;
  std::erase_if(left, [&](const std::string& it) { return known.contains(it); });
  return left;
}

using Scores = std::map<std::string, std::optional<double>>;

Sentences changed_scores(const Scores& was, const Scores& is) {
  const auto text = [](const std::optional<double>& score) { return score ? points_text(score) : "undecided"; };
  Sentences sentences;
  for (const auto& [column, score] : is) {
    if (!was.contains(column)) {
      sentences.push_back(fmt::format("{} counts now, with {}.", column, text(score)));
    } else if (differ(was.at(column), score)) {
      sentences.push_back(fmt::format("{} went from {} to {}.", column, text(was.at(column)), text(score)));
    }
  }
  for (const auto& [column, score] : was) {
    if (!is.contains(column)) sentences.push_back(fmt::format("{} no longer counts.", column));
  }
  return sentences;
}

void add_marks_of(const Person& person, Standing& standing, Sentences& inputs) {
  const policy::Marks& marks = person.info.marks;
  for (const auto& [title, points] : marks.points) {
    standing.marks[fmt::format("The mark in `{}`", title)] = points;
    inputs.push_back(fmt::format("a mark in `{}` for {}", title, person.id));
  }
  if (marks.days_late) inputs.push_back("days late for " + person.id);
  if (!marks.comments.empty()) inputs.push_back("a comment for " + person.id);
}

Sentences reasons_for(const Standing& was, const Standing& is, bool has_other_tools) {
  if (is.attempt.empty() && !is.total && !was.attempt.empty()) return {"They are not in this download."};
  if (was.attempt.empty() && !is.attempt.empty()) return {"The last run had no files of theirs."};
  Sentences reasons;
  const auto add = [&](const Sentences& more, std::string_view opening = "") {
    for (const std::string& sentence : more) reasons.push_back(fmt::format("{}{}", opening, sentence));
  };
  if (was.attempt != is.attempt) add({"Other files were graded."});
  add(only_in(was.notes, is.notes), "No longer: ");
  add(only_in(is.notes, was.notes), "Now: ");
  const Sentences scores = changed_scores(was.scores, is.scores);
  if (was.seed != is.seed && !scores.empty()) add({"The seed is another."});
  if (reasons.empty() && !scores.empty()) {
    add({has_other_tools ? "The kit or the compiler is another." : "The same files were scored anew."});
  }
  add(scores);
  add(changed_scores(was.marks, is.marks));
  const auto is_decided = [](const auto& column) { return column.second.has_value(); };
  if (!is.total && !is.attempt.empty() && std::ranges::all_of(is.scores, is_decided)) add({"A mark is lacking."});
  if (differ(was.max_total, is.max_total))
    add({fmt::format("The maximum went from {} to {}.", points_text(was.max_total), points_text(is.max_total))});
  if (reasons.empty()) add({"The roster's column, or its maximum, is another."});
  return reasons;
}

void warn_of_lacking_inputs(const store::Grading& last, const store::Grading& now, Gradebook& book) {
  constexpr std::size_t most_listed = 8;
  Sentences lacking = only_in(last.inputs, now.inputs);
  if (lacking.empty()) return;
  if (const std::size_t count = lacking.size(); count > most_listed) {
    lacking.resize(most_listed);
    lacking.push_back(fmt::format("and {} more", count - most_listed));
  }
  book.warnings.push_back(
      fmt::format("The last run had what this one lacks: {}. If you did not mean that, run again with the same "
                  "options and files, and upload only then.",
                  fmt::join(lacking, "; ")));
}

}  // namespace

store::Grading grading_of(const Class& setup, const Gradebook& book) {
  store::Grading grading{.inputs = policy::rules_of(setup.policy), .tools = book.run.kit_hash + book.run.compiler};
  if (!grading.inputs.empty()) grading.inputs.insert(grading.inputs.begin(), "a policy");
  if (setup.roster) grading.inputs.emplace_back("a roster");
  const auto anyone = [&](auto test) { return std::ranges::any_of(book.people, test); };
  if (anyone([](const Person& it) { return it.has_joined; })) grading.inputs.emplace_back("groups");
  if (anyone([](const Person& it) { return !it.info.marks.empty(); })) grading.inputs.emplace_back("marks");
  for (const Person& person : book.people) {
    Standing& standing = grading.standings[person.id];
    standing = {.name = person.name,
                .total = person.gets_a_grade() ? person.grade.total : std::nullopt,
                .max_total = person.grade.max_total,
                .is_on_roster = person.entry.has_value(),
                .uploaded = person.uploaded,
                .notes = person.grade.notes,
                .attempt = person.attempt,
                .seed = person.seed};
    for (std::size_t i = 0; i < book.columns.size(); ++i) standing.scores[book.columns[i]] = person.cells[i].score;
    add_marks_of(person, standing, grading.inputs);
  }
  return grading;
}

void add_changes(const store::Grading& last, const store::Grading& now, Gradebook& book) {
  if (last.standings.empty()) return;
  warn_of_lacking_inputs(last, now, book);
  std::vector<Change>& changes = book.changes.emplace();
  const auto compare = [&](const std::string& id, const Standing& was, const Standing& is) {
    const bool is_uploaded =
        (was.is_on_roster || !was.total) && (is.is_on_roster || !is.total) && (was.is_on_roster || is.is_on_roster);
    const std::optional<double> from = is_uploaded ? was.uploaded : was.total;
    const std::optional<double> to = is_uploaded ? is.uploaded : is.total;
    // Without the platform's own figure, a new maximum is the sign that a scaled grade changed.
    if (!differ(from, to) && (is_uploaded || !to || !differ(was.max_total, is.max_total))) return;
    changes.push_back({id, Person{.id = id, .name = is.name}.label(), from, to,
                       fmt::to_string(fmt::join(reasons_for(was, is, last.tools != now.tools), " "))});
  };
  for (const Person& person : book.people) {
    const Standing& is = now.standings.at(person.id);
    const Standing was = last.standings.contains(person.id) ? last.standings.at(person.id) : Standing{};
    compare(person.id, was, is);
    if (!was.attempt.empty() && !is.attempt.empty() && was.attempt != is.attempt && !is.marks.empty() &&
        was.marks == is.marks) {
      book.warnings.push_back(
          fmt::format("{} has new files, and the same marks as for the earlier ones.", person.label()));
    }
  }
  for (const auto& [id, was] : last.standings) {
    if (!now.standings.contains(id)) compare(id, was, {.name = was.name});
  }
}

}  // namespace spanlab::gradebook
