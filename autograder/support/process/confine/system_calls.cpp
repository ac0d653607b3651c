// A list of what is allowed, so that a call that a later kernel adds is refused. Left out on purpose:
// - sockets, io_uring, and System V's and POSIX's queues and segments, which reach other processes or outlive this one;
// - ptrace, process_vm_*, pidfd_*, and every call that signals, limits or reschedules another process;
// - setsid and setpgid, so that killing one group kills all;
// - chmod, chown, utimes, truncate and the attribute calls, which Landlock does not govern, or not in every version;
// - links, O_TMPFILE and, but for the driver, memfd_create and shared anonymous mappings: no limit would count them.
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdint>
#include <initializer_list>
#include <sstream>

#include "support/process/confine/layers.hpp"
#include "support/process/outside_signals.hpp"

namespace spanlab::process::confine {
namespace {

constexpr const char* calls_of_all =
    "read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2 ftruncate fsync "
    "stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents64 "
    "getcwd chdir fchdir umask fadvise64 "
    "brk munmap mremap mprotect madvise mincore membarrier "
    "sendto recvfrom sendmsg recvmsg shutdown poll ppoll select pselect6 eventfd2 epoll_create1 epoll_ctl epoll_wait "
    "epoll_pwait futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity getcpu "
    "sched_getparam sched_getscheduler sched_get_priority_min sched_get_priority_max "
    "rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack restart_syscall pause "
    "clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage getrandom "
    "getpid getppid gettid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups getrlimit "
    "uname sysinfo execve exit exit_group";
constexpr const char* calls_of_compilers =
    "fork vfork wait4 waitid unlink unlinkat rename renameat mkdir mkdirat rmdir fallocate sendfile copy_file_range";
/// The driver listens on an abstract socket of its own, and fails to start if it cannot. Nothing can accept or connect.
constexpr const char* calls_of_the_driver =
    "ioctl mmap memfd_create mlock munlock get_mempolicy set_mempolicy mbind bind listen setsockopt getsockopt "
    "getsockname";
/// It also looks for a socket to connect to and one to remove, and goes on only if it is told that there is none.
constexpr const char* calls_that_find_nothing = "connect unlink unlinkat";

scmp_arg_cmp masked(unsigned argument, std::uint64_t mask, std::uint64_t value) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}
scmp_arg_cmp equal(unsigned argument, std::uint64_t value) { return masked(argument, UINT32_MAX, value); }

class Filter {
 public:
  Filter() : context_(seccomp_init(SCMP_ACT_ERRNO(ENOSYS))) {
    if (context_ == nullptr) throw Failure{"seccomp could not make a filter", ENOMEM};
  }
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;
  ~Filter() { seccomp_release(context_); }

  void allow(const char* names, std::initializer_list<scmp_arg_cmp> conditions = {}) {
    add(SCMP_ACT_ALLOW, names, conditions);
  }
  void refuse(const char* names, int error) { add(SCMP_ACT_ERRNO(error), names, {}); }

  void allow_values(const char* name, unsigned argument, std::initializer_list<int> values) {
    for (const int value : values) allow(name, {equal(argument, value)});
  }

  void enforce() {
    if (const int error = seccomp_load(context_); error != 0) throw Failure{"seccomp could not be enforced", -error};
  }

  /// Adds a rule for each name, and skips those that this processor or this libseccomp lacks.
  void add(std::uint32_t action, const char* names, std::initializer_list<scmp_arg_cmp> conditions) {
    std::istringstream words(names);
    for (std::string name; words >> name;) {
      const int number = seccomp_syscall_resolve_name(name.c_str());
      if (number < 0) continue;
      const int error = seccomp_rule_add_array(context_, action, number, conditions.size(), conditions.begin());
      if (error != 0) throw Failure{"seccomp refused a rule", -error};
    }
  }

 private:
  scmp_filter_ctx context_;
};

/// Before its version 3, Landlock lets O_RDONLY | O_TRUNC empty a file that may only be read.
void allow_opening(Filter& filter, const char* name, unsigned flags) {
  constexpr unsigned unnamed = O_TMPFILE & ~O_DIRECTORY;
  filter.allow(name, {masked(flags, unnamed | O_TRUNC, 0)});
  filter.allow(name, {masked(flags, unnamed | O_ACCMODE, O_WRONLY)});
  filter.allow(name, {masked(flags, unnamed | O_ACCMODE, O_RDWR)});
}

void allow_what_all_need(Filter& filter, Role role) {
  filter.allow(calls_of_all);
  allow_opening(filter, "open", 1);
  allow_opening(filter, "openat", 2);
  // A process that could kill itself as the kernel does would pass its crash off as the machine's fault.
  for (int signal = 0; signal < NSIG; ++signal) {
    const bool is_outside = is_outside_signal(signal);
    const std::uint32_t action = is_outside && role != Role::compiler ? SCMP_ACT_KILL_PROCESS : SCMP_ACT_ALLOW;
    filter.add(action, "kill", {equal(0, getpid()), equal(1, signal)});
    filter.add(action, "tgkill", {equal(0, getpid()), equal(2, signal)});
  }
  // It may read any limit. It may not lower the one on time, which would lead to SIGKILL too.
  filter.allow("prlimit64", {equal(0, 0), {2, SCMP_CMP_EQ, 0, 0}});
  for (const int resource : {RLIMIT_STACK, RLIMIT_CORE, RLIMIT_NOFILE, RLIMIT_AS, RLIMIT_MEMLOCK}) {
    filter.allow("prlimit64", {equal(0, 0), equal(1, resource)});
  }
  filter.allow("sched_setaffinity", {equal(0, 0)});
  filter.allow("fallocate", {equal(1, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE)});
  filter.allow_values("fcntl", 1, {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL});
  filter.allow_values("prctl", 0, {PR_SET_NAME, PR_GET_NAME});
}

void allow_what_needs_no_driver(Filter& filter) {
  filter.allow_values("ioctl", 1, {TCGETS, TIOCGWINSZ, FIONREAD});
  filter.allow("mmap", {masked(3, MAP_SHARED, 0)});
  filter.allow("mmap", {masked(3, MAP_ANONYMOUS, 0)});
}

}  // namespace

void restrict_system_calls(Role role) {
  constexpr std::uint64_t namespaces =
      CLONE_NEWNS | CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS;
  constexpr unsigned socket_type = 0xf;
  Filter filter;
  allow_what_all_need(filter, role);
  if (role == Role::compiler) {
    filter.allow(calls_of_compilers);
    filter.allow("clone", {masked(0, namespaces | CLONE_PARENT, 0)});
  } else {
    filter.allow("clone", {masked(0, namespaces | CLONE_THREAD, CLONE_THREAD)});
  }
  if (role == Role::gpu_program) {
    filter.allow(calls_of_the_driver);
    filter.refuse(calls_that_find_nothing, ENOENT);
    filter.allow("socket", {equal(0, AF_UNIX), masked(1, socket_type, SOCK_SEQPACKET)});
  } else {
    allow_what_needs_no_driver(filter);
  }
  filter.enforce();
}

}  // namespace spanlab::process::confine
