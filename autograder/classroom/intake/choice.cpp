#include "classroom/intake/choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <tuple>

#include "classroom/intake/names.hpp"
#include "support/format.hpp"

namespace spanlab::intake {
namespace {

using Candidates = std::vector<const Candidate*>;

std::string listed(const Candidates& candidates) {
  constexpr std::size_t most_listed = 4;
  std::vector<std::string> paths;
  for (const Candidate* candidate : candidates) {
    if (paths.size() < most_listed) paths.push_back(path_text(candidate->path));
  }
  const std::size_t more = candidates.size() - paths.size();
  return fmt::format("{}{}", fmt::join(paths, ", "), more == 0 ? "" : fmt::format(" and {} more", more));
}

/// Returns the folder of a handout that holds the file, such as "assignments", or "" if the file is in none.
std::string part_of_handout(const Candidate& candidate, const Gathered& gathered) {
  for (const std::vector<std::string>& root : gathered.handouts) {
    if (candidate.path.size() > root.size() + 1 && std::equal(root.begin(), root.end(), candidate.path.begin())) {
      return candidate.path[root.size()];
    }
  }
  return {};
}

/// Recognises the kit's own examples and tests, which may have a task's name.
bool belongs_to_kit(const Candidate& candidate, const Gathered& gathered) {
  const std::string part = part_of_handout(candidate, gathered);
  const bool in_grading = std::ranges::count(candidate.path, "grading") > 0;
  return part == "lectures" || part == "autograder" || part == "common" || part == "benchmarks" || part == "docs" ||
         (part == "assignments" && in_grading) || (part == "solutions" && gathered.has_references);
}

/// Returns the assignment that the nearest folder or archive above the file is named after, or "" if there is none.
std::string assignment_above(const Candidate& candidate, const Request& request) {
  for (std::size_t above = candidate.path.size() - 1; above-- > 0;) {
    const std::optional<ArchiveName> archive = archive_name(candidate.path[above]);
    const std::string name = archive ? archive->stem : candidate.path[above];
    for (const WantedFile& file : request.files) {
      if (likeness(name + ".cuh", file.assignment + ".cuh") >= Likeness::copy) return file.assignment;
    }
  }
  return {};
}

/// Tells apart files that have one name in several assignments, such as answers.toml: by text, and then by folder.
bool belongs_elsewhere(const Candidate& candidate, const Request& request, const Gathered& gathered) {
  const WantedFile& wanted = request.files[candidate.wanted];
  if (candidate.traits.fits) return false;
  if (const std::string above = assignment_above(candidate, request); !above.empty()) {
    return above != wanted.assignment &&
           (is_answers(wanted) || std::ranges::any_of(request.files, [&](const WantedFile& other) {
              return other.assignment == above && other.name == wanted.name;
            }));
  }
  return std::ranges::any_of(gathered.candidates, [&](const Candidate& other) {
    return other.traits.fits && other.wanted != candidate.wanted && other.path == candidate.path;
  });
}

/// Narrows the candidates down, and keeps the reason for each one that it drops.
class Shortlist {
 public:
  explicit Shortlist(Candidates candidates) : left_(std::move(candidates)) {
    const auto order = [](const Candidate* candidate) {
      return std::tuple(candidate->likeness != Likeness::exact, candidate->path.size(), candidate->path);
    };
    std::ranges::sort(left_, {}, order);
  }

  /// Drops those for which `is_worse` holds, unless it holds for all.
  void pass_over(const std::function<bool(const Candidate&)>& is_worse, std::string_view reason) {
    Candidates kept;
    Candidates dropped;
    for (const Candidate* candidate : left_) (is_worse(*candidate) ? dropped : kept).push_back(candidate);
    if (kept.empty() || dropped.empty()) return;
    left_ = std::move(kept);
    reasons_ += fmt::format("; passed over {} ({})", listed(dropped), reason);
  }

  [[nodiscard]] const Candidates& left() const { return left_; }
  [[nodiscard]] const std::string& reasons() const { return reasons_; }

