#include "classroom/intake/intake.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "classroom/intake/choice.hpp"
#include "classroom/intake/layout.hpp"
#include "classroom/intake/names.hpp"
#include "classroom/intake/other_files.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"

namespace spanlab::intake {
namespace {

namespace fs = std::filesystem;

struct PendingStudent {
  Label label;
  Gatherer gatherer;
  bool is_text_entry = false;
  std::map<std::uint64_t, CanvasUpload> uploads;  ///< by attachment id
};

/// Copies `text` to `target` in one step, unless it is unchanged. Without a `text`, it removes the target.
void install(const fs::path& text, const fs::path& target) {
  if (text.empty()) {
    fs::remove(target);
    return;
  }
  const std::string bytes = read_file(text);
  if (fs::is_regular_file(target) && read_file(target) == bytes) return;
  const fs::path unfinished = target.string() + ".part";
  write_file(unfinished, bytes);
  fs::rename(unfinished, target);
}

void take_files(Student& student, const Gathered& gathered, const Request& request) {
  student.refusal = gathered.refusal;
  fs::create_directories(student.folder);
  for (std::size_t index = 0; index < request.files.size(); ++index) {
    if (!request.files[index].taken) continue;
    Choice choice = choose(request, index, gathered);
    install(choice.text, student.folder / choice.file.path);
    student.files.push_back(std::move(choice.file));
  }
  keep_other_files(student, gathered, request);
  const auto is_missing = [](const File& file) { return file.outcome == Outcome::missing; };
  if (gathered.files > 0 && gathered.refusal.empty() && std::ranges::all_of(student.files, is_missing)) {
    student.notes.emplace_back("files were handed in, but none of them is a task's");
  }
}

void note_text_entry(Student& student, const Gathered& gathered) {
  if (gathered.files > 0 || !gathered.refusal.empty()) {
    student.notes.emplace_back("a text entry or a link was handed in too, and was not read");
    return;
  }
  for (File& file : student.files) {
    file.outcome = Outcome::needs_review;
    file.note = "only a text entry or a link was handed in";
  }
}

/// Returns the entry of the download that holds `out`, or "" if none does. That entry belongs to no student.
std::string entry_holding(const fs::path& out, const fs::path& submissions) {
  const fs::path inside = fs::weakly_canonical(fs::absolute(out)).lexically_relative(fs::canonical(submissions));
  return inside.empty() || *inside.begin() == ".." ? "" : readable_name(inside.begin()->string());
}

class StudentSorter {
 public:
  StudentSorter(const Request& request, Layout layout, std::string own_entry)
      : request_(&request), layout_(std::move(layout)), own_entry_(std::move(own_entry)) {}

  /// Hands an item of the download to its student's gatherer.
  bool visit(const Item& whole) {
    std::optional<Item> item = relative_to(layout_.root, whole);
    if (!item) {
      if (whole.escapes) ignored.insert(path_text(whole.path));
      return whole.path.size() <= layout_.root.size();
    }
    const std::string top = item->path.front();
    if (is_clutter(top) || top == own_entry_) return false;
    const std::optional<Label> label = label_of(layout_.platform, top, top_type(*item));
    if (!label || (item->escapes && (top == ".." || std::ranges::count(item->path, "..") == 0))) {
      ignored.insert(item->escapes ? path_text(item->path) : top);
      return false;
    }
    PendingStudent& student = pending_for(*label);
    if (label->is_text_entry) return false;
    if (!label->file_name.empty()) {
      item->path.front() = label->file_name;
    } else if (item->path.size() > 1 || item->type == Item::Type::folder) {
      item->path.erase(item->path.begin());
    }
    return student.gatherer.take(*item, label->upload);
  }

  std::map<std::string, PendingStudent> students;  ///< by key
  std::set<std::string> ignored;

 private:
  PendingStudent& pending_for(const Label& label) {
    auto at = students.find(label.key);
    if (at == students.end()) {
      const Gatherer gatherer(*request_, scratch_.path() / std::to_string(students.size()));
      at = students.emplace(label.key, PendingStudent{label, gatherer}).first;
    }
    PendingStudent& student = at->second;
    const bool late = student.label.late || label.late;
    if (label.upload > student.label.upload) student.label = label;
    student.label.late = late;
    if (label.upload > 0) student.uploads[label.upload] = {label.return_prefix, label.file_name};
    student.is_text_entry = student.is_text_entry || label.is_text_entry;
    return student;
  }

