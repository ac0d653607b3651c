#include "runtime/server/context.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <tuple>
#include <utility>

#include "ptx/debug_info.hpp"
#include "runtime/descriptors.hpp"

namespace spanlab::runtime {
namespace {

using emulator::Outcome;
using observers::Kind;

/// Recursive host code makes a new backtrace for every path. Beyond this many, findings have no host line.
constexpr std::size_t most_host_calls = 1 << 16;
/// Enough to clean up. A program that ignores errors may wait for ever for a kernel that will never run.
constexpr std::uint64_t most_calls_after_fault = 20'000;

void write_progress(const emulator::Progress& progress) {
  ProgressRecord record{progress.number, progress.ended_blocks, progress.launch.grid.count(), progress.steps,
                        static_cast<std::uint8_t>(progress.is_debug_build)};
  ptx::short_name(progress.launch.kernel).copy(record.kernel.data(), record.kernel.size() - 1);
  // If this fails, the user only sees older news.
  std::ignore = pwrite(shared_descriptor, &record, sizeof record, progress_offset);
}

}  // namespace

Context::Context(const Setup& setup)
    : device_(setup.library_folders, setup.decoding),
      device_size_(setup.device),
      is_dry_(setup.dry),
      has_memory_(!setup.dry || setup.samples_blocks),
      call_limit_(setup.call_limit) {
  if (setup.reports_progress) device_.report_progress_to(write_progress);
  restart(setup.watch);
}

void Context::restart(const observers::Watch& watch) {
  watcher_.reset();
  watcher_.emplace(device_, watch, &host_races_);
  host_races_.forget();
  tracer_.finish();
  calls_ = 0;
  clear_fault();
}

void Context::enter_call(Backtrace frames) {
  if (frames.size() > most_frames) throw WireError();
  frames_ = std::move(frames);
  if (has_fault() && ++calls_since_fault_ > most_calls_after_fault) throw ProgramStopped{};
  if (++calls_ > call_limit_ && call_limit_ != 0) {
    watcher().report(
        finding(Kind::hang, fmt::format("the host code made {} CUDA calls and had not finished", call_limit_),
                "Check that the loop around this line ends. If it does, give each launch more of the work: "
                "on a GPU every call costs microseconds."));
    throw ProgramStopped{};
  }
}

emulator::HostCall Context::host_call() {
  if (const auto known = host_calls_.find(frames_); known != host_calls_.end()) return known->second;
  const auto call = static_cast<emulator::HostCall>(backtraces_.size() + 1);
  if (call > most_host_calls) return call;
  backtraces_.push_back(&host_calls_.emplace(frames_, call).first->first);
  return call;
}

Backtrace Context::backtrace_of(emulator::HostCall call) const {
  return call >= 1 && call <= backtraces_.size() ? *backtraces_[call - 1] : Backtrace{};
}

observers::Finding Context::finding(Kind kind, std::string message, std::string advice, observers::Severity severity) {
  return {kind, severity, std::move(message), {{.host_call = host_call()}}, std::move(advice)};
}

void Context::reject(cudaError_t error, Kind kind, std::string message, std::string advice) {
  watcher().report(finding(kind, std::move(message), std::move(advice)));
  throw CallFailed{error};
}

void Context::refuse(const std::string& what) {
  watcher().report(
      finding(Kind::unsupported, "the emulator does not support " + what,
              "The program was stopped here. That is a limit of the emulator, and says nothing against the "
              "program. docs/run.md lists what it lacks."));
  throw ProgramStopped{};
}

void Context::absorb(Outcome outcome) {
  switch (outcome) {
    case Outcome::ok: return;
    case Outcome::invalid_range: throw CallFailed{cudaErrorInvalidValue};
    case Outcome::illegal_address: fault_ = cudaErrorIllegalAddress; return;
    case Outcome::misaligned_address: fault_ = cudaErrorMisalignedAddress; return;
    case Outcome::assertion: fault_ = cudaErrorAssert; return;
    case Outcome::trap: fault_ = cudaErrorLaunchFailure; return;
    // A GPU would never come back from the one, and the other has no answer that would be true.
    case Outcome::stuck:
    case Outcome::unsupported: throw ProgramStopped{};
  }
}

void Context::fail_if_broken() const {
  if (fault_is_known_) throw CallFailed{fault_};
}

void Context::clear_fault() {
  fault_ = cudaSuccess;
  fault_is_known_ = false;
  calls_since_fault_ = 0;
}

void Context::host_waits(emulator::Device::Mark mark) {
  device_.host_waits(mark);
  finish_waiting();
}

void Context::host_waits_for_all() {
  device_.host_waits_for_all();
  finish_waiting();
}

bool Context::serve(const call::TouchSharedMemory& touch) {
  --calls_;  // The program did not make this call, or the next.
  if (auto race = host_races_.judge(touch, host_call())) watcher().report(std::move(*race));
  return host_races_.open(touch);
}

Nothing Context::serve(const call::EndTouch&) {
  --calls_;
  host_races_.close_again();
  return {};
}

Nothing Context::serve(const order::StartTrace& order) {
  tracer_.start(order.tracing);
  return {};
}

Status Context::take_status(cudaError_t error) {
  return {.error = error, .printed = std::exchange(printed_, {}), .protections = host_races_.take_changes()};
}

void Context::finish_waiting() {
  tracer_.add_wait();
  host_races_.forget_finished(device_);
  printed_ += device_.take_output();
  fault_is_known_ = has_fault();
  fail_if_broken();
}

}  // namespace spanlab::runtime
