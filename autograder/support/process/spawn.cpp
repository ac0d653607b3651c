#include "support/process/spawn.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "support/files.hpp"

namespace spanlab::process {
namespace {

constexpr std::array kept_variables{
    "PATH", "TMPDIR", "LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "ASAN_OPTIONS", "UBSAN_OPTIONS"};
constexpr int could_not_start = 127;

[[noreturn]] void fail(int error, const Command& command) {
  throw std::system_error(error, std::generic_category(), "cannot start " + command.program.string());
}

std::vector<std::string> environment_of(const Command& command) {
  std::vector<std::string> variables = command.environment;
  const auto add = [&](const std::string& entry) {
    const std::string name = entry.substr(0, entry.find('=') + 1);
    const bool is_set = std::ranges::any_of(variables, [&](const std::string& set) { return set.starts_with(name); });
    if (!is_set) variables.push_back(entry);
  };
  if (command.inherit_environment) {
    for (char** entry = environ; *entry != nullptr; ++entry) add(*entry);
  }
  for (const char* name : kept_variables) {
    if (const auto value = environment_variable(name)) add(std::string(name) + "=" + *value);
  }
  // Without huge pages, the emulator and the compilers spend up to a third of their time on page faults.
  add("GLIBC_TUNABLES=glibc.malloc.hugetlb=1");
  return variables;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Returns the end that the child writes to.
Descriptor open_pipe(Descriptor& read_end, const Command& command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail(errno, command);
  read_end = Descriptor{ends[0]};
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return Descriptor{ends[1]};
}

/// All that the child needs between vfork and exec, where it may not allocate.
struct Preparation {
  const Command& command;
  std::vector<char*> arguments;
  std::vector<char*> environment;
  std::vector<PassedDescriptor> descriptors;
  bool leads_group = false;
  pid_t parent = getpid();
  volatile int error = 0;  ///< the child writes here, in memory that it still shares
};

void close_from(int first) {
  constexpr long close_range_call = 436;  // the headers of a portable build are older than this call
  if (syscall(close_range_call, first, ~0U, 0) == 0) return;
  const long end = std::min(sysconf(_SC_OPEN_MAX), 65536L);
  for (int number = first; number < end; ++number) close(number);
}

/// Moves the descriptors through spare numbers, since one descriptor's new number may be another's old one.
bool arrange_descriptors(std::vector<PassedDescriptor>& descriptors) {
  int first_spare = STDERR_FILENO + 1;
  for (const PassedDescriptor& passed : descriptors) first_spare = std::max(first_spare, passed.in_child + 1);
  for (PassedDescriptor& passed : descriptors) {
    passed.in_parent = fcntl(passed.in_parent, F_DUPFD, first_spare);
    if (passed.in_parent < 0) return false;
  }
  for (int number = STDERR_FILENO + 1; number < first_spare; ++number) close(number);
  for (const PassedDescriptor& passed : descriptors) {
    if (dup2(passed.in_parent, passed.in_child) < 0) return false;
  }
  close_from(first_spare);
  return true;
}

void restore_signals() {
  struct sigaction standard = {};
  standard.sa_handler = SIG_DFL;
  for (int signal = 1; signal < NSIG; ++signal) sigaction(signal, &standard, nullptr);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

/// Applies the settings that every child gets, in a sandbox or not.
bool apply_settings(const Preparation& preparation) {
  if (preparation.leads_group && setpgid(0, 0) != 0) return false;
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != preparation.parent) return false;
  const rlimit no_core_dump{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dump);
  const Command& command = preparation.command;
  if (command.limits.cpu_time > Seconds{0}) limit_cpu_time(0, command.limits.cpu_time);
  return command.folder.empty() || chdir(command.folder.c_str()) == 0;
}

[[noreturn, gnu::noinline]] void become_child(Preparation& preparation) {
  if (arrange_descriptors(preparation.descriptors) && apply_settings(preparation)) {
    restore_signals();
    execve(preparation.arguments.front(), preparation.arguments.data(), preparation.environment.data());
  }
  preparation.error = errno;
  _exit(could_not_start);
}

/// Uses vfork, because the parent may hold gigabytes of cases, whose page tables fork would copy.
[[gnu::noinline]] pid_t start(Preparation& preparation) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t id = vfork();  // NOLINT(clang-analyzer-security.insecureAPI.vfork,bugprone-unsafe-functions)
  if (id == 0) become_child(preparation);  // NOLINT(clang-analyzer-unix.Vfork)
  if (id < 0) preparation.error = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return id;
}

}  // namespace

void limit_cpu_time(pid_t id, Seconds total) {
  constexpr rlim_t margin_seconds = 2;
  rlimit limit{};
  if (prlimit(id, RLIMIT_CPU, nullptr, &limit) != 0) return;
  limit.rlim_cur = std::min(limit.rlim_max, static_cast<rlim_t>(total.count()) + margin_seconds);
  prlimit(id, RLIMIT_CPU, &limit, nullptr);
}

Spawned spawn(const Command& command) {
  const auto program = find_program(command.program.string());
  if (!program) fail(ENOENT, command);
  std::vector<std::string> arguments{program->string()};
  arguments.insert(arguments.end(), command.arguments.begin(), command.arguments.end());
  std::vector<std::string> environment = environment_of(command);

  Spawned spawned{.leads_group = command.streams != Streams::inherited};
  Preparation preparation{command, pointers_to(arguments), pointers_to(environment), command.descriptors,
                          spawned.leads_group};
  Descriptor input;
  Descriptor output;
  Descriptor errors;
  if (command.streams != Streams::inherited) {
    input = Descriptor{open("/dev/null", O_RDONLY | O_CLOEXEC)};
    output = open_pipe(spawned.output, command);
    if (command.streams == Streams::captured) errors = open_pipe(spawned.errors, command);
    preparation.descriptors.push_back({input.number(), STDIN_FILENO});
    preparation.descriptors.push_back({output.number(), STDOUT_FILENO});
    preparation.descriptors.push_back({(errors.is_open() ? errors : output).number(), STDERR_FILENO});
  }
  if (command.output_descriptor >= 0) preparation.descriptors.push_back({command.output_descriptor, STDOUT_FILENO});

  spawned.id = start(preparation);
  if (preparation.error != 0) {
    if (spawned.id > 0) waitpid(spawned.id, nullptr, 0);
    fail(preparation.error, command);
  }
  return spawned;
}

}  // namespace spanlab::process
