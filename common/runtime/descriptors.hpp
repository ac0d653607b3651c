/// @file
/// What the student's process and the emulator's are started with.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace spanlab::runtime {

/// In both: the socket between them.
constexpr int calls_descriptor = 3;
/// In the emulator's alone: the socket to the grader.
constexpr int control_descriptor = 4;
/// In both: a sparse file in memory, sealed at its size. Its first page has a CrashRecord and a ProgressRecord, and
/// managed and pinned memory follows.
constexpr int shared_descriptor = 5;
constexpr std::size_t shared_file_bytes = std::size_t{1} << 40;

constexpr std::size_t most_frames = 96;

/// The last words of the student's process, which may have written anything here.
struct CrashRecord {
  std::int32_t signal = 0;
  std::uint32_t frame_count = 0;
  std::uint64_t address = 0;  ///< of the access that failed
  std::uint64_t stack_pointer = 0;
  std::array<std::uint64_t, most_frames> frames{};
  std::array<char, 512> exception{};  ///< the type and text of one that nothing caught
};

/// The emulator's word on the launch that it is running. It is only ever shown to the user.
struct ProgressRecord {
  std::uint64_t launch = 0;
  std::uint64_t ended_blocks = 0;
  std::uint64_t blocks = 0;
  std::uint64_t steps = 0;
  std::uint8_t is_debug_build = 0;
  std::array<char, 64> kernel{};
};
constexpr std::size_t progress_offset = 2048;
static_assert(sizeof(CrashRecord) <= progress_offset);

}  // namespace spanlab::runtime
