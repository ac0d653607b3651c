#include <fmt/core.h>

#include <future>
#include <memory>

#include "cli/machine_commands.hpp"
#include "cli/selection.hpp"
#include "gpu/choice.hpp"
#include "gpu/programs.hpp"
#include "report/terminal.hpp"

namespace spanlab::cli {
namespace {

struct Arguments {
  Selection selection;
  bool debug = false;
  std::uint64_t architecture = 0;
};

unsigned architecture_for(const Arguments& arguments, const build::Toolchain& toolchain) {
  if (arguments.architecture != 0) return arguments.architecture;
  const timing::GpuSearch search = gpu::search_gpu(toolchain);
  if (search.gpu) return search.gpu->architecture;
  fmt::print(stderr, "spanlab: building for sm_{}, and its tests will be skipped here, because {}\n",
             gpu::oldest_architecture, search.explanation);
  return gpu::oldest_architecture;
}

ExitStatus build_tests(const Arguments& arguments) {
  const course::Course course = arguments.selection.load_course();
  const std::vector<judge::Submission> submissions = arguments.selection.submissions(course);
  for (const judge::Submission& submission : submissions) {
    if (!submission.text) throw course::InputError("there is no file " + submission.file.string());
  }
  const build::Builder builder;
  const gpu::Programs programs(builder, architecture_for(arguments, builder.toolchain()));
  std::vector<std::future<build::Build>> builds;
  builds.reserve(submissions.size());
  for (const judge::Submission& submission : submissions) {
    builds.push_back(std::async(std::launch::async, [&] {
      return programs.one_process_test(submission, arguments.selection.seed, gpu::DeviceDebug{arguments.debug});
    }));
  }

  ExitStatus status = ExitStatus::passed;
  for (std::size_t i = 0; i < builds.size(); ++i) {
    const build::Build build = builds[i].get();
    for (const observers::Finding& finding : build.findings) {
      const result::Finding placed = judge::placed(finding, submissions[i], "");
      fmt::print(stderr, "{}", report::render_finding(submissions[i].task->id(), placed, report::Style::of(stderr)));
    }
    if (build.succeeded()) {
      fmt::print("{}\n", build.output.string());
    } else {
      status = ExitStatus::failed;
    }
  }
  return status;
}

}  // namespace

Command gtest_command() {
  const auto arguments = std::make_shared<Arguments>();
  std::vector<Option> options = arguments->selection.options();
  options.push_back({"--debug", "Unoptimised device code (-G), to step through in cuda-gdb", &arguments->debug});
  options.push_back({"--arch", "Build for sm_N, not for the GPU at hand", &arguments->architecture, "N"});
  return {
      .name = "gtest",
      .summary = "Build each task's cases as one GPU process, for compute-sanitizer, cuda-gdb or ncu; print its path",
      .options = std::move(options),
      .run = [arguments] { return build_tests(*arguments); }};
}

}  // namespace spanlab::cli