  const Request* request_;
  Layout layout_;
  std::string own_entry_;
  TempFolder scratch_;
};

/// Gives each student a unique id. Keys that are already safe as file names are served first, so they stay unchanged.
void give_ids(std::vector<Student>& students) {
  std::set<std::string> used;
  for (Student& student : students) {
    if (safe_name(student.key) == student.key && used.insert(folded(student.key)).second) student.id = student.key;
  }
  for (Student& student : students) {
    for (int copy = 1; student.id.empty(); ++copy) {
      const std::string id = safe_name(student.key) + (copy == 1 ? "" : fmt::format("-{}", copy));
      if (used.insert(folded(id)).second) student.id = id;
    }
  }
  std::ranges::sort(students, comes_before);
}

void strip_shared_prefix(Download& download) {
  std::vector<std::string> names;
  names.reserve(download.students.size());
  for (const Student& student : download.students) names.push_back(student.name);
  const std::string prefix = shared_prefix(names);
  for (Student& student : download.students) student.name.erase(0, prefix.size());
}

std::string description_of(Platform platform, bool is_folder) {
  if (platform == Platform::canvas) return "a Canvas bulk download";
  if (platform == Platform::moodle) return "a Moodle bulk download";
  return fmt::format("{} with a folder or an archive for each student", is_folder ? "a folder" : "an archive");
}

std::string note_on_ignored(const std::set<std::string>& ignored) {
  constexpr std::size_t most_listed = 8;
  const std::vector<std::string> names(ignored.begin(), ignored.end());
  const auto listed = std::span(names).first(std::min(names.size(), most_listed));
  const std::size_t more = names.size() - listed.size();
  return fmt::format("ignored, as no student's: {}{}", fmt::join(listed, ", "),
                     more == 0 ? "" : fmt::format(" and {} more", more));
}

void require_folder_or_file(const fs::path& source) {
  std::error_code ignored;
  if (fs::is_directory(source, ignored) || fs::is_regular_file(source, ignored)) return;
  throw InputError(fmt::format("{}: there is no such folder or archive", source.string()));
}

Download collect_class(const fs::path& submissions, const Request& request, const fs::path& out) {
  const std::string own_entry = entry_holding(out, submissions);
  const Layout layout = recognise(submissions, request, own_entry);
  if (layout.inner_archive) return collect_class(*layout.inner_archive, request, out);
  StudentSorter sorter(request, layout, own_entry);
  walk(submissions, [&](const Item& item) { return sorter.visit(item); });

  Download download{layout.platform, description_of(layout.platform, fs::is_directory(submissions))};
  for (const auto& [key, pending] : sorter.students) {
    const Label& label = pending.label;
    download.students.push_back({.name = label.name,
                                 .key = key,
                                 .platform = layout.platform,
                                 .late = label.late,
                                 .return_prefix = label.return_prefix});
  }
  give_ids(download.students);
  if (layout.platform == Platform::folders) strip_shared_prefix(download);
  for (Student& student : download.students) {
    const PendingStudent& pending = sorter.students.at(student.key);
    student.folder = out / student.id;
    for (const auto& [attachment, upload] : pending.uploads) student.uploads.push_back(upload);
    take_files(student, pending.gatherer.gathered(), request);
    if (pending.is_text_entry) note_text_entry(student, pending.gatherer.gathered());
  }
  if (!sorter.ignored.empty()) download.notes.push_back(note_on_ignored(sorter.ignored));
  return download;
}

}  // namespace

Request request_for(const course::Course& course, const std::vector<course::Selected>& tasks) {
  Request request;
  for (const course::Assignment& assignment : course.assignments) {
    bool any_taken = false;
    for (const course::Task& task : assignment.tasks) {
      const bool taken =
          std::ranges::any_of(tasks, [&](const course::Selected& one) { return one.task->id() == task.id(); });
      const std::string skeleton = read_text(assignment.folder / task.file_name()).value_or("");
      request.files.push_back({assignment.name, task.file_name(), skeleton, taken});
      any_taken = any_taken || taken;
    }
    std::string sheet;
    for (const course::Question& question : assignment.all_questions()) sheet += question.name + " = \"\"\n";
    if (!assignment.questions.empty())
      request.files.push_back({assignment.name, std::string(course::answers_file_name), sheet, any_taken});
  }
  return request;
}

const File* Student::file(std::string_view file_id) const {
  const auto found = std::ranges::find(files, file_id, &File::id);
  return found == files.end() ? nullptr : &*found;
}

bool comes_before(const Student& first, const Student& second) {
  const auto order = [](const Student& student) {
    return std::pair(all_digits(student.id) ? student.id.size() : std::string::npos, std::string_view(student.id));
  };
  return order(first) < order(second);
}

Download collect(const fs::path& submissions, const Request& request, const fs::path& out) {
  require_folder_or_file(submissions);
  if (fs::exists(out) && fs::equivalent(out, submissions)) {
    throw InputError(fmt::format("{}: the chosen files cannot be written over the submissions", out.string()));
  }
  try {
    return collect_class(submissions, request, out);
  } catch (const Refusal& refusal) {
    throw InputError(refusal.what());
  }
}

Student collect_one(const fs::path& submission, const Request& request, const fs::path& out) {
  require_folder_or_file(submission);
  const TempFolder scratch;
  Gatherer gatherer(request, scratch.path());
  const fs::path source = fs::canonical(submission);
  try {
    if (fs::is_directory(source)) {
      walk(source, [&](const Item& item) { return gatherer.take(item); });
    } else {
      gatherer.take(item_on_disk(source));
    }
  } catch (const Refusal& refusal) {
    gatherer.refuse(refusal.what());
  }
  const std::string name = readable_name(source.filename().string());
  Student student{.id = safe_name(name), .name = name, .key = name, .folder = out};
  take_files(student, gatherer.gathered(), request);
  return student;
}

std::string report_name(const Student& student, std::string_view file_name) {
  return fmt::format("{}{}", student.return_prefix.empty() ? student.id + "/" : student.return_prefix, file_name);
}

}  // namespace spanlab::intake
