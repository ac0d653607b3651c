#include "run/gpu/student_process.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include <spanlab/grading/compare.hpp>

#include "run/emulated/cases.hpp"

namespace spanlab::gpu {
namespace {

using result::Kind;
using Status = Reply::Status;

constexpr double longest_call_us = 2e6;

/// The machine may be busy during one check, so a time is rejected only if this many checks in a row disagree.
constexpr std::size_t fresh_attempts = 3;
constexpr std::size_t clocked_attempts = 12;

/// Says how far a checked time may exceed the reported median.
struct Tolerance {
  double factor;
  double microseconds;

  [[nodiscard]] bool admits(double seen_us, double reported_us) const {
    return seen_us <= factor * reported_us + microseconds;
  }
};
constexpr Tolerance fresh_tolerance{1.2, 20};
/// The grader's clock also includes the host code, and the time to send the request and its reply.
constexpr Tolerance clock_tolerance{1.3, 100};
constexpr double clocked_us = 10'000;
constexpr double most_clocked_calls = 32;

constexpr const char* runs_differ =
    "Two runs on the same input differed. Look for a race, or for memory that is read before it is written: outputs "
    "and scratch memory hold garbage at every call.";
constexpr const char* answer_is_stale =
    "It was right until other values were put at the same addresses. Each call must compute its answer from its input.";

}  // namespace

StudentProcess::StudentProcess(std::string id, const std::filesystem::path& program, const grading::Grading& grading,
                               process::Seconds patience, const process::Sandbox& sandbox)
    : id_(std::move(id)), grading_(grading), patience_(patience), harness_(std::in_place, program, patience, sandbox) {}

void StudentProcess::await_start() {
  // The kit's own process has started, and this task ran on the emulator, so a failure here has no known cause.
  std::string trouble;
  try {
    const Reply reply = harness_->await_start();
    harness_->pause();
    if (reply.status == Status::done) return;
    trouble = "CUDA says: " + reply.text.str();
  } catch (const HarnessEnded& ended) {
    trouble = std::string("it ") + ended.what();
  }
  timings_.findings.push_back(result::undecided(result::Cause::kit, "the task did not start on the GPU: " + trouble));
  harness_.reset();
}

/// A shape has no smaller sizes of its own, so it goes by the pace of the squares.
bool StudentProcess::is_too_slow(const course::BenchPoint& point, const Input& input) const {
  auto last = last_times_.find(course::series_of(point.spec));
  if (last == last_times_.end()) last = last_times_.find(course::input_name_of(point.spec));
  if (!point.bench || last == last_times_.end() || last->second.effort == 0) return false;
  const auto effort = static_cast<double>(emulated::effort_of(point.spec, input.instance));
  return last->second.microseconds * effort / static_cast<double>(last->second.effort) > longest_call_us;
}

bool StudentProcess::will_run(const course::BenchPoint& point, const Input& input) const {
  return harness_ && !is_too_slow(point, input);
}

void StudentProcess::preload(const course::BenchPoint& point, const Input& input) {
  if (!will_run(point, input)) return;
  try {
    harness_->load(point.spec, input.instance);
    harness_->pause();
  } catch (const HarnessEnded& ended) {
    report_end(ended, point);
  }
}

void StudentProcess::run(const course::BenchPoint& point, const Input& input, FreshInputs* fresh) {
  if (!harness_) return;
  if (is_too_slow(point, input)) {
    leave_untimed(point, fmt::format("not run: at the pace of the smaller sizes, one call would take over {} s",
                                     longest_call_us / 1e6));
    return;
  }
  try {
    if (accept(harness_->load(point.spec, input.instance), point, input)) run_loaded(point, input, fresh);
    // A failed cudaMalloc is recorded above, but code that ignored it may also have broken the CUDA context.
    if (harness_ && harness_->unload().status != Status::done) {
      fail(point, result::undecided(result::Cause::kit, "the GPU could not be used any more"));
    }
    if (harness_) harness_->pause();
  } catch (const HarnessEnded& ended) {
    report_end(ended, point);
  }
}

void StudentProcess::run_loaded(const course::BenchPoint& point, const Input& input, FreshInputs* fresh) {
  const Reply reply = harness_->ask({.verb = point.bench ? Request::Verb::time : Request::Verb::run});
  if (!accept(reply, point, input)) return;
  if (!harness_->is_right(reply, input)) {
    const bool differed = reply.first_digest != reply.last_digest && is_exact(input.spec, input.instance);
    report_wrong_result(point, input, differed ? runs_differ : "");
  } else if (point.bench) {
    if (point.scored && !(clock_agrees(point, input, reply) && fresh_input_agrees(point, *fresh, reply))) return;
    result::Timing timing = emulated::untimed(point);
    timing.measured_us = reply.summary.median_us;
    timing.spread = reply.summary.spread;
    timing.held = reply.held != 0;
    timings_.rows.push_back({point, timing});
    last_times_[course::series_of(point.spec)] = {emulated::effort_of(point.spec, input.instance),
                                                  reply.summary.median_us};
  }
}

bool StudentProcess::clock_agrees(const course::BenchPoint& point, const Input& input, const Reply& timed) {
  using Clock = std::chrono::steady_clock;
  const double reported_us = timed.summary.median_us;
  const double calls = reported_us > 0 ? std::clamp(std::floor(clocked_us / reported_us), 1.0, most_clocked_calls) : 1;
  double seen_us = 0;
  for (std::size_t attempt = 0; attempt < clocked_attempts; ++attempt) {
    const Clock::time_point start = Clock::now();
    const Reply reply = harness_->ask({.verb = Request::Verb::repeat, .count = static_cast<std::size_t>(calls)});
    seen_us = std::chrono::duration<double, std::micro>(Clock::now() - start).count() / calls;
    if (!accept(reply, point, input)) return false;
    if (clock_tolerance.admits(seen_us, reported_us)) return true;
  }
  reject_time(point, fmt::format("its process reports {:.1f} us a call, but the grader's clock saw {:.1f} us",
                                 reported_us, seen_us));
  return false;
}

bool StudentProcess::fresh_input_agrees(const course::BenchPoint& point, FreshInputs& fresh, const Reply& timed) {
  std::optional<double> slow_us;
  for (std::size_t attempt = 0; attempt < fresh_attempts; ++attempt) {
    const FreshInputs::Fresh* next = fresh.get(attempt);
    if (next == nullptr) continue;
    if (!accept(harness_->refill(next->input.instance), point, next->input)) return false;
    const Reply reply = harness_->ask({.verb = Request::Verb::time_first, .may_hold = timed.held != 0});
    if (!accept(reply, point, next->input)) return false;
    if (!harness_->is_right(reply, next->input)) {
      report_wrong_result(point, next->input, answer_is_stale);
      return false;
    }
    if (!next->takes_as_long || fresh_tolerance.admits(reply.summary.median_us, timed.summary.median_us)) return true;
    slow_us = reply.summary.median_us;
  }
  if (!slow_us) return true;
  reject_time(point, fmt::format("a call takes {:.1f} us on an input that it has seen, but {:.1f} us on a new one",
                                 timed.summary.median_us, *slow_us));
  return false;
}

void StudentProcess::reject_time(const course::BenchPoint& point, const std::string& why) {
  fail(point,
       result::undecided(result::Cause::kit, "its time cannot be trusted: " + why,
                         "Something else may have been using the machine. If it happens again, a person should look."));
}

bool StudentProcess::accept(const Reply& reply, const course::BenchPoint& point, const Input& input) {
  const std::vector<grading::Buffer>& buffers = input.instance.buffers;
  switch (reply.status) {
    case Status::done: return true;
    case Status::out_of_memory:
      // The card may be small or shared, so this proves no mistake. But it must not let a task skip a scored size.
      if (point.bench) leave_untimed(point, "not run: the GPU ran out of memory");
      if (point.scored || !point.bench) {
        fail(point, result::undecided(result::Cause::kit, "the GPU ran out of memory"));
      }
      break;
    case Status::input_changed:
      fail(point, {.kind = Kind::wrong_result,
                   .message = fmt::format("the input `{}` was changed",
                                          reply.buffer < buffers.size() ? buffers[reply.buffer].name : "?")});
      break;
    case Status::not_attempted:
      fail(point, {.kind = Kind::wrong_result, .message = "it called spanlab::not_attempted()"});
      break;
    default: {
      const bool is_launch = reply.status == Status::launch_failed;
      fail(point, {.kind = is_launch ? Kind::launch : Kind::crash,
                   .message = (is_launch ? "a launch failed: " : "it failed: ") + reply.text.str(),
                   .advice = "The emulator ran the smaller cases. Look for a grid, an index or a count that overflows "
                             "at this size, and for a limit that is lower on this card than on an H100."});
    }
  }
  return false;
}

void StudentProcess::report_wrong_result(const course::BenchPoint& point, const Input& input,
                                         const std::string& advice) {
  result::Finding finding =
      emulated::compare_outputs(grading_, input.spec, input.instance, harness_->fetch(input.instance))
          .value_or(result::Finding{.kind = Kind::wrong_result, .message = "the first run gave a wrong result"});
  if (!advice.empty()) finding.advice = advice;
  fail(point, std::move(finding));
}

void StudentProcess::report_end(const HarnessEnded& ended, const course::BenchPoint& point) {
  if (ended.exit.cause == process::Exit::Cause::wall_time) {
    fail(point, {.kind = Kind::hang,
                 .message = fmt::format("it did not finish in {:.0f} s", patience_.count()),
                 .advice = "The kit cannot tell on a GPU whether the code is slow or stuck. If its blocks wait for "
                           "each other, check that none waits for a block that has not started."});
  } else {
    fail(point, {.kind = Kind::crash, .message = std::string("the program ") + ended.what()});
  }
}

void StudentProcess::fail(const course::BenchPoint& point, result::Finding finding) {
  finding.message = fmt::format("on the GPU, at {}: {}", point.name, finding.message);
  if (point.bench) {
    finding.advice += fmt::format("{}`spanlab bench {} --size {}` runs this size again.",
                                  finding.advice.empty() ? "" : " ", id_, course::size_argument(point.spec));
  } else {
    finding.case_name = point.name;
  }
  timings_.findings.push_back(std::move(finding));
  harness_.reset();
}

void StudentProcess::leave_untimed(const course::BenchPoint& point, const std::string& why) {
  timings_.rows.push_back({point, emulated::untimed(point)});
  timings_.rows.back().timing.note = why;
}

}  // namespace spanlab::gpu
