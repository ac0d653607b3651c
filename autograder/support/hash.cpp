#include "support/hash.hpp"

#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <set>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/files.hpp"

namespace spanlab {

namespace fs = std::filesystem;

std::string hash_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::optional<std::string> hash_of_file(const fs::path& file) {
  // Every build asks about the same few hundred headers.
  using Version = std::tuple<dev_t, ino_t, off_t, time_t, long>;
  static std::mutex mutex;
  static std::map<Version, std::string> known;
  // A file's clock is coarse, so one that changed just now could change again and look the same.
  constexpr time_t settling_seconds = 2;

  struct stat status = {};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  const Version version{status.st_dev, status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
  const std::scoped_lock lock(mutex);
  if (const auto found = known.find(version); found != known.end()) return found->second;
  if (access(file.c_str(), R_OK) != 0) return std::nullopt;
  std::string hash = hash_of(read_file(file));
  if (time(nullptr) - status.st_ctim.tv_sec > settling_seconds) known.emplace(version, hash);
  return hash;
}

std::string hash_of_folder(const fs::path& folder) {
  std::set<std::string> files;
  std::error_code there_is_none;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, there_is_none)) {
    const std::string name = entry.path().filename();
    if (!entry.is_regular_file() || name.starts_with('.') || name.starts_with('#') || name.ends_with('~')) continue;
    files.insert(entry.path().lexically_relative(folder).string() + hash_of_file(entry).value_or(""));
  }
  return hash_of(fmt::format("{}", files));
}

}  // namespace spanlab
