#include "report/output_files.hpp"

#include <fmt/format.h>

#include "report/comparisons.hpp"
#include "report/csv.hpp"
#include "report/page.hpp"
#include "report/terminal.hpp"
#include "report/timings.hpp"
#include "report/trace/trace_page.hpp"
#include "result/json.hpp"
#include "support/encoding.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace spanlab::report {
namespace {

namespace fs = std::filesystem;

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored) || fs::absolute(a).lexically_normal() == fs::absolute(b).lexically_normal();
}

void require_fit_for_a_report(const fs::path& file) {
  std::error_code ignored;
  if (fs::is_directory(file, ignored) || !file.has_filename()) {
    throw InputError(fmt::format("{} is a folder: name a file to write", file.string()));
  }
  // `check --report scan/blelloch.cuh` is an easy mistake, and would overwrite a student's work.
  for (const char* extension : {".cuh", ".cu", ".cpp", ".hpp", ".c", ".h", ".toml"}) {
    if (file.extension() == extension) throw InputError(fmt::format("{} is no name for a report", file.string()));
  }
  require_writable(file);
}

/// Writes the files, and prints their names to `messages`.
void write_files(const Outputs& outputs, const result::Result& result, std::FILE* messages) {
  const auto write = [&](const std::string& file, const std::string& text) {
    write_file(file, text);
    fmt::print(messages, "Wrote {}\n", printable(file));
  };
  std::fflush(stdout);
  if (!outputs.csv.empty()) write(outputs.csv, render_csv(result));
  if (!outputs.report.empty()) write(outputs.report, render_html(result));
  if (outputs.figures.empty()) return;
  for (const result::TaskResult& task : result.tasks) {
    for (const result::Figure& figure : task.figures)
      write(fs::path(outputs.figures) / fmt::format("{}.{}.svg", task.id, figure.name), figure.svg);
  }
}

std::string check_text(const result::Result& result, const Style& style) {
  const bool in_full = result.tasks.size() == 1 || result.only_case;
  const Detail detail = in_full ? Detail::largest_size : Detail::extremes;
  // What is wrong comes last, so that it stays on the screen.
  std::string times;
  std::string findings;
  for (const result::TaskResult& task : result.tasks) {
    times += render_columns(result, task, detail, style);
    findings += render_task(task, in_full, style);
  }
  const bool all_passed = result.score() == result.max_score();
  return (in_full && all_passed ? findings + times : times + findings) + render_summary(result, style);
}

std::string bench_text(const result::Result& result, const Style& style) {
  std::string text;
  for (const result::TaskResult& task : result.tasks) text += render_bench(result, task, style);
  for (const result::Comparison& comparison : result.comparisons) text += render_comparison(comparison, style);
  return result.gpu ? text : text + "No GPU was used, so no time was measured.\n";
}

result::Result read_result(const std::string& file) {
  const std::optional<std::string> text = read_text(file);
  if (!text) throw InputError(fmt::format("cannot read {}", file));
  constexpr const char* remedy = "`spanlab check --json` and `spanlab bench --json` print results.";
  try {
    result::Result result = result::from_json(*text);
    if (result.tasks.empty() && result.answers.empty()) throw std::invalid_argument("it has no tasks");
    return result;
  } catch (const std::invalid_argument& error) {
    throw InputError(fmt::format("{}: {}. {}", file, error.what(), remedy));
  }
}

}  // namespace

void Outputs::require_writable() const {
  for (const std::string& file : {csv, report}) {
    if (!file.empty()) require_fit_for_a_report(file);
  }
  if (!csv.empty() && !report.empty() && is_same_file(csv, report)) {
    throw InputError(fmt::format("{} cannot hold both the CSV and the report", csv));
  }
}

void Outputs::present(const result::Result& result, bool is_bench) const {
  fmt::print("{}", json ? to_json(result) : (is_bench ? bench_text : check_text)(result, Style::of(stdout)));
  write_files(*this, result, stderr);
}

void Outputs::write_from_saved(const std::string& file) {
  const result::Result result = read_result(file);
  if (report.empty()) report = fs::path(file).replace_extension(".html");
  if (is_same_file(file, report) || (!csv.empty() && is_same_file(file, csv))) {
    throw InputError(fmt::format("that would overwrite {}: name another file with --out", file));
  }
  require_writable();
  write_files(*this, result, stdout);
}

void present_trace(const std::string& title, const std::vector<result::Finding>& findings, const std::string& data,
                   const std::string& file) {
  for (const result::Finding& finding : findings) {
    fmt::print("{}", render_finding(before(title, ", case "), finding, Style::of(stdout)));
  }
  if (data.empty()) return;
  write_file(file, render_trace_page(title, data));
  fmt::print("Wrote {}, the trace of {}\n", printable(file), printable(title));
}

}  // namespace spanlab::report
