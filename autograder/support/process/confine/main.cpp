/// @file
/// spanlab-confine starts one program under the sandbox's restrictions, and stays to see that nothing outlives it.
/// Under bubblewrap it is process 1 of the new namespace.
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/securebits.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "support/process/confine/layers.hpp"
#include "support/process/confine/protocol.hpp"

namespace spanlab::process::confine {
namespace {

struct Plan {
  Role role = Role::program;
  rlim_t threads = 0;
  rlim_t file_bytes = 0;
  FileRules files;
  char** command = nullptr;
};

Plan read_plan(char** words) {
  Plan plan;
  for (; words[0] != nullptr && words[1] != nullptr; words += 2) {
    const std::string_view option = words[0];
    const rlim_t number = std::strtoull(words[1], nullptr, 10);
    if (option == role_option) plan.role = static_cast<Role>(number);
    if (option == threads_option) plan.threads = number;
    if (option == file_bytes_option) plan.file_bytes = number;
    if (option == read_option) plan.files.readable.emplace_back(words[1]);
    if (option == device_option) plan.files.devices.emplace_back(words[1]);
    if (option == scratch_option) plan.files.scratch.emplace_back(words[1]);
    if (option == "--") {
      plan.command = words + 1;
      break;
    }
  }
  return plan;
}

void send_report(Report::Event event, int value = 0, std::string_view step = {}) {
  Report report{event, value};
  step.copy(report.step.data(), report.step.size() - 1);
  send(report_descriptor, &report, sizeof report, MSG_NOSIGNAL);
}

void lower_limit(decltype(RLIMIT_CORE) resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_max, most);
  if (setrlimit(resource, &limit) != 0) throw Failure{"a resource limit could not be set"};
}

/// Sets the kernel's limits, which back up the grader, since it checks only now and then.
void limit_resources(const Plan& plan) {
  constexpr rlim_t open_files = 1024;
  lower_limit(RLIMIT_NOFILE, open_files);
  if (plan.file_bytes != 0) lower_limit(RLIMIT_FSIZE, plan.file_bytes);
  // The kernel counts all threads of the user. A compiler has more room, so that another's excess cannot starve it.
  struct sysinfo machine = {};
  sysinfo(&machine);
  const rlim_t room = plan.threads * (plan.role == Role::compiler ? 16 : 2);
  if (plan.threads != 0) lower_limit(RLIMIT_NPROC, machine.procs + room);
  std::ofstream("/proc/self/oom_score_adj") << "1000";  // the kernel kills this first if memory runs out
}

bool keep_capabilities(unsigned mask) {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{{{mask, mask, mask}, {}}};
  return syscall(SYS_capset, &header, sets.data()) == 0;
}

/// Root becomes `nobody`, so that the limit on processes applies. The compilers and the cache may lie in root's private
/// folders, so it keeps the one capability that passes their permissions: the sandbox decides what it can open.
void give_up_privileges() {
  constexpr uid_t nobody = 65534;
  constexpr int ambient = 47;  // PR_CAP_AMBIENT and its RAISE, which conda's oldest sysroot lacks
  constexpr int raise = 2;
  if (geteuid() != 0) {
    keep_capabilities(0);
    return;
  }
  if (prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP | SECBIT_NOROOT | SECBIT_NOROOT_LOCKED) != 0) {
    throw Failure{"root cannot give up its privileges here"};
  }
  setgroups(0, nullptr);
  const bool has_changed = setresgid(nobody, nobody, nobody) == 0 && setresuid(nobody, nobody, nobody) == 0;
  // In a user namespace that has no second user, root is an ordinary user already.
  if (!has_changed && errno != EINVAL) throw Failure{"root cannot become another user here"};
  if (!keep_capabilities(has_changed ? CAP_TO_MASK(CAP_DAC_OVERRIDE) : 0) ||
      (has_changed && prctl(ambient, raise, CAP_DAC_OVERRIDE, 0, 0) != 0)) {
    throw Failure{"root cannot give up its capabilities here"};
  }
}

[[noreturn]] void become_program(const Plan& plan) {
  send_report(Report::Event::born);
  try {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    if (setpgid(0, 0) != 0) throw Failure{"a process group could not be made"};
    limit_resources(plan);
    give_up_privileges();
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) {
      throw Failure{"privileges could not be locked"};
    }
    if (!plan.files.scratch.empty()) restrict_files(plan.files);
    restrict_system_calls(plan.role);
    execv(plan.command[0], plan.command);
    throw Failure{"it could not be executed"};
  } catch (const Failure& failure) {
    send_report(Report::Event::failed, failure.error, failure.step);
  }
  _exit(EXIT_FAILURE);
}

/// Waits until the child ends or the grader closes its socket. The child is not reaped, so its id is not reused.
void await_end(pid_t child, const sigset_t& sigchld) {
  std::array<pollfd, 2> watched{{{report_descriptor, POLLIN, 0}, {signalfd(-1, &sigchld, SFD_NONBLOCK), POLLIN, 0}}};
  while (watched[0].revents == 0) {
    siginfo_t info{};
    if (waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0) return;
    poll(watched.data(), watched.size(), -1);
    signalfd_siginfo notice{};
    while (read(watched[1].fd, &notice, sizeof notice) > 0) {
    }
  }
}

int supervise(const Plan& plan) {
  sigset_t sigchld;
  sigemptyset(&sigchld);
  sigaddset(&sigchld, SIGCHLD);
  sigprocmask(SIG_BLOCK, &sigchld, nullptr);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, 0);  // the socket shows the grader's death, and leaves time to clean up

  std::array<int, 2> until_exec{};
  if (pipe2(until_exec.data(), O_CLOEXEC) != 0) return EXIT_FAILURE;
  const pid_t child = fork();
  if (child == 0) become_program(plan);
  if (child < 0) {
    send_report(Report::Event::failed, errno, "no process could be made");
    return EXIT_FAILURE;
  }
  prctl(PR_SET_DUMPABLE, 0);
  // Landlock's rule for /proc/self holds for as long as the kernel keeps that folder in its cache.
  const int kept_open = open(("/proc/" + std::to_string(child) + "/task").c_str(), O_PATH);
  fcntl(kept_open, F_DUPFD, report_descriptor);
  close(until_exec[1]);
  for (char none = 0; read(until_exec[0], &none, 1) > 0;) {
  }
  for (int passed = 0; passed < report_descriptor; ++passed) close(passed);
  send_report(Report::Event::running);

  await_end(child, sigchld);
  kill(-child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  while (wait(nullptr) > 0) {
  }
  send_report(Report::Event::ended, status);
  return EXIT_SUCCESS;
}

int probe(const char* outside) {
  const char* fault = nullptr;
  if (std::ifstream(outside)) fault = "a file outside it can be read";
  if (socket(AF_INET, SOCK_STREAM, 0) >= 0) fault = "a socket can be made in it";
  if (!std::ofstream("probe")) fault = "its scratch folder cannot be written";
  if (fault != nullptr) std::puts(fault);
  return fault != nullptr ? EXIT_FAILURE : EXIT_SUCCESS;
}

}  // namespace
}  // namespace spanlab::process::confine

int main(int count, char** words) {
  using namespace spanlab::process::confine;
  if (count == 3 && words[1] == probe_option) return probe(words[2]);
  const Plan plan = read_plan(words + 1);
  if (plan.command == nullptr || fcntl(report_descriptor, F_SETFD, FD_CLOEXEC) != 0) {
    std::fputs("This program is a part of spanlab, which starts it. Try `spanlab check --sandbox auto`.\n", stderr);
    return EXIT_FAILURE;
  }
  return supervise(plan);
}
