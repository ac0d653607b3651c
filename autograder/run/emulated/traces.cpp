#include "run/emulated/traces.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "run/emulated/cases.hpp"
#include "support/errors.hpp"

namespace spanlab::emulated {
namespace {

/// A browser opens a page of this size in a second or two.
constexpr std::size_t most_values_on_a_page = 200'000;

/// Throws InputError if `block` is in none of the run's launches.
RecordedRun with_block(RecordedRun run, std::optional<std::uint64_t> block) {
  std::uint64_t most = 0;
  for (const replay::Launch& launch : run.recording.launches) most = std::max(most, launch.grid.count());
  if (block && most > 0 && *block >= most) {
    throw InputError(fmt::format("there is no block {}: the largest launch has the blocks 0 to {}", *block, most - 1));
  }
  return run;
}

}  // namespace

Traced trace_task(const RecordableTask& task, const std::string& case_name, std::optional<std::uint64_t> block) {
  const Submission& submission = task.submission();
  const grading::Case test = task.choose_case(case_name);
  const std::string title = fmt::format("{}, case {}", submission.task->id(), test.name);
  if (!task.build().succeeded()) return {title, {task.record(test, {}).findings}};
  const auto record = [&](const replay::Selection& selection, bool debug_build) {
    RecordedRun run = task.record(test, selection, debug_build);
    if (!run.attempted)
      throw InputError(fmt::format("{} is still the skeleton, so there is nothing to trace", submission.file.string()));
    return with_block(std::move(run), block);
  };
  const grading::Instance instance = task.grading().make(test.spec);
  Examined examined{.record = record,
                    .title = title,
                    .block = block,
                    .starts_optimised = effort_of(test.spec, instance) > largest_searched_size,
                    .most_values = most_values_on_a_page,
                    .submission = &submission,
                    .spec = &test.spec,
                    .instance = &instance};
  // Undefined behaviour may show in the optimised build alone.
  const std::vector<result::Finding> optimised = task.record(test, {}, false).findings;
  examined.is_known_wrong = !optimised.empty() && optimised.back().kind == result::Kind::wrong_result;
  return {title, examine(examined)};
}

Traced trace_program(const RunRequest& request, std::optional<std::uint64_t> block) {
  const RecordableProgram program(request);
  const std::string title = std::filesystem::path(request.files.at(0)).filename();
  if (!program.build().succeeded()) return {title, {program.record({}).findings}};
  const auto record = [&](const replay::Selection& selection, bool) {
    return with_block(program.record(selection), block);
  };
  return {title, examine({.record = record, .title = title, .block = block, .most_values = most_values_on_a_page})};
}

}  // namespace spanlab::emulated
