#include "grading/tracing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "run/emulated/progress_notes.hpp"
#include "support/errors.hpp"

namespace spanlab::pipeline {
namespace {

/// No task has a dot in its name. A task's own file counts as the task, as it does for `check`.
bool is_program_file(const std::string& word) {
  const std::filesystem::path extension = std::filesystem::path(word).extension();
  return !extension.empty() && extension != ".cuh";
}

}  // namespace

emulated::Traced trace(TraceRequest request) {
  emulated::ProgressNotes notes;
  notes.set("still compiling and recording");
  emulated::RunRequest& program = request.program;
  if (std::ranges::any_of(request.words, is_program_file)) {
    if (!request.case_name.empty() || !request.selection.from.empty()) {
      throw InputError("--case and --from are for a task. A program takes its own arguments after --");
    }
    program.files = request.words;
    program.seed = request.selection.seed;
    return trace_program(program, request.block);
  }
  if (!program.program_arguments.empty() || !program.defines.empty() || !program.include_folders.empty()) {
    throw InputError("-D, -I and arguments after -- are for a program. A task is built as `check` builds it");
  }
  request.selection.ids = request.words;
  const course::Course course = request.selection.load_course();
  const std::vector<emulated::Submission> submissions = request.selection.submissions(course);
  if (submissions.size() != 1) {
    throw InputError(fmt::format("a trace shows one task, such as {}", submissions.at(0).task->id()));
  }
  const build::Builder builder;
  return emulated::trace_task({builder, submissions.front(), request.selection.seed}, request.case_name, request.block);
}

}  // namespace spanlab::pipeline
