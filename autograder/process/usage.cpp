#include "process/usage.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <ctime>
#include <fstream>

namespace spanlab::process {

Seconds cpu_time_of(pid_t id) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(id, &clock) != 0 || clock_gettime(clock, &time) != 0) return {};
  return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

std::size_t resident_bytes_of(pid_t id) {
  std::size_t pages = 0;
  for (std::vector<pid_t> pending{id}; !pending.empty();) {
    const pid_t next = pending.back();
    pending.pop_back();
    std::size_t mapped = 0;
    std::size_t resident = 0;
    std::ifstream(fmt::format("/proc/{}/statm", next)) >> mapped >> resident;
    pages += resident;
    std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", next));
    for (pid_t child = 0; children >> child;) pending.push_back(child);
  }
  return pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

bool is_asleep(pid_t id) {
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", id)), status, '\0');
  // "pid (name) state ...", where the name may hold anything.
  const std::size_t name_end = status.rfind(") ");
  if (name_end == std::string::npos) return false;
  const char state = status[name_end + 2];
  return state == 'S' || state == 'T';
}

}  // namespace spanlab::process
