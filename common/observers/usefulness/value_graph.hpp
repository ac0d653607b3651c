/// @file
/// Which values of a run were made from which, and the events that made them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "emulator/launch.hpp"

namespace spanlab::observers {

/// Numbers a value. A value comes after those that it was made from.
using Value = std::uint32_t;
/// Stands for every value that owes nothing to the inputs: a constant, an index, or memory that was only cleared.
constexpr Value independent = 0;

/// One thread's part in an instruction.
struct Event {
  enum class Kind : std::uint8_t {
    join,            ///< an application of op that is work
    input_load,      ///< `place` is the number of bytes
    input_copy,      ///< the same for a copy that the host asked for
    reload,          ///< a load of what was stored in global memory
    lane_pass,       ///< a value came from another lane
    warp_pass,       ///< a value came from another warp
    lone_warp_pass,  ///< it is both, since a block of one warp has only its lanes to pass values between
    global_write,
    shared_write,
  };

  Value value = independent;
  Kind kind = Kind::join;
  bool is_update : 1 = false;  ///< the address came from the data
  bool collides : 1 = false;   ///< a lower lane writes the same address
  bool is_swap : 1 = false;
  std::uint8_t other_cells : 5 = 0;  ///< that the warp's other lanes write with the same instruction
  std::uint16_t thread = 0;
  std::uint32_t block = 0;       ///< counted over all launches
  std::uint32_t barriers = 0;    ///< that its block has passed
  std::uint32_t allocation = 0;  ///< in global memory
  std::uint32_t place = 0;       ///< the offset in that, or in shared memory
};

class ValueGraph {
 public:
  struct Launch {
    std::uint32_t first_block = 0;
    emulator::StreamId stream = 0;
    std::uint64_t occupancy = 0;
  };

  /// Returns a value that depends on both.
  Value merge(Value a, Value b) {
    if (a == b || b == independent) return a;
    if (a == independent) return b;
    // The lanes of a warp often merge the same pair.
    if (sources_.back() != Sources{a, b}) sources_.push_back({a, b});
    return static_cast<Value>(sources_.size() - 1);
  }

  /// Records an event that made a new value from `source`, and returns that value.
  Value add(Event event, Value source) {
    event.value = static_cast<Value>(sources_.size());
    sources_.push_back({source, independent});
    events_.push_back(event);
    return event.value;
  }

  /// Returns the number of the launch's first block.
  std::uint32_t begin_launch(std::uint64_t blocks, emulator::StreamId stream, std::uint64_t occupancy);

  /// Returns the events that `results` depend on, in their order.
  [[nodiscard]] std::vector<Event> events_behind(std::span<const Value> results) const;
  [[nodiscard]] std::span<const Launch> launches() const { return launches_; }
  [[nodiscard]] std::size_t bytes() const { return sources_.size() * sizeof(Sources) + events_.size() * sizeof(Event); }

 private:
  struct Sources {
    Value first = independent;
    Value second = independent;

    bool operator==(const Sources&) const = default;
  };

  std::vector<Sources> sources_{1};  ///< by value
  std::vector<Event> events_;
  std::vector<Launch> launches_;
  std::uint32_t blocks_ = 0;
};

}  // namespace spanlab::observers
