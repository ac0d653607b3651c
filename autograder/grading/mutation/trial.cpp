#include "grading/mutation/trial.hpp"

#include <algorithm>

#include "run/emulated/check.hpp"
#include "support/text.hpp"

namespace spanlab::mutation {
namespace {

std::optional<result::Finding> first_error_of(const build::Builder& builder, const emulated::Submission& submission,
                                              std::uint64_t seed) {
  std::counting_semaphore<> one(1);
  const result::TaskResult task = emulated::check(
      builder, submission, {.seed = seed, .emulators = &one, .show_progress = [](const std::string&) {}});
  const result::Finding* error = result::first_error(task.findings);
  return error == nullptr ? std::nullopt : std::optional(*error);
}

/// Returns the last line of the loop that starts on the mutated line, or that line itself if none does.
std::uint32_t last_line_controlled_by(const Mutant& mutant) {
  if (!mutant.new_line.starts_with("for ") && !mutant.new_line.starts_with("while ")) return mutant.line;
  const std::vector<std::string_view> lines = lines_of(mutant.text);
  std::uint32_t last = mutant.line;
  for (std::ptrdiff_t depth = 0;; ++last) {
    const std::string_view code = trimmed(before(lines.at(last - 1), "//"));
    depth += std::ranges::count(code, '{') - std::ranges::count(code, '}');
    if (depth <= 0 && (code.ends_with(';') || code.ends_with('}'))) return last;
  }
}

}  // namespace

Fate try_mutant(const build::Builder& builder, const emulated::Submission& original, const Mutant& mutant,
                std::uint64_t seed) {
  emulated::Submission mutated = original;
  mutated.text = mutant.text;
  std::optional<result::Finding> error;
  if (original.task->operators.size() > 1) {
    // Compiling takes most of the time, and most mutants fail with the first operator already.
    course::Task shorter = *original.task;
    shorter.operators.resize(1);
    shorter.contract.clear();
    error = first_error_of(builder, {original.assignment, &shorter, original.file, mutant.text}, seed);
  }
  if (!error || error->kind == result::Kind::unsupported) error = first_error_of(builder, mutated, seed);
  if (error && error->kind == result::Kind::compile) return {.compiles = false};
  return {.error = error};
}

bool names_the_fault(const result::Finding& finding, const std::string& file, const Mutant& mutant) {
  const std::uint32_t last = last_line_controlled_by(mutant);
  return std::ranges::any_of(finding.locations, [&](const result::Location& at) {
    return at.file == file && at.line >= mutant.line && at.line <= last;
  });
}

}  // namespace spanlab::mutation
