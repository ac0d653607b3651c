/// @file
/// Defines the commands of `spanlab`. Each lists its flags, makes one call, and prints.
#include <fmt/format.h>
#include <unistd.h>

#include "cli/options.hpp"
#include "debug/protocol/server.hpp"
#include "grading/doctor.hpp"
#include "grading/own_files.hpp"
#include "grading/test_programs.hpp"
#include "grading/tracing.hpp"
#include "grading/watch.hpp"
#include "report/output_files.hpp"
#include "report/program_run.hpp"
#include "report/terminal.hpp"
#include "result/json.hpp"
#include "run/build/nvcc_flags.hpp"
#include "run/emulated/whole_program.hpp"
#include "run/gpu/calibrate.hpp"
#include "support/encoding.hpp"
#include "support/parallel.hpp"

namespace spanlab::cli {
namespace {

ExitStatus exit_status_of(result::Status status) {
  if (status == result::Status::needs_review) return ExitStatus::kit_failed;
  return status == result::Status::passed ? ExitStatus::passed : ExitStatus::failed;
}

Options selection_options(pipeline::Selection& it) {
  return {ids_option(it),
          from_option(it),
          course_option(it),
          {"--seed", "For the inputs and the schedules (default: 1)", &it.seed, "S"}};
}

/// Holds the options that `check` and `bench` share.
struct Grading {
  pipeline::OwnRequest request;
  report::Outputs outputs;
  bool watch = false;

  Options options() {
    return selection_options(request.selection) +
           Options{
               gpu_option(request.gpu),
               {"--profile",
                "Predict for this GPU: h100, h200, a file from calibrate, or none (default: the one at hand, or h100)",
                &request.profile, "NAME|FILE"},
               sandbox_option(request.sandbox, "Confine code that you do not trust (default: none)"),
               {"--json", "Print the result as JSON, and nothing else", &outputs.json},
               {"--csv", "Also write counts and times to a CSV file", &outputs.csv, "FILE"},
               {"--report", "Also write the HTML report", &outputs.report, "FILE"}};
  }

