#include "support/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <sstream>
#include <system_error>

#include "support/errors.hpp"
#include "support/hash.hpp"

namespace spanlab {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail(const char* action, const fs::path& path) {
  const int error = errno;
  throw std::system_error(error, std::generic_category(), std::string("cannot ") + action + " " + path.string());
}

/// Locks on a shared file system may not reach other hosts, so each host and user clears only its own folders.
std::string temporary_prefix() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return "spanlab-" + hash_of(host.data() + std::to_string(geteuid())).substr(0, 8) + "-";
}

process::Descriptor open_folder(const fs::path& folder) {
  return process::Descriptor{open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
}

bool is_executable(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
}

}  // namespace

TempFolder::TempFolder(const fs::path& parent) {
  // Another process may take the folder for abandoned before it is locked. Then a new one is made.
  do {
    std::string name = (fs::absolute(parent) / (temporary_prefix() + "XXXXXX")).string();
    if (mkdtemp(name.data()) == nullptr) fail("make a folder in", parent);
    path_ = name;
    lock_ = open_folder(path_);
    if (!lock_.is_open() && errno != ENOENT) fail("open", path_);
    while (flock(lock_.number(), LOCK_EX) != 0 && errno == EINTR) {
    }
  } while (!fs::exists(path_));
}

void remove_abandoned_folders(const fs::path& parent) {
  const std::string prefix = temporary_prefix();
  std::error_code ignored;
  for (const fs::path& folder : fs::directory_iterator(parent, ignored)) {
    if (!folder.filename().native().starts_with(prefix)) continue;
    const process::Descriptor lock = open_folder(folder);
    if (flock(lock.number(), LOCK_EX | LOCK_NB) == 0) fs::remove_all(folder, ignored);
  }
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string read_file(const fs::path& file) {
  const process::Descriptor input{open(file.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!input.is_open()) fail("read", file);
  std::string text;
  std::array<char, 65536> chunk;
  while (true) {
    const ssize_t count = read(input.number(), chunk.data(), chunk.size());
    if (count == 0) return text;
    if (count > 0) text.append(chunk.data(), static_cast<std::size_t>(count));
    if (count < 0 && errno != EINTR) fail("read", file);
  }
}

void write_file(const fs::path& file, std::string_view text) {
  if (file.has_parent_path()) fs::create_directories(file.parent_path());
  const process::Descriptor output{open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)};
  if (!output.is_open()) fail("write", file);
  while (!text.empty()) {
    const ssize_t count = write(output.number(), text.data(), text.size());
    if (count > 0) text.remove_prefix(static_cast<std::size_t>(count));
    if (count < 0 && errno != EINTR) fail("write", file);
  }
}

void replace_file(const fs::path& file, std::string_view text, const fs::path& drafts) {
  fs::create_directories(drafts);
  const TempFolder folder(drafts);
  write_file(folder.path() / "draft", text);
  fs::create_directories(file.parent_path());
  fs::rename(folder.path() / "draft", file);
}

void require_writable(const fs::path& file) {
  std::error_code ignored;
  fs::path existing = fs::absolute(file);
  while (!fs::exists(existing, ignored) && existing.has_relative_path()) existing = existing.parent_path();
  const bool is_in_a_file = existing != fs::absolute(file) && !fs::is_directory(existing, ignored);
  if (is_in_a_file || access(existing.c_str(), W_OK) != 0) {
    throw InputError("cannot write " + file.string() + ". Name another place");
  }
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const std::string& text = path.native();
  const std::string& start = folder.native();
  return text.starts_with(start) && (text.size() == start.size() || start.ends_with('/') || text[start.size()] == '/');
}

std::filesystem::path shortest_path(const std::filesystem::path& file) {
  const std::filesystem::path whole = std::filesystem::absolute(file).lexically_normal();
  const std::filesystem::path relative = whole.lexically_relative(std::filesystem::current_path());
  return !relative.empty() && *relative.begin() != ".." ? relative : whole;
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    return is_executable(name) ? std::optional{fs::absolute(name)} : std::nullopt;
  }
  std::istringstream folders(environment_variable("PATH").value_or("/usr/bin:/bin"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    const fs::path candidate = fs::path(folder) / name;
    if (is_executable(candidate)) return fs::absolute(candidate);
  }
  return std::nullopt;
}

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): the kit never changes its environment
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace spanlab
