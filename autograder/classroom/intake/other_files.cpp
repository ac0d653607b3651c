#include "classroom/intake/other_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "classroom/intake/names.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spanlab::intake {
namespace {

namespace fs = std::filesystem;

bool was_handed_out(const Copied& file, const Gathered& gathered, const Request& request) {
  // A doubtful task file is kept for whoever reviews it, although its skeleton was handed out.
  const auto is_this_work = [&](const Candidate& it) { return it.path == file.path && !it.traits.untouched; };
  return std::ranges::any_of(gathered.handouts, [&](const std::vector<std::string>& root) {
    const auto [rest, end] = std::ranges::mismatch(file.path, root);
    if (end != root.end() || rest == file.path.end()) return false;
    if (*rest == "assignments" && std::ranges::any_of(gathered.candidates, is_this_work)) return false;
    const std::string inside = fmt::to_string(fmt::join(rest, file.path.end(), "/"));
    std::error_code ignored;
    return std::ranges::any_of(request.handed_out,
                               [&](const fs::path& folder) { return fs::exists(folder / inside, ignored); });
  });
}

/// Returns the extension of a file that is safe to open, or "". A page, an SVG or a spreadsheet's CSV could run code.
std::string harmless_extension(const Copied& file) {
  const std::string extension = in_small_letters(fs::path(file.path.back()).extension().string());
  return is_one_of(extension, {".pdf", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".txt", ".docx", ".xlsx", ".pptx",
                               ".odt", ".ods", ".odp", ".rar", ".7z"})
             ? extension
             : "";
}

std::string name_for_copy(const Copied& file, std::set<std::string>& used) {
  std::string extension = harmless_extension(file);
  const std::string& whole = file.path.back();
  const std::string stem = safe_name(whole.substr(0, whole.size() - extension.size()));
  if (extension.empty()) extension = file.is_text ? ".txt" : ".bin";
  std::string name = stem + extension;
  for (int copy = 2; !used.insert(folded(name)).second; ++copy) name = fmt::format("{}-{}{}", stem, copy, extension);
  return name;
}

}  // namespace

void keep_other_files(Student& student, const Gathered& gathered, const Request& request) {
  std::vector<const Copied*> others;
  for (const Copied& file : gathered.copied) {
    const bool is_graded = std::ranges::count(student.files, path_text(file.path), &File::origin) > 0;
    if (!is_graded && !was_handed_out(file, gathered, request)) others.push_back(&file);
  }
  // Documents come first, so that a heap of other files does not crowd them out.
  std::ranges::sort(others, {},
                    [](const Copied* file) { return std::pair(harmless_extension(*file).empty(), file->path); });
  std::set<std::string> used;
  std::vector<std::string> left;
  for (const Copied* file : others) {
    if (file->copy.empty() || student.others.size() == request.limits.other_files) {
      left.push_back(path_text(file->path));
      continue;
    }
    student.others.push_back({path_text(file->path), name_for_copy(*file, used)});
    write_file(student.folder / other_files_folder / student.others.back().name, read_file(file->copy));
  }
  if (left.empty()) return;
  student.notes.push_back(fmt::format("{}{} could not be kept for marking: too large, too many or damaged",
                                      left.front(),
                                      left.size() == 1 ? "" : fmt::format(" and {} more", left.size() - 1)));
}

}  // namespace spanlab::intake
