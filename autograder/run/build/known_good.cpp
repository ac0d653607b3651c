#include "run/build/known_good.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/process/child.hpp"

namespace spanlab::build {

namespace fs = std::filesystem;

void require_room(const Cache& cache, const Build& failed) {
  constexpr off_t needed = 128 * process::limits::mebibyte;
  process::require_promised_limits(failed.log);
  const TempFolder folder(cache.scratch());
  const process::Descriptor file{open((folder.path() / "room").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)};
  if (file.is_open() && posix_fallocate(file.number(), 0, needed) == 0) return;
  throw MachineFault(
      fmt::format("a build failed, and the disk of {} has less than 128 MiB free", cache.folder().string()),
      "Free some space there, or set SPANLAB_CACHE to a folder on another disk", failed.log);
}

void build_known_good(const Builder& builder, Sources sources,
                      const std::function<Build(const Builder&, const Sources&)>& attempt) {
  const bool has_cuda = sources.files.empty() ||
                        std::ranges::any_of(sources.files, [](const fs::path& it) { return it.extension() == ".cu"; });
  if (sources.known_good.empty()) {
    sources = {.is_submission = sources.is_submission,
               .known_good = has_cuda ? "#include <spanlab/assignment.cuh>\n__global__ void kernel() {}\n"
                                        "int main() { kernel<<<1, 1>>>(); }\n"
                                      : "#include <string>\nint main() {}\n"};
  }
  // The build gets its own cache, so that the compilers really run.
  const TempFolder folder(builder.cache().scratch());
  const Builder uncached = builder.with_overlay(folder.path());
  const fs::path name = has_cuda ? "known_good.cu" : "known_good.cpp";
  sources.files = {uncached.cache().stage({{name, sources.known_good}}) / name};
  const Build build = attempt(uncached, sources);
  if (build.succeeded()) return;
  require_room(builder.cache(), build);
  throw MachineFault("a file that is known to be good does not build on this machine", choose_other_compilers,
                     build.log.empty() ? build.findings.front().message : build.log);
}

}  // namespace spanlab::build
