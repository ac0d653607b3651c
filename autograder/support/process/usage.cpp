#include "support/process/usage.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <fstream>
#include <sstream>

namespace spanlab::process {
namespace fs = std::filesystem;
namespace {

/// Reads /proc/ID/stat. The numbers of the fields are those in proc(5).
void add_process(pid_t id, Usage& usage) {
  enum Field : std::uint8_t { parent = 4, user_time = 14, childrens_system_time = 17, threads = 20, resident = 24 };
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", id)), status, '\0');
  const std::size_t name_end = status.rfind(") ");  // the name may hold anything
  if (name_end == std::string::npos) {
    usage.is_asleep = false;
    return;
  }
  std::istringstream words(status.substr(name_end + 2));
  char state = 0;
  words >> state;
  std::array<long long, resident + 1> fields{};
  for (std::size_t i = parent; i < fields.size(); ++i) words >> fields[i];

  for (std::size_t i = user_time; i <= childrens_system_time; ++i) {
    usage.cpu_time += Seconds{static_cast<double>(fields[i]) / static_cast<double>(sysconf(_SC_CLK_TCK))};
  }
  usage.threads += static_cast<std::size_t>(fields[threads]);
  usage.resident_bytes += static_cast<std::size_t>(fields[resident] * sysconf(_SC_PAGESIZE));
  usage.is_stopped |= state == 'T';
  usage.is_asleep &= state == 'S' || state == 'T' || state == 'Z';
}

/// A process whose first thread has exited shows no memory, so another of its threads is asked.
std::size_t resident_bytes_behind_zombie(pid_t id) {
  std::error_code ended;
  for (fs::directory_iterator thread(fmt::format("/proc/{}/task", id), ended), end; !ended && thread != end;
       thread.increment(ended)) {
    std::size_t mapped = 0;
    std::size_t resident = 0;
    std::ifstream(thread->path() / "statm") >> mapped >> resident;
    if (resident != 0) return resident * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  }
  return 0;
}

}  // namespace

Usage usage_of(pid_t id) {
  Usage usage;
  for (std::vector<pid_t> pending{id}; !pending.empty();) {
    const pid_t next = pending.back();
    pending.pop_back();
    const std::size_t before = usage.resident_bytes;
    add_process(next, usage);
    if (usage.resident_bytes == before) usage.resident_bytes += resident_bytes_behind_zombie(next);
    std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", next));
    usage.is_complete &= children.is_open();
    for (pid_t child = 0; children >> child;) pending.push_back(child);
  }
  return usage;
}

Seconds cpu_time_of(pid_t id) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(id, &clock) != 0 || clock_gettime(clock, &time) != 0) return {};
  return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

std::size_t bytes_in(const fs::path& folder, std::size_t enough) {
  constexpr std::uintmax_t block = 4096;
  std::size_t total = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator file(folder, error), end; !error && file != end && total <= enough;
       file.increment(error)) {
    std::error_code not_a_file;
    const std::uintmax_t bytes = file->file_size(not_a_file);
    total += not_a_file ? block : std::max(block, bytes);
  }
  return total;
}

}  // namespace spanlab::process
