#include "run/build/step.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <set>

#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace spanlab::build {
namespace fs = std::filesystem;
namespace {

/// The lock only saves doing work twice, so a file system without locks is not an error.
process::Descriptor lock_file(const fs::path& file) {
  process::Descriptor locked{open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)};
  while (flock(locked.number(), LOCK_EX) != 0 && errno == EINTR) {
  }
  return locked;
}

std::string key_with(std::string text, const std::vector<fs::path>& files) {
  for (const fs::path& file : files) text += '\0' + file.string() + '\0' + hash_of_file(file).value_or("missing");
  return hash_of(text);
}

std::string key_before_headers(const Step& step) {
  // What was built outside a sandbox may hold files that no build inside one could read.
  std::string text =
      step.program.string() + '\0' + step.versions + (step.confinement.sandbox.confines() ? " confined" : "");
  for (const std::string& argument : step.arguments) text += '\0' + argument;
  return key_with(text, step.inputs);
}

std::vector<fs::path> parse_dependencies(std::string_view text) {
  std::vector<fs::path> files;
  std::string name;
  const std::string rest = std::string(after(text, ":")) + '\n';
  for (std::size_t at = 0; at < rest.size(); ++at) {
    const std::string_view pair = std::string_view(rest).substr(at, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      name += rest[++at];
    } else if (pair != "\\\n" && rest[at] != ' ' && rest[at] != '\n') {
      name += rest[at];
    } else if (!name.empty()) {
      files.emplace_back(std::exchange(name, {}));
    }
  }
  return files;
}

std::vector<fs::path> headers_of(const Step& step, const fs::path& folder) {
  if (!fs::exists(folder / dependency_file)) return {};
  std::vector<fs::path> headers = parse_dependencies(read_file(folder / dependency_file));
  std::erase_if(headers,
                [&](const fs::path& file) { return file.is_relative() || std::ranges::count(step.inputs, file); });
  return headers;
}

bool any_written_since(const std::vector<fs::path>& files, fs::file_time_type start) {
  return std::ranges::any_of(files, [&](const fs::path& file) {
    std::error_code error;
    const fs::file_time_type written = fs::last_write_time(file, error);
    return error || (written > start && written <= fs::file_time_type::clock::now());
  });
}

/// Compilers name one header in many ways. Resolving each folder once is much quicker than resolving each file.
std::vector<fs::path> canonical_set(const std::vector<fs::path>& files) {
  std::map<std::string, fs::path> folders;
  std::set<std::string> names;
  for (const fs::path& file : files) {
    const auto [folder, is_new] = folders.try_emplace(file.parent_path().string());
    if (is_new) folder->second = fs::weakly_canonical(file.parent_path());
    names.insert((folder->second / file.filename()).string());
  }
  return {names.begin(), names.end()};
}

/// A `#line` can put any name among the headers, and the grader reads them all.
void drop_unreadable(std::vector<fs::path>& headers, process::Confinement confinement) {
  if (!confinement.sandbox.confines()) return;
  for (const fs::path& path : confinement.readable) confinement.sandbox.system.push_back(fs::weakly_canonical(path));
  std::erase_if(headers, [&](const fs::path& header) {
    std::error_code missing;
    const fs::path real = fs::canonical(header, missing);
    return std::ranges::none_of(confinement.sandbox.system,
                                [&](const fs::path& folder) { return is_within(real, folder); });
  });
}

/// Moves a product to `kept`. It copies a confined step's product, which has another owner and lacks permissions.
void keep(const Step& step, const fs::path& product, const fs::path& kept) {
  if (!fs::is_regular_file(fs::symlink_status(product))) return;
  if (step.confinement.sandbox.confines()) {
    fs::copy_file(product, kept);
    fs::permissions(kept, fs::perms::owner_exec, fs::perm_options::add);
  } else {
    fs::rename(product, kept);
  }
}

StepResult execute(const Step& step, const Cache& cache, const std::string& step_key) {
  static std::counting_semaphore<> processors(static_cast<std::ptrdiff_t>(processor_count()));
  const Slot processor(processors);
  const TempFolder work(cache.scratch());
  const TempFolder kept(cache.scratch());
  const fs::file_time_type start = fs::file_time_type::clock::now();
  process::Confinement confinement = step.confinement;
  confinement.readable.insert(confinement.readable.end(), step.inputs.begin(), step.inputs.end());
  StepResult result;
  result.exit = process::run({.program = step.program,
                              .arguments = step.arguments,
                              .folder = work.path(),
                              .environment = {"TMPDIR=.", "LC_ALL=C", "CCACHE_DISABLE=1"},
                              .streams = process::Streams::merged,
                              .limits = step.limits,
                              .confinement = confinement});
  result.headers = headers_of(step, work.path());
  drop_unreadable(result.headers, confinement);
  for (const std::string& product : step.products) keep(step, work.path() / product, kept.path() / product);
  write_file(kept.path() / log_file, result.exit.output);

  // A failure may come from a file that is missing, and a file saved meanwhile may not be the one that was compiled.
  const bool reusable =
      result.exit.succeeded() && !any_written_since(result.headers, start) && key_before_headers(step) == step_key;
  const std::string key = reusable ? key_with(step_key, result.headers) : hash_of(step_key + kept.path().string());
  result.folder = cache.store(key, kept.path());
  if (reusable) {
    std::string list;
    for (const fs::path& header : result.headers) list += header.string() + '\n';
    write_file(cache.note(step_key), list);
  }
  return result;
}

}  // namespace

StepResult run_step(const Step& step, const Cache& cache) {
  // Which headers a step reads is known only after it has run, so a note under the rest of its key remembers them.
  const std::string step_key = key_before_headers(step);
  const fs::path note = cache.note(step_key);
  const process::Descriptor lock = lock_file(note);
  const std::string list = read_file(note);
  const std::vector<std::string_view> names = lines_of(list);

  StepResult result{.headers = {names.begin(), names.end()}};
  if (const auto entry = cache.find(key_with(step_key, result.headers))) {
    result.folder = *entry;
    result.exit.output = read_file(*entry / log_file);
  } else {
    result = execute(step, cache, step_key);
  }
  result.headers = canonical_set(result.headers);
  return result;
}

}  // namespace spanlab::build
