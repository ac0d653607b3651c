/// @file
/// The one way to start a compiler or any other child.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "support/process/descriptor.hpp"
#include "support/process/sandbox.hpp"

namespace spanlab::process {

using Seconds = std::chrono::duration<double>;

/// Zero is no limit. They hold for a child and its descendants together, and are enforced while the parent waits on it.
struct Limits {
  Seconds cpu_time{};
  Seconds wall_time{};
  std::size_t memory_bytes = 0;  ///< resident, so that reserving addresses, as CUDA does, is free
  std::size_t output_bytes = 0;  ///< standard output and error together, if captured
  Seconds idle_time{};           ///< the longest that all may sleep without a break; reported as `wall_time`
  std::size_t threads = 0;       ///< of all processes
  std::size_t file_bytes = 0;    ///< in the folder of a child that is confined
  Seconds stopped_time{10};      ///< the longest that nothing may run because of a stop signal from outside
};

namespace limits {
constexpr std::size_t mebibyte = std::size_t{1} << 20;
constexpr std::size_t gibibyte = std::size_t{1} << 30;
/// For a quick question to a trusted program.
constexpr Limits query{Seconds{30}, Seconds{120}, 2 * gibibyte, 16 * mebibyte};
constexpr Limits compiler{Seconds{600}, Seconds{3600}, 8 * gibibyte, 16 * mebibyte};
/// For a compiler or another tool that works on a student's code.
constexpr Limits submission_compiler{Seconds{45}, Seconds{1800}, 3 * gibibyte,  16 * mebibyte,
                                     Seconds{5},  256,           512 * mebibyte};
/// For a student's code. Whoever gives it several jobs calls Child::restart_clocks() for each.
constexpr Limits submission{Seconds{10}, Seconds{1800}, 4 * gibibyte, 1 * mebibyte, {}, 256, 16 * mebibyte};
constexpr Limits none{.stopped_time = {}};
}  // namespace limits

enum class Streams : std::uint8_t {
  captured,   ///< no input; output and errors are kept apart
  merged,     ///< no input; both are kept in Exit::output, in order
  inherited,  ///< the parent's own. The child then stays in the parent's process group, to share its terminal
};

/// Gives the child one of the parent's descriptors under a number of its own, from 3 up.
struct PassedDescriptor {
  int in_parent = -1;
  int in_child = -1;
};

struct Command {
  std::filesystem::path program;  ///< looked for on PATH if it has no slash
  std::vector<std::string> arguments;
  std::filesystem::path folder;  ///< where it starts; if empty, where the parent is
  /// "NAME=value". Of the parent's own, only PATH, TMPDIR and those that find CUDA and shared libraries are added.
  std::vector<std::string> environment;
  bool inherit_environment = false;  ///< for programs that the user runs as their own
  Streams streams = Streams::captured;
  int output_descriptor = -1;                 ///< if given, standard output goes here, whatever `streams` says
  std::vector<PassedDescriptor> descriptors;  ///< all others are closed
  Limits limits = limits::query;
  Confinement confinement;  ///< not for Streams::inherited
};

struct Exit {
  enum class Cause : std::uint8_t { exited, signalled, cpu_time, wall_time, memory, output, threads, files, stopped };

  Cause cause = Cause::exited;
  int code = 0;  ///< the status if it exited, else the signal
  std::string output;
  std::string errors;
  Seconds cpu_time{};

  [[nodiscard]] bool succeeded() const { return cause == Cause::exited && code == 0; }
};

/// Returns words to follow a program's name, such as "exited with status 3" or "was killed by SIGKILL".
std::string describe(const Exit& exit);

/// Throws MachineFault if the process was killed or stopped by someone other than the kit. `who` begins the message.
void require_undisturbed(const Exit& exit, std::string_view who);

/// Throws MachineFault if this process, and so each child, has less memory or smaller files than the kit's limits allow
/// a submission. A crash then proves nothing. `log` is what the child printed.
void require_promised_limits(std::string_view log = {});

/// A running process in a group of its own. The group is killed when this is destroyed, and the process dies with the
/// *thread* that started it. Any thread may start children; one Child is for one thread at a time.
class Child {
 public:
  /// Throws std::system_error if the program cannot be started, and MachineFault if its sandbox cannot.
  explicit Child(const Command& command);
  Child(Child&&) noexcept;
  Child& operator=(Child&&) noexcept;
  ~Child();

  /// Waits for the child to end, or ends it at a limit. It may be called again.
  const Exit& wait();

  enum class Event : std::uint8_t { readable, ended, timeout };
  /// Waits like wait(), but returns early if `descriptor` has data, or after `timeout`. Data is reported before an end.
  Event wait_for(const Descriptor& descriptor, Seconds timeout);
  /// Fills `bytes` from a socket that the child writes to. Returns false if it ends first; wait() then says how.
  bool receive(const Descriptor& socket, std::span<std::byte> bytes);

  /// Counts CPU and wall time against the limits from now.
  void restart_clocks();
  /// Ends it now, and gives `cause` as the reason.
  void kill(Exit::Cause cause = Exit::Cause::signalled);
  /// Keeps all of its threads from running, until resume().
  void pause();
  void resume();

  /// Returns the processor time since it started.
  [[nodiscard]] Seconds cpu_time() const;
  /// Returns whether it is waiting for something other than a processor.
  [[nodiscard]] bool is_asleep() const;
  /// Returns what has been captured so far.
  [[nodiscard]] const std::string& output() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

Exit run(const Command& command);

}  // namespace spanlab::process
