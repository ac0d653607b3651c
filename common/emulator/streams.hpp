/// @file
/// Which launches and copies are ordered by streams, events and the host's waits.
#pragma once

#include <cstdint>
#include <vector>

#include "emulator/launch.hpp"

namespace spanlab::emulator {

/// For each stream, the serial number of its last operation that is known to have ended.
using StreamClock = std::vector<std::uint32_t>;

/// One launch, copy or fill.
struct Operation {
  std::uint32_t serial = 0;  ///< rises from 1
  Request request;
  StreamClock after;
  bool follows_everything = false;
  /// The launch that may still be running when this one starts, or 0. `after` holds once a thread has waited for it.
  std::uint32_t overlaps = 0;

  [[nodiscard]] bool follows(std::uint32_t earlier_serial, StreamId its_stream) const {
    return its_stream < after.size() && earlier_serial <= after[its_stream];
  }
};

class Streams {
 public:
  StreamId create(bool blocking);
  Operation enqueue(Request request);
  Operation enqueue(const Launch& launch);

  std::uint32_t mark(StreamId stream);
  void stream_waits(StreamId stream, std::uint32_t mark);
  void host_waits(std::uint32_t mark);
  void host_waits_for_all();
  [[nodiscard]] bool host_has_waited_for(std::uint32_t serial, StreamId stream) const {
    return stream < host_.size() && serial <= host_[stream];
  }

 private:
  struct Stream {
    bool blocking = true;
    std::uint32_t last_serial = 0;
    StreamClock clock;
    bool ends_with_launch = false;  ///< and with no event or wait behind it
  };

  /// Brings a stream up to date with all that its next piece of work must wait for.
  Stream& caught_up(StreamId id);

  std::vector<Stream> streams_{1};
  std::vector<StreamClock> marks_;
  StreamClock host_;
  StreamClock blocking_streams_;  ///< all that they have been given, which the default stream waits for
  std::uint32_t last_serial_ = 0;
};

}  // namespace spanlab::emulator
