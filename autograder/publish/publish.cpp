#include "publish/publish.hpp"

#include <fmt/format.h>

#include "publish/gradescope.hpp"
#include "publish/handout.hpp"
#include "publish/notebook.hpp"
#include "publish/prebuilt.hpp"
#include "publish/site.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"

namespace spanlab::publish {
namespace {

/// Adds up all points but those for speed, since Gradescope has no GPU.
double points_without_a_gpu(const std::vector<Part>& parts) {
  double points = 0;
  for (const Part& part : parts) {
    for (const course::Task* task : part.tasks) points += task->points.correct + task->points.contract;
    for (const course::Question& question : part.assignment->questions) points += part.questions ? question.points : 0;
  }
  return points;
}

}  // namespace

std::string write_handout(const course::Course& course, const std::vector<std::string>& ids,
                          const HandoutRequest& request) {
  if (request.out.empty()) throw InputError("--out needs the name of a folder");
  if (request.gradescope && request.minutes == 0) throw InputError("--minutes must be at least 1");
  const Origin origin(build::find_kit(), course);
  std::vector<Part> parts = parts_named(course, ids);
  for (Part& part : parts) part.withholds_verdicts = request.withhold_verdicts;
  Bundle handout = make_handout(origin, parts, request.starter_code);
  const std::string needs = request.prebuilt ? add_prebuilt(handout, build::find_kit()) : "";
  if (!request.gradescope) {
    add_notebooks(handout, parts, request.url);
    write_bundle(handout, request.out, "handout");
    return fmt::format("Wrote {} files to {}. Students start at its README.md.\n{}", handout.size(), request.out,
                       needs);
  }
  for (const Part& part : parts) {
    const course::Assignment& assignment = *part.assignment;
    if (!assignment.more_cases.empty())
      add_folder(handout, "solutions/" + assignment.name + "/grading/", assignment.more_cases, {});
    if (!assignment.answer_key.empty())
      handout["solutions/" + assignment.name + "/answers.toml"] = {assignment.answer_key};
  }
  const GradescopeSettings settings{request.minutes, request.sandbox, find_program("micromamba")};
  const std::filesystem::path zip = write_autograder(handout, origin, settings, request.out);
  if (!settings.micromamba) {
    warn(
        "micromamba is not on PATH, so the zip lacks it and needs an image that has nvcc 12 or conda. For "
        "Gradescope's own image, install micromamba (one file) and run this again.");
  }
  return fmt::format(
      "Wrote {}. On Gradescope, give the assignment {:g} points, a limit of {} minutes, and the memory that "
      "docs/gradescope.md states.\n{}",
      zip.string(), points_without_a_gpu(parts), settings.minutes, needs);
}

std::string write_site(const course::Course& course, const std::string& out) {
  check_destination(out, "site");
  const Site site = build_site({build::find_kit(), course}, course);
  for (const std::string& warning : site.warnings) warn(warning);
  write_bundle(site.files, out, "site");
  return fmt::format("Open {} in a browser.\n", (std::filesystem::path(out) / "index.html").string());
}

}  // namespace spanlab::publish
