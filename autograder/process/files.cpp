#include "process/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <sstream>
#include <system_error>

#include "process/descriptor.hpp"

namespace spanlab::process {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail(const char* action, const fs::path& path) {
  const int error = errno;
  throw std::system_error(error, std::generic_category(), std::string("cannot ") + action + " " + path.string());
}

bool is_executable(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
}

}  // namespace

TempFolder::TempFolder(const fs::path& parent) {
  std::string name = (fs::absolute(parent) / "spanlab-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) fail("make a folder in", parent);
  path_ = name;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string read_file(const fs::path& file) {
  const Descriptor input{open(file.c_str(), O_RDONLY | O_CLOEXEC)};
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
  const Descriptor output{open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)};
  if (!output.is_open()) fail("write", file);
  while (!text.empty()) {
    const ssize_t count = write(output.number(), text.data(), text.size());
    if (count > 0) text.remove_prefix(static_cast<std::size_t>(count));
    if (count < 0 && errno != EINTR) fail("write", file);
  }
}

std::optional<fs::path> find_program(const std::string& name) {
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

}  // namespace spanlab::process
