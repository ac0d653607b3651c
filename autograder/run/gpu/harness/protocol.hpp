/// Defines the messages between the grader and a harness. Both are built on one machine, so they exchange raw structs.
///
/// The harness starts with a Reply, and answers each Request with one. It is never told what an output should be.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include <spanlab/call.hpp>

#include "timing/statistics.hpp"

namespace spanlab::gpu {

constexpr int harness_descriptor = 4;

/// Holds text of bounded length, which need not end in a zero.
struct Text {
  std::array<char, 256> characters{};

  Text() = default;
  explicit Text(std::string_view text) { text.copy(characters.data(), characters.size()); }

  [[nodiscard]] std::string str() const { return {characters.begin(), std::ranges::find(characters, '\0')}; }
};

/// Describes a case without the contents of its buffers.
struct Layout {
  struct Buffer {
    std::uint64_t bytes = 0;
    bool is_output = false;
  };

  Text problem;
  Text op;
  std::size_t buffer_count = 0;
  std::array<Buffer, Call::max_buffers> buffers{};
  std::array<std::uint64_t, Call::max_scalars> scalars{};
  std::uint64_t floor_read = 0;
  std::uint64_t floor_written = 0;
  std::uint64_t floor_operations = 0;
  bool may_vary = false;  ///< two right runs may leave different bytes
};

struct Request {
  enum class Verb : std::uint8_t {
    load,        ///< allocates `layout`. The inputs' bytes follow a reply of `done`; a second reply names the peers
    run,         ///< runs the task once
    time,        ///< times the peer that is named, or else the task
    time_floor,  ///< times the memory floor of the loaded case
    refill,      ///< works like `load`, but keeps the existing buffers
    time_first,  ///< times one call of the task with no warm-up, holding the stream if `may_hold`
    repeat,      ///< runs the task `count` times back to back, so that the grader can time it
    fetch,       ///< sends every output's bytes after the reply
    unload,
  };

  Verb verb = Verb::unload;
  Layout layout;
  Text peer;
  bool may_hold = true;
  std::size_t count = 0;
};

struct Reply {
  enum class Status : std::uint8_t {
    done,
    no_such_operator,
    not_attempted,
    out_of_memory,
    launch_failed,  ///< `text` says how
    failed,         ///< `text` says how
    input_changed,  ///< `buffer` says which
  };

  Status status = Status::done;
  Text text;
  std::size_t buffer = 0;
  std::uint64_t free_bytes = 0;  ///< on the card
  timing::Summary summary;
  std::uint8_t held = 0;  ///< not a bool, since a student's process writes it
  /// These hash all outputs after the first run and the last. Unless they may vary, timing stops at a run that
  /// differs from the first.
  std::uint64_t first_digest = 0;
  std::uint64_t last_digest = 0;
};

}  // namespace spanlab::gpu
