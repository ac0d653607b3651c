#include "authoring/verify.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <list>
#include <mutex>
#include <set>

#include <spanlab/grading/values.hpp>

#include "support/encoding.hpp"
#include "support/parallel.hpp"
#include "support/suggest.hpp"
#include "support/text.hpp"

namespace spanlab::authoring {
namespace {

struct Part {
  std::string_view name;
  std::vector<Item> (*items)(const Subject&);
  int round;  ///< it starts when the earlier rounds have ended, whose verdicts and builds it needs
};

constexpr auto parts = std::to_array<Part>({{"cases", case_items, 0},
                                            {"skeletons", skeleton_items, 1},
                                            {"references", reference_items, 1},
                                            {"variants", variant_items, 1},
                                            {"questions", question_items, 1},
                                            {"benches", bench_items, 2},
                                            {"handouts", handout_items, 2},
                                            {"tournament", tournament_items, 2},
                                            {"mutants", mutant_items, 2}});

int round_of(const Item& item) { return std::ranges::find(parts, before(item.name, "/"), &Part::name)->round; }

bool matches(const std::string& pattern, const std::string& name) {
  const std::string folder = pattern.ends_with('/') ? pattern : pattern + "/";
  return name == pattern || name.starts_with(folder) || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

/// The items that a request chooses, in the order of the parts.
class Plan {
 public:
  Plan(const course::Course& course, const VerifyRequest& request) {
    if (!std::filesystem::is_directory(course.folder / "solutions")) {
      throw InputError(
          fmt::format("{} has no solutions/. `verify` is for the instructor's copy of a course; `check` "
                      "grades a student's files",
                      course.folder.string()));
    }
    add_subjects(course, request.ids);
    for (const Part& part : parts) {
      if (!may_be_chosen(part, request)) continue;
      for (const Subject& subject : subjects_) std::ranges::move(part.items(subject), std::back_inserter(items_));
    }
    for (const std::string& pattern : request.only) require_match(pattern, "--only");
    for (const std::string& pattern : request.skip) require_match(pattern, "--skip");
    std::erase_if(items_, [&](const Item& item) {
      const auto names_it = [&](const std::string& pattern) { return matches(pattern, item.name); };
      return std::ranges::any_of(request.skip, names_it) ||
             (!request.only.empty() && std::ranges::none_of(request.only, names_it));
    });
    sample_mutants(request);
    if (items_.empty()) throw InputError("these options leave nothing to verify");
  }

  [[nodiscard]] const std::vector<Item>& items() const { return items_; }
  [[nodiscard]] std::size_t mutants_left_out() const { return mutants_left_out_; }

 private:
  void add_subjects(const course::Course& course, const std::vector<std::string>& ids) {
    const course::Scope scope = course.scope(ids);
    for (const course::Assignment& assignment : course.assignments) {
      Subject subject{&assignment, course.folder / "solutions" / assignment.name};
      for (const course::Selected& selected : scope.tasks) {
        if (selected.assignment == &assignment) subject.tasks.push_back(selected.task);
      }
      subject.is_whole = ids.empty() || std::ranges::count(ids, assignment.name, course::plain_id) > 0;
      subject.has_questions = std::ranges::count(scope.questions, &assignment) > 0;
      if (!subject.tasks.empty() || subject.has_questions) subjects_.push_back(std::move(subject));
    }
  }

  /// Finding a whole course's mutants takes a second, which a run of one other item should not pay.
  static bool may_be_chosen(const Part& part, const VerifyRequest& request) {
    const auto names_another = [&](const std::string& pattern) {
      return before(pattern, "/") != part.name && std::ranges::count(parts, before(pattern, "/"), &Part::name) > 0;
    };
    if (std::ranges::count(request.skip, part.name) > 0) return false;
    return request.only.empty() || !std::ranges::all_of(request.only, names_another) ||
           !std::ranges::all_of(request.skip, names_another);
  }

  /// A part may be named although it has no items.
  void require_match(const std::string& pattern, std::string_view option) const {
    std::vector<std::string> names;
    names.reserve(parts.size() + items_.size());
    for (const Part& part : parts) names.emplace_back(part.name);
    if (std::ranges::count(names, pattern) > 0) return;
    for (const Item& item : items_) {
      if (matches(pattern, item.name)) return;
      if (!item.is_mutant) names.push_back(item.name);
    }
    throw InputError(fmt::format("{} {}: there is no such part or item. {} --list prints them all", option, pattern,
                                 suggestion(pattern, names)));
  }

  void sample_mutants(const VerifyRequest& request) {
    if (request.mutants == "all") return;
    const std::optional<std::uint64_t> wanted = decimal_number(request.mutants);
    if (!wanted) throw InputError(fmt::format("--mutants takes a number or `all`, and not `{}`", request.mutants));
    const auto mutants = std::ranges::stable_partition(items_, std::not_fn(&Item::is_mutant));
    const auto count = static_cast<std::size_t>(mutants.size());
    if (count <= *wanted) return;
    for (std::size_t i = 0; i < *wanted; ++i) {
      const std::size_t drawn = i + grading::random_bits(request.seed, i) % (count - i);
      if (drawn != i) std::swap(mutants[static_cast<std::ptrdiff_t>(i)], mutants[static_cast<std::ptrdiff_t>(drawn)]);
    }
    mutants_left_out_ = count - *wanted;
    items_.resize(items_.size() - mutants_left_out_);
  }

  std::list<Subject> subjects_;  ///< the items point at them
  std::vector<Item> items_;
  std::size_t mutants_left_out_ = 0;
};

/// Turns what an item throws into its outcome, so that the other items still run.
Outcome outcome_of(const Item& item, const Context& context) {
  const auto thrown = [](Verdict verdict, std::string_view what) {
    return Outcome{verdict, "", {std::string(before(what, "\n"))}, std::string(after(what, "\n"))};
  };
  try {
    return retried([&] { return item.run(context); });
  } catch (const InputError& error) {
    return thrown(Verdict::failed, error.what());
  } catch (const std::exception& error) {
    return thrown(Verdict::undecided, error.what());
  }
}

}  // namespace

Verdict Verification::verdict() const {
  Verdict worst = Verdict::passed;
  for (const Entry& entry : entries) worst = std::max(worst, entry.outcome.verdict);
  return worst;
}

std::vector<std::string> item_names(const course::Course& course, const VerifyRequest& request) {
  const Plan plan(course, request);
  std::vector<std::string> names;
  std::ranges::transform(plan.items(), std::back_inserter(names), &Item::name);
  return names;
}

Verification verify(const course::Course& course, const VerifyRequest& request) {
  const Plan plan(course, request);
  const std::vector<Item>& items = plan.items();
  const std::size_t jobs = request.jobs > 0 ? request.jobs : processor_count();
  Context context{course, retried([] { return build::Builder(); }), request.seed, request.refresh};
  Verification verification{course.folder, request.seed, std::vector<Verification::Entry>(items.size()),
                            plan.mutants_left_out()};
  fmt::print(stderr, "Verifying {}\n", printable(course.folder.string()));

  std::set<std::string> failed;  // in the earlier rounds
  std::size_t ended = 0;
  std::mutex guard;
  const auto run = [&](std::size_t index) {
    const Item& item = items[index];
    const auto need = std::ranges::find_if(item.needs, [&](const std::string& name) { return failed.contains(name); });
    Outcome outcome =
        need == item.needs.end() ? outcome_of(item, context) : Outcome{Verdict::skipped, "needs " + *need};
    if (request.strict && outcome.verdict == Verdict::note) outcome.verdict = Verdict::failed;
    if (outcome.verdict > Verdict::note) outcome.remark.clear();
    if (outcome.verdict == Verdict::passed) outcome.details.clear();
    const std::scoped_lock lock(guard);
    fmt::print(stderr, "[{:{}}/{}] {:9} {}{}\n", ++ended, std::to_string(items.size()).size(), items.size(),
               name_of(outcome.verdict), printable(item.name),
               outcome.remark.empty() ? "" : "  (" + outcome.remark + ")");
    verification.entries[index] = {item.name, std::move(outcome)};
  };
  for (std::size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    while (end < items.size() && round_of(items[end]) == round_of(items[begin])) ++end;
    context.jobs = std::max<std::size_t>(1, jobs / (end - begin));
    in_parallel(end - begin, jobs, [&](std::size_t i) { run(begin + i); });
    for (std::size_t i = begin; i < end; ++i) {
      if (verification.entries[i].outcome.verdict >= Verdict::failed) failed.insert(items[i].name);
    }
  }
  return verification;
}

}  // namespace spanlab::authoring
