#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>

#include "support/process/confine/layers.hpp"

namespace spanlab::process::confine {
namespace {

// These come from <linux/landlock.h>, which is often older than the running kernel, and which conda's sysroot lacks.
constexpr long create_ruleset = 444;
constexpr long add_rule = 445;
constexpr long restrict_self = 446;
constexpr unsigned ask_version = 1;
constexpr int path_beneath = 1;

struct Ruleset {
  std::uint64_t file_rights = 0;
  std::uint64_t network_rights = 0;
  std::uint64_t scopes = 0;
};

struct [[gnu::packed]] PathRule {
  std::uint64_t rights = 0;
  std::int32_t descriptor = -1;
};

constexpr std::uint64_t execute = 1 << 0;
constexpr std::uint64_t write_file = 1 << 1;
constexpr std::uint64_t read_file = 1 << 2;
constexpr std::uint64_t read_folder = 1 << 3;
constexpr std::uint64_t remove_folder = 1 << 4;
constexpr std::uint64_t remove_file = 1 << 5;
constexpr std::uint64_t make_folder = 1 << 7;
constexpr std::uint64_t make_file = 1 << 8;
constexpr std::uint64_t rights_of_version_1 = (1 << 13) - 1;
constexpr std::uint64_t move_between_folders = 1 << 13;  // version 2
constexpr std::uint64_t truncate_file = 1 << 14;         // version 3
constexpr std::uint64_t bind_and_connect = 0b11;         // version 4
constexpr std::uint64_t sockets_and_signals = 0b11;      // version 6

constexpr std::uint64_t rights_of_files = execute | write_file | read_file | truncate_file;
constexpr std::uint64_t reading = execute | read_file | read_folder;
constexpr std::uint64_t writing = read_file | read_folder | write_file | truncate_file;
constexpr std::uint64_t owning = writing | make_file | make_folder | remove_file | remove_folder | move_between_folders;

/// Returns all the rights that this kernel can refuse. The system call filter covers those that an older one cannot.
Ruleset strictest_ruleset() {
  const long version = syscall(create_ruleset, nullptr, 0, ask_version);
  if (version < 1) throw Failure{"this kernel has no Landlock, or has it turned off"};
  return {rights_of_version_1 | (version >= 2 ? move_between_folders : 0) | (version >= 3 ? truncate_file : 0),
          version >= 4 ? bind_and_connect : 0, version >= 6 ? sockets_and_signals : 0};
}

void allow(long ruleset, const std::vector<std::string>& paths, std::uint64_t rights) {
  for (const std::string& path : paths) {
    const int descriptor = open(path.c_str(), O_PATH | O_CLOEXEC);
    struct stat status = {};
    if (descriptor < 0 || fstat(descriptor, &status) != 0) continue;
    const PathRule rule{S_ISDIR(status.st_mode) ? rights : rights & rights_of_files, descriptor};
    if (syscall(add_rule, ruleset, path_beneath, &rule, 0) != 0) throw Failure{"Landlock refused a rule"};
    close(descriptor);
  }
}

}  // namespace

void restrict_files(const FileRules& rules) {
  const Ruleset handled = strictest_ruleset();
  const long ruleset = syscall(create_ruleset, &handled, sizeof handled, 0);
  if (ruleset < 0) throw Failure{"Landlock refused a rule set"};
  allow(ruleset, rules.readable, reading);
  allow(ruleset, rules.devices, writing & handled.file_rights);
  allow(ruleset, rules.scratch, owning & handled.file_rights);
  if (syscall(restrict_self, ruleset, 0) != 0) throw Failure{"Landlock could not be enforced"};
}

}  // namespace spanlab::process::confine
