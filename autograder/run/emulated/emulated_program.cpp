#include "run/emulated/emulated_program.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <system_error>
#include <utility>

#include "run/emulated/host_death.hpp"
#include "run/emulated/host_lines.hpp"
#include "runtime/channel.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"

namespace spanlab::emulated {
namespace {

using observers::Finding;
using observers::Location;
using process::Child;
using process::Descriptor;
using process::Seconds;
namespace order = runtime::order;

/// The grader checks the emulator this often while it waits for the student's process.
constexpr Seconds poll_interval{0.1};
/// A program exits with this status if its libraries cannot be loaded.
constexpr int loader_failed = 127;

/// Makes a sealed file, so that the student's process cannot shrink it while the emulator uses it.
Descriptor make_shared_file() {
  Descriptor file{memfd_create("spanlab-shared", MFD_CLOEXEC | MFD_ALLOW_SEALING)};
  if (!file.is_open() || ftruncate(file.number(), runtime::shared_file_bytes) != 0 ||
      fcntl(file.number(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make the emulator's shared memory");
  }
  return file;
}

runtime::Setup setup_for(const build::EmulatedBuild& build, const ProgramOptions& options) {
  runtime::Setup setup{{}, build.library_folders, options.watch, options.call_limit, options.device_bytes};
  setup.device = options.device;
  setup.dry = options.dry;
  setup.samples_blocks = options.samples_blocks;
  setup.decoding = options.decoding;
  setup.modules_are_linked = build.modules_are_linked;
  setup.reports_progress = static_cast<bool>(options.on_activity);
  for (const build::DeviceCode& code : build.modules) {
    setup.modules.push_back({code.optimised_ptx.string(), code.debug_ptx.string(), code.resources.string()});
  }
  return setup;
}

/// The emulator parses PTX that a student wrote, so it is confined as their process is.
process::Confinement emulators_confinement(const build::EmulatedBuild& build) {
  process::Confinement confinement{build.sandbox};
  for (const build::DeviceCode& code : build.modules) {
    confinement.readable.insert(confinement.readable.end(), {code.optimised_ptx, code.debug_ptx, code.resources});
  }
  return confinement;
}

std::size_t bytes_held_by(const Descriptor& file) {
  struct stat status = {};
  return fstat(file.number(), &status) == 0 ? static_cast<std::size_t>(status.st_blocks) * S_BLKSIZE : 0;
}

/// Reads the emulator's last word on its launches.
std::string kernel_activity(const Descriptor& shared) {
  runtime::ProgressRecord record;
  if (pread(shared.number(), &record, sizeof record, runtime::progress_offset) != sizeof record || record.blocks == 0) {
    return "still running CUDA calls";
  }
  record.kernel.back() = '\0';
  return fmt::format("{} `{}` (launch {}): {} of {} blocks have ended, {} warp instructions so far",
                     record.is_debug_build != 0 ? "checking" : "running", record.kernel.data(), grouped(record.launch),
                     grouped(record.ended_blocks), grouped(record.blocks), compact(static_cast<double>(record.steps)));
}

std::vector<Location*> places_in(observers::Observation& observation) {
  std::vector<Location*> places;
  for (Finding& finding : observation.findings) {
    for (Location& place : finding.locations) places.push_back(&place);
  }
  for (observers::KernelCounts& kernel : observation.kernels) places.push_back(&kernel.location);
  for (observers::LibraryUse& use : observation.libraries) places.push_back(&use.used_at);
  return places;
}

std::vector<Location*> places_in(replay::Recording& recording) {
  std::vector<Location*> places;
  for (replay::Mark& mark : recording.marks) {
    for (Location& place : mark.finding.locations) places.push_back(&place);
  }
  for (replay::Launch& launch : recording.launches) places.push_back(&launch.call);
  for (replay::Transfer& transfer : recording.transfers) places.push_back(&transfer.call);
  return places;
}

/// Drops empty locations and repeated findings. Different backtraces may end on the same line.
void drop_repeats(std::vector<Finding>& findings) {
  std::vector<Finding> kept;
  for (Finding& finding : findings) {
    std::erase_if(finding.locations, [](const Location& place) { return place.file.empty(); });
    const bool is_repeat = std::ranges::any_of(kept, [&](const Finding& earlier) {
      return observers::same_fault(earlier, finding) &&
             (!finding.locations.empty() || earlier.message == finding.message);
    });
    if (!is_repeat) kept.push_back(std::move(finding));
  }
  findings = std::move(kept);
}

}  // namespace

struct EmulatedProgram::State {
  State(const build::EmulatedBuild& build, const ProgramOptions& options)
      : limits(options.limits),
        idle_limit(options.idle_limit),
        is_graded(options.is_graded),
        on_activity(options.on_activity),
        lines(build),
        emulator({.program = build.emulator,
                  .streams = process::Streams::merged,
                  .descriptors = {{calls.ours.number(), runtime::calls_descriptor},
                                  {control.theirs.number(), runtime::control_descriptor},
                                  {shared.number(), runtime::shared_descriptor}},
                  .limits = options.emulator_limits,
                  .confinement = emulators_confinement(build)}),
        program({.program = build.output,
                 .arguments = options.arguments,
                 .inherit_environment = options.streams == process::Streams::inherited,
                 .streams = options.streams,
                 .output_descriptor = options.output_descriptor,
                 .descriptors = {{calls.theirs.number(), runtime::calls_descriptor},
                                 {harness.theirs.number(), harness_descriptor},
                                 {shared.number(), runtime::shared_descriptor}},
                 .limits = options.limits,
                 .confinement = {build.sandbox}}) {
    calls = {};
    control.theirs.close();
    harness.theirs.close();
    channel.compose(setup_for(build, options));
    exchange();
  }

  [[noreturn]] void fail() {
    const process::Exit& exit = emulator.wait();
    process::require_undisturbed(exit, "the emulator");
    process::require_promised_limits(exit.output);
    if (exit.cause == process::Exit::Cause::exited && exit.code == loader_failed) {
      throw MachineFault("the emulator cannot start", "`spanlab doctor` checks the machine", exit.output);
    }
    throw EmulatorFailure(fmt::format("the emulator {}{}{}", process::describe(exit), exit.output.empty() ? "" : ": ",
                                      exit.output.substr(0, exit.output.find_last_not_of('\n') + 1)));
  }

  runtime::Bytes exchange() {
    if (!channel.send()) fail();
    while (emulator.wait_for(control.ours, Seconds::max()) == Child::Event::readable && channel.receive_some()) {
      if (const auto reply = channel.take()) return *reply;
    }
    fail();
  }

  template <class Request>
  typename Request::Answer ask(const Request& request) {
    channel.compose(runtime::Order{request});
    return runtime::Reader(exchange()).next<typename Request::Answer>();
  }

  /// Waits until `descriptor` has data, or the student's process has ended, for which it returns false.
  bool wait_for(const Descriptor& descriptor) {
    Seconds emulator_time = emulator.cpu_time();
    while (true) {
      const Child::Event event = program.wait_for(descriptor, poll_interval);
      if (event != Child::Event::timeout) return event == Child::Event::readable;
      if (emulator.wait_for(Descriptor{}, Seconds{0}) == Child::Event::ended) fail();
      // A process that only waits for a processor is not asleep, so a busy machine changes no verdict.
      const bool emulator_worked = std::exchange(emulator_time, emulator.cpu_time()) != emulator_time;
      const bool emulator_is_busy = emulator_worked || !emulator.is_asleep();
      const bool is_idle = !emulator_is_busy && program.is_asleep();
      if (is_idle) idle += poll_interval;
      if (on_activity && is_idle) on_activity("");
      if (on_activity && !is_idle) on_activity(emulator_is_busy ? kernel_activity(shared) : "still running host code");
      if (idle_limit > Seconds{0} && idle > idle_limit) program.kill(process::Exit::Cause::wall_time);
      // Pages of the shared file that are not mapped count as nobody's memory.
      if (limits.memory_bytes != 0 && bytes_held_by(shared) > limits.memory_bytes) {
        program.kill(process::Exit::Cause::memory);
      }
    }
  }

  void resolve_host_calls(const std::vector<Location*>& places) {
    runtime::Backtrace addresses;
    for (const Location* place : places) {
      if (place->host_call == 0 || backtraces.contains(place->host_call)) continue;
      const runtime::Backtrace& frames = backtraces[place->host_call] = ask(order::TraceHostCall{place->host_call});
      addresses.insert(addresses.end(), frames.begin(), frames.end());
    }
    lines.learn(addresses);
    for (Location* place : places) {
      if (place->host_call == 0) continue;
      const Location found = lines.users_line(backtraces[place->host_call]).value_or(Location{});
      *place = {found.file, found.line, place->role};
    }
  }

  std::optional<Finding> death_finding() {
    if (program.wait_for(Descriptor{}, Seconds{0}) != Child::Event::ended) return std::nullopt;
    if (is_graded) process::require_undisturbed(program.wait(), "the task's process");
    runtime::CrashRecord record;
    if (pread(shared.number(), &record, sizeof record, 0) != sizeof record) record = {};
    std::optional<Finding> finding =
        explain_death(program.wait(), limits, record, ask(order::DescribeAddress{record.address}));
    if (!finding) return std::nullopt;
    const auto frames = std::span(record.frames).first(std::min<std::size_t>(record.frame_count, record.frames.size()));
    if (const auto line = lines.users_line(frames)) finding->locations.push_back(*line);
    return finding;
  }

  process::Limits limits;
  Seconds idle_limit;
  bool is_graded;
  std::function<void(std::string)> on_activity;
  Seconds idle{};  ///< over all cases
  HostLines lines;
  std::map<emulator::HostCall, runtime::Backtrace> backtraces;
  Descriptor shared = make_shared_file();
  process::SocketPair calls = process::socket_pair();
  process::SocketPair control = process::socket_pair();
  process::SocketPair harness = process::socket_pair();
  runtime::Channel channel{control.ours.number()};
  Child emulator;
  Child program;
};

EmulatedProgram::EmulatedProgram(const build::EmulatedBuild& build, const ProgramOptions& options)
    : state_(std::make_unique<State>(build, options)) {}

EmulatedProgram::~EmulatedProgram() = default;

void EmulatedProgram::begin(const observers::Watch& watch) {
  state_->emulator.restart_clocks();
  state_->ask(order::Begin{watch});
  state_->program.restart_clocks();
}

emulator::Extent EmulatedProgram::place_input(const std::string& name, std::span<const std::byte> bytes,
                                              std::size_t element_bytes) {
  return {state_->ask(order::Place{name, bytes.size(), element_bytes, true, bytes}), bytes.size()};
}

emulator::Extent EmulatedProgram::place_output(const std::string& name, std::size_t bytes, std::size_t element_bytes) {
  return {state_->ask(order::Place{name, bytes, element_bytes, false}), bytes};
}

emulator::Extent EmulatedProgram::place_virtual(std::size_t bytes, bool is_input, std::span<const std::byte> contents) {
  return {state_->ask(order::Place{.bytes = bytes, .is_input = is_input, .contents = contents}), bytes};
}

void EmulatedProgram::start_counting() { state_->ask(order::StartCounting{}); }
void EmulatedProgram::start_trace(const runtime::Tracing& tracing) { state_->ask(order::StartTrace{tracing}); }
runtime::Trace EmulatedProgram::take_trace() { return state_->ask(order::TakeTrace{}); }

bool EmulatedProgram::send(std::span<const std::byte> bytes) {
  // A process that has stopped listening must not hold the grader up, so nothing here waits.
  const ssize_t sent = ::send(state_->harness.ours.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  if (std::cmp_equal(sent, bytes.size())) return true;
  wait();
  return false;
}

bool EmulatedProgram::receive(std::span<std::byte> bytes) {
  const Descriptor& harness = state_->harness.ours;
  while (!bytes.empty() && state_->wait_for(harness)) {
    const ssize_t count = ::read(harness.number(), bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) break;
    bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
  if (!bytes.empty()) wait();
  return bytes.empty();
}

const process::Exit& EmulatedProgram::wait() {
  state_->wait_for(Descriptor{});
  return state_->program.wait();
}

bool EmulatedProgram::was_stopped() { return state_->ask(order::HasStopped{}); }

const std::string& EmulatedProgram::output() const { return state_->program.output(); }

void EmulatedProgram::expect_initialised(emulator::Extent output) { state_->ask(order::ExpectInitialised{output}); }

std::vector<std::byte> EmulatedProgram::read(emulator::Extent buffer) {
  const runtime::Bytes bytes = state_->ask(order::Read{buffer});
  return {bytes.begin(), bytes.end()};
}

void EmulatedProgram::place_host_code(std::vector<observers::LineCounts>& lines) {
  for (observers::LineCounts& counted : lines) {
    if (counted.host_call == 0) continue;
    Location place{.host_call = counted.host_call};
    state_->resolve_host_calls({&place});
    counted.file = place.file;
    counted.line = place.line;
  }
}

observers::Observation EmulatedProgram::observation() {
  observers::Observation observation = state_->ask(order::Observe{});
  state_->resolve_host_calls(places_in(observation));
  const std::optional<Finding> death = state_->death_finding();
  if (state_->is_graded &&
      (death || std::ranges::count(observation.findings, observers::Kind::unsupported, &Finding::kind) > 0)) {
    process::require_promised_limits();
  }
  if (death) observation.findings.push_back(*death);
  if (const std::optional<Finding>& note = state_->lines.failure()) observation.findings.push_back(*note);
  drop_repeats(observation.findings);
  return observation;
}

replay::Recording EmulatedProgram::take_recording() {
  replay::Recording recording = state_->ask(order::TakeRecording{});
  state_->resolve_host_calls(places_in(recording));
  return recording;
}

}  // namespace spanlab::emulated
