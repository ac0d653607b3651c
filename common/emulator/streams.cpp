#include "emulator/streams.hpp"

#include <algorithm>

namespace spanlab::emulator {
namespace {

void merge(StreamClock& into, const StreamClock& other) {
  if (into.size() < other.size()) into.resize(other.size());
  for (std::size_t stream = 0; stream < other.size(); ++stream) into[stream] = std::max(into[stream], other[stream]);
}

}  // namespace

StreamId Streams::create(bool blocking) {
  streams_.push_back({.blocking = blocking});
  return static_cast<StreamId>(streams_.size() - 1);
}

Streams::Stream& Streams::caught_up(StreamId id) {
  Stream& stream = streams_.at(id);
  merge(stream.clock, host_);
  if (id == 0) {
    merge(stream.clock, blocking_streams_);
  } else if (stream.blocking) {
    merge(stream.clock, streams_.front().clock);
  }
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
  return operation;
}

std::uint32_t Streams::mark(StreamId stream) {
  const StreamClock& clock = caught_up(stream).clock;
  if (marks_.empty() || marks_.back() != clock) marks_.push_back(clock);
  return static_cast<std::uint32_t>(marks_.size() - 1);
}

void Streams::stream_waits(StreamId stream, std::uint32_t mark) {
  Stream& waiting = caught_up(stream);
  merge(waiting.clock, marks_.at(mark));
  if (waiting.blocking) merge(blocking_streams_, waiting.clock);
}

void Streams::host_waits(std::uint32_t mark) { merge(host_, marks_.at(mark)); }

void Streams::host_waits_for_all() {
  host_.resize(streams_.size());
  for (std::size_t stream = 0; stream < streams_.size(); ++stream) host_[stream] = streams_[stream].last_serial;
}

}  // namespace spanlab::emulator
