#include "classroom/intake/gatherer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <span>
#include <sstream>

#include "classroom/intake/names.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spanlab::intake {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_candidates = 1000;
constexpr std::size_t most_path_bytes = 1024;

std::string bytes_text(std::uint64_t bytes) {
  constexpr std::uint64_t mebibyte = 1 << 20;
  return bytes % mebibyte == 0 ? fmt::format("{} MiB", bytes / mebibyte) : fmt::format("{} bytes", bytes);
}

std::string_view why_refused(Item::Type type) {
  switch (type) {
    case Item::Type::link: return "is a link";
    case Item::Type::special: return "is a device, a pipe or a socket";
    case Item::Type::encrypted: return "is encrypted";
    case Item::Type::unreadable: return "cannot be read";
    default: return {};
  }
}

std::span<const std::string> folders_of(const Item& item) {
  return std::span(item.path).first(item.path.size() - (item.type == Item::Type::folder ? 0 : 1));
}

/// Recognises the hundreds of files that come with a whole copy of the course, so that they are not even copied.
bool is_in_kit_sources(const Item& item) {
  const bool is_document = in_small_letters(item.path.back()).ends_with(".pdf");
  return !is_document && std::ranges::any_of(folders_of(item), [](const std::string& folder) {
    return is_one_of(folder, {"autograder", "common", "lectures"});
  });
}

/// Returns the wanted files that the name resembles. One task's name never matches another: `lazy_keys` is not `keys`.
std::vector<Candidate> candidates_by_name(const Item& item, const Request& request) {
  std::vector<Candidate> found;
  for (std::size_t index = 0; index < request.files.size(); ++index) {
    const Likeness like = likeness(item.path.back(), request.files[index].name);
    if (like != Likeness::none) found.push_back({.wanted = index, .path = item.path, .likeness = like});
  }
  const auto is_weak = [](const Candidate& candidate) { return candidate.likeness < Likeness::copy; };
  if (!std::ranges::all_of(found, is_weak)) std::erase_if(found, is_weak);
  std::erase_if(found, [&](const Candidate& candidate) { return !request.files[candidate.wanted].taken; });
  return found;
}

}  // namespace

std::string path_text(const std::vector<std::string>& path) {
  std::string text = fmt::to_string(fmt::join(path, "/"));
  constexpr std::size_t each_end = 100;
  if (text.size() <= 2 * each_end) return text;
  return readable_name(text.substr(0, each_end) + "..." + text.substr(text.size() - each_end));
}

bool Gatherer::take(const Item& item, std::uint64_t upload) {
  if (!gathered_.refusal.empty()) return false;
  upload_ = upload;
  try {
    return visit(item, 0);
  } catch (const Refusal& refusal) {
    refuse(refusal.what());
    return false;
  }
}

void Gatherer::refuse(const std::string& reason) {
  if (gathered_.refusal.empty()) gathered_ = {.refusal = reason};
}

bool Gatherer::visit(const Item& item, std::uint64_t archive_depth) {
  if (item.escapes) throw Refusal(fmt::format("{} leads out of its folder", path_text(item.path)));
  if (item.path.empty()) return true;
  // A skipped item in a folder is never opened. In an archive it must be unpacked, so it counts against the limits.
  const bool skipped = is_skipped(item);
  if (!skipped || archive_depth > 0) enforce_limits(item, archive_depth);
  if (skipped) return false;
  if (const std::string_view objection = why_refused(item.type); !objection.empty()) {
    throw Refusal(fmt::format("{} {}", path_text(item.path), objection));
  }

  const std::span<const std::string> folders = folders_of(item);
  if (const auto at = std::ranges::find(folders, "assignments"); at != folders.end()) {
    if (gathered_.handouts.size() < most_candidates) gathered_.handouts.emplace(folders.begin(), at);
  }
  const auto solutions = std::ranges::find(folders, "solutions");
  if (folders.end() - solutions > 2 && solutions[2] == "variants") gathered_.has_references = true;
  if (item.type == Item::Type::folder) return true;
  ++gathered_.files;
  const std::optional<ArchiveName> archive = archive_name(item.path.back());
  if (!archive) {
    read_file(item, archive_depth);
  } else if (archive->readable) {
    open_archive(item, archive_depth);
  } else {
    if (gathered_.unopened.empty()) gathered_.unopened = path_text(item.path);
    read_file(item, archive_depth);
  }
  return false;
}

bool Gatherer::is_skipped(const Item& item) {
  const std::span<const std::string> folders = folders_of(item);
  const auto at = std::ranges::find_if(
      folders, [](const std::string& folder) { return is_never_searched(folder) && !archive_name(folder); });
  if (at == folders.end()) {
    const std::string& name = item.path.back();
    return item.type == Item::Type::link ? is_never_searched(name) : is_clutter(name);
  }
  if (!is_clutter(*at) && gathered_.unsearched.empty()) gathered_.unsearched = path_text({folders.begin(), at + 1});
  return true;
}

