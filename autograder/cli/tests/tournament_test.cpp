/// @file
/// Hands in every right solution as every other task of its problem, as it is and padded with dead work.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "cli/tests/dead_work.hpp"
#include "run/emulated/cases.hpp"
#include "run/emulated/contract.hpp"
#include "run/emulated/further_cases.hpp"
#include "support/text.hpp"
#include "testing/program.hpp"
#include "testing/variant.hpp"

namespace spanlab::cli::testing {
namespace {

namespace fs = std::filesystem;

/// The swaps that earn full marks. A `streaming` is wide loads plus some way of pooling bits, which is another task. A
/// thread with one byte has no repeat to notice.
const std::multimap<std::string, std::string> accepted_swaps = {{"histogram_runs_in_a_large_grid", "global_atomics"},
                                                                {"logical_or_streaming", "shared_flag"},
                                                                {"logical_or_stops_early", "vote"},
                                                                {"logical_or_volatile_look", "shared_flag"}};

struct Entrant {
  std::string name;
  Variant solution;
  course::Selected own;
  std::vector<const course::Task*> rivals;

  friend void PrintTo(const Entrant& entrant, std::ostream* stream) { *stream << entrant.name; }
};

std::vector<Entrant> all_entrants() {
  const fs::path solutions = kit_course().folder / "solutions";
  std::vector<Entrant> entrants;
  for (const course::Assignment& assignment : kit_course().assignments) {
    std::vector<fs::path> files = variant_files(assignment, solutions);
    for (const course::Task& task : assignment.tasks) files.push_back(solutions / assignment.name / task.file_name());
    for (const fs::path& file : files) {
      Entrant entrant{assignment.name + "_" + file.stem().string(), read_variant(file)};
      if (entrant.solution.expected.front() != "passed") continue;
      entrant.own = kit_course().select({entrant.solution.task_id}).at(0);
      for (const course::Task& task : assignment.tasks) {
        if (task.problem == entrant.own.task->problem && &task != entrant.own.task) entrant.rivals.push_back(&task);
      }
      entrants.push_back(std::move(entrant));
    }
  }
  return entrants;
}

/// One file, built once and counted once on each case that is asked for.
class Player {
 public:
  Player(const course::Assignment& assignment, course::Task task, std::string text, std::string only_operator)
      : task_(std::move(task)),
        submission_{&assignment, &task_, {}, std::move(text)},
        only_operator_(std::move(only_operator)) {}

  /// Returns null if it fails on the case.
  const emulated::CaseOutcome* outcome(const grading::Case& test) {
    if (!program_) {
      // The whole build is in the cache already, from the test of its own task.
      program_ = only_operator_.empty()
                     ? build_for_emulator(builder_, submission_, task_.operators)
                     : build_for_emulator(builder_, submission_, {only_operator_}, build::DebugPtx::not_wanted);
      if (!program_->succeeded()) throw std::runtime_error(program_->log);
    }
    const auto [known, is_new] = outcomes_.try_emplace(test.name);
    if (is_new) {
      const grading::Grading& grading = emulated::load_grading(builder_, *submission_.assignment);
      known->second = emulated::CaseRunner(submission_, *program_, grading).count(test);
    }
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
  build::Builder builder_ = caching_builder();
  course::Task task_;
  emulated::Submission submission_;
  std::string only_operator_;
  std::optional<build::EmulatedBuild> program_;
  std::map<std::string, emulated::CaseOutcome> outcomes_;
};

/// More work cannot help with an upper bound that depends on the case alone.
bool may_padding_help(const course::Bound& bound) {
  return bound.formula.relation() != "<=" || bound.base ||
         std::ranges::any_of(observers::measures(),
                             [&](const auto& measure) { return mentions(bound.formula.promised(), measure.name); });
}

class Tournament : public ::testing::TestWithParam<Entrant> {
 protected:
  /// Returns the task's bounded cases with the entrant's own operator, since it may not work with another.
  [[nodiscard]] std::vector<grading::Case> bounded_cases(const course::Task& task) const {
    std::vector<grading::Case> cases = emulated::cases_of(grading, task, 1);
    std::erase_if(cases, [](const grading::Case& test) { return test.costs != grading::Costs::bounded; });
    for (grading::Case& test : cases) {
      if (own_cases.empty() || test.spec.op == own_cases.front().spec.op) continue;
      test.name = with_replaced(test.name, {{test.spec.op, own_cases.front().spec.op}});
      test.spec.op = own_cases.front().spec.op;
    }
    return cases;
  }

