#include "support/process/child.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <optional>

#include "support/errors.hpp"
#include "support/process/outside_signals.hpp"
#include "support/process/sandboxed_child.hpp"
#include "support/process/spawn.hpp"
#include "support/process/usage.hpp"

namespace spanlab::process {
namespace {

using Clock = std::chrono::steady_clock;

/// Time and memory are compared with their limits this often.
constexpr std::chrono::milliseconds check_interval{50};
constexpr Seconds for_ever = std::chrono::hours{24 * 365};

/// Returns a descriptor that is readable once the process ends. An older kernel has none, so the next check sees it.
Descriptor open_pidfd(pid_t id) {
  constexpr long pidfd_open_call = 434;  // the headers of a portable build are older than this call
  return Descriptor{static_cast<int>(syscall(pidfd_open_call, id, 0))};
}

Seconds seconds_of(timeval time) { return std::chrono::seconds{time.tv_sec} + std::chrono::microseconds{time.tv_usec}; }

bool is_readable(const Descriptor& descriptor) {
  pollfd watched{descriptor.number(), POLLIN, 0};
  return descriptor.is_open() && poll(&watched, 1, 0) > 0;
}

Exit::Cause cause_of_death(int signal) {
  switch (signal) {
    case SIGXCPU: return Exit::Cause::cpu_time;
    case SIGXFSZ: return Exit::Cause::files;
    default: return Exit::Cause::signalled;
  }
}

std::string signal_name(int signal) {
  switch (signal) {
    case SIGSEGV: return "SIGSEGV (invalid memory access)";
    case SIGBUS: return "SIGBUS (invalid memory access)";
    case SIGABRT: return "SIGABRT (abort)";
    case SIGFPE: return "SIGFPE (integer division by zero)";
    case SIGILL: return "SIGILL (illegal instruction)";
    case SIGSYS: return "SIGSYS (it sent itself a signal that the sandbox forbids)";
    case SIGKILL: return "SIGKILL";
    case SIGTERM: return "SIGTERM";
    case SIGINT: return "SIGINT (interrupt)";
    case SIGPIPE: return "SIGPIPE (nothing reads its output)";
    default: return fmt::format("signal {}", signal);
  }
}

}  // namespace

struct Child::State {
  explicit State(const Command& command)
      : limits(command.limits),
        sandboxed(command.confinement.sandbox.confines() ? std::make_unique<SandboxedChild>(command) : nullptr),
        process(spawn(sandboxed ? sandboxed->launcher() : command)),
        pidfd(open_pidfd(process.id)),
        id(process.id) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { end(Exit::Cause::signalled); }

  void await_sandbox() {
    const std::optional<pid_t> confined = sandboxed->await_start();
    if (!confined) {
      end(Exit::Cause::signalled);
      const std::string log = exit.output + exit.errors;
      throw MachineFault("the sandbox did not start", "`spanlab doctor` says what it needs", log);
    }
    id = *confined;
  }

  /// Reads one chunk. Returns false if there was none.
  bool capture(Descriptor& pipe, std::string& text) {
    if (!pipe.is_open() || output_overflowed) return false;
    std::array<char, 65536> chunk;
    const ssize_t count = read(pipe.number(), chunk.data(), chunk.size());
    if (count == 0) pipe.close();
    if (count <= 0) return false;
    auto kept = static_cast<std::size_t>(count);
    const std::size_t room = limits.output_bytes - exit.output.size() - exit.errors.size();
    if (limits.output_bytes != 0 && kept > room) {
      kept = room;
      output_overflowed = true;
    }
    text.append(chunk.data(), kept);
    return true;
  }

