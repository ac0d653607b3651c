#include "testing/program.hpp"

#include <stdexcept>

#include "result/json.hpp"
#include "run/build/kit.hpp"

namespace spanlab::cli::testing {

const course::Course& kit_course() {
  static const course::Course course = course::load_course(build::find_kit().share());
  return course;
}

std::filesystem::path cache_folder() {
  return environment_variable("SPANLAB_CACHE").value_or(build::find_kit().prefix / "test-cache");
}

build::Builder caching_builder() {
  return build::Builder(build::find_kit(), build::find_toolchain(), build::Cache(cache_folder()));
}

process::Exit run_spanlab(const std::vector<std::string>& arguments, const std::filesystem::path& folder) {
  return process::run({.program = build::find_kit().prefix / "bin/spanlab",
                       .arguments = arguments,
                       .folder = folder,
                       .environment = {"SPANLAB_CACHE=" + cache_folder().string()},
                       .inherit_environment = true,
                       .limits = process::limits::none});
}

void Desk::write(const std::string& task_id, const std::string& text) const {
  write_file(path() / "mine" / (task_id + ".cuh"), text);
}

process::Exit Desk::check(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {"check", "--from", "mine", "--gpu", "off"});
  return run_spanlab(arguments, path());
}

result::Result Desk::grade(std::vector<std::string> arguments) const {
  arguments.insert(arguments.end(), {"--json", "--profile", "none"});
  const process::Exit exit = check(std::move(arguments));
  if (exit.output.empty()) throw std::runtime_error("spanlab " + process::describe(exit) + ": " + exit.errors);
  return result::from_json(exit.output);
}

}  // namespace spanlab::cli::testing