  /// A clause counts as kept if either of the two keeps it, which is more than any one padding could achieve.
  [[nodiscard]] bool wins(const course::Task& rival, Player& plain, Player& padded) const {
    std::vector<grading::Case> cases = bounded_cases(rival);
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

  const grading::Grading& grading = emulated::load_grading(caching_builder(), *GetParam().own.assignment);
  std::vector<grading::Case> own_cases;
};

TEST_P(Tournament, KeepsNoOtherContract) {
  const auto& [name, solution, own, rivals] = GetParam();
  own_cases = bounded_cases(*own.task);
  // With all the contracts in one task, a case counts whatever any of them needs.
  course::Task task = *own.task;
  task.contract.clear();
  for (const course::Task* rival : rivals) std::ranges::copy(rival->contract, std::back_inserter(task.contract));
  Player plain(*own.assignment, task, solution.text, "");

  const bool is_device_code =
      mentions(read_file(own.assignment->folder / task.file_name()), "__device__ T " + task.name);
  const std::string padding = with_replaced(is_device_code ? dead_work_in_a_thread : dead_launches,
                                            {{"ASSIGNMENT", task.assignment}, {"TASK", task.name}});
  task.name = "padded";
  task.rules.clear();
  Player padded(*own.assignment, task, solution.text + padding, own_cases.front().spec.op);

  std::vector<std::string> won;
  std::vector<std::string> accepted;
  for (const course::Task* rival : rivals) {
    if (wins(*rival, plain, padded)) won.push_back(rival->name);
  }
  for (auto [swap, end] = accepted_swaps.equal_range(name); swap != end; ++swap) accepted.push_back(swap->second);
  EXPECT_EQ(won, accepted);
}

TEST(AcceptedSwaps, AreFewAndNamedInTheHandout) {
  std::size_t swaps = 0;
  for (const Entrant& entrant : all_entrants()) {
    swaps += entrant.rivals.size();
    const std::string handout = read_file(entrant.own.assignment->folder / "README.md");
    for (auto [swap, end] = accepted_swaps.equal_range(entrant.name); swap != end; ++swap) {
      const std::string section(between(handout, "\n## `" + swap->second + "`", "\n## "));
      EXPECT_THAT(section, ::testing::ContainsRegex("`" + entrant.own.task->name + "`.* meets this contract too"));
    }
  }
  RecordProperty("swaps", static_cast<int>(swaps));
  EXPECT_LE(50 * accepted_swaps.size(), swaps);
}

TEST(EveryTask, HasThreeRightSolutions) {
  const std::vector<Entrant> entrants = all_entrants();
  for (const course::Selected& selected : kit_course().select({})) {
    EXPECT_GE(std::ranges::count(entrants, selected.task, [](const Entrant& it) { return it.own.task; }), 3)
        << selected.task->id();
  }
}

std::vector<Entrant> entrants_with_rivals() {
  std::vector<Entrant> entrants = all_entrants();
  std::erase_if(entrants, [](const Entrant& entrant) { return entrant.rivals.empty(); });
  return entrants;
}

INSTANTIATE_TEST_SUITE_P(Course, Tournament, ::testing::ValuesIn(entrants_with_rivals()),
                         [](const ::testing::TestParamInfo<Entrant>& entrant) { return entrant.param.name; });

}  // namespace
}  // namespace spanlab::cli::testing
