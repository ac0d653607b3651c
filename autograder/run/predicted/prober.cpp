#include "run/predicted/prober.hpp"

#include <fmt/core.h>

#include <spanlab/grading/compare.hpp>

#include "run/emulated/case_runner.hpp"
#include "run/emulated/cases.hpp"
#include "run/emulated/harness.hpp"
#include "run/predicted/extension.hpp"

namespace spanlab::predicted {
namespace {

using emulated::EmulatedProgram;

std::optional<std::string> first_error_message(EmulatedProgram& program) {
  for (const observers::Finding& finding : program.observation().findings) {
    if (finding.severity == observers::Severity::error) return finding.message;
  }
  return std::nullopt;
}

/// Traces one call. If it fails, ends the program and throws NoPrediction with a reason that starts with `where`.
runtime::Trace traced_call(std::optional<EmulatedProgram>& program, const emulated::HarnessRequest& request,
                           const runtime::Tracing& tracing, const std::string& where) {
  program->start_trace(tracing);
  emulated::HarnessReply reply;
  if (!program->send(std::as_bytes(std::span(&request, 1))) ||
      !program->receive(std::as_writable_bytes(std::span(&reply, 1))) ||
      reply.status != emulated::HarnessReply::Status::returned) {
    const std::string reason = first_error_message(*program).value_or("the task did not return");
    program.reset();
    throw NoPrediction(fmt::format("{}, {}", where, reason));
  }
  runtime::Trace trace = program->take_trace();
  // The last wait is the kit's own.
  if (!trace.steps.empty() && trace.steps.back().step.kind == model::Step::Kind::synchronise) trace.steps.pop_back();
  return trace;
}

}  // namespace

Prober::Prober(const build::EmulatedBuild& build, const grading::Grading& grading, const runtime::DeviceSize& device,
               std::uint64_t call_limit)
    : build_(build), grading_(grading), options_(emulated::task_program_options(0)), dry_call_limit_(call_limit) {
  options_.device = device;
}

SampledRun Prober::count(const grading::Spec& spec, bool narrows) {
  const grading::Instance instance = grading_.make(spec);
  const observers::Watch watch{.counts = true,
                               .seed = spec.seed,
                               .step_limit = emulated::step_limit(emulated::effort_of(spec, instance), false)};
  if (!counted_) {
    options_.watch.step_limit = watch.step_limit;
    counted_.emplace(build_, options_);
  }
  counted_->begin(watch);
  const std::vector<emulator::Extent> extents = emulated::place_buffers(*counted_, instance);
  const std::string where = fmt::format("at n = {}", sample_size_text(spec.n));
  SampledRun run{
      spec.n, instance.variables,
      traced_call(counted_, emulated::request_for(spec.op, instance.scalars, extents), {.narrows = narrows}, where)};
  if (find_mismatch(spec, instance, emulated::read_outputs(*counted_, instance, extents))) {
    throw NoPrediction(where + " it gives a wrong answer");
  }
  return run;
}

SampledRun Prober::run_dry(const grading::Spec& spec, const grading::Outline& outline,
                           std::vector<std::vector<std::byte>> read_backs) {
  return run_host_code(dry_, spec, outline, {.read_backs = std::move(read_backs)}, {});
}

SampledRun Prober::sample_blocks(const grading::Spec& spec, const grading::Outline& outline,
                                 const runtime::Sampling& sampling, std::uint64_t block_steps) {
  return run_host_code(sampled_, spec, outline, {.sampling = sampling},
                       {.counts = true, .seed = spec.seed, .step_limit = block_steps});
}

SampledRun Prober::run_host_code(std::optional<EmulatedProgram>& program, const grading::Spec& spec,
                                 const grading::Outline& outline, const runtime::Tracing& tracing,
                                 const observers::Watch& watch) {
  if (!program) {
    emulated::ProgramOptions options = options_;
    options.dry = true;
    options.call_limit = dry_call_limit_;
    options.samples_blocks = tracing.sampling.most_blocks > 0;
    if (options.samples_blocks) options.device_bytes = 3 * most_sampled_bytes;
    program.emplace(build_, options);
  }
  program->begin(watch);
  std::vector<emulator::Extent> extents;
  extents.reserve(outline.buffers.size());
  for (const auto& [role, size, bytes] : outline.buffers) {
    extents.push_back(program->place_virtual(size, role == grading::Role::input, bytes));
  }
  const std::string where = fmt::format("with only the host code running at n = {}", sample_size_text(spec.n));
  SampledRun run{spec.n, outline.variables,
                 traced_call(program, emulated::request_for(spec.op, outline.scalars, extents), tracing, where)};
  // A grid that is too large for a GPU fails silently, and would be missing from the trace.
  if (const auto error = first_error_message(*program)) throw NoPrediction(where + ", " + *error);
  return run;
}

}  // namespace spanlab::predicted
