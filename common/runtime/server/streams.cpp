#include "runtime/server/streams.hpp"

#include <algorithm>

#include "runtime/limits.hpp"

namespace spanlab::runtime {

Streams::Stream Streams::stream(Handle handle) {
  if (handle == 0 || handle == reinterpret_cast<Handle>(cudaStreamLegacy)) return {};
  if (const auto found = streams_.find(handle); found != streams_.end()) return found->second;
  context_.reject(cudaErrorInvalidResourceHandle, observers::Kind::launch,
                  "this call was given a stream that was never created, or has been destroyed",
                  "On a GPU it fails or crashes. Create the stream first, and destroy it after its last use.");
}

Streams::Event& Streams::event(Handle handle) {
  if (const auto found = events_.find(handle); found != events_.end()) return found->second;
  context_.reject(cudaErrorInvalidResourceHandle, observers::Kind::launch,
                  "this call was given an event that was never created, or has been destroyed",
                  "On a GPU it fails or crashes. Create the event first, and destroy it after its last use.");
}

emulator::Request Streams::request_on(Handle stream) { return {this->stream(stream).id, context_.host_call()}; }

Handle Streams::serve(const call::CreateStream& request) {
  if (request.flags != cudaStreamDefault && request.flags != cudaStreamNonBlocking) {
    throw CallFailed{cudaErrorInvalidValue};
  }
  context_.tracer().add_stream();
  streams_[next_handle_] = {context_.device().create_stream(request.flags == cudaStreamDefault),
                            {request.flags, std::clamp(request.priority, h100::highest_stream_priority, 0)}};
  return next_handle_++;
}

call::CreateStream Streams::serve(const call::DescribeStream& request) { return stream(request.stream).settings; }

Nothing Streams::serve(const call::DestroyStream& request) {
  if (streams_.erase(request.stream) == 0) throw CallFailed{cudaErrorInvalidResourceHandle};
  return {};
}

Handle Streams::serve(const call::CreateEvent& request) {
  events_[next_handle_] = {request.is_timed};
  return next_handle_++;
}

Nothing Streams::serve(const call::DestroyEvent& request) {
  if (events_.erase(request.event) == 0) throw CallFailed{cudaErrorInvalidResourceHandle};
  return {};
}

Nothing Streams::serve(const call::RecordEvent& request) {
  Event& recorded = event(request.event);
  recorded.mark = context_.device().mark(stream(request.stream).id);
  return {};
}

Nothing Streams::serve(const call::CheckInterval& request) {
  for (const Handle handle : {request.start, request.stop}) {
    const Event& end = event(handle);
    if (!end.is_timed || !end.mark) throw CallFailed{cudaErrorInvalidResourceHandle};
  }
  return {};
}

Nothing Streams::serve(const call::StreamWaitsForEvent& request) {
  const emulator::StreamId waiting = stream(request.stream).id;
  if (const auto mark = event(request.event).mark) context_.device().stream_waits(waiting, *mark);
  return {};
}

Nothing Streams::serve(const call::WaitForEvent& request) {
  if (const auto mark = event(request.event).mark) context_.host_waits(*mark);
  return {};
}

Nothing Streams::serve(const call::WaitForStream& request) {
  context_.host_waits(context_.device().mark(stream(request.stream).id));
  return {};
}

Nothing Streams::serve(const call::WaitForDevice&) {
  context_.host_waits_for_all();
  return {};
}

}  // namespace spanlab::runtime
