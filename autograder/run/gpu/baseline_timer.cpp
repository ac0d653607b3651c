#include "run/gpu/baseline_timer.hpp"

#include <fmt/core.h>

#include <map>

namespace spanlab::gpu {

using Status = Reply::Status;

BaselineTimer::BaselineTimer(std::filesystem::path program, process::Seconds patience)
    : program_(std::move(program)), patience_(patience) {
  start();
}

void BaselineTimer::start() {
  std::string trouble;
  try {
    const Reply reply = harness_.emplace(program_, patience_).await_start();
    if (reply.status == Status::done) return;
    trouble = "CUDA says: " + reply.text.str();
  } catch (const HarnessEnded& ended) {
    trouble = fmt::format("the kit's timer {}. {}", ended.what(), ended.exit.output);
  }
  throw MachineFault(fmt::format("the GPU cannot be used ({})", trouble), "--gpu off does without it");
}

std::uint64_t BaselineTimer::free_bytes() { return harness_->unload().free_bytes; }

void BaselineTimer::preload(const grading::Spec& spec, const Input& input) { harness_->load(spec, input.instance); }

void BaselineTimer::add_to(const std::vector<Row*>& rows, const Input& input) {
  std::map<std::pair<const course::Bench*, bool>, Times> measured;
  for (Row* row : rows) {
    result::Timing& timing = row->timing;
    const auto [entry, is_new] = measured.try_emplace({row->point.bench, timing.held});
    if (is_new) entry->second = measure(row->point, input, timing.held);
    timing.floor_us = entry->second.floor_us;
    timing.peers = entry->second.peers;
    for (const std::string& note : entry->second.notes) timing.note += (timing.note.empty() ? "" : "; ") + note;
  }
  harness_->unload();
}

BaselineTimer::Times BaselineTimer::measure(const course::BenchPoint& point, const Input& input, bool may_hold) {
  Times times;
  if (harness_->load(point.spec, input.instance).status != Status::done) {
    return {.notes = {"the GPU has no room for the floor and the peers"}};
  }
  if (point.bench->floor) {
    const Reply reply = harness_->ask({.verb = Request::Verb::time_floor, .may_hold = may_hold});
    if (reply.status == Status::done) times.floor_us = reply.summary.median_us;
  }
  for (const std::string& peer : harness_->peers()) {
    const course::SizeCap* cap = cap_on(*point.bench, peer, point.spec.input);
    if (cap && course::longest_side_of(point.spec) > cap->size) {
      times.notes.push_back(fmt::format("{} is not run above n = {}: {}", peer, cap->size, cap->why));
    } else {
      measure_peer(peer, point, input, may_hold, times);
    }
  }
  return times;
}

void BaselineTimer::measure_peer(const std::string& peer, const course::BenchPoint& point, const Input& input,
                                 bool may_hold, Times& times) {
  Reply reply;
  try {
    reply = harness_->ask({.verb = Request::Verb::time, .peer = Text(peer), .may_hold = may_hold});
  } catch (const HarnessEnded& ended) {
    reply = {.status = Status::failed, .text = Text(ended.what())};
  }
  if (reply.status == Status::no_such_operator) return;

  if (reply.status == Status::done && harness_->is_right(reply, input)) {
    times.peers.push_back({peer, reply.summary.median_us});
    if (may_hold && reply.held == 0) times.notes.push_back(peer + " waits for the GPU, so it was timed unheld");
    return;
  }
  const std::string trouble = reply.text.str();
  times.notes.push_back(fmt::format("{} is left out: {}", peer, trouble.empty() ? "its result is wrong" : trouble));
  start();  // its context may be broken
  preload(point.spec, input);
}

}  // namespace spanlab::gpu
