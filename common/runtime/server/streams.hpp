/// @file
/// Streams and events: the program's handles, and the order that they put work in.
#pragma once

#include <map>
#include <optional>

#include "runtime/server/context.hpp"

namespace spanlab::runtime {

class Streams {
 public:
  explicit Streams(Context& context) : context_(context) {}

  /// For work that the call in hand puts on a stream. Fails the call if there is no such stream.
  emulator::Request request_on(Handle stream);

  Handle serve(const call::CreateStream& request);
  call::CreateStream serve(const call::DescribeStream& request);
  Nothing serve(const call::DestroyStream& request);
  Handle serve(const call::CreateEvent& request);
  Nothing serve(const call::DestroyEvent& request);
  Nothing serve(const call::RecordEvent& request);
  Nothing serve(const call::CheckInterval& request);
  Nothing serve(const call::StreamWaitsForEvent& request);
  Nothing serve(const call::WaitForEvent& request);
  Nothing serve(const call::WaitForStream& request);
  Nothing serve(const call::WaitForDevice& request);

 private:
  struct Stream {
    emulator::StreamId id = 0;
    call::CreateStream settings;
  };
  struct Event {
    bool is_timed = true;
    std::optional<emulator::Device::Mark> mark;  ///< nothing until it is recorded
  };

  Stream stream(Handle handle);
  Event& event(Handle handle);

  Context& context_;
  /// Small numbers are the default streams' names. None is used twice, so a stale handle is always noticed.
  Handle next_handle_ = 0x100;
  std::map<Handle, Stream> streams_;
  std::map<Handle, Event> events_;
};

}  // namespace spanlab::runtime
