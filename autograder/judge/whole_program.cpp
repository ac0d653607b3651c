#include "judge/whole_program.hpp"

#include <algorithm>

#include "process/files.hpp"

namespace spanlab::judge {
namespace {

namespace fs = std::filesystem;
using result::Kind;
using result::Status;

/// Gives a place the text of its line, and the name that its file has from here.
result::Location shown(const observers::Location& place) {
  if (place.file.empty()) return {};
  const fs::path file = fs::path(place.file).lexically_normal();
  const fs::path relative = file.lexically_relative(fs::current_path());
  const bool is_below_here = !relative.empty() && *relative.begin() != "..";
  std::error_code ignored;
  return {(is_below_here ? relative : file).string(), place.line, place.role,
          fs::is_regular_file(file, ignored) ? result::source_line(process::read_file(file), place.line) : ""};
}

void add_findings(result::ProgramRun& run, const std::vector<observers::Finding>& findings) {
  for (const observers::Finding& observed : findings) {
    result::Finding& finding = run.findings.emplace_back(result::finding_of(observed));
    std::ranges::transform(observed.locations, finding.locations.begin(), shown);
  }
}

/// What follows a refusal, such as a crash on a null pointer, is no fault of the program. What came before it is.
Status status_of(const result::ProgramRun& run) {
  const auto first_error = std::ranges::find(run.findings, result::Severity::error, &result::Finding::severity);
  if (first_error == run.findings.end()) return run.exit_status == 0 ? Status::passed : Status::failed;
  return first_error->kind == Kind::unsupported ? Status::needs_review : Status::failed;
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

}  // namespace spanlab::judge
