#include "run/emulated/task_program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "course/libraries.hpp"
#include "run/build/diagnostics.hpp"
#include "run/emulated/plain_task.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace spanlab::emulated {
namespace {

namespace fs = std::filesystem;

constexpr const char* entry_file = "spanlab_entry.cu";

std::string camel_case(const std::string& name) {
  std::string camel;
  char previous = '_';
  for (const char letter : name) {
    if (letter != '_') camel += previous == '_' ? static_cast<char>(std::toupper(letter)) : letter;
    previous = letter;
  }
  return camel;
}

std::string operator_types(const std::vector<std::string>& operators) {
  if (operators.empty()) return "NoOperator";
  std::vector<std::string> types;
  types.reserve(operators.size());
  for (const std::string& name : operators) types.push_back(fmt::format("Counted<ops::{}>", camel_case(name)));
  return fmt::format("{}", fmt::join(types, ", "));
}

/// Includes the driver before the student's macros can affect it, then undefines the macros that differ by build.
std::string entry_text(const Submission& submission, const std::vector<std::string>& operators,
                       const DriverText& driver) {
  const course::Task& task = *submission.task;
  constexpr const char* undefines =
      "#undef SPANLAB_UNCOUNTED\n#undef __CUDACC_DEBUG__\n#undef __OPTIMIZE__\n#undef __NO_INLINE__\n";
  return fmt::format("{}{}#include \"{}\"\n{}SPANLAB_DEFINE_TASK({}, {}, {})\n", driver.before, undefines,
                     task.file_name(), driver.after, driver.function, task.problem, operator_types(operators));
}

DriverText driver_text(const build::Builder& builder, const Submission& submission) {
  const course::Task& task = *submission.task;
  if (const auto* parameters = plain_parameters(builder, *submission.assignment, task))
    return plain_driver(task, *parameters);
  return {.before = fmt::format("#include \"{}\"\n", (submission.assignment->grading() / "driver.cuh").string()),
          .function = task.assignment + "::" + task.name};
}

/// Adds the driver and the headers beside it that it includes. The oracle and the peers are not among them.
void add_driver_files(const fs::path& file, std::vector<fs::path>& files) {
  if (!fs::is_regular_file(file) || std::ranges::count(files, file) != 0) return;
  files.push_back(file);
  const std::string text = read_text(file).value_or("");
  for (const std::string_view line : lines_of(text)) {
    if (!trimmed(line).starts_with('#') || !mentions(line, "include")) continue;
    add_driver_files((file.parent_path() / between(line, "\"", "\"")).lexically_normal(), files);
  }
}

/// Reports a header that is not the kit's or a library's. Any library may be included: only code that runs is judged.
void forbid_outside_headers(build::EmulatedBuild& program, const fs::path& staged) {
  const auto is_outside = [&](const fs::path& header) {
    return header.parent_path() != staged && !build::is_under(header.string(), program.library_folders);
  };
  const auto outside = std::ranges::find_if(program.headers, is_outside);
  if (outside == program.headers.end()) return;
  program.findings.push_back(
      {.kind = observers::Kind::rule,
       .message = fmt::format("the task includes {}", outside->string()),
       .advice =
           "Each task is one file, and is graded alone. It may include only the kit's and the toolkit's headers."});
}

/// Errors outside the student's file come from the kit's call of it. Returns whether there is one.
bool explain_errors_in_the_call(build::EmulatedBuild& program, const course::Task& task,
                                const grading::plain::Parameters* parameters) {
  const auto is_students = [&](const observers::Location& at) {
    return fs::path(at.file).filename() == task.file_name();
  };
  bool has_one = false;
  for (observers::Finding& finding : program.findings) {
    if (finding.kind != observers::Kind::compile || std::ranges::any_of(finding.locations, is_students)) continue;
    has_one |= finding.severity == observers::Severity::error;
    finding.locations.clear();
    if (!finding.advice.empty()) continue;  // its cause is known
    finding.advice = fmt::format(
        "The compiler places this outside your file. The kit calls {} and supplies main(), so check that you have "
        "kept the skeleton's namespace, name and parameters, and closed every brace.",
        parameters ? plain_signature(task, *parameters) : task.assignment + "::" + task.name);
    if (parameters)
      finding.advice +=
          " If the skeleton came with other parameters, that is the course's fault: tell your instructor.";
  }
  return has_one;
}

build::EmulatedBuild build_with_harness(const build::Builder& builder, const Submission& submission,
                                        const std::vector<std::string>& operators, build::DebugPtx debug) {
  build::Sources sources = task_sources(builder, submission, operators);
  // The whole archive is linked, so that a main() in the task is an error and does not replace the harness's.
  sources.link_flags = {"-Wl,--whole-archive", builder.kit().library("libspanlab_harness.a").string(),
                        "-Wl,--no-whole-archive"};
  build::EmulatedBuild program = builder.for_emulator(sources, debug);
  const fs::path entry = fs::canonical(sources.files.front());
  program.library_folders.push_back(submission.assignment->grading().string());
  program.library_folders.push_back(entry.string());
  if (program.succeeded()) forbid_outside_headers(program, entry.parent_path());
  return program;
}

/// Throws InputError if the course's skeleton does not fit the kit's call, since a student who keeps its parameters is
/// not at fault. In a student's own copy the skeleton is the submission, and there is nothing to compare with.
void require_fitting_skeleton(const build::Builder& builder, const Submission& submission,
                              const grading::plain::Parameters* parameters, bool call_has_failed) {
  if (!parameters && !call_has_failed) return;
  const course::Task& task = *submission.task;
  const Submission skeleton =
      read_submission({submission.assignment, &task}, submission.assignment->folder.parent_path());
  if (!skeleton.text || skeleton.text == submission.text || !mentions(*skeleton.text, "not_attempted")) return;
  bool is_unfit = parameters && misleads(*skeleton.text, task, *parameters);
  if (!is_unfit && call_has_failed) {
    build::EmulatedBuild program = build_with_harness(builder, skeleton, task.operators, build::DebugPtx::not_wanted);
    is_unfit = explain_errors_in_the_call(program, task, parameters);
  }
  if (!is_unfit) return;
  throw InputError(
      fmt::format("the skeleton {} does not fit {}. That is the course's fault, so nothing is graded until one of the "
                  "two is mended",
                  skeleton.file.string(),
                  parameters ? "its answer in grading/, by which the kit calls " + plain_signature(task, *parameters)
                             : "the call in grading/driver.cuh"));
}

}  // namespace

