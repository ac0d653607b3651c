#include "emulator/streams.hpp"

#include <algorithm>

namespace spanlab::emulator {
namespace {

/// Says whether `other` had anything new.
bool merge(StreamClock& into, const StreamClock& other) {
  if (into.size() < other.size()) into.resize(other.size());
  bool grew = false;
  for (std::size_t stream = 0; stream < other.size(); ++stream) {
    grew = grew || other[stream] > into[stream];
    into[stream] = std::max(into[stream], other[stream]);
  }
  return grew;
}

}  // namespace

StreamId Streams::create(bool blocking) {
  streams_.push_back({.blocking = blocking});
  return static_cast<StreamId>(streams_.size() - 1);
}

Streams::Stream& Streams::caught_up(StreamId id) {
  Stream& stream = streams_.at(id);
  merge(stream.clock, host_);
  const bool has_to_wait = stream.blocking && merge(stream.clock, id == 0 ? blocking_streams_ : streams_.front().clock);
  if (has_to_wait || host_has_waited_for(stream.last_serial, id)) stream.ends_with_launch = false;
  return stream;
}

Operation Streams::enqueue(Request request) {
  Stream& stream = caught_up(request.stream);
  Operation operation{++last_serial_, request, stream.clock, true};
  for (StreamId other = 0; other < streams_.size() && operation.follows_everything; ++other) {
    const std::uint32_t last = streams_[other].last_serial;
    operation.follows_everything = last == 0 || operation.follows(last, other);
  }
  if (stream.clock.size() <= request.stream) stream.clock.resize(request.stream + 1);
  stream.clock[request.stream] = stream.last_serial = operation.serial;
  if (stream.blocking) merge(blocking_streams_, stream.clock);
  stream.ends_with_launch = false;
  return operation;
}

Operation Streams::enqueue(const Launch& launch) {
  Stream& stream = caught_up(launch.request.stream);
  const std::uint32_t overlapped = launch.may_start_early && stream.ends_with_launch ? stream.last_serial : 0;
  Operation operation = enqueue(launch.request);
  operation.overlaps = overlapped;
  if (overlapped != 0) operation.follows_everything = false;
  stream.ends_with_launch = true;
  return operation;
}

std::uint32_t Streams::mark(StreamId stream) {
  const StreamClock& clock = caught_up(stream).clock;
  streams_[stream].ends_with_launch = false;
  if (marks_.empty() || marks_.back() != clock) marks_.push_back(clock);
  return static_cast<std::uint32_t>(marks_.size() - 1);
}

void Streams::stream_waits(StreamId stream, std::uint32_t mark) {
  Stream& waiting = caught_up(stream);
  waiting.ends_with_launch = false;
  merge(waiting.clock, marks_.at(mark));
  if (waiting.blocking) merge(blocking_streams_, waiting.clock);
}

void Streams::host_waits(std::uint32_t mark) { merge(host_, marks_.at(mark)); }

void Streams::host_waits_for_all() {
  host_.resize(streams_.size());
  for (std::size_t stream = 0; stream < streams_.size(); ++stream) host_[stream] = streams_[stream].last_serial;
}

}  // namespace spanlab::emulator
