/// @file
/// How the grader starts spanlab-confine, and what it hears back:
///
///     spanlab-confine [OPTION VALUE]... -- PROGRAM [ARGUMENT]...
///     spanlab-confine --probe FILE
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace spanlab::process::confine {

/// This is a packet socket. When the grader's end closes, for whatever reason, all that was started is killed.
constexpr int report_descriptor = 16;

constexpr std::string_view role_option = "--role";  ///< a Role, as a number
constexpr std::string_view threads_option = "--threads";
constexpr std::string_view file_bytes_option = "--file-bytes";
/// If there are none of these three, the file system is taken to be bubblewrap's, and Landlock is not used.
constexpr std::string_view read_option = "--read";
constexpr std::string_view device_option = "--device";
constexpr std::string_view scratch_option = "--scratch";
/// Exits with 0 if it can write in its working folder, but can neither read the file nor make a socket.
constexpr std::string_view probe_option = "--probe";

struct Report {
  enum class Event : std::uint8_t {
    born,     ///< sent by the child itself, so that the kernel adds its id as the grader knows it
    failed,   ///< at `step`, with the errno `value`
    running,  ///< unless it has failed
    ended     ///< with the wait status `value`. Nothing that it started is left
  };

  Event event = Event::born;
  int value = 0;
  std::array<char, 128> step{};
};

}  // namespace spanlab::process::confine
