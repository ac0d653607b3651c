#include "grading/doctor.hpp"

#include <fmt/core.h>

#include <functional>

#include "run/build/builder.hpp"
#include "run/build/sandbox_choice.hpp"
#include "run/emulated/emulated_program.hpp"
#include "run/gpu/baseline_timer.hpp"
#include "run/gpu/choice.hpp"
#include "run/gpu/programs.hpp"
#include "run/gpu/session.hpp"
#include "support/files.hpp"

namespace spanlab::pipeline {
namespace {

using Health = Diagnosis::Health;

constexpr const char* smallest_program = R"(
__global__ void answer(int* out) { *out = 42; }
int main() {
  int* on_device = nullptr;
  int on_host = 0;
  cudaMalloc(&on_device, sizeof(int));
  answer<<<1, 1>>>(on_device);
  cudaMemcpy(&on_host, on_device, sizeof(int), cudaMemcpyDeviceToHost);
  return on_host == 42 ? 0 : 1;
}
)";

Diagnosis examine_compilers() {
  const build::Toolchain toolchain = build::find_toolchain();
  return {.text = fmt::format("nvcc {} ({}), with {}", toolchain.nvcc_version, toolchain.nvcc.string(),
                              toolchain.host_version)};
}

Diagnosis examine_cache() {
  const build::Cache cache;
  const TempFolder writable(cache.scratch());
  return {.text = cache.folder().string()};
}

Diagnosis examine_emulator() {
  const build::Builder builder;
  const std::filesystem::path source = builder.cache().stage({{"doctor.cu", smallest_program}}) / "doctor.cu";
  const build::EmulatedBuild build = builder.for_emulator({.files = {source}}, build::DebugPtx::not_wanted);
  if (!build.succeeded()) {
    return {Health::fault,
            "a plain kernel does not compile. CUDAHOSTCXX and CUDACXX choose other compilers.\n" + build.log};
  }
  emulated::EmulatedProgram program(build, {});
  if (const process::Exit& exit = program.wait(); !exit.succeeded()) {
    return {Health::fault, fmt::format("a plain program {}. {}", process::describe(exit), program.output())};
  }
  return {.text = "a kernel compiles and runs, so check and run work"};
}

Diagnosis examine_gpu() {
  const build::Builder builder;
  const timing::GpuSearch search = gpu::search_gpu(builder.toolchain());
  if (search.outcome == timing::GpuSearch::Outcome::absent) {
    return {Health::note, search.explanation + " Everything but measured times works without one."};
  }
  if (!search.gpu) return {Health::fault, search.explanation};

  const timing::Gpu& card = *search.gpu;
  gpu::BaselineTimer started(gpu::Programs(builder, card.architecture).baseline({}), gpu::default_patience);
  const auto gibibytes = [](std::uint64_t bytes) { return static_cast<double>(bytes) / process::limits::gibibyte; };
  return {.text = fmt::format("{}, sm_{}, {:.1f} of {:.1f} GiB free, driver for CUDA {}; the timer starts on it",
                              card.name, card.architecture, gibibytes(started.free_bytes()),
                              gibibytes(card.memory_bytes), card.driver)};
}

Diagnosis examine_gpu_tools() {
  std::string found;
  std::string missing;
  for (const std::string tool : {"compute-sanitizer", "cuda-gdb", "ncu"}) {
    std::string& list = find_program(tool) ? found : missing;
    list += (list.empty() ? "" : ", ") + tool;
  }
  if (missing.empty()) return {.text = found};
  return {Health::note,
          fmt::format("not on PATH: {}. They come with the full CUDA toolkit, and are optional.", missing)};
}

/// A student needs neither kind, so the lack of one is no fault.
Diagnosis examine_sandbox() {
  using Kind = process::Sandbox::Kind;
  const build::Builder builder;
  const auto bubblewrap = build::sandbox_trouble(Kind::bubblewrap, builder.kit(), builder.toolchain());
  const auto landlock = build::sandbox_trouble(Kind::landlock, builder.kit(), builder.toolchain());
  const auto line = [](std::string_view name, const std::optional<std::string>& trouble) {
    return trouble ? fmt::format("\n{:18}{} does not work: {}.", "", name, *trouble) : "";
  };
  const std::string troubles = bubblewrap == landlock ? line("the sandbox", landlock)
                                                      : line("bubblewrap", bubblewrap) + line("landlock", landlock);
  if (!bubblewrap && !landlock) return {.text = "bubblewrap and landlock both work; grade uses bubblewrap"};
  if (!bubblewrap || !landlock) {
    return {.text = fmt::format("{} works, and grade uses it.{}", landlock ? "bubblewrap" : "landlock", troubles)};
  }
  return {Health::warning,
          "none, so grade refuses to run without --sandbox none. check and bench need none." + troubles};
}

Diagnosis examine_optional(const std::string& program, std::string_view use, std::string_view package) {
  if (!find_program(program)) {
    return {Health::note, fmt::format("not on PATH, so there are no {}. Install the package {}.", use, package)};
  }
  const process::Exit exit = process::run({.program = program, .arguments = {"--version"}});
  if (!exit.succeeded()) {
    return {Health::warning, fmt::format("it {}, so there are no {}. Install the package {} again.",
                                         process::describe(exit), use, package)};
  }
  return {.text = fmt::format("{}, for {}", exit.output.substr(0, exit.output.find('\n')), use)};
}

}  // namespace

bool examine_machine(const std::function<void(std::string_view, const Diagnosis&)>& report) {
  const auto report_on = [&](std::string_view subject, const std::function<Diagnosis()>& examine) {
    Diagnosis diagnosis;
    try {
      diagnosis = examine();
    } catch (const std::exception& error) {
      diagnosis = {Health::fault, error.what()};
    }
    report(subject, diagnosis);
    return diagnosis.health != Health::fault;
  };
  report_on("kit", [] {
    return Diagnosis{.text = std::string(build::kit_version()) + " in " + build::find_kit().prefix.string()};
  });
  bool healthy = report_on("compilers", examine_compilers);
  healthy &= report_on("cache", examine_cache);
  if (healthy) {
    healthy &= report_on("emulator", examine_emulator);
    healthy &= report_on("GPU", examine_gpu);
    report_on("sandbox", examine_sandbox);
  }
  report_on("GPU tools", examine_gpu_tools);
  report_on("gnuplot", [] { return examine_optional("gnuplot", "plots in reports", "gnuplot-nox (conda: gnuplot)"); });
  report_on("sphinx",
            [] { return examine_optional("sphinx-build", "lecture pages", "python3-sphinx (conda: sphinx)"); });
  report_on("pandoc", [] { return examine_optional("pandoc", "slides", "pandoc"); });
  report_on("doxygen", [] { return examine_optional("doxygen", "pages of the C++ reference", "doxygen"); });
  return healthy;
}

}  // namespace spanlab::pipeline