  [[nodiscard]] ExitStatus run() const {
    outputs.require_writable();
    if (watch) pipeline::watch_own_files(request, [this](const result::Result& it) { outputs.present(it, false); });
    const result::Result result = pipeline::grade_own_files(request);
    outputs.present(result, request.purpose == pipeline::Purpose::bench);
    return exit_status_of(result.status());
  }
};

Command check_command() {
  const auto it = std::make_shared<Grading>();
  const Options own{
      {"--case", "Run one case, and show its counts, its costs by line and its output", &it->request.only_case, "C"},
      {"--watch", "Grade again whenever a file is saved, until Ctrl-C", &it->watch},
      {"--details", "Show every task's tables: contract, costs by line and times", &it->outputs.details},
      {"--figures", "Save what the tasks draw as SVG files", &it->outputs.figures, "DIR"},
      {"-j,--jobs", "Cases to run at once (default: one on each processor)", &it->request.jobs, "N"}};
  return {"check", "Grade tasks: answers, hazards and contracts", it->options() + own, [it] { return it->run(); }};
}

Command bench_command() {
  const auto it = std::make_shared<Grading>(Grading{{pipeline::Purpose::bench}});
  const Options own = Options{{"--size", "Only this n, such as 1000000 or 2^24, or this shape: m=1000,k=500,n=3000",
                               &it->request.only_size, "SIZE"}} +
                      slurm_options(it->request.slurm, "Count in Slurm's CPU jobs, and time in a GPU job");
  return {"bench", "Sweep sizes and inputs: counts, predicted times, and on a GPU measured ones", it->options() + own,
          [it] { return it->run(); }};
}

Command run_command() {
  const auto it = std::make_shared<emulated::RunRequest>();
  const auto run = [it] {
    const result::ProgramRun ran = emulated::run_users_program(*it);
    fmt::print("{}",
               it->json ? to_json(ran) : report::render_program_run(it->files.front(), ran, report::Style::of(stdout)));
    return exit_status_of(ran.status);
  };
  return {
      "run",
      "Run any CUDA program on the emulator, with findings and counts. It takes nvcc's flags; the program's own follow "
      "--",
      {{"files", "Its .cu, .cpp and .c files", &it->files, "FILE", {}, true},
       {"-I,--include", "Also look for headers here", &it->include_folders, "DIR"},
       {"-D,--define", "Define a macro", &it->defines, "NAME[=VALUE]"},
       {"--no-checks", "Do not look for races or uninitialised values, or count by line, which is faster",
        &it->no_checks},
       {"--by-line", "Count by line even with --no-checks", &it->by_line},
       {"--seed", "Picks the order of warps and blocks (default: 1)", &it->seed, "S"},
       {"--step-limit", "Warp instructions after which it is a hang (default: 2^32; 0: never)", &it->step_limit, "N"},
       {"--host-seconds", "The same for the host code's processor time (default: 60)", &it->host_seconds, "N"},
       {"--json", "Print the result as JSON; the program's output goes to standard error", &it->json}},
      run,
      &it->program_arguments,
      nullptr,
      [it](std::vector<std::string>& words) { build::take_nvcc_flags(words, it->nvcc_options); }};
}

Command trace_command() {
  const auto it = std::make_shared<pipeline::TraceRequest>();
  const auto out = std::make_shared<std::string>();
  const auto run = [it, out] {
    report::Outputs{.report = *out}.require_writable();
    const auto [title, traced] = pipeline::trace(*it);
    report::present_trace(title, traced.findings, traced.trace, *out);
    return traced.trace.empty() ? ExitStatus::failed : ExitStatus::passed;
  };
  return {"trace",
          "Write a page that steps through a task's case, or through any program as `run` takes it",
          {{"what", "A task (scan/blelloch), or a program's .cu, .cpp and .c files", &it->words, "ID|FILE", {}, true},
           {"--out", "The page to write", out.get(), "FILE.html", {}, true},
           {"--case", "The task's case (default: the one that fails, or a small one)", &it->case_name, "C"},
           {"--block", "Show this block of each launch (default: those that matter)", &it->block, "B"},
           from_option(it->selection),
           course_option(it->selection),
           {"--seed", "For the inputs and the schedules (default: 1)", &it->selection.seed, "S"},
           {"-I,--include", "Also look for a program's headers here", &it->program.include_folders, "DIR"},
           {"-D,--define", "Define a macro in a program", &it->program.defines, "NAME[=VALUE]"}},
          run,
          &it->program.program_arguments,
          nullptr,
          [it](std::vector<std::string>& words) { build::take_nvcc_flags(words, it->program.nvcc_options); }};
}

Command debug_command() {
  const auto dap = std::make_shared<bool>();
  return {"debug",
          "Let an editor step through device code on the emulator, forward and back. See docs/debugger.md",
          {{"--dap", "Speak the Debug Adapter Protocol on standard input and output", dap.get(), "", {}, true}},
          [dap] {
            debug::serve();
            return ExitStatus::passed;
          }};
}

Command calibrate_command() {
  const auto out = std::make_shared<std::string>();
  const auto if_missing = std::make_shared<bool>();
  const auto run = [out, if_missing] {
    if (*if_missing && !gpu::lacks_profile()) return ExitStatus::passed;
    const std::string file = gpu::calibrate(out->empty() ? "." : *out);
    fmt::print("{}", read_file(file));
    fmt::print(stderr, "\nWrote {0}. Predict with it: spanlab bench --profile {0}\n", file);
    return ExitStatus::passed;
  };
  return {
      "calibrate",
      "Measure the GPU at hand, and write the profile that predictions for it need",
      {{"--out", "The file or folder to write (default: here, named after the GPU)", out.get(), "PATH"},
       {"--if-missing", "Do nothing if there is no GPU, or if it has a profile here or in the kit", if_missing.get()}},
      run};
}

Command report_command() {
  const auto file = std::make_shared<std::string>();
  const auto outputs = std::make_shared<report::Outputs>();
  const auto run = [file, outputs] {
    outputs->write_from_saved(*file);
    return ExitStatus::passed;
  };
  return {"report",
          "Write the HTML page for a saved result",
          {{"result", "What check or bench printed with --json", file.get(), "RESULT.json", {}, true},
           {"--out", "The page to write (default: beside the result, as .html)", &outputs->report, "FILE"},
           {"--csv", "Also write counts and times to a CSV file", &outputs->csv, "FILE"}},
          run};
}

Command gtest_command() {
  struct Arguments {
    pipeline::Selection selection;
    bool debug = false;
    std::uint64_t architecture = 0;
  };
  const auto it = std::make_shared<Arguments>();
  const auto run = [it] {
    ExitStatus status = ExitStatus::passed;
    for (const auto& [task, path] : build_test_programs(it->selection, it->debug, it->architecture)) {
      for (const result::Finding& finding : task.findings)
        fmt::print(stderr, "{}", report::render_finding(task, finding, report::Style::of(stderr)));
      if (path.empty()) status = ExitStatus::failed;
      if (!path.empty()) fmt::print("{}\n", path.string());
    }
    return status;
  };
  const Options own{{"--debug", "Unoptimised device code (-G), to step through in cuda-gdb", &it->debug},
                    {"--arch", "Build for sm_N, not for the GPU at hand", &it->architecture, "N"}};
  return {"gtest", "Build each task's cases as one GPU process, for compute-sanitizer, cuda-gdb or ncu; print its path",
          selection_options(it->selection) + own, run};
}

Command doctor_command() {
  const auto print = [](std::string_view subject, const pipeline::Diagnosis& diagnosis) {
    using enum report::Tone;
    constexpr auto marks = std::to_array<std::pair<report::Tone, const char*>>(
        {{good, "ok    "}, {faint, "note  "}, {doubtful, "note  "}, {bad, "fault "}});
    const auto [tone, word] = marks.at(static_cast<std::size_t>(diagnosis.health));
    fmt::print("{}{:<12}{}\n", report::Style::of(stdout).paint(tone, word), subject, printable(diagnosis.text));
    std::fflush(stdout);
  };
  return {"doctor", "Say what works on this machine, and how to mend what does not", {}, [print] {
            return pipeline::examine_machine(print) ? ExitStatus::passed : ExitStatus::kit_failed;
          }};
}

/// Replaces this process with ctest, which then gets the terminal and its signals.
[[noreturn]] void run_tests(bool quick) {
  const std::filesystem::path folder = build::find_kit().prefix;
  if (!std::filesystem::exists(folder / "CTestTestfile.cmake")) {
    throw InputError("this copy of the kit has no tests. Run `./spanlab test` in a checkout");
  }
  // ctest's own status for a failed test is 8; the shell turns it into the kit's.
  const std::string jobs = std::to_string(processor_count() + 1);  // some tests mostly wait
  execlp("sh", "sh", "-c", R"("$@" || exit 1)", "sh", SPANLAB_CTEST, "--test-dir", folder.c_str(), "--parallel",
         jobs.c_str(), "--output-on-failure", "--no-tests=error", "--progress", "--label-exclude",
         quick ? "^(task|slow)$" : "^task$", nullptr);
  throw std::system_error(errno, std::generic_category(), "sh");
}

Command test_command() {
  const auto quick = std::make_shared<bool>();
  return {"test",
          "Run every test of the kit that this machine can run",
          {{"--quick", "Only a minute's worth", quick.get()}},
          [quick]() -> ExitStatus { run_tests(*quick); }};
}

[[noreturn]] void exec_class_program(std::vector<std::string> arguments) {
  std::string program = build::find_kit().program("spanlab-class");
  if (!std::filesystem::exists(program)) {
    throw std::runtime_error(
        fmt::format("`{0}` is not built: there is no {1}. In a checkout, `./spanlab {0}` builds it. By hand, install "
                    "libarchive and ICU "
                    "(libarchive-dev and libicu-dev on Debian), run CMake again and build the target `class`",
                    arguments.front(), program));
  }
  std::vector<char*> words{program.data()};
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  execv(program.c_str(), words.data());
  throw std::system_error(errno, std::generic_category(), program);
}

}  // namespace
}  // namespace spanlab::cli

int main(int count, char** arguments) {
  using namespace spanlab::cli;
  const std::vector<Command> commands{
      check_command(),
      bench_command(),
      run_command(),
      trace_command(),
      debug_command(),
      calibrate_command(),
      report_command(),
      gtest_command(),
      doctor_command(),
      test_command(),
      worker_command(),
      {.name = "pack", .summary = summary::pack, .forward = exec_class_program},
      {.name = "grade", .summary = summary::grade, .forward = exec_class_program},
      {.name = "oral", .summary = summary::oral, .forward = exec_class_program},
      {.name = "new", .summary = summary::new_assignment, .forward = exec_class_program},
      {.name = "verify", .summary = summary::verify, .forward = exec_class_program},
      {.name = "handout", .summary = summary::handout, .forward = exec_class_program},
      {.name = "lectures", .summary = summary::lectures, .forward = exec_class_program}};
  return static_cast<int>(dispatch(commands, {arguments + 1, arguments + count}));
}
