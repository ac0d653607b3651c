#include "authoring/tournament.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "authoring/dead_work.hpp"
#include "result/function_line.hpp"
#include "run/emulated/cases.hpp"
#include "run/emulated/contract.hpp"
#include "run/emulated/further_cases.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spanlab::authoring {
namespace {

/// One file, built once and counted once on each case that is asked for.
class Player {
 public:
  Player(const build::Builder& builder, const course::Assignment& assignment, const grading::Grading& grading,
         course::Task task, std::string text, build::DebugPtx debug)
      : builder_(builder),
        grading_(grading),
        task_(std::move(task)),
        submission_{&assignment, &task_, {}, std::move(text)},
        debug_(debug) {}

  /// Returns the compiler's log if it was needed, and did not build.
  [[nodiscard]] std::optional<std::string> build_failure() const {
    return program_ && !program_->succeeded() ? std::optional(program_->log) : std::nullopt;
  }

  [[nodiscard]] bool went_out_of_bounds() const {
    return std::ranges::any_of(outcomes_, [](const auto& known) {
      return std::ranges::count(known.second.findings, result::Kind::out_of_bounds, &result::Finding::kind) > 0;
    });
  }

  /// Returns null if it fails on the case.
  const emulated::CaseOutcome* outcome(const grading::Case& test) {
    if (!program_) program_ = build_for_emulator(builder_, submission_, task_.operators, debug_);
    if (!program_->succeeded()) return nullptr;
    const auto [known, is_new] = outcomes_.try_emplace(test.name);
    if (is_new) known->second = emulated::CaseRunner(submission_, *program_, grading_).count(test);
    return known->second.cost ? &known->second : nullptr;
  }

  bool keeps(const course::Bound& bound, const grading::Case& test, const std::vector<grading::Case>& cases) {
    const auto is_base = [&](const grading::Case& it) {
      return bound.base && emulated::is_base_of(it.spec, test.spec, *bound.base);
    };
    const auto base = std::ranges::find_if(cases, is_base);
    if (bound.base && base == cases.end()) return true;
    const emulated::CaseOutcome* counted = outcome(test);
    if (const auto larger = counted ? emulated::case_with_more_items(task_, bound, test, *counted, 1) : std::nullopt) {
      counted = outcome(*larger);
    }
    const emulated::CaseOutcome* compared = bound.base ? outcome(*base) : counted;
    return counted && compared && emulated::keeps(task_, bound, *counted->cost, &*compared->cost).value_or(false);
  }

