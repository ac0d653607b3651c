#include "publish/notebook.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "publish/links.hpp"
#include "support/text.hpp"

namespace spanlab::publish {
namespace {

using Json = nlohmann::json;

std::string json_text(const Json& value) { return value.dump(1, ' ', false, Json::error_handler_t::replace); }

/// Collects cells in version 4.4 of Jupyter's format.
class Notebook {
 public:
  void add_text(std::string_view text) { add("markdown", text); }
  void add_code(std::string_view code) {
    add("code", code).update({{"execution_count", nullptr}, {"outputs", Json::array()}});
  }

  [[nodiscard]] std::string text() const {
    const Json kernel{{"name", "python3"}, {"display_name", "Python 3"}, {"language", "python"}};
    // Colab starts a notebook with this setting on a machine that has a GPU, if it has one to give.
    const Json metadata{{"kernelspec", kernel}, {"accelerator", "GPU"}};
    return json_text({{"nbformat", 4}, {"nbformat_minor", 4}, {"metadata", metadata}, {"cells", cells_}}) + "\n";
  }

 private:
  Json& add(const char* type, std::string_view source) {
    return cells_.emplace_back(Json{{"cell_type", type}, {"metadata", Json::object()}, {"source", trimmed(source)}});
  }

  Json cells_ = Json::array();
};

/// Splits an assignment's README before each heading of the second level.
std::vector<std::string> readme_sections(std::string_view readme) {
  std::vector<std::string> sections(1);
  bool is_in_listing = false;
  for (const std::string_view line : lines_of(readme)) {
    if (line.starts_with("```")) is_in_listing = !is_in_listing;
    if (!is_in_listing && line.starts_with("## ")) sections.emplace_back();
    sections.back().append(line) += '\n';
  }
  return sections;
}

bool is_about(std::string_view section, const course::Task& task) {
  return section.starts_with("## `" + task.name + "`");
}

/// The cell's first line takes the place of the file's, so that a finding's line numbers are the cell's too.
std::string file_cell(const std::string& name, std::string_view text, const std::string& first_line) {
  if (before(text, "\n") == first_line) text = after(text, "\n");
  return fmt::format("%%task {}\n{}", name, text);
}

std::string notebook_for(const Bundle& handout, const Part& part, const std::string& start) {
  const course::Assignment& assignment = *part.assignment;
  const std::string folder = "assignments/" + assignment.name + "/";
  const auto readme = handout.find(folder + "README.md");
  const std::vector<std::string> sections =
      readme_sections(readme != handout.end() ? readme->second.bytes : "# " + assignment.title);
  const auto is_about_a_task = [&](const std::string& section) {
    return std::ranges::any_of(assignment.tasks, [&](const course::Task& task) { return is_about(section, task); });
  };

  Notebook notebook;
  const auto first_task = std::ranges::find_if(sections, is_about_a_task);
  for (auto section = sections.begin(); section != first_task; ++section) notebook.add_text(*section);
  notebook.add_text(
      "## Set up\n\nRun this cell first, and again whenever the machine is new. Then write each task in its cell, run "
      "that cell to save the file, and run the one below it to check it. No GPU is needed.");
  notebook.add_code(start);

  for (const course::Task* task : part.tasks) {
    const auto section = std::ranges::find_if(sections, [&](const std::string& it) { return is_about(it, *task); });
    notebook.add_text(section != sections.end() ? *section : fmt::format("## `{}`: {}", task->name, task->title));
    notebook.add_code(file_cell(task->file_name(), handout.at(folder + task->file_name()).bytes, "// " + task->id()));
    notebook.add_code(fmt::format("lab.check(\"{}\")", task->name));
  }
  if (part.questions) {
    notebook.add_text("## Questions");
    notebook.add_code(file_cell("answers.toml", handout.at(folder + "answers.toml").bytes, ""));
    notebook.add_code("lab.check(\"answers\")");
  }
  for (auto section = first_task; section != sections.end(); ++section) {
    if (!is_about_a_task(*section)) notebook.add_text(*section);
  }
  notebook.add_text("## Your report\n\nThis checks the whole assignment, and shows its findings, counts and times.");
  notebook.add_code("lab.report()");
  notebook.add_text("## Hand in\n\nThis makes the zip from the files as their cells last saved them.");
  notebook.add_code("lab.pack()");
  return notebook.text();
}

}  // namespace

void add_notebooks(Bundle& handout, const std::vector<Part>& parts, const std::string& url) {
  for (const Part& part : parts) {
    const std::string& name = part.assignment->name;
    // A string of JSON is one of Python too.
    const std::string start = with_replaced(handout.at("scripts/notebook_start.py").bytes,
                                            {{"\"@ASSIGNMENT@\"", json_text(name)}, {"\"@URL@\"", json_text(url)}});
    handout[fmt::format("assignments/{0}/{0}.ipynb", name)] = {notebook_for(handout, part, start)};
  }
}

}  // namespace spanlab::publish
