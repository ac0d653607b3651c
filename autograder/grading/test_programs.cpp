#include "grading/test_programs.hpp"

#include <fmt/format.h>

#include "run/emulated/outcomes.hpp"
#include "run/gpu/choice.hpp"
#include "run/gpu/programs.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/parallel.hpp"

namespace spanlab::pipeline {

std::vector<TestProgram> build_test_programs(const Selection& selection, bool debug, unsigned architecture) {
  const course::Course course = selection.load_course();
  const std::vector<emulated::Submission> submissions = selection.submissions(course);
  for (const emulated::Submission& submission : submissions) {
    if (!submission.text) throw InputError("there is no file " + submission.file.string());
  }
  const build::Builder builder;
  if (architecture == 0) {
    const timing::GpuSearch search = gpu::search_gpu(builder.toolchain());
    architecture = search.gpu ? search.gpu->architecture : gpu::oldest_architecture;
    if (!search.gpu) {
      warn(fmt::format("building for sm_{}, and its tests will be skipped here, because {}", architecture,
                       search.explanation));
    }
  }
  const gpu::Programs programs(builder, architecture);
  std::vector<TestProgram> built(submissions.size());
  in_parallel(submissions.size(), processor_count(), [&](std::size_t i) {
    const build::Build build = programs.one_process_test(submissions[i], selection.seed, gpu::DeviceDebug{debug});
    built[i] = {emulated::nothing_observed(submissions[i]), build.output};
    built[i].task.path = shortest_path(submissions[i].file).string();
    for (const observers::Finding& finding : build.findings)
      built[i].task.findings.push_back(placed(finding, submissions[i], ""));
  });
  return built;
}

}  // namespace spanlab::pipeline