  /// Looks without reaping, so that the id cannot be reused before the group is killed.
  [[nodiscard]] bool is_dead() const {
    siginfo_t info{};
    return waitid(P_PID, static_cast<id_t>(process.id), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
  }

  std::optional<Exit::Cause> broken_limit() {
    const auto over = [](auto used, auto limit) { return limit != decltype(limit){} && used > limit; };
    const Usage usage = usage_of(id);
    const bool has_worked = std::exchange(cpu_seen, usage.cpu_time) != usage.cpu_time;
    const bool is_inactive = usage.is_asleep && !has_worked;
    idle = is_inactive && usage.is_complete && !usage.is_stopped ? idle + Seconds{check_interval} : Seconds{0};
    stopped = is_inactive && usage.is_stopped && !paused ? stopped + Seconds{check_interval} : Seconds{0};
    if (over(stopped, limits.stopped_time)) return Exit::Cause::stopped;
    if (over(usage.cpu_time - cpu_start, limits.cpu_time)) return Exit::Cause::cpu_time;
    if (over(Clock::now() - wall_start, limits.wall_time) || over(idle, limits.idle_time)) {
      return usage.is_stopped ? Exit::Cause::stopped : Exit::Cause::wall_time;
    }
    if (over(usage.resident_bytes, limits.memory_bytes)) return Exit::Cause::memory;
    if (over(usage.threads, limits.threads)) return Exit::Cause::threads;
    if (sandboxed && over(bytes_in(sandboxed->scratch(), limits.file_bytes), limits.file_bytes))
      return Exit::Cause::files;
    return std::nullopt;
  }

  /// A process that handles SIGXCPU gets a moment to note where it was. Any other dies of it.
  void allow_crash_record() const {
    constexpr int grace_milliseconds = 1000;
    ::kill(id, SIGXCPU);
    pollfd watched{pidfd.number(), POLLIN, 0};
    poll(&watched, 1, grace_milliseconds);
  }

  /// Kills whatever is left, and collects the exit. `cause` counts only if the process was still alive.
  void end(Exit::Cause cause) {
    if (ended) return;
    ended = true;
    const bool died_by_itself = is_dead();
    if (!died_by_itself && (cause == Exit::Cause::cpu_time || cause == Exit::Cause::wall_time)) allow_crash_record();
    // A sandbox that has reported is about to exit, and only then passes on the time that was used in it.
    const std::optional<int> confined_status = sandboxed ? sandboxed->finish() : std::nullopt;
    if (!confined_status) {
      if (process.leads_group) ::kill(-process.id, SIGKILL);
      ::kill(process.id, SIGKILL);
    }
    int status = 0;
    rusage usage{};
    while (wait4(process.id, &status, 0, &usage) < 0 && errno == EINTR) {
    }
    status = confined_status.value_or(status);
    while (capture(process.output, exit.output) || capture(process.errors, exit.errors)) {
    }
    exit.cpu_time = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    exit.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    if (output_overflowed) {
      exit.cause = Exit::Cause::output;
    } else if (!died_by_itself) {
      exit.cause = cause;
    } else if (sandboxed && !confined_status) {
      // The sandbox's helper always reports, unless it is killed. Bubblewrap passes that on as a plain status.
      exit = {Exit::Cause::signalled, SIGKILL, exit.output, exit.errors, exit.cpu_time};
    } else if (WIFSIGNALED(status)) {
      exit.cause = cause_of_death(exit.code);
    }
  }

  /// Sleeps until something happens, and handles it. Returns true if `descriptor` is readable.
  bool poll_once(const Descriptor& descriptor, Seconds at_most) {
    std::array<pollfd, 4> watched{{{descriptor.number(), POLLIN, 0},
                                   {process.output.number(), POLLIN, 0},
                                   {process.errors.number(), POLLIN, 0},
                                   {pidfd.number(), POLLIN, 0}}};
    const auto timeout = std::min(check_interval, std::chrono::ceil<std::chrono::milliseconds>(at_most));
    poll(watched.data(), watched.size(), static_cast<int>(timeout.count()));
    if (watched[1].revents != 0) capture(process.output, exit.output);
    if (watched[2].revents != 0) capture(process.errors, exit.errors);
    if (output_overflowed || ((watched[3].revents != 0 || !pidfd.is_open()) && is_dead())) end(Exit::Cause::signalled);
    if (!ended && Clock::now() >= next_check) {
      // The time in which this process was itself suspended does not count against the child.
      if (Clock::now() - next_check > std::chrono::seconds{1}) wall_start += Clock::now() - next_check;
      next_check = Clock::now() + check_interval;
      if (const auto cause = broken_limit()) end(*cause);
    }
    return watched[0].revents != 0;
  }

  Limits limits;
  std::unique_ptr<SandboxedChild> sandboxed;  ///< if it is confined
  Spawned process;                            ///< the child, or the sandbox around it
  Descriptor pidfd;
  pid_t id;  ///< the child's own id, and not its sandbox's
  Exit exit;
  bool ended = false;
  bool output_overflowed = false;
  Seconds cpu_start{};
  Seconds cpu_seen{};
  Seconds idle{};
  Seconds stopped{};
  bool paused = false;  ///< by pause(), and not from outside
  Clock::time_point wall_start = Clock::now();
  Clock::time_point next_check = wall_start + check_interval;
};

Child::Child(const Command& command) : state_(std::make_unique<State>(command)) {
  if (state_->sandboxed) state_->await_sandbox();
}
Child::Child(Child&&) noexcept = default;
Child& Child::operator=(Child&&) noexcept = default;
Child::~Child() = default;

const Exit& Child::wait() {
  while (!state_->ended) state_->poll_once(Descriptor{}, for_ever);
  return state_->exit;
}

Child::Event Child::wait_for(const Descriptor& descriptor, Seconds timeout) {
  const Clock::time_point start = Clock::now();
  while (!state_->ended) {
    const Seconds left = std::min(timeout, for_ever) - (Clock::now() - start);
    if (state_->poll_once(descriptor, std::max(left, Seconds{0}))) return Event::readable;
    if (left <= Seconds{0} && !state_->ended) return Event::timeout;
  }
  return is_readable(descriptor) ? Event::readable : Event::ended;
}

bool Child::receive(const Descriptor& socket, std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    if (wait_for(socket, for_ever) != Event::readable) return false;
    const ssize_t count = read(socket.number(), bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
  return true;
}

void Child::restart_clocks() {
  if (state_->ended) return;
  state_->cpu_start = usage_of(state_->id).cpu_time;
  state_->wall_start = Clock::now();
  state_->next_check = std::max(state_->next_check, state_->wall_start);
  // In a container, even root may not change the limits of another user's process: so a confined one has none.
  if (state_->limits.cpu_time > Seconds{0} && !state_->sandboxed) {
    limit_cpu_time(state_->id, state_->cpu_start + state_->limits.cpu_time);
  }
}

void Child::kill(Exit::Cause cause) { state_->end(cause); }

void Child::pause() {
  state_->paused = true;
  if (!state_->ended) ::kill(state_->id, SIGSTOP);
}

void Child::resume() {
  state_->paused = false;
  if (!state_->ended) ::kill(state_->id, SIGCONT);
}

Seconds Child::cpu_time() const { return state_->ended ? state_->exit.cpu_time : cpu_time_of(state_->id); }

bool Child::is_asleep() const {
  if (state_->ended) return false;
  const Usage usage = usage_of(state_->id);
  return usage.is_asleep && !usage.is_stopped;
}

const std::string& Child::output() const { return state_->exit.output; }

Exit run(const Command& command) { return Child(command).wait(); }

std::string describe(const Exit& exit) {
  switch (exit.cause) {
    case Exit::Cause::exited: return fmt::format("exited with status {}", exit.code);
    case Exit::Cause::signalled: return "was killed by " + signal_name(exit.code);
    case Exit::Cause::cpu_time: return "used up its processor time";
    case Exit::Cause::wall_time: return "did not finish in time";
    case Exit::Cause::memory: return "used too much memory";
    case Exit::Cause::output: return "printed too much";
    case Exit::Cause::threads: return "started too many threads or processes";
    case Exit::Cause::files: return "wrote too much to files";
    case Exit::Cause::stopped: return "was stopped by a signal, and not continued";
  }
  return "ended";
}

void require_undisturbed(const Exit& exit, std::string_view who) {
  if (exit.cause == Exit::Cause::stopped || (exit.cause == Exit::Cause::signalled && is_outside_signal(exit.code))) {
    throw MachineFault(fmt::format("{} {}, from outside the kit", who, describe(exit)),
                       "If the machine or the job ran out of memory, give it more or lower --jobs. Then run the "
                       "command again");
  }
}

void require_promised_limits(std::string_view log) {
  const auto require = [&](int resource, std::size_t least, std::string_view what, char option) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur >= least) return;
    throw MachineFault(
        fmt::format("a program failed, and the tight limit on {} may be why", what),
        fmt::format("Raise it with `ulimit -{} {}`", option, resource == RLIMIT_CPU ? least : least / 1024), log);
  };
  require(RLIMIT_AS, limits::submission.memory_bytes, "a process's memory", 'v');
  require(RLIMIT_DATA, limits::submission.memory_bytes, "a process's data", 'd');
  require(RLIMIT_FSIZE, limits::submission_compiler.file_bytes, "the size of files", 'f');
  require(RLIMIT_STACK, limits::mebibyte, "the stack", 's');
  require(RLIMIT_CPU, static_cast<std::size_t>(limits::submission_compiler.cpu_time.count()), "processor time", 't');
}

}  // namespace spanlab::process