Submission read_submission(const course::Selected& selected, const fs::path& from) {
  const fs::path file = from / selected.assignment->name / selected.task->file_name();
  Submission submission{selected.assignment, selected.task, file, read_text(file)};
  if (!submission.text && fs::exists(file)) throw InputError(fmt::format("cannot read {}", file.string()));
  return submission;
}

build::Sources task_sources(const build::Builder& builder, const Submission& submission,
                            const std::vector<std::string>& operators) {
  const DriverText driver = driver_text(builder, submission);
  const fs::path staged = builder.cache().stage({{submission.task->file_name(), submission.text.value_or("")},
                                                 {entry_file, entry_text(submission, operators, driver)}});
  build::Sources sources{.files = {staged / entry_file},
                         .nvcc_flags = {"--extended-lambda", "--expt-relaxed-constexpr"},
                         .is_submission = true};
  add_driver_files(submission.assignment->grading() / "driver.cuh", sources.readable);
  sources.known_good = fmt::format(
      "#include <spanlab/driver.cuh>\n{}bool spanlab::call_task(const Call&) {{ return false; }}\n", driver.before);
  return sources;
}

build::EmulatedBuild build_for_emulator(const build::Builder& builder, const Submission& submission,
                                        const std::vector<std::string>& operators, build::DebugPtx debug) {
  build::EmulatedBuild program = build_with_harness(builder, submission, operators, debug);
  const grading::plain::Parameters* parameters = plain_parameters(builder, *submission.assignment, *submission.task);
  require_fitting_skeleton(builder, submission, parameters,
                           explain_errors_in_the_call(program, *submission.task, parameters));
  return program;
}

result::Finding placed(const observers::Finding& finding, const Submission& submission, const std::string& case_name) {
  result::Finding shown = result::finding_of(finding);
  shown.case_name = case_name;
  std::erase_if(shown.locations, [](const result::Location& at) { return at.file.empty(); });
  for (result::Location& at : shown.locations) {
    const bool in_library = course::forbidden_library(at.file, {}).has_value();
    if (!in_library) at.file = fs::path(at.file).filename().string();
    if (at.file == submission.task->file_name()) at.source = result::source_line(submission.text.value_or(""), at.line);
  }
  return shown;
}

}  // namespace spanlab::emulated
