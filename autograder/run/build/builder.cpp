#include "run/build/builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <future>
#include <set>
#include <stdexcept>

#include "run/build/diagnostics.hpp"
#include "run/build/known_good.hpp"
#include "run/build/sandbox_choice.hpp"
#include "run/build/step.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace spanlab::build {
namespace fs = std::filesystem;
namespace {

using observers::Finding;
using observers::Severity;
using Words = std::vector<std::string>;

constexpr const char* object_file = "object.o";
constexpr const char* debug_ptx_file = "debug.ptx";
constexpr const char* program_file = "program";
/// One mistake in a template can give hundreds of errors.
constexpr std::size_t most_findings = 10;

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

bool is_cuda(const fs::path& file, const Sources& sources) { return sources.are_all_cuda || file.extension() == ".cu"; }

/// Returns the name under which `nvcc --keep` leaves a source's PTX.
std::string kept_ptx_of(const fs::path& source) { return source.stem().string() + ".ptx"; }

/// nvcc splits an option's value at commas, takes one backslash off, and hands it to a shell inside double quotes.
std::string escaped_for_nvcc(std::string_view value) {
  std::string escaped;
  for (const char c : value) {
    if (c == '$' || c == '`' || c == '\\') escaped += R"(\\)";
    if (c == ',' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::vector<std::string> library_folders_of(const Builder& builder) {
  std::vector<std::string> folders = builder.toolchain().library_folders;
  folders.push_back(fs::weakly_canonical(builder.kit().include()).string());
  return folders;
}

/// Creates the steps of one build, and collects their findings.
class Job {
 public:
  Job(const Builder& builder, const Sources& sources, Build& build)
      : builder_(builder), toolchain_(builder.toolchain()), sources_(sources), build_(build) {
    if (const auto problem = problem_with(sources)) throw std::invalid_argument(*problem);
    if (sources.is_submission) build.sandbox = builder.sandbox();
  }

  [[nodiscard]] Step nvcc_step(const fs::path& source, const Words& flags, Words products) const {
    Words arguments{"-ccbin", toolchain_.host_compiler.string()};
    append(arguments, standard_option());
    if (source.extension() != ".cu") append(arguments, {"-x", "cu"});
    for (const std::string& flag : sources_.host_flags) arguments.push_back("-Xcompiler=" + escaped_for_nvcc(flag));
    append(arguments, flags);
    for (const std::string& option : preprocessor_options()) arguments.push_back(escaped_for_nvcc(option));
    append(arguments, sources_.nvcc_flags);
    return compile_step(toolchain_.nvcc, std::move(arguments), source, std::move(products));
  }

  [[nodiscard]] Step host_step(const fs::path& source, const Words& flags) const {
    Words arguments = source.extension() == ".c" ? Words{"-x", "c"} : standard_option();
    arguments.emplace_back("-c");
    append(arguments, sources_.host_flags);
    append(arguments, flags);
    append(arguments, preprocessor_options());
    for (const fs::path& folder : toolchain_.include_folders) append(arguments, {"-isystem", folder.string()});
    return compile_step(toolchain_.host_compiler, std::move(arguments), source, {object_file});
  }

  /// Runs all the steps at once. Returns their folders, or nothing if any step failed.
  std::optional<std::vector<fs::path>> compile(const std::vector<Step>& steps) {
    std::vector<std::future<StepResult>> running;
    running.reserve(steps.size());
    for (const Step& step : steps) {
      running.push_back(std::async(std::launch::async, [&] { return run_step(step, builder_.cache()); }));
    }
    std::vector<fs::path> folders;
    std::set<fs::path> headers(build_.headers.begin(), build_.headers.end());
    bool all_succeeded = true;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const StepResult result = running[i].get();
      all_succeeded &= record(steps[i], result);
      folders.push_back(result.folder);
      headers.insert(result.headers.begin(), result.headers.end());
    }
    build_.headers.assign(headers.begin(), headers.end());
    return all_succeeded ? std::optional{folders} : std::nullopt;
  }

  [[nodiscard]] Step link_step(const fs::path& linker, const std::vector<fs::path>& folders, const Words& flags) const {
    Step step = with_limits({linker, {"-o", program_file}, versions(), {}, {program_file}});
    for (const fs::path& folder : folders) {
      if (!fs::exists(folder / object_file)) continue;
      step.arguments.push_back((folder / object_file).string());
      step.confinement.readable.push_back(folder / object_file);
    }
    // An object's path already names its contents. A library's does not.
    for (const Words& group : {sources_.host_flags, sources_.link_flags, flags}) {
      for (const std::string& flag : group) {
        const bool is_file = !flag.starts_with('-') && fs::is_regular_file(flag);
        step.arguments.push_back(is_file ? fs::absolute(flag).string() : flag);
        if (is_file) step.inputs.push_back(fs::absolute(flag));
      }
    }
    return step;
  }

  /// Makes one more object, which registers the device code of all the others.
  [[nodiscard]] Step device_link_step(const std::vector<fs::path>& folders) const {
    Words arguments{"-ccbin", toolchain_.host_compiler.string(), "-dlink", "-arch=sm_90", "--cudadevrt=none"};
    append(arguments, {"-o", object_file});
    for (const fs::path& folder : folders) {
      if (fs::exists(folder / object_file)) arguments.push_back((folder / object_file).string());
    }
    return with_limits({toolchain_.nvcc, std::move(arguments), versions(), {}, {object_file}});
  }

  void finish(const Step& link, const StepResult& result) {
    if (record(link, result)) build_.output = result.folder / program_file;
  }
  void finish(const Step& link) { finish(link, run_step(link, builder_.cache())); }

 private:
  [[nodiscard]] std::string versions() const { return toolchain_.nvcc_version + " " + toolchain_.host_version; }

  [[nodiscard]] Step with_limits(Step step) const {
    if (sources_.is_submission) step.limits = process::limits::submission_compiler;
    step.confinement = {build_.sandbox, process::Role::compiler};
    return step;
  }

  [[nodiscard]] Words standard_option() const {
    const std::string& standard = sources_.standards.at(0);
    return standard.empty() ? Words{} : Words{"-std=" + standard};
  }

  [[nodiscard]] Words preprocessor_options() const {
    Words options;
    for (const fs::path& folder : sources_.include_folders)
      options.push_back("-I" + fs::weakly_canonical(fs::absolute(folder)).string());
    options.push_back("-I" + fs::weakly_canonical(builder_.kit().include()).string());
    for (const std::string& define : sources_.defines) options.push_back("-D" + define);
    append(options, sources_.preprocessor_flags);
    return options;
  }

  [[nodiscard]] Step compile_step(const fs::path& compiler, Words arguments, const fs::path& source,
                                  Words products) const {
    const fs::path file = fs::canonical(fs::absolute(source).parent_path()) / source.filename();
    append(arguments, {"-MD", "-MF", dependency_file, file.string(), "-o", products.front()});
    Step step = with_limits({compiler, std::move(arguments), versions(), {file}, std::move(products)});
    std::vector<fs::path>& readable = step.confinement.readable = sources_.readable;
    readable.insert(readable.end(), sources_.include_folders.begin(), sources_.include_folders.end());
    readable.insert(readable.end(), {file.parent_path(), builder_.kit().include()});
    return step;
  }

  /// Adds the step's log and findings to the build. Returns false if the step failed.
  bool record(const Step& step, const StepResult& result) {
    const process::Exit& exit = result.exit;
    const std::string tool = step.program.filename();
    const int inner_signal =
        exit.cause == process::Exit::Cause::exited && exit.code != 0 ? signal_reported_in(exit) : 0;
    process::require_undisturbed(exit, tool);

    const bool is_exhausted = broke_a_limit(exit, inner_signal);
    if (!exit.succeeded()) build_.failure = std::max(build_.failure, failure_of(exit, is_exhausted));
    if (!mentions(build_.log, exit.output)) build_.log += exit.output;
    const fs::path ptx = result.folder / step.products.back();
    const bool has_ptx = !exit.succeeded() && ptx.extension() == ".ptx" && fs::exists(ptx);
    std::vector<Finding> findings =
        parse_diagnostics(exit.output, library_folders_of(builder_), has_ptx ? read_file(ptx) : "");
    const auto is_error = [](const Finding& finding) { return finding.severity == Severity::error; };
    if (exit.succeeded()) {
      std::erase_if(findings, is_error);
    } else if (std::ranges::none_of(findings, is_error)) {
      // A source can make the compiler print any words, so they count only if no error names the source.
      process::require_undisturbed({process::Exit::Cause::signalled, inner_signal}, "a part of " + tool);
      if (!is_exhausted && exit.output.empty())
        throw MachineFault(tool + " failed without a word", choose_other_compilers);
      findings.push_back(sources_.is_submission && is_exhausted ? over_limit(exit) : unexplained_failure(step, exit));
    }
    for (Finding& finding : findings) add(std::move(finding));
    return exit.succeeded();
  }

  static bool broke_a_limit(const process::Exit& exit, int inner_signal) {
    using enum process::Exit::Cause;
    return (exit.cause != exited && exit.cause != signalled) || inner_signal == SIGXCPU || inner_signal == SIGXFSZ;
  }

  static Failure failure_of(const process::Exit& exit, bool is_exhausted) {
    if (exit.cause == process::Exit::Cause::wall_time) return Failure::unclear;
    if (is_exhausted) return Failure::exhausted;
    return has_ordinary_error(exit.output) ? Failure::rejected : Failure::unclear;
  }

  static Finding over_limit(const process::Exit& exit) {
    const bool was_stopped = exit.cause != process::Exit::Cause::exited;
    return {.kind = observers::Kind::compile,
            .message = "the compiler " + (was_stopped ? process::describe(exit) : "went past its limits"),
            .advice =
                "Look for a template, a macro or an unrolled loop that grows without bound, a huge initialised "
                "array, or an #include of something that is no header."};
  }

  /// No message names the source, so the compiler itself has probably crashed.
  static Finding unexplained_failure(const Step& step, const process::Exit& exit) {
    constexpr std::size_t shown_characters = 2000;
    return {.kind = observers::Kind::unsupported,
            .message = fmt::format("{} {}", step.program.filename().string(), process::describe(exit)),
            .advice = exit.output.substr(0, shown_characters)};
  }

  void add(Finding finding) {
    std::vector<Finding>& findings = build_.findings;
    const bool is_repeat = std::ranges::any_of(findings, [&](const Finding& earlier) {
      // A habit that draws one warning on many lines, as an unrolled loop does, is told once.
      if (finding.severity == observers::Severity::warning && earlier.message == finding.message) return true;
      return observers::same_fault(earlier, finding) &&
             (!finding.locations.empty() || earlier.message == finding.message);
    });
    if (is_repeat) return;
    findings.insert(std::ranges::upper_bound(findings, finding.severity, {}, &Finding::severity), std::move(finding));
    if (findings.size() > most_findings) findings.pop_back();
  }

  const Builder& builder_;
  const Toolchain& toolchain_;
  const Sources& sources_;
  Build& build_;
};

fs::path required(const fs::path& file) {
  if (!fs::exists(file)) throw MachineFault(file.string() + " is missing", "Build or install the kit again");
  return file;
}

/// Adds the files in the line table of a PTX file, if that file exists.
void add_files_named_in(const fs::path& ptx, Words& files) {
  if (!fs::exists(ptx)) return;
  const std::string text = read_file(ptx);
  for (const std::string_view line : lines_of(text)) {
    if (trimmed(line).starts_with(".file")) files.emplace_back(between(line, "\"", "\""));
  }
}

/// Writes a stub for each function, so that a program fails only if it calls one, and is told which.
fs::path stage_stubs(const Cache& cache, const Words& functions) {
  std::string text = "void spanlab_refuse(const char* name);\n";
  for (const std::string& name : functions)
    text += fmt::format("void {0}(void) {{ spanlab_refuse(\"{0}\"); }}\n", name);
  return cache.stage({{"refusals.c", text}}) / "refusals.c";
}

/// Compiles the part of the stand-in that depends on the toolkit's headers, and returns the folder of its object.
fs::path build_toolkit_part(const Builder& builder) {
  const Sources sources{.files = {required(builder.kit().share() / "runtime/toolkit/toolkit.cpp")}};
  Build build;
  Job job(builder, sources, build);
  if (const auto folders = job.compile({job.host_step(sources.files.front(), {"-g0"})})) return folders->front();
  require_room(builder.cache(), build);
  throw MachineFault("the kit's own runtime does not build on this machine", choose_other_compilers, build.log);
}

EmulatedBuild attempt_for_emulator(const Builder& builder, const Sources& sources, DebugPtx debug) {
  EmulatedBuild build;
  build.emulator = required(builder.kit().program("spanlab-emulator"));
  build.library_folders = library_folders_of(builder);
  const fs::path stand_in = required(builder.kit().library("libspanlab_stand_in.a"));

  // A submission does not get this macro, so the code that is checked here is the code that is timed on a GPU.
  const std::string emulated = sources.is_submission ? "-USPANLAB_EMULATED" : "-DSPANLAB_EMULATED";

  const std::string relocatable = sources.links_device_code ? "-rdc=true" : "-rdc=false";

  // The longest steps come first, and get the processors. In DWARF 5, addr2line 2.40 misnames a unit's first file.
  Job job(builder, sources, build);
  std::vector<Step> steps;
  for (const fs::path& file : sources.files) {
    const Words flags{"-c",        "-arch=sm_90", emulated,     relocatable,
                      "-lineinfo", "--keep",      "-Xptxas=-v", "-Xcompiler=-gdwarf-4,-g1"};
    steps.push_back(is_cuda(file, sources) ? job.nvcc_step(file, flags, {object_file, kept_ptx_of(file)})
                                           : job.host_step(file, {emulated, "-gdwarf-4", "-g1"}));
  }
  for (const fs::path& file : sources.files) {
    if (!is_cuda(file, sources) || debug == DebugPtx::not_wanted) continue;
    steps.push_back(job.nvcc_step(file, {"-ptx", "-arch=sm_90", emulated, relocatable, "-G"}, {debug_ptx_file}));
  }
  auto folders = job.compile(steps);
  if (!folders) return build;

  // The modules register in the order in which their objects are linked.
  std::size_t next_debug = sources.files.size();
  for (std::size_t i = 0; i < sources.files.size(); ++i) {
    if (!is_cuda(sources.files[i], sources)) continue;
    build.modules.push_back({(*folders)[i] / kept_ptx_of(sources.files[i]),
                             debug == DebugPtx::wanted ? (*folders)[next_debug++] / debug_ptx_file : fs::path{},
                             (*folders)[i] / log_file});
  }

  build.modules_are_linked = sources.links_device_code && !build.modules.empty();
  if (build.modules_are_linked) {
    const auto registration = job.compile({job.device_link_step(*folders)});
    if (!registration) return build;
    folders->push_back(registration->front());
  }

  folders->push_back(build_toolkit_part(builder));

  // At a fixed address, a backtrace can be looked up as it is. The crash handler is wanted even if nothing calls CUDA.
  Step link = job.link_step(builder.toolchain().host_compiler, *folders,
                            {"-no-pie", "-pthread", "-Wl,--undefined=spanlab_refuse", stand_in.string(), "-ldl"});
  StepResult linked = run_step(link, builder.cache());
  if (const Words missing = missing_cuda_functions(linked.exit.output); !missing.empty()) {
    const fs::path stubs = stage_stubs(builder.cache(), missing);
    append(link.arguments, {"-x", "c", stubs.string()});
    link.confinement.readable.push_back(stubs);
    linked = run_step(link, builder.cache());
  }
  job.finish(link, linked);
  return build;
}

/// If no standard builds, the one with the fewest errors is likeliest to be the one that the sources were written in.
EmulatedBuild attempt_each_standard(const Builder& builder, Sources sources, DebugPtx debug) {
  if (sources.standards.size() == 1) return attempt_for_emulator(builder, sources, debug);
  // Failures are not cached, so a note remembers which standard these very files needed.
  std::string key = "standard";
  for (const fs::path& file : sources.files) key += hash_of_file(file).value_or("");
  const fs::path note = builder.cache().note(hash_of(key));
  Words standards = sources.standards;
  if (fs::exists(note))
    std::ranges::stable_partition(standards, [last = read_file(note)](const std::string& it) { return it == last; });

  const auto errors = [](const Build& build) {
    return std::ranges::count(build.findings, Severity::error, &Finding::severity);
  };
  std::optional<EmulatedBuild> best;
  for (const std::string& standard : standards) {
    sources.standards = {standard};
    EmulatedBuild build = attempt_for_emulator(builder, sources, debug);
    if (build.succeeded()) write_file(note, standard);
    if (build.succeeded() || build.failure == Failure::exhausted) return build;
    if (!best || errors(build) < errors(*best)) best = std::move(build);
  }
  return best.value();
}

Build attempt_for_gpu(const Builder& builder, const Sources& sources, unsigned architecture) {
  Build build;
  Job job(builder, sources, build);
  const std::string target = fmt::format("-arch=sm_{}", architecture);
  // -G has line information already, and nvcc warns if it is given both.
  const bool is_debug = std::ranges::count(sources.nvcc_flags, "-G") != 0;
  std::vector<Step> steps;
  steps.reserve(sources.files.size());
  for (const fs::path& file : sources.files) {
    Words flags{"-c", target, "-O2", is_debug ? "-g" : "-lineinfo"};
    Words products{object_file};
    if (sources.is_submission) {
      flags.emplace_back("--keep");
      products.push_back(kept_ptx_of(file));
    }
    steps.push_back(is_cuda(file, sources) ? job.nvcc_step(file, flags, products) : job.host_step(file, {"-O2"}));
  }
  if (const auto folders = job.compile(steps)) {
    for (std::size_t i = 0; i < steps.size(); ++i) {
      add_files_named_in((*folders)[i] / kept_ptx_of(sources.files[i]), build.device_sources);
    }
    job.finish(job.link_step(builder.toolchain().nvcc, *folders,
                             {"-ccbin", builder.toolchain().host_compiler.string(), target, "--no-device-link"}));
  }
  return build;
}

Build attempt_for_host(const Builder& builder, const Sources& sources, HostOutput output) {
  Build build;
  Job job(builder, sources, build);
  std::vector<Step> steps;
  steps.reserve(sources.files.size());
  // On Arm, g++ would fuse multiplications with additions and make char unsigned. A seed must give the same input
  // there.
  // A first verdict waits for this build, and -O2 takes half as long again.
  const Words options{"-O1", "-fPIC", "-ffp-contract=off", "-fsigned-char"};
  for (const fs::path& file : sources.files) steps.push_back(job.host_step(file, options));
  if (const auto folders = job.compile(steps)) {
    const Words flags = output == HostOutput::shared_library ? Words{"-pthread", "-shared"} : Words{"-pthread"};
    job.finish(job.link_step(builder.toolchain().host_compiler, *folders, flags));
  }
  return build;
}

}  // namespace

std::optional<std::string> problem_with(const Sources& sources) {
  std::set<fs::path> seen;
  for (const fs::path& file : sources.files) {
    if (!fs::is_regular_file(file)) return "there is no file " + file.string();
    const fs::path type = file.extension();
    if (type != ".cu" && type != ".cpp" && type != ".cc" && type != ".cxx" && type != ".c") {
      return file.string() + " is not a source file (.cu, .cpp, .cc, .cxx or .c)";
    }
    if (!seen.insert(fs::canonical(file)).second) return file.string() + " is named twice";
    // nvcc hands paths to a shell, inside double quotes.
    if (is_cuda(file, sources) && fs::absolute(file).string().find_first_of("\"$`\\\n") != std::string::npos) {
      return fmt::format(R"(nvcc cannot compile {}, whose path holds one of " $ ` \)", fs::absolute(file).string());
    }
  }
  return std::nullopt;
}

Builder::Builder(Kit kit, Toolchain toolchain, Cache cache)
    : kit_(std::move(kit)), toolchain_(std::move(toolchain)), cache_(std::move(cache)) {}

void Builder::confine(std::string_view choice, std::vector<fs::path> secrets) {
  secrets.insert(secrets.end(),
                 {cache_.folder(), kit_.share(), kit_.share() / "solutions", kit_.share() / "assignments"});
  sandbox_ = choose_sandbox(choice, kit_, toolchain_, secrets);
}

EmulatedBuild Builder::for_emulator(const Sources& sources, DebugPtx debug) const {
  return with_machine_ruled_out(*this, sources, [&](const Builder& builder, const Sources& attempted) {
    return attempt_each_standard(builder, attempted, debug);
  });
}

Build Builder::for_gpu(const Sources& sources, unsigned architecture) const {
  return with_machine_ruled_out(*this, sources, [&](const Builder& builder, const Sources& attempted) {
    return attempt_for_gpu(builder, attempted, architecture);
  });
}

Build Builder::for_host(const Sources& sources, HostOutput output) const {
  return with_machine_ruled_out(*this, sources, [&](const Builder& builder, const Sources& attempted) {
    return attempt_for_host(builder, attempted, output);
  });
}

void Builder::require_working() const {
  build_known_good(*this, {.is_submission = true}, [](const Builder& builder, const Sources& attempted) {
    return attempt_for_emulator(builder, attempted, DebugPtx::not_wanted);
  });
  build_toolkit_part(*this);  // so that each overlay of this cache finds it
}

Builder Builder::with_overlay(const fs::path& folder) const {
  Builder copy = *this;
  copy.cache_ = cache_.overlay(folder);
  return copy;
}

}  // namespace spanlab::build
