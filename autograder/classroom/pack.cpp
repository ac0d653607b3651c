#include "classroom/pack.hpp"

#include <fmt/format.h>

#include "classroom/intake/pack.hpp"
#include "grading/questions/questions.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace spanlab::intake {
namespace {

namespace fs = std::filesystem;

/// Returns "scan.zip", or "scan-blelloch.zip" for one task.
std::string default_name(const std::vector<course::Selected>& tasks) {
  const course::Selected& first = tasks.front();
  if (first.assignment != tasks.back().assignment) return "submission.zip";
  const bool one_task = tasks.size() == 1 && first.assignment->tasks.size() > 1;
  return first.assignment->name + (one_task ? "-" + first.task->name : "") + ".zip";
}

fs::path zip_path(const std::string& out, const std::vector<course::Selected>& tasks) {
  if (out.empty() || out.ends_with('/') || fs::is_directory(out)) return fs::path(out) / default_name(tasks);
  if (in_small_letters(out).ends_with(".zip")) return out;
  throw InputError(fmt::format("--out {}: the name must end in .zip", out));
}

}  // namespace

std::string pack_selection(const pipeline::Selection& selection, const std::string& out, const report::Style& style) {
  const course::Course course = selection.load_course();
  const auto [tasks, questions] = course.scope(selection.ids);
  if (tasks.empty()) throw InputError("answers are handed in with your code: pack the whole assignment");
  const fs::path zip = zip_path(out, tasks);
  const fs::path from = selection.source_folder(course);

  std::string contents = fmt::format("Wrote {}, which holds:\n", printable(zip.string()));
  std::string warnings;
  const auto add_warning = [&](const std::string& text) {
    warnings += fmt::format("{}: {}\n", style.paint(report::Tone::doubtful, "warning"), printable(text));
  };
  for (const PackedFile& file : pack(request_for(course, tasks), from, zip)) {
    if (file.included) contents += fmt::format("  {}\n", file.path);
    if (!file.warning.empty()) add_warning(file.path + " " + file.warning);
  }
  for (const course::Assignment* assignment : questions) {
    const std::string sheet = read_text(from / assignment->name / course::answers_file_name).value_or("");
    for (const std::string& complaint : questions::complaints_about(*assignment, sheet))
      add_warning(assignment->name + "/" + complaint);
  }
  return contents + warnings;
}

}  // namespace spanlab::intake
