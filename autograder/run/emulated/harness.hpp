/// @file
/// What the grader and the main() of a student's process say to each other. Nothing here is trusted with a verdict.
#pragma once

#include <array>
#include <cstdint>

#include <spanlab/call.hpp>

namespace spanlab::emulated {

struct HarnessRequest {
  std::array<char, 64> op{};
  std::array<std::uint64_t, Call::max_buffers> buffers{};
  std::array<std::uint64_t, Call::max_scalars> scalars{};
};

struct HarnessReply {
  enum class Status : std::uint8_t { returned, not_attempted, threw, out_of_workspace, unknown_operator, left_thread };

  Status status = Status::returned;
  std::uint64_t host_work = 0;
  std::array<char, 256> message{};  ///< describes what was thrown
};

}  // namespace spanlab::emulated
