#include "classroom/intake/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "classroom/intake/likeness.hpp"
#include "classroom/intake/names.hpp"
#include "support/text.hpp"

namespace spanlab::intake {
namespace {

namespace fs = std::filesystem;

/// Removes and returns the text up to the next underscore. Returns "" if there is no underscore.
std::string_view take_field(std::string_view& text) {
  const std::size_t end = text.find('_');
  if (end == std::string::npos) return {};
  const std::string_view field = text.substr(0, end);
  text.remove_prefix(end + 1);
  return field;
}

bool is_canvas_id(std::string_view field) { return all_digits(field) && field.front() != '0'; }

/// Completes the label from `rest`, the end of `entry`, which is `<attachment>_<file>`, `text.html` or `link.html`.
std::optional<Label> with_upload(Label label, std::string_view entry, std::string_view rest) {
  label.is_text_entry = rest == "text.html" || rest == "link.html";
  if (!label.is_text_entry) {
    const std::string_view attachment = take_field(rest);
    if (!is_canvas_id(attachment) || rest.empty()) return std::nullopt;
    std::from_chars(attachment.data(), attachment.data() + attachment.size(), label.upload);
  }
  label.file_name = rest;
  label.return_prefix = entry.substr(0, entry.size() - rest.size());
  return label;
}

/// Parses `[LATE_]anon_<id>_<attachment>_<file>`.
std::optional<Label> anonymous_canvas_label(std::string_view entry) {
  std::string_view rest = entry;
  std::string_view field = take_field(rest);
  const bool late = folded(field) == "late";
  if (late) field = take_field(rest);
  if (field != "anon") return std::nullopt;
  const std::string id(take_field(rest));
  if (id.empty() || id == "LATE") return std::nullopt;
  return with_upload({.key = id, .name = "anonymous " + id, .late = late}, entry, rest);
}

/// Parses `<name>[_LATE]_<user>_<attachment>_<file>`. The name may hold underscores, but no field of digits.
std::optional<Label> canvas_label(std::string_view entry) {
  if (auto label = anonymous_canvas_label(entry)) return label;
  std::string_view rest = entry;
  take_field(rest);
  while (rest.find('_') != std::string::npos) {
    std::string_view name = entry.substr(0, entry.size() - rest.size() - 1);
    const std::string_view user = take_field(rest);
    if (!is_canvas_id(user)) continue;
    constexpr std::string_view mark = "_LATE";
    const bool late = name.ends_with(mark) || name.ends_with("_late");
    if (late) name.remove_suffix(mark.size());
    return with_upload({.key = std::string(user), .name = std::string(name), .late = late}, entry, rest);
  }
  return std::nullopt;
}

/// Parses `<name>[_<participant>]_assignsubmission_<plugin>[_[<file>]]`.
std::optional<Label> moodle_label(std::string_view entry) {
  constexpr std::string_view mark = "_assignsubmission_";
  if (!mentions(entry, mark)) return std::nullopt;
  const std::string owner(before(entry, mark));
  const std::string_view rest = after(entry, mark);
  Label label{.key = owner,
              .name = owner,
              .file_name = std::string(after(rest, "_")),
              .is_text_entry = before(rest, "_") != "file"};
  label.return_prefix = fmt::format("{}{}file_", owner, mark);
  if (const std::size_t last = owner.rfind('_'); last != std::string::npos && all_digits(owner.substr(last + 1))) {
    label.key = owner.substr(last + 1);
    label.name = owner.substr(0, last);
  }
  return label;
}

std::optional<Label> folder_label(const std::string& entry, Item::Type type) {
  if (type == Item::Type::folder) return Label{.key = entry, .name = entry};
  if (const auto archive = archive_name(entry)) {
    return Label{.key = archive->stem, .name = archive->stem, .file_name = entry};
  }
  // A link in the place of a student's folder is that student's, and is refused.
  if (type != Item::Type::link || fs::path(entry).has_extension()) return std::nullopt;
  return Label{.key = entry, .name = entry, .file_name = entry};
}

using Entries = std::map<std::string, Item::Type>;

Entries entries_of(const fs::path& source, const std::vector<std::string>& root, const std::string& ignored) {
  Entries entries;
  walk(source, [&](const Item& item) {
    const std::optional<Item> inside = relative_to(root, item);
    if (!inside) return item.path.size() <= root.size();
    const std::string& name = inside->path.front();
    if (!item.escapes && !is_clutter(name) && name != ignored) entries[name] = top_type(*inside);
    return false;
  });
  return entries;
}

std::ptrdiff_t count_labels(Platform platform, const Entries& entries) {
  return std::ranges::count_if(entries, [&](const auto& entry) {
    // Canvas makes no folders: one with such a name is a student's archive, which the instructor has unpacked.
    if (platform == Platform::canvas && entry.second == Item::Type::folder) return false;
    return label_of(platform, entry.first, entry.second).has_value();
  });
}

/// Returns the platform whose way of naming fits at least as many entries as there are other folders and archives.
Platform platform_of(const Entries& entries) {
  for (const Platform platform : {Platform::moodle, Platform::canvas}) {
    Entries others = entries;
    std::erase_if(others, [&](const auto& entry) { return label_of(platform, entry.first, entry.second).has_value(); });
    const std::ptrdiff_t explained = count_labels(platform, entries);
    if (explained > 0 && explained >= count_labels(Platform::folders, others)) return platform;
  }
  return Platform::folders;
}

/// Recognises one student's work by a task's file or an assignment's folder.
bool is_one_submission(const Entries& entries, const Request& request) {
  const auto is_work = [&](const auto& entry) {
    return entry.first == "assignments" || std::ranges::any_of(request.files, [&](const WantedFile& wanted) {
             return entry.first == wanted.assignment || likeness(entry.first, wanted.name) >= Likeness::copy;
           });
  };
  return std::ranges::any_of(entries, is_work);
}

/// Decides whether the only folder of a download holds the whole class, or is its only student.
bool wraps_class(const std::string& folder, const Entries& inside, bool in_archive, const Request& request) {
  if (platform_of(inside) != Platform::folders) return true;
  if (is_one_submission(inside, request)) return false;
  const std::ptrdiff_t students = count_labels(Platform::folders, inside);
  return (students > 0 && folded(folder).ends_with("submissions")) || (students > 1 && in_archive);
}

bool is_platform_archive(const fs::path& file) {
  try {
    return fs::is_regular_file(fs::symlink_status(file)) && platform_of(entries_of(file, {}, {})) != Platform::folders;
  } catch (const Refusal&) {
    return false;  // so it is one student's archive, and its refusal is reported for them
  }
}

void require_students(const fs::path& submissions, const Entries& entries, const Request& request) {
  const auto is_student = [&](const auto& entry) {
    return folder_label(entry.first, entry.second) && !is_one_submission({entry}, request);
  };
  const bool is_handout = entries.contains("assignments") && entries.contains("spanlab");
  if (!is_handout && std::ranges::any_of(entries, is_student)) return;
  throw InputError(fmt::format(
      "{} holds {}. Give a Canvas or Moodle bulk download, or a folder with a folder or an archive for each student",
      submissions.string(), is_one_submission(entries, request) ? "one student's files" : "no submissions"));
}

}  // namespace

std::optional<Label> label_of(Platform platform, const std::string& name, Item::Type type) {
  if (platform == Platform::canvas) return canvas_label(name);
  return platform == Platform::moodle ? moodle_label(name) : folder_label(name, type);
}

std::optional<Item> relative_to(const std::vector<std::string>& root, const Item& item) {
  if (item.path.size() <= root.size() || !std::equal(root.begin(), root.end(), item.path.begin())) return std::nullopt;
  Item inside = item;
  inside.path.erase(inside.path.begin(), inside.path.begin() + std::ssize(root));
  return inside;
}

Item::Type top_type(const Item& item) {
  return item.path.size() > 1 || item.type == Item::Type::unreadable ? Item::Type::folder : item.type;
}

Layout recognise(const fs::path& submissions, const Request& request, const std::string& ignored) {
  const bool in_archive = !fs::is_directory(submissions);
  Layout layout;
  Entries entries = entries_of(submissions, layout.root, ignored);
  while (platform_of(entries) == Platform::folders && count_labels(Platform::folders, entries) == 1 &&
         layout.root.size() < request.limits.archive_depth) {
    const auto [name, type] = *std::ranges::find_if(
        entries, [](const auto& entry) { return folder_label(entry.first, entry.second).has_value(); });
    if (type != Item::Type::folder) {
      if (in_archive || !layout.root.empty() || !is_platform_archive(submissions / name)) break;
      return {.inner_archive = submissions / name};
    }
    std::vector<std::string> deeper = layout.root;
    deeper.push_back(name);
    Entries inside = entries_of(submissions, deeper, ignored);
    if (!wraps_class(name, inside, in_archive, request)) break;
    layout.root = std::move(deeper);
    entries = std::move(inside);
  }
  layout.platform = platform_of(entries);
  if (layout.platform == Platform::folders) require_students(submissions, entries, request);
  return layout;
}

std::string shared_prefix(const std::vector<std::string>& names) {
  if (names.size() < 2) return {};
  std::string prefix = names.front();
  for (const std::string& name : names) prefix.erase(std::ranges::mismatch(prefix, name).in1, prefix.end());
  const auto leaves_too_little = [&](const std::string& name) {
    return name.size() <= prefix.size() + 1 || all_digits(name.substr(prefix.size()));
  };
  prefix.resize(prefix.find_last_of("-_") + 1);
  while (!prefix.empty() && std::ranges::any_of(names, leaves_too_little)) {
    prefix.pop_back();
    prefix.resize(prefix.find_last_of("-_") + 1);
  }
  return prefix;
}

}  // namespace spanlab::intake
