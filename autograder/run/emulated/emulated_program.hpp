/// @file
/// A program on the emulator: the student's process, the emulator's, and the grader's private channel to the emulator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "emulator/device.hpp"
#include "observers/observation.hpp"
#include "observers/replay/recording.hpp"
#include "run/build/builder.hpp"
#include "runtime/calls.hpp"
#include "runtime/trace.hpp"
#include "support/process/child.hpp"

namespace spanlab::emulated {

/// The student's process finds a stream socket here, whose other end is EmulatedProgram::send() and receive().
constexpr int harness_descriptor = 4;

/// The emulator's process crashed or went past its limits. That is the kit's fault, and never the student's.
struct EmulatorFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct ProgramOptions {
  std::vector<std::string> arguments;
  /// This applies until the first begin(), since static constructors may call CUDA.
  observers::Watch watch;
  /// `inherited` gives it the user's environment too.
  process::Streams streams = process::Streams::merged;
  int output_descriptor = -1;  ///< see process::Command
  /// These limit the student's process. Its time is counted from each begin().
  process::Limits limits = process::limits::submission;
  /// These limit the emulator's process. They only back up Watch::step_limit, so breaking one is an EmulatorFailure.
  process::Limits emulator_limits{process::Seconds{600}, {}, 6 * process::limits::gibibyte, process::limits::mebibyte};
  /// How long the student's process may sleep, in all, while the emulator has nothing to do. Zero is no limit.
  process::Seconds idle_limit{10};
  /// The most runtime calls allowed between one begin() and the next. Zero is no limit.
  std::uint64_t call_limit = 200'000;
  /// Beyond this, cudaMalloc says that the device is out of memory.
  std::size_t device_bytes = 2 * process::limits::gibibyte;
  runtime::DeviceSize device;  ///< what the host code is told
  /// A dry run: no kernel runs and no byte moves, so device memory may be of any size. Only its trace means anything.
  bool dry = false;
  /// With `dry`: device memory is real, so that runtime::Sampling can run blocks. Only the pages that they touch cost.
  bool samples_blocks = false;
  /// In a graded run, a crash that the machine may have caused throws MachineFault instead of becoming a finding.
  bool is_graded = false;
  /// If set, it is told several times a second what the two processes are doing, in words; "" if both only wait.
  std::function<void(std::string)> on_activity;
  emulator::Decoding decoding = emulator::Decoding::fast;
};

/// One pair of processes serves many cases:
///
///     begin, place_input, place_output, start_counting, send, receive, expect_initialised, read, observation
///
/// Any member may throw EmulatorFailure or MachineFault. Use it from the thread that made it. Destroying it ends both
/// processes.
class EmulatedProgram {
 public:
  EmulatedProgram(const build::EmulatedBuild& build, const ProgramOptions& options);
  EmulatedProgram(const EmulatedProgram&) = delete;
  EmulatedProgram& operator=(const EmulatedProgram&) = delete;
  ~EmulatedProgram();

  /// Starts a case: forgets findings, counts and a sticky error, and frees the placed buffers and the workspace.
  /// What the program got from cudaMalloc stays, as on a GPU, since it may keep a buffer from call to call.
  void begin(const observers::Watch& watch);

  /// Places a buffer that the program may only read. `name` and `element_bytes` are for findings: `in[5]`.
  emulator::Extent place_input(const std::string& name, std::span<const std::byte> bytes, std::size_t element_bytes);
  /// Places an uninitialised buffer that holds garbage.
  emulator::Extent place_output(const std::string& name, std::size_t bytes, std::size_t element_bytes);
  /// Places a buffer for a dry run. `contents` is empty, or all that the input holds.
  emulator::Extent place_virtual(std::size_t bytes, bool is_input, std::span<const std::byte> contents);
  void start_counting();
  /// Records each launch, copy, fill and wait from here to take_trace().
  void start_trace(const runtime::Tracing& tracing);
  runtime::Trace take_trace();

  /// Sends at most 64 KiB to the harness. Returns false if the student's process has ended.
  bool send(std::span<const std::byte> bytes);
  /// Waits for exactly this many bytes from the harness. Returns false if the student's process ends first, or is ended
  /// at a limit. The emulator still answers after that.
  bool receive(std::span<std::byte> bytes);
  /// Waits for the student's process to end. Call it when send() or receive() has failed, or for a whole program.
  const process::Exit& wait();
  /// Returns whether the emulator ended the program, at an unsupported feature or a hang. A finding says which.
  bool was_stopped();
  /// Returns what the program and its kernels have printed, if it is captured.
  [[nodiscard]] const std::string& output() const;

  void expect_initialised(emulator::Extent output);
  std::vector<std::byte> read(emulator::Extent buffer);
  /// Returns what happened since begin(), with host calls as files and lines. A process that died of a signal or a
  /// limit gives a `crash` or `hang` finding. A plain exit gives none: only the caller knows if it came too early.
  observers::Observation observation();
  /// Gives the counts of calls in host code their files and lines, which takes a run of addr2line.
  void place_host_code(std::vector<observers::LineCounts>& lines);
  /// Returns what Watch::recorded asked for, with host calls as files and lines. Call it after observation().
  replay::Recording take_recording();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace spanlab::emulated
