#include "classroom/gradebook/similar.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "classroom/similarity/matches.hpp"
#include "report/html.hpp"
#include "run/build/kit.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace spanlab::gradebook {
namespace {

namespace fs = std::filesystem;
using report::element;
using report::Html;
using similarity::Origin;

/// Holds the files of one task, and says whose each is.
struct TaskFiles {
  struct Owner {
    std::string label;
    std::vector<std::size_t> people;  ///< none unless it is of this class
  };
  std::string skeleton;
  std::vector<similarity::Source> sources;
  std::vector<Owner> owners;

  void add(const fs::path& file, Origin origin, Owner owner) {
    if (std::optional<std::string> text = read_text(file)) {
      sources.push_back({*std::move(text), origin});
      owners.push_back(std::move(owner));
    }
  }
};

TaskFiles files_of(const Class& setup, const Gradebook& book, const course::Selected& selected) {
  const fs::path path = fs::path(selected.assignment->name) / selected.task->file_name();
  TaskFiles files{read_text(selected.assignment->folder / selected.task->file_name()).value_or("")};
  const fs::path sources = store::Store(book.out).sources();
  for (std::size_t at = 0; at < book.people.size() && !book.people[at].submission.empty();) {
    const Person& first = book.people[at];
    TaskFiles::Owner owner{first.label()};
    while (at < book.people.size() && book.people[at].submission == first.submission) owner.people.push_back(at++);
    files.add(sources / first.submission / path, Origin::student, owner);
  }
  const fs::path own = setup.course->folder / "solutions";
  files.add((fs::exists(own) ? own : build::find_kit().share() / "solutions") / path, Origin::reference,
            {"the reference"});
  for (const EarlierTerm& term : setup.earlier) {
    for (const intake::Student& student : term.students)
      files.add(student.folder / path, Origin::earlier_term, {fmt::format("{}: {}", term.name, student.id)});
  }
  return files;
}

/// Members of one group may each hand in the group's files.
bool is_one_group(const Gradebook& book, const Similar& similar) {
  const std::string& group = book.people[similar.people.front()].group;
  return similar.others.empty() && !group.empty() &&
         std::ranges::all_of(similar.people, [&](std::size_t it) { return book.people[it].group == group; });
}

Html listing(const TaskFiles& files, std::size_t source, std::size_t other) {
  constexpr std::size_t most_lines = 2000;
  const std::string& text = files.sources[source].text;
  const std::set<std::uint32_t> shared = similarity::shared_lines(text, files.sources[other].text, files.skeleton);
  Html rows;
  std::uint32_t number = 0;
  for (const std::string_view line : lines_of(text)) {
    const bool is_cut = ++number > most_lines;
    const Html cells = element("td", {{"class", "number"}}, std::to_string(number)) +
                       element("td", {{"class", "text"}}, is_cut ? "[the rest is not shown]" : line);
    rows += element("tr", {{"class", shared.contains(number) ? "shared" : ""}}, cells) + "\n";
    if (is_cut) break;
  }
  return element("div", {{"class", "whole"}},
                 element("h3", files.owners[source].label) +
                     element("div", {{"class", "scroll"}}, element("table", {{"class", "source"}}, rows)));
}

std::string side_by_side(const TaskFiles& files, const similarity::Match& match, const std::string& item) {
  Html body = element("div", report::link_to_file(fmt::format("../{}", files::class_page), "The class page"));
  body += element("h1", "Similar: " + item);
  body += element("p", {{"class", "faint"}},
                  "A shaded line has code that the other file has too, but for names, layout and order. Likeness is a "
                  "reason to ask, and no proof.");
  body += element("div", {{"class", "plots"}},
                  listing(files, match.left, match.right) + listing(files, match.right, match.left));
  return report::html_page("Similar: " + item, body);
}

std::string page_of_entry(std::size_t number) { return fmt::format("{}/{}.html", files::similar, number); }

}  // namespace

EarlierTerm read_earlier_term(const Class& setup, const fs::path& source, const fs::path& out) {
  const store::Store graded(source);
  if (!fs::exists(graded.folder())) {
    return {source.string(),
            intake::collect(source, intake::request_for(*setup.course, setup.scope.tasks), out).students};
  }
  EarlierTerm term{source.string()};
  std::error_code there_are_none;
  for (const fs::path& folder : fs::directory_iterator(graded.sources(), there_are_none))
    term.students.push_back({.id = folder.filename(), .folder = folder});
  std::ranges::sort(term.students, intake::comes_before);
  return term;
}

void add_similar(const Class& setup, Gradebook& book) {
  const store::Store store(book.out);
  for (const course::Selected& selected : setup.scope.tasks) {
    const TaskFiles files = files_of(setup, book, selected);
    for (const similarity::Match& match : find_matches(files.sources, files.skeleton)) {
      Similar similar{
          .item = selected.task->id(), .share = match.share, .page = page_of_entry(book.similar.size() + 1)};
      for (const std::size_t source : match.sources) {
        const TaskFiles::Owner& owner = files.owners[source];
        std::ranges::copy(owner.people, std::back_inserter(similar.people));
        if (owner.people.empty()) similar.others.push_back(owner.label);
      }
      if (is_one_group(book, similar)) continue;
      store.write(similar.page, side_by_side(files, match, similar.item));
      book.similar.push_back(std::move(similar));
    }
  }
  std::size_t outdated = book.similar.size() + 1;
  while (fs::remove(store.out() / page_of_entry(outdated))) ++outdated;
  std::ranges::stable_sort(book.similar, std::greater{}, &Similar::share);
}

}  // namespace spanlab::gradebook
