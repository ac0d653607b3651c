#include "run/emulated/whole_program.hpp"

#include <unistd.h>

#include <algorithm>

#include "run/emulated/progress_notes.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace spanlab::emulated {
namespace {

namespace fs = std::filesystem;
using result::Kind;
using result::Status;

/// Adds the text of the line, and makes the file's name relative if it lies under the current folder.
result::Location shown(const observers::Location& place) {
  if (place.file.empty()) return {};
  const fs::path file = fs::path(place.file).lexically_normal();
  const fs::path relative = file.lexically_relative(fs::current_path());
  const bool is_below_here = !relative.empty() && *relative.begin() != "..";
  std::error_code ignored;
  return {(is_below_here ? relative : file).string(), place.line, place.role,
          fs::is_regular_file(file, ignored) ? result::source_line(read_file(file), place.line) : ""};
}

template <class Run>
void add_findings(Run& run, const std::vector<observers::Finding>& findings) {
  for (const observers::Finding& observed : findings) {
    result::Finding& finding = run.findings.emplace_back(result::finding_of(observed));
    std::ranges::transform(observed.locations, finding.locations.begin(), shown);
  }
}

/// Lets the first error decide, because a crash that follows an unsupported call is not the program's fault.
Status status_of(const result::ProgramRun& run) {
  const result::Finding* error = first_error(run.findings);
  if (!error) return run.exit_status == 0 ? Status::passed : Status::failed;
  return error->cause == result::Cause::code ? Status::failed : Status::needs_review;
}

build::Sources sources_of(const RunRequest& request) {
  for (const std::string& folder : request.include_folders) {
    if (!std::filesystem::is_directory(folder)) throw InputError("there is no folder " + folder);
  }
  build::Sources sources = request.nvcc_options;
  sources.files.assign(request.files.begin(), request.files.end());
  sources.include_folders.insert(sources.include_folders.begin(), request.include_folders.begin(),
                                 request.include_folders.end());
  sources.defines.insert(sources.defines.begin(), request.defines.begin(), request.defines.end());
  if (const auto problem = build::problem_with(sources)) throw InputError(*problem);
  return sources;
}

/// The program is the user's own, and may wait for input or use the machine as it likes.
ProgramOptions options_of(const RunRequest& request) {
  return {.arguments = request.program_arguments,
          .watch = {.hazards = !request.no_checks,
                    .counts = true,
                    .seed = request.seed,
                    .step_limit = request.step_limit,
                    .for_model = false},
          .streams = process::Streams::inherited,
          .output_descriptor = request.json ? STDERR_FILENO : -1,
          .limits = {.cpu_time = process::Seconds{request.host_seconds}, .stopped_time = {}},
          .emulator_limits = process::limits::none,
          .idle_limit = {},
          .call_limit = 0,
          .device_bytes = 16 * process::limits::gibibyte};
}

}  // namespace

result::ProgramRun run_whole_program(const build::Builder& builder, const build::Sources& sources,
                                     const ProgramOptions& options, std::string* output) {
  result::ProgramRun run{.seed = options.watch.seed, .checks = options.watch.hazards};
  const build::EmulatedBuild build =
      builder.for_emulator(sources, run.checks ? build::DebugPtx::wanted : build::DebugPtx::not_wanted);
  add_findings(run, build.findings);
  if (build.succeeded()) {
    EmulatedProgram program(build, options);
    const process::Exit& exit = program.wait();
    const observers::Observation observation = program.observation();
    if (output != nullptr) *output = exit.output;
    if (exit.cause == process::Exit::Cause::exited && !program.was_stopped()) run.exit_status = exit.code;
    add_findings(run, observation.findings);
    for (const observers::KernelCounts& kernel : observation.kernels) {
      run.kernels.push_back({kernel.name, shown(kernel.location), kernel.counts});
    }
    run.total = observation.total;
  }
  run.status = status_of(run);
  return run;
}

result::ProgramRun run_users_program(const RunRequest& request) {
  const build::Sources sources = sources_of(request);
  ProgressNotes notes;
  notes.set("still compiling");
  ProgramOptions options = options_of(request);
  options.on_activity = [&](std::string activity) { notes.set(std::move(activity)); };
  result::ProgramRun run = run_whole_program(build::Builder{}, sources, options);
  for (result::Finding& finding : run.findings) {
    if (finding.kind == Kind::hang)
      finding.advice += " If the program is only long, raise --step-limit or --host-seconds.";
  }
  return run;
}

RecordableProgram::RecordableProgram(RunRequest request)
    : request_(std::move(request)), build_(build::Builder{}.for_emulator(sources_of(request_))) {}

RecordedRun RecordableProgram::record(const replay::Selection& selection) const {
  RecordedRun run;
  add_findings(run, build_.findings);
  if (!build_.succeeded()) return run;
  ProgramOptions options = options_of(request_);
  options.watch = {.hazards = true,
                   .seed = request_.seed,
                   .step_limit = std::min(request_.step_limit, UINT64_MAX / as_written_slowness) * as_written_slowness,
                   .recorded = selection};
  options.streams = process::Streams::merged;
  options.output_descriptor = -1;
  options.limits.output_bytes = 64 * process::limits::mebibyte;
  options.decoding = emulator::Decoding::as_written;
  EmulatedProgram program(build_, options);
  const process::Exit& exit = program.wait();
  add_findings(run, program.observation().findings);
  run.output = exit.output;
  if (exit.cause == process::Exit::Cause::exited && !program.was_stopped()) run.exit_status = exit.code;
  run.recording = program.take_recording();
  return run;
}

}  // namespace spanlab::emulated
