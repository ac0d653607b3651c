#include "run/gpu/programs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "course/plan.hpp"
#include "run/emulated/cases.hpp"
#include "support/hash.hpp"
#include "timing/interception.hpp"

namespace spanlab::gpu {
namespace fs = std::filesystem;
namespace {

constexpr const char* harness_files[] = {
    "timing/device_memory.cu", "timing/floor.cu",       "timing/timer.cu",
    "timing/interception.cpp", "timing/statistics.cpp", "gpu/harness/loaded_case.cpp",
    "gpu/harness/serve.cpp",
};

fs::path required(const build::Build& build, std::string_view what) {
  if (!build.succeeded()) throw std::runtime_error(fmt::format("{} does not build for this GPU:\n{}", what, build.log));
  return build.output;
}

std::string cpp_string(const std::string& text) { return fmt::format("R\"text({})text\"", text); }

std::string initialiser_of(const course::BenchPoint& point) {
  const grading::Spec& spec = point.spec;
  std::string parameters;
  for (const auto& [name, value] : spec.parameters) parameters += fmt::format("{{{}, {}U}}, ", cpp_string(name), value);
  return fmt::format("    {{{}, {{{}, {}, {}, {}U, {}U, {{{}}}, {{{}, {}}}}}, {}}},\n", cpp_string(point.name),
                     cpp_string(spec.problem), cpp_string(spec.input), cpp_string(spec.op), spec.n, spec.seed,
                     parameters, spec.tolerance.relative, spec.tolerance.absolute, point.bench != nullptr);
}

/// Defines what gpu/harness/listed_cases.hpp declares, so that the test program needs no manifest.
std::string case_list_source(const emulated::Submission& submission, const grading::Grading& grading,
                             std::uint64_t seed) {
  std::string list;
  for (const grading::Case& test : emulated::cases_of(grading, *submission.task, seed)) {
    list += initialiser_of({test.name, test.spec});
  }
  for (const course::BenchPoint& point : plan_points(*submission.assignment, *submission.task, {.seed = seed})) {
    list += initialiser_of(point);
  }
  return fmt::format(
      "#include \"gpu/harness/listed_cases.hpp\"\n"
      "const char* const spanlab::gpu::listed_task = {};\n"
      "const std::initializer_list<spanlab::gpu::ListedCase> spanlab::gpu::listed_cases = {{\n{}}};\n",
      cpp_string(submission.task->id()), list);
}

}  // namespace

Programs::Programs(const build::Builder& builder, unsigned architecture)
    : builder_(builder), architecture_(architecture) {
  const fs::path share = builder.kit().share();
  build::Sources sources{.include_folders = {share}, .link_flags = {"-lib"}};
  for (const char* file : harness_files) sources.files.push_back(share / file);
  const fs::path built = required(builder.for_gpu(sources, architecture), "the kit's timer");
  // nvcc recognises an archive only by its extension.
  const auto copy = [&](const fs::path& folder) { fs::copy_file(built, folder / "harness.a"); };
  archive_ = builder.cache().find_or_make(hash_of("archive of " + built.string()), copy) / "harness.a";
}

build::Sources Programs::with_harness(build::Sources sources) const {
  sources.defines.emplace_back("SPANLAB_UNCOUNTED");
  sources.link_flags.push_back(archive_.string());
  for (const std::string_view flag : timing::interception_flags) {
    sources.link_flags.insert(sources.link_flags.end(), {"-Xlinker", std::string(flag)});
  }
  return sources;
}

build::Build Programs::task(const emulated::Submission& submission) const {
  const std::vector<std::string> operators = operators_with_benches(*submission.assignment, *submission.task);
  return builder_.for_gpu(with_harness(emulated::task_sources(builder_, submission, operators)), architecture_);
}

fs::path Programs::baseline(const course::Assignment& assignment) const {
  build::Sources sources{.files = {builder_.kit().share() / "gpu/harness/no_task.cpp"}};
  if (!assignment.folder.empty()) {
    const fs::path references = assignment.folder.parent_path().parent_path() / "solutions" / assignment.name;
    for (const fs::path& folder : {assignment.grading(), references}) {
      if (fs::exists(folder / "peers.cu")) sources.files.push_back(folder / "peers.cu");
    }
    sources.include_folders.push_back(assignment.grading());
  }
  for (const std::string& name : assignment.peer_libraries) {
    const std::optional<fs::path> folder = build::folder_of_library(builder_.toolchain(), name);
    if (!folder) continue;
    sources.defines.push_back("SPANLAB_HAS_" + name);
    sources.link_flags.insert(sources.link_flags.end(), {"-l" + name, "-Xlinker", "-rpath=" + folder->string()});
  }
  return required(builder_.for_gpu(with_harness(sources), architecture_), "the program of the peers and the floor");
}

build::Build Programs::one_process_test(const emulated::Submission& submission, std::uint64_t seed,
                                        DeviceDebug debug) const {
  course::Assignment assignment = *submission.assignment;
  assignment.more_cases.clear();  // the program is the student's, and holds only the published oracle
  const std::vector<std::string> operators = operators_with_benches(assignment, *submission.task);
  build::Sources sources = with_harness(emulated::task_sources(builder_, submission, operators));
  const std::string list = case_list_source(submission, emulated::load_grading(builder_, assignment), seed);
  sources.files.push_back(builder_.cache().stage({{"cases.cpp", list}}) / "cases.cpp");
  sources.files.push_back(builder_.kit().share() / "gpu/harness/one_process_test.cpp");
  std::vector<fs::path> oracle;
  for (const auto& entry : fs::directory_iterator(assignment.grading())) {
    if (entry.path().extension() == ".cpp") oracle.push_back(entry.path());
  }
  std::ranges::sort(oracle);
  sources.files.insert(sources.files.end(), oracle.begin(), oracle.end());
  sources.include_folders.push_back(builder_.kit().share());
  sources.link_flags.emplace_back("-lgtest");
  sources.known_good.clear();
  sources.is_submission = false;  // it holds the oracle, and is the student's to run
  if (debug == DeviceDebug::on) sources.nvcc_flags.emplace_back("-G");
  return builder_.for_gpu(sources, architecture_);
}

}  // namespace spanlab::gpu
