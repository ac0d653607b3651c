#include "authoring/new_assignment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "course/course.hpp"
#include "course/material/readme.hpp"
#include "run/build/builder.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spanlab::authoring {
namespace {

namespace fs = std::filesystem;

struct Template {
  std::string_view source;  ///< in templates/, without its ending `.in`
  std::string_view top;     ///< "assignments" or "solutions"
  std::string_view path;    ///< in the assignment's folder there
  std::string_view purpose;
};

constexpr auto templates = std::to_array<Template>({
    {"assignment.toml", "assignments", "assignment.toml", "the manifest: tasks, points and contracts"},
    {"skeleton.cuh", "assignments", "differences.cuh", "the skeleton, which students fill in"},
    {"answer.cpp", "assignments", "grading/answer.cpp", "the host function that gives the right answer"},
    {"README.md", "assignments", "README.md", "the handout"},
    {"reference.cuh", "solutions", "differences.cuh", "the reference"},
    {"no_guard.edit", "solutions", "variants/no_guard.edit", "a variant that must be caught out of bounds"},
    {"one_thread.cuh", "solutions", "variants/one_thread.cuh", "a variant that must break the contract"},
});

fs::path course_to_extend(const std::string& named) {
  if (!named.empty()) return fs::absolute(named);
  for (fs::path folder = fs::current_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (course::holds_course(folder)) return folder;
  }
  return fs::current_path();
}

void require_plausible(const std::string& name) {
  constexpr std::size_t longest = 64;
  const auto is_allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.empty() || name.size() > longest || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
      !std::ranges::all_of(name, is_allowed) || mentions(name, "__")) {
    throw InputError(fmt::format(
        "`{}` cannot name an assignment, since it also names a C++ namespace. Start with a letter, and use up to {} "
        "letters, digits and single _, as in `stencil_1d`",
        name, longest));
  }
  // These would compile, but put the tasks among a library's own names.
  constexpr auto taken = std::to_array<std::string_view>(
      {"std", "posix", "spanlab", "cuda", "nv", "nvcuda", "cub", "thrust", "cooperative_groups", "testing"});
  if (std::ranges::count(taken, name) > 0) {
    throw InputError(fmt::format("`{}` is the namespace of a library. Choose another name", name));
  }
}

/// Only the compiler knows all the keywords, macros and global names that CUDA's headers bring, such as `exp`.
void require_free_in_cuda(const std::string& name) {
  const build::Builder builder;
  const std::string probe = fmt::format(
      "#include <spanlab/driver.cuh>\nnamespace {0} {{ void task() {{}} }}\nint main() {{ ::{0}::task(); }}\n", name);
  const fs::path file = builder.cache().stage({{"name.cu", probe}}) / "name.cu";
  if (builder.for_emulator({.files = {file}}, build::DebugPtx::not_wanted).succeeded()) return;
  throw InputError(fmt::format(
      "`{}` already means something in C++ or CUDA, so it cannot name a namespace. Choose another name", name));
}

/// Returns the place after the course's last assignment.
std::int64_t next_order(const fs::path& folder, const std::string& name) {
  if (!course::holds_course(folder)) return 1;
  // With an ID, another assignment that is malformed is left out.
  const course::Course course = course::load_course(folder, {name});
  return course.assignments.empty() ? 1 : course.assignments.back().order + 1;
}

std::string title_from(const std::string& name) {
  std::string title = with_replaced(name, {{"_", " "}});
  title[0] = static_cast<char>(std::toupper(title[0]));
  return title;
}

}  // namespace

std::string write_new_assignment(const std::string& name, const std::string& course_folder) {
  require_plausible(name);
  const fs::path course = course_to_extend(course_folder).lexically_normal();
  constexpr std::array tops{"solutions", "assignments"};
  for (const char* top : tops) {
    require_writable(course / top / name);
    if (!fs::exists(fs::symlink_status(course / top / name))) continue;
    throw InputError(fmt::format("{} is there already, and was left alone. Choose another name",
                                 shortest_path(course / top / name).string()));
  }
  retried([&] { require_free_in_cuda(name); });

  // The files are written beside their place and then moved, so that a full disk leaves no half of an assignment.
  const std::string order = std::to_string(next_order(course, name));
  fs::create_directories(course);
  const TempFolder draft(course);
  const fs::path sources = build::find_kit().share() / "source/autograder/authoring/templates";
  std::string list;
  for (const Template& file : templates) {
    const fs::path path = fs::path(file.top) / name / file.path;
    write_file(draft.path() / path,
               with_replaced(read_file(sources / fmt::format("{}.in", file.source)),
                             {{"@NAME@", name}, {"@TITLE@", title_from(name)}, {"@ORDER@", order}}));
    list += fmt::format("  {}\n      {}\n", shortest_path(course / path).string(), file.purpose);
  }
  const course::Assignment assignment = course::load_assignment(draft.path() / "assignments" / name);
  const fs::path readme = assignment.folder / "README.md";
  write_file(readme, material::readme_to_publish(read_file(readme), assignment, {}, false).text);
  for (const char* top : tops) {
    fs::create_directories(course / top);
    fs::rename(draft.path() / top / name, course / top / name);
  }

  const std::string program = fs::is_regular_file("spanlab") ? "./spanlab" : "spanlab";
  return fmt::format(
      "Wrote the assignment `{0}`:\n{1}\nMake it your own, as docs/new_assignment.md describes. After each change, "
      "run\n"
      "  {2} verify {0} --refresh{3}\n",
      name, list, program, course_folder.empty() ? "" : " --course " + shell_word(course_folder));
}

}  // namespace spanlab::authoring