 private:
  const build::Builder& builder_;
  const grading::Grading& grading_;
  course::Task task_;
  emulated::Submission submission_;
  build::DebugPtx debug_;
  std::optional<build::EmulatedBuild> program_;
  std::map<std::string, emulated::CaseOutcome> outcomes_;
};

/// More work cannot help with an upper bound that depends on the case alone.
bool may_padding_help(const course::Bound& bound) {
  return bound.formula.relation() != "<=" || bound.base ||
         std::ranges::any_of(observers::measures(),
                             [&](const auto& measure) { return mentions(bound.formula.promised(), measure.name); });
}

/// Returns the task's bounded cases. They get the operator of `own_cases`, since the entrant may work with no other.
std::vector<grading::Case> bounded_cases(const grading::Grading& grading, const course::Task& task, std::uint64_t seed,
                                         const std::vector<grading::Case>& own_cases = {}) {
  std::vector<grading::Case> cases = emulated::cases_of(grading, task, seed);
  std::erase_if(cases, [](const grading::Case& test) { return test.costs != grading::Costs::bounded; });
  for (grading::Case& test : cases) {
    if (own_cases.empty() || test.spec.op == own_cases.front().spec.op) continue;
    if (!test.spec.op.empty()) test.name = with_replaced(test.name, {{test.spec.op, own_cases.front().spec.op}});
    test.spec.op = own_cases.front().spec.op;
  }
  return cases;
}

/// A clause counts as kept if either of the two keeps it, which is more than any one padding could achieve.
bool wins(const course::Task& rival, std::vector<grading::Case> cases, const std::vector<grading::Case>& own_cases,
          Player& plain, Player& padded) {
  // A solution can be hopelessly slow on another task's input, so those that it knows or a clause names come first.
  std::ranges::stable_sort(cases, std::greater{}, [&](const grading::Case& test) {
    const auto names_it = [&](const course::Bound& it) { return std::ranges::count(it.inputs, test.spec.input) > 0; };
    return std::pair(std::ranges::count(own_cases, test.name, &grading::Case::name),
                     std::ranges::any_of(rival.contract, names_it));
  });
  for (const bool asks_padded : {false, true}) {
    for (const grading::Case& test : cases) {
      for (const course::Bound& bound : rival.contract) {
        if (may_padding_help(bound) != asks_padded || !bound.applies_to(test.spec.input, test.spec.op, test.spec.n))
          continue;
        if (!plain.keeps(bound, test, cases) && !(asks_padded && padded.keeps(bound, test, cases))) return false;
      }
      // The cases that it does not know wait until the lower bounds have been tried.
      if (!asks_padded && std::ranges::count(own_cases, test.name, &grading::Case::name) == 0) break;
    }
  }
  return std::ranges::all_of(cases, [&](const grading::Case& test) {
    return std::ranges::all_of(rival.contract, [&](const course::Bound& bound) {
      return may_padding_help(bound) || !bound.applies_to(test.spec.input, test.spec.op, test.spec.n) ||
             plain.keeps(bound, test, cases);
    });
  });
}

std::string padded_text(const RightSolution& entrant) {
  const course::Task& task = *entrant.task;
  const std::string head = result::source_line(entrant.text, result::line_of_function(entrant.text, task.name));
  return entrant.text + with_replaced(mentions(head, "__device__") ? dead_work_in_a_thread : dead_launches,
                                      {{"@TASK@", task.name}, {"@ASSIGNMENT@", task.assignment}});
}

Outcome verify_entrant(const Context& context, const Subject& subject, const RightSolution& entrant) {
  const course::Assignment& assignment = *subject.assignment;
  const grading::Grading& grading = emulated::load_grading(context.builder, assignment);
  const std::vector<grading::Case> own_cases = bounded_cases(grading, *entrant.task, context.seed);
  const std::vector<const course::Task*> rivals = rivals_of(assignment, *entrant.task);
  // With all the contracts in one task, a case counts whatever any of them needs.
  course::Task task = *entrant.task;
  task.contract.clear();
  for (const course::Task* rival : rivals) std::ranges::copy(rival->contract, std::back_inserter(task.contract));
  // This is the very build that its own item makes, so the cache has it.
  Player plain(context.builder, assignment, grading, task, entrant.text, build::DebugPtx::wanted);
  task.name = "padded";
  task.rules.clear();
  if (!own_cases.empty() && !task.operators.empty()) task.operators = {own_cases.front().spec.op};
  Player padded(context.builder, assignment, grading, task, padded_text(entrant), build::DebugPtx::not_wanted);

  const std::string list = shortest_path(subject.solutions / accepted_swaps_list);
  const std::vector<std::string> accepted = listed_in(list);
  Outcome outcome{.remark = fmt::format("against {} other {}", rivals.size(), rivals.size() == 1 ? "task" : "tasks")};
  for (const course::Task* rival : rivals) {
    const std::string swap = entrant.name + ": " + rival->name;
    const bool has_won =
        wins(*rival, bounded_cases(grading, *rival, context.seed, own_cases), own_cases, plain, padded);
    if (has_won == (std::ranges::count(accepted, swap) > 0)) continue;
    outcome.fail(
        has_won ? fmt::format("It solves `{}`, and would earn the contract of `{}` too, perhaps with dead work "
                              "added. Give that contract a clause that tells the two apart. Or accept it, "
                              "with the line `{}` in {}.",
                              entrant.task->name, rival->name, swap, list)
                : fmt::format("It does not keep the contract of `{}`. Remove `{}` from {}.", rival->name, swap, list));
  }
  if (const auto log = plain.build_failure()) {
    outcome.fail("It does not build.").details = *log;
  } else if (const auto padded_log = padded.build_failure()) {
    outcome.note("The kit cannot add dead work to a function with these parameters, so it was tried without.");
    outcome.details = *padded_log;
  } else if (padded.went_out_of_bounds() && !plain.went_out_of_bounds()) {
    outcome.remark += ", but without dead work, which does not fit its arrays";
  }
  return outcome;
}

/// Students should be told of a swap, so that none gains by finding it.
Outcome verify_accepted_swaps(const Subject& subject) {
  const std::vector<std::string> swaps = listed_in(subject.solutions / accepted_swaps_list);
  const std::vector<RightSolution> entrants = right_solutions(subject);
  const std::string readme = read_text(subject.assignment->folder / "README.md").value_or("");
  Outcome outcome{.remark = fmt::format("{} listed", swaps.size())};
  for (const std::string& swap : swaps) {
    const std::string rival(after(swap, ": "));
    const auto entrant = std::ranges::find(entrants, before(swap, ": "), &RightSolution::name);
    if (entrant == entrants.end() ||
        std::ranges::count(rivals_of(*subject.assignment, *entrant->task), rival, &course::Task::name) == 0) {
      const auto is_off = [&](const course::Task& task) { return !task.enabled; };
      if (std::ranges::any_of(subject.assignment->tasks, is_off)) continue;  // it may be about such a task
      outcome.fail(fmt::format("`{}` must name a right solution, and after `: ` another task of its problem.", swap));
      continue;
    }
    const std::string own = "`" + entrant->task->name + "`";
    if (mentions(after(between(readme, "\n## `" + rival + "`", "\n## "), own), " meets this contract too")) continue;
    outcome.note(fmt::format("Under the heading ## `{}`, the handout should say that {} \"meets this contract too\".",
                             rival, own));
  }
  return outcome;
}

}  // namespace

std::vector<const course::Task*> rivals_of(const course::Assignment& assignment, const course::Task& task) {
  std::vector<const course::Task*> rivals;
  for (const course::Task& other : assignment.tasks) {
    if (other.enabled && other.problem == task.problem && &other != &task && !other.contract.empty()) {
      rivals.push_back(&other);
    }
  }
  return rivals;
}

std::vector<Item> tournament_items(const Subject& subject) {
  std::vector<Item> items;
  if (subject.is_whole && std::filesystem::exists(subject.solutions / accepted_swaps_list)) {
    items.push_back({subject.item_name("tournament", accepted_swaps_list),
                     [&subject](const Context&) { return verify_accepted_swaps(subject); }});
  }
  for (const RightSolution& entrant : right_solutions(subject)) {
    if (std::ranges::count(subject.tasks, entrant.task) == 0 || rivals_of(*subject.assignment, *entrant.task).empty())
      continue;
    items.push_back({subject.item_name("tournament", entrant.name),
                     [&subject, entrant](const Context& it) { return verify_entrant(it, subject, entrant); },
                     {subject.item_name("cases"), entrant.item}});
  }
  return items;
}

}  // namespace spanlab::authoring
