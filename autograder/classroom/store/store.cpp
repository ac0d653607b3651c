#include "classroom/store/store.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <system_error>
#include <thread>

#include "course/table_reader.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spanlab::store {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t store_format = 1;
constexpr const char* run_file = "run.toml";

/// Tries to take the lock, which is released however its process ends. A file system without locks is no error.
bool is_held_by_another(const process::Descriptor& lock) {
  // A run that was killed a moment ago may still hold the lock.
  constexpr int looks = 20;
  constexpr std::chrono::milliseconds between_looks{50};
  for (int look = 0; look < looks; ++look) {
    if (flock(lock.number(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return false;
    std::this_thread::sleep_for(between_looks);
  }
  return true;
}

}  // namespace

Store::Store(const fs::path& out) : out_(fs::weakly_canonical(fs::absolute(out))) {}

process::Descriptor Store::claim(const std::vector<std::string>& names) const {
  for (const std::string& name : names) {
    if (!fs::exists(fs::symlink_status(out_ / name)) || fs::is_directory(folder())) continue;
    throw InputError(
        fmt::format("--out {} already holds `{}`, which `grade` did not write and would replace. Name a new folder",
                    out_.string(), name));
  }
  require_writable(folder());
  fs::create_directories(folder());
  const fs::path file = folder() / "lock";
  process::Descriptor lock{open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)};
  if (!lock.is_open()) throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
  if (is_held_by_another(lock)) {
    throw InputError(
        fmt::format("another `spanlab grade` is at work in {}. Wait for it to end, or stop it", out_.string()));
  }
  std::error_code ignored;
  fs::remove_all(scratch(), ignored);
  fs::create_directories(scratch());
  return lock;
}

void Store::write(const fs::path& file, std::string_view text) const { replace_file(out_ / file, text, scratch()); }

std::optional<pipeline::Settings> Store::last_run() const {
  if (!fs::exists(folder() / run_file)) return std::nullopt;
  const course::TableReader table(folder() / run_file);
  if (table.whole_number("format") != store_format) {
    table.fail("format", fmt::format("this kit reads stores of format {}. Name a new folder as --out", store_format));
  }
  const std::optional<std::uint64_t> seed = decimal_number(table.text("seed"));
  if (!seed) table.fail("seed", "`seed` must be a whole number");
  pipeline::Settings settings;
  settings.seed = *seed;
  settings.kit_version = table.text("kit_version");
  settings.kit_hash = table.text("kit_hash");
  settings.compiler = table.text("compiler");
  return settings;
}

void Store::save(const pipeline::Settings& run) const {
  // The seed is a string because TOML's integers have only 63 bits.
  write(folder() / run_file,
        fmt::format("# To replay a student's grade, with this kit and compiler:\n"
                    "#   spanlab check ID --from sources/STUDENT --seed {1} --sandbox auto\n"
                    "format = {0}\nseed = \"{1}\"\nkit_version = \"{2}\"\nkit_hash = \"{3}\"\ncompiler = \"{4}\"\n",
                    store_format, run.seed, run.kit_version, run.kit_hash, run.compiler));
  // Without its seed no stored result could be found again, so this file must outlast a power cut.
  const process::Descriptor file{open((folder() / run_file).c_str(), O_RDONLY | O_CLOEXEC)};
  fsync(file.number());
}

}  // namespace spanlab::store
