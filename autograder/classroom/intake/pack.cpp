#include "classroom/intake/pack.hpp"

#include <fmt/core.h>

#include "classroom/intake/likeness.hpp"
#include "support/encoding.hpp"
#include "support/zip/zip_writer.hpp"

namespace spanlab::intake {
namespace {

namespace fs = std::filesystem;

std::string accepted_text(const fs::path& file, const Limits& limits) {
  if (fs::is_regular_file(file) && fs::file_size(file) > limits.file_bytes) {
    throw InputError(
        fmt::format("{} is larger than {} bytes, and would not be graded", file.string(), limits.file_bytes));
  }
  const std::optional<std::string> text = read_text(file);
  if (!text || text->find('\0') != std::string::npos)
    throw InputError(fmt::format("cannot read {} as text", file.string()));
  return *text;
}

std::string warning_about(const std::string& text, const WantedFile& wanted, const Request& request) {
  const Traits traits = traits_of(text, wanted, request);
  if (traits.unfinished)
    return is_answers(wanted) ? "has no answers yet" : "is still a skeleton: it calls not_attempted()";
  return traits.untouched ? "has no code" : "";
}

/// Returns a hint if work may be saved under a name such as `blelloch.cu`, which would silently be left out.
std::string hint_at_copy(const fs::path& folder, const WantedFile& wanted) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename().string();
    if (!is_clutter(name) && likeness(name, wanted.name) == Likeness::copy)
      return fmt::format("; if your work is in {}, rename that", name);
  }
  return {};
}

}  // namespace

std::vector<PackedFile> pack(const Request& request, const fs::path& from, const fs::path& zip) {
  std::vector<PackedFile> files;
  std::vector<std::pair<std::string, std::string>> texts;
  for (const WantedFile& wanted : request.files) {
    if (!wanted.taken) continue;
    PackedFile file{.path = wanted.assignment + "/" + wanted.name, .warning = "is missing"};
    file.included = fs::exists(from / file.path);
    if (file.included) {
      texts.emplace_back(file.path, accepted_text(from / file.path, request.limits));
      file.warning = warning_about(texts.back().second, wanted, request);
    }
    if (!file.warning.empty()) file.warning += hint_at_copy(from / wanted.assignment, wanted);
    files.push_back(std::move(file));
  }
  if (texts.empty()) {
    throw InputError(fmt::format("there is nothing to hand in: {} must hold {}", from.string(),
                                 files.empty() ? "a task's file" : files.front().path));
  }
  try {
    ZipWriter writer(zip);
    for (const auto& [path, text] : texts) writer.add(path, text);
    writer.finish();
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("cannot write {}: {}", zip.string(), error.code().message()));
  }
  return files;
}

}  // namespace spanlab::intake