 private:
  Candidates left_;
  std::string reasons_;
};

bool is_in_backup(const Candidate& candidate) { return std::ranges::any_of(candidate.path, is_backup_folder); }

/// Checks that the file is in assignments/<assignment>/, where `check` reads it.
bool is_in_place(const Candidate& candidate, const WantedFile& wanted) {
  const std::vector<std::string>& path = candidate.path;
  return path.size() >= 3 && path[path.size() - 3] == "assignments" && path[path.size() - 2] == wanted.assignment;
}

void narrow(Shortlist& list, const Request& request, const WantedFile& wanted, const Gathered& gathered) {
  list.pass_over([](const Candidate& c) { return c.traits.untouched; }, "untouched");
  list.pass_over([&](const Candidate& c) { return part_of_handout(c, gathered) == "solutions"; }, "in solutions/");
  list.pass_over([](const Candidate& c) { return c.traits.is_program; }, "a program that tests it");
  list.pass_over([](const Candidate& c) { return c.traits.unfinished; }, "calls not_attempted()");
  list.pass_over([](const Candidate& c) { return c.likeness < Likeness::copy; }, "another name");
  const std::uint64_t latest = std::ranges::max(list.left(), {}, &Candidate::upload)->upload;
  list.pass_over([&](const Candidate& c) { return c.upload < latest; }, "uploaded earlier");
  list.pass_over(is_in_backup, "in a backup folder");
  const auto is_elsewhere = [&](const Candidate& c) {
    const std::string above = assignment_above(c, request);
    return !above.empty() && above != wanted.assignment;
  };
  list.pass_over(is_elsewhere, "in another assignment's folder");
  list.pass_over([&](const Candidate& c) { return !is_in_place(c, wanted); }, "not where `check` reads it");
}

/// Returns why the best candidate cannot simply be taken, or "" if it can.
std::string doubt_about(const Candidates& left, const Candidates& all, const Request& request,
                        const Gathered& gathered) {
  const Candidate& best = *left.front();
  const WantedFile& wanted = request.files[best.wanted];
  const std::string path = path_text(best.path);
  if (std::ranges::any_of(left,
                          [&](const Candidate* c) { return c->hash != best.hash || c->problem != best.problem; })) {
    return fmt::format("different files could be {}: {}", wanted.name, listed(left));
  }
  if (!best.problem.empty()) return fmt::format("{} {}", path, best.problem);
  if (best.traits.untouched) return {};
  if (part_of_handout(best, gathered) == "solutions") {
    return fmt::format("{} lies where the kit keeps its reference solutions", path);
  }
  const bool beside_right_name =
      std::ranges::any_of(all, [](const Candidate* c) { return c->likeness >= Likeness::copy; });
  if (best.likeness == Likeness::other_name || (best.likeness == Likeness::loose && beside_right_name)) {
    return fmt::format("{} is {}, but {} may be meant", wanted.name, beside_right_name ? "not filled in" : "missing",
                       path);
  }
  const bool shared = std::ranges::any_of(gathered.candidates, [&](const Candidate& other) {
    return other.path == best.path && other.wanted != best.wanted && other.likeness >= Likeness::copy;
  });
  if (shared && !best.traits.fits && assignment_above(best, request).empty()) {
    return fmt::format("{} could belong to more than one assignment", path);
  }
  return {};
}

File without_candidates(File file, const WantedFile& wanted, const Gathered& gathered) {
  file.note = fmt::format("no {} was handed in", wanted.name);
  file.is_plainly_missing = gathered.unsearched.empty() && gathered.unopened.empty();
  if (!gathered.unsearched.empty())
    file.note += fmt::format(" (the build folder {} was not searched)", gathered.unsearched);
  if (!gathered.unopened.empty()) {
    file.outcome = Outcome::needs_review;
    file.note = fmt::format("{} may be in {}, but only zip and tar files are opened", wanted.name, gathered.unopened);
  }
  return file;
}

}  // namespace

Choice choose(const Request& request, std::size_t wanted, const Gathered& gathered) {
  const WantedFile& want = request.files[wanted];
  File file{.path = want.assignment + "/" + want.name};
  file.id = file.path.substr(0, file.path.rfind('.'));
  if (!gathered.refusal.empty()) {
    file.outcome = Outcome::needs_review;
    file.note = "the submission was refused: " + gathered.refusal;
    return {file};
  }
  Candidates all;
  for (const Candidate& candidate : gathered.candidates) {
    if (candidate.wanted != wanted || belongs_to_kit(candidate, gathered)) continue;
    if (!belongs_elsewhere(candidate, request, gathered)) all.push_back(&candidate);
  }
  if (all.empty()) return {without_candidates(file, want, gathered)};

  Shortlist list(all);
  narrow(list, request, want, gathered);
  const Candidate& best = *list.left().front();
  Candidates left = list.left();
  if (best.traits.untouched) left.resize(1);  // skeletons may differ, in their comments
  file.note = doubt_about(left, all, request, gathered);
  if (!file.note.empty()) {
    file.outcome = Outcome::needs_review;
    return {file};
  }
  file.outcome = best.traits.untouched ? Outcome::skeleton : Outcome::found;
  file.origin = path_text(best.path);
  std::string reasons = list.reasons();
  if (left.size() > 1) reasons += fmt::format("; the same text is in {}", listed({left.begin() + 1, left.end()}));
  if (best.likeness != Likeness::exact || !reasons.empty()) {
    file.note = fmt::format("took {} as {}{}", file.origin, want.name, reasons);
  }
  return {file, best.copy};
}

}  // namespace spanlab::intake
