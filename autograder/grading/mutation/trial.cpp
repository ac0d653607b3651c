#include "grading/mutation/trial.hpp"

#include "run/emulated/check.hpp"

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

}  // namespace spanlab::mutation