void Gatherer::enforce_limits(const Item& item, std::uint64_t archive_depth) {
  const Limits& limits = request_->limits;
  if (++entries_ > limits.entries)
    throw Refusal(fmt::format("it holds more than {} files and folders", limits.entries));
  if (folders_of(item).size() > limits.folder_depth) {
    throw Refusal(fmt::format("its folders are nested more than {} deep", limits.folder_depth));
  }
  if (fmt::formatted_size("{}", fmt::join(item.path, "/")) > most_path_bytes) {
    throw Refusal(fmt::format("it holds a path of more than {} bytes", most_path_bytes));
  }
  if (archive_depth > 0) count_bytes(item.size);
}

void Gatherer::count_bytes(std::uint64_t bytes) {
  const std::uint64_t most = request_->limits.unpacked_bytes;
  if (bytes > most - bytes_) throw Refusal(fmt::format("it unpacks to more than {}", bytes_text(most)));
  bytes_ += bytes;
}

void Gatherer::open_archive(const Item& item, std::uint64_t archive_depth) {
  const Limits& limits = request_->limits;
  const std::string name = path_text(item.path);
  if (archive_depth >= limits.archive_depth) {
    throw Refusal(fmt::format("its archives are nested more than {} deep ({})", limits.archive_depth, name));
  }
  fs::create_directories(scratch_);
  const TempFolder folder(scratch_);
  const fs::path file = folder.path() / "archive";
  std::ofstream out(file, std::ios::binary);
  const std::uint64_t size = item.size > limits.archive_bytes ? item.size : item.copy(out, limits.archive_bytes);
  if (size > limits.archive_bytes)
    throw Refusal(fmt::format("{} is larger than {}", name, bytes_text(limits.archive_bytes)));
  if (!out.flush()) throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
  count_bytes(archive_depth == 0 ? size : size - std::min(size, item.size));  // the declared size may be false

  walk_archive(file, name, [&](Item inner) {
    if (inner.path.empty() && !inner.escapes) return true;
    inner.path.insert(inner.path.begin(), item.path.begin(), item.path.end());
    return visit(inner, archive_depth + 1);
  });
}

void Gatherer::read_file(const Item& item, std::uint64_t archive_depth) {
  const Limits& limits = request_->limits;
  std::vector<Candidate> found = candidates_by_name(item, *request_);
  const bool is_copied = request_->keeps_other_files && !is_in_kit_sources(item);
  if (found.empty() && !is_copied) return;
  const std::uint64_t room =
      is_copied && gathered_.copied.size() < most_candidates ? limits.other_bytes - copied_bytes_ : 0;
  const std::uint64_t most = std::max(room, found.empty() ? 0 : limits.file_bytes);
  std::ostringstream stream;
  std::optional<std::string> bytes;
  std::uint64_t read = 0;
  try {
    if (item.size <= most) read = item.copy(stream, most);
    if (std::max(item.size, read) <= most) bytes = std::move(stream).str();
  } catch (const Refusal&) {
    if (!found.empty()) throw;  // a damaged report must not hold up the tasks
  }
  // A declared size may be false. Outside archives, only what may be a task's counts.
  if (archive_depth > 0) count_bytes(read - std::min(read, item.size));
  if (archive_depth == 0 && !found.empty() && read <= limits.file_bytes) count_bytes(read);
  if (is_copied) keep_copy(item, read <= room ? bytes : std::nullopt);
  if (!found.empty()) add_candidates(std::move(found), read <= limits.file_bytes ? bytes : std::nullopt);
}

void Gatherer::keep_copy(const Item& item, const std::optional<std::string>& bytes) {
  Copied& copied = gathered_.copied.emplace_back(Copied{item.path});
  if (!bytes) return;
  copied.copy = scratch_ / fmt::format("other-{}", gathered_.copied.size());
  copied.is_text = bytes->find('\0') == std::string::npos;
  copied_bytes_ += bytes->size();
  write_file(copied.copy, *bytes);
}

void Gatherer::add_candidates(std::vector<Candidate> found, const std::optional<std::string>& bytes) {
  const std::string text = normalised_text(bytes.value_or(""));
  std::string problem;
  if (text.find('\0') != std::string::npos) problem = "is not text";
  if (!bytes) problem = fmt::format("is larger than {}", bytes_text(request_->limits.file_bytes));

  const fs::path copy = scratch_ / std::to_string(gathered_.candidates.size());
  for (Candidate& candidate : found) {
    if (problem.empty()) candidate.traits = traits_of(text, request_->files[candidate.wanted], *request_);
    const Traits& traits = candidate.traits;
    if (candidate.likeness < Likeness::copy && (!traits.fits || traits.is_program || traits.untouched)) continue;
    candidate.upload = upload_;
    candidate.hash = std::hash<std::string_view>{}(trimmed(text));
    candidate.copy = copy;
    candidate.problem = problem;
    if (problem.empty() && !fs::exists(copy)) write_file(copy, text);
    gathered_.candidates.push_back(std::move(candidate));
  }
  if (gathered_.candidates.size() > most_candidates) {
    throw Refusal(fmt::format("it holds more than {} files that could be a task's", most_candidates));
  }
}

}  // namespace spanlab::intake
