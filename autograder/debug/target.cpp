#include "debug/target.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "grading/selection.hpp"
#include "run/build/nvcc_flags.hpp"
#include "support/text.hpp"

namespace spanlab::debug {
namespace {

namespace fs = std::filesystem;

/// Turns `program`, which is the file that is open in the editor, into a task or a list of files.
void resolve_program(LaunchRequest& request) {
  const fs::path file = fs::absolute(request.program).lexically_normal();
  if (file.extension() == ".cu") {
    request.files.insert(request.files.begin(), file.string());
  } else if (file.extension() == ".cuh") {
    request.task = (file.parent_path().filename() / file.stem()).string();
    request.from = file.parent_path().parent_path().string();
  } else {
    throw InputError(fmt::format("{} is neither a task (.cuh) nor a program (.cu). Open one of those, and start again",
                                 file.filename().string()));
  }
}

}  // namespace

Target::Target(LaunchRequest request, const Teller& tell) {
  if (!request.program.empty() && request.task.empty()) resolve_program(request);
  if (request.task.empty() == request.files.empty()) {
    throw InputError(R"(`launch` needs either a `task`, such as "scan/blelloch", or `files`, such as ["main.cu"])");
  }
  if (request.task.empty()) {
    build_program(request, tell);
  } else {
    build_task(request, tell);
  }
}

void Target::build_task(const LaunchRequest& request, const Teller& tell) {
  if (!request.arguments.empty() || !request.nvcc_flags.empty())
    throw InputError("a task takes no `args` and no `nvccFlags`. They are for `files`");
  const pipeline::Selection selection{{request.task}, request.course, request.from, request.seed};
  const std::vector<emulated::Submission> submissions = selection.submissions(course_.emplace(selection.load_course()));
  if (submissions.size() != 1) {
    throw InputError(fmt::format("`task` must name one task{}",
                                 submissions.empty() ? "" : ", such as " + submissions.front().task->id()));
  }
  const emulated::Submission& submission = submissions.front();
  name_ = submission.task->id();
  tell(fmt::format("Building {}", submission.file.string()));
  const build::EmulatedBuild& build = task_.emplace(builder_, submission, request.seed).build();

  // The compiler read a copy, which lies beside the kit's call of it.
  const fs::path entry = emulated::task_sources(builder_, submission, submission.task->operators).files.front();
  read_symbols(build, {{fs::weakly_canonical(entry.parent_path() / submission.task->file_name()),
                        fs::weakly_canonical(submission.file)}});
  if (request.case_name.empty()) tell("Looking for a case that fails. To skip this, name one as `case`");
  case_ = task_->choose_case(request.case_name);
  tell(fmt::format("Recording the case {}", case_.name));
}

void Target::build_program(const LaunchRequest& request, const Teller& tell) {
  if (!request.case_name.empty() || !request.from.empty())
    throw InputError("a program takes no `case` and no `from`. They are for a `task`");
  emulated::RunRequest run{.files = request.files,
                           .program_arguments = request.arguments,
                           .seed = request.seed,
                           .step_limit = request.step_limit};
  std::vector<std::string> words = request.nvcc_flags;
  build::take_nvcc_flags(words, run.nvcc_options);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool is_folder = words[i].starts_with("-I");
    if (!is_folder && !words[i].starts_with("-D"))
      throw InputError(fmt::format("`nvccFlags` cannot take `{}`", words[i]));
    const bool is_apart = words[i].size() == 2 && i + 1 < words.size();
    (is_folder ? run.include_folders : run.defines).push_back(is_apart ? words[++i] : words[i].substr(2));
  }
  name_ = fs::path(run.files.front()).filename().string();
  tell(fmt::format("Building {}", name_));
  read_symbols(program_.emplace(std::move(run)).build(), {});
  tell("Recording the program");
}

void Target::read_symbols(const build::EmulatedBuild& build, Symbols::Originals originals) {
  const auto error = std::ranges::find(build.findings, result::Severity::error, &observers::Finding::severity);
  if (error == build.findings.end()) {
    symbols_.emplace(build, std::move(originals));
    return;
  }
  std::vector<result::Finding> findings = record({}).findings;
  const std::vector<result::Location>& places = result::first_error(findings)->locations;
  const std::string where = places.empty() ? "" : fmt::format("{}:{}: ", places.front().file, places.front().line);
  throw BuildFailure(fmt::format("{} does not build: {}{}", name_, where, error->message), std::move(findings));
}

emulated::RecordedRun Target::record(const replay::Selection& selection) const {
  emulated::RecordedRun run = program_ ? program_->record(selection) : task_->record(case_, selection);
  for (result::Finding& finding : run.findings) {
    if (program_ && finding.kind == result::Kind::hang)
      finding.advice += " If the program is only long, raise `stepLimit`.";
  }
  if (!run.attempted && !result::has_error(run.findings))
    throw InputError(fmt::format("{} still calls not_attempted(), so there is nothing to debug yet", name_));
  return run;
}

SourceLine Target::line_of(const result::Location& location) {
  const bool is_task = task_ && fs::path(location.file).filename() == task_->submission().task->file_name();
  return {&symbols_->file(fs::absolute(is_task ? task_->submission().file : fs::path(location.file))), location.line};
}

std::optional<emulator::Address> Target::wrong_element(const emulated::RecordedRun& run) const {
  if (!task_ || run.outputs.empty()) return std::nullopt;
  const grading::Instance instance = task_->grading().make(case_.spec);
  for (const auto& [buffer, address, actual] : run.outputs) {
    const auto differing = std::ranges::mismatch(actual, instance.buffers[buffer].bytes).in1;
    if (differing != actual.end()) return address + static_cast<std::size_t>(differing - actual.begin());
  }
  return std::nullopt;
}

}  // namespace spanlab::debug
