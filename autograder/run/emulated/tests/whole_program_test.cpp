#include "run/emulated/whole_program.hpp"

#include <cuda_runtime_api.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstring>

#include "report/program_run.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spanlab::emulated {
namespace {

namespace fs = std::filesystem;
using process::Seconds;
using result::Kind;
using result::Severity;
using result::Status;
using testing::HasSubstr;

const fs::path programs = fs::path(SPANLAB_SOURCE) / "autograder/run/emulated/tests/programs";
const fs::path runtime_tests = fs::path(SPANLAB_SOURCE) / "common/runtime/tests";

const build::Builder& builder() {
  static const build::Builder shared(build::find_kit(), build::find_toolchain(),
                                     build::Cache(build::find_kit().prefix / "test-cache"));
  return shared;
}

struct Ran : result::ProgramRun {
  std::string output;

  [[nodiscard]] std::string shown() const { return output + report::render_program_run("program", *this, {}); }
};

Ran run_topic(const std::vector<fs::path>& files, const std::string& topic, ProgramOptions options = {}) {
  options.arguments = {topic};
  options.watch = {.hazards = true, .counts = true};
  Ran ran;
  static_cast<result::ProgramRun&>(ran) = run_whole_program(builder(), {files}, options, &ran.output);
  return ran;
}

Ran run_feature(const std::string& topic) {
  return run_topic({programs / "features.cu", programs / "features_host.cpp", programs / "features_second.cu"}, topic);
}

class CorrectProgram : public testing::TestWithParam<std::string> {};

TEST_P(CorrectProgram, PassesItsOwnChecksWithNoFinding) {
  const Ran ran = run_feature(GetParam());
  EXPECT_TRUE(ran.status == Status::passed && ran.findings.empty()) << ran.shown();
}

INSTANTIATE_TEST_SUITE_P(Runtime, CorrectProgram,
                         testing::Values("symbols", "shared_with_host", "host_works_meanwhile", "chunks_in_turn",
                                         "pitched_copies", "large_copy", "ordered_streams", "callbacks_and_events",
                                         "host_threads", "groups_and_atomics", "launch_functions", "several_files"),
                         [](const auto& test) { return test.param; });

TEST(WholeProgram, KernelsPrintWhenTheHostWaitsAndAreCounted) {
  const Ran ran = run_feature("printing");
  EXPECT_EQ(ran.output, "launched\nblock 0 says hello 0.5\nwaited\n");
  ASSERT_EQ(ran.kernels.size(), 1) << ran.shown();
  EXPECT_THAT(ran.kernels[0].name, HasSubstr("greet"));
  EXPECT_EQ(ran.kernels[0].counts.threads, 2);
}

TEST(WholeProgram, FailsWithItsOwnExitStatus) {
  const Ran ran = run_feature("a topic that it lacks");
  EXPECT_EQ(ran.status, Status::failed);
  EXPECT_EQ(ran.exit_status, 2);
}

TEST(WholeProgram, CubAndThrustRunWithNoFinding) {
  const Ran ran = run_topic({programs / "libraries.cu"}, "");
  EXPECT_TRUE(ran.status == Status::passed && ran.findings.empty()) << ran.shown();
}

TEST(WholeProgram, GetsARepeatedWarningOnce) {
  const fs::path folder = builder().cache().stage({{"idle.cu", R"(void first() { int idle; }
void second() { int idle; }
int main() { int spare; }
)"}});
  const Ran ran = run_topic({folder / "idle.cu"}, "");
  EXPECT_THAT(ran.findings, testing::ElementsAre(testing::Field(&result::Finding::message, HasSubstr("idle")),
                                                 testing::Field(&result::Finding::message, HasSubstr("spare"))))
      << ran.shown();
}

struct Fault {
  std::string topic;
  Kind kind;
  std::string message;
  Severity severity = Severity::error;
};

void PrintTo(const Fault& fault, std::ostream* out) { *out << fault.topic; }

class FaultyProgram : public testing::TestWithParam<Fault> {};

TEST_P(FaultyProgram, GetsOneFindingAtItsLine) {
  const Fault& fault = GetParam();
  ProgramOptions options{.idle_limit = Seconds{0.5}, .call_limit = 500};
  options.limits.cpu_time = Seconds{1};
  const Ran ran = run_topic({programs / "faults.cu"}, fault.topic, options);
  SCOPED_TRACE(ran.shown().substr(ran.output.size()));

  ASSERT_EQ(ran.findings.size(), 1);
  const result::Finding& finding = ran.findings[0];
  EXPECT_EQ(finding.kind, fault.kind);
  EXPECT_EQ(finding.severity, fault.severity);
  EXPECT_THAT(finding.message, HasSubstr(fault.message));
  const Status if_error = fault.kind == Kind::unsupported ? Status::needs_review : Status::failed;
  EXPECT_EQ(ran.status, fault.severity == Severity::error ? if_error : Status::passed);
  const std::string mark = "// " + fault.topic;
  if (mentions(read_file(programs / "faults.cu"), mark + "\n")) {
    EXPECT_THAT(finding.locations,
                testing::Contains(testing::Field(&result::Location::source, testing::EndsWith(mark))));
  }
}

const std::vector<Fault> faults{
    {"large_block", Kind::launch, "`store` failed: its blocks have 2048 threads, and the limit is 1024"},
    {"empty_grid", Kind::launch, "its grid has no blocks"},
    {"noticed_launch", Kind::launch, "1048576 bytes of dynamic shared memory", Severity::note},
    {"destroyed_stream", Kind::launch, "has been destroyed"},
    {"device_assert", Kind::crash, "value == 1"},
    {"swapped_copy", Kind::out_of_bounds, "needs a device pointer as its destination"},
    {"mislabelled_copy", Kind::launch, "needs a host pointer as its source", Severity::warning},
    {"long_copy", Kind::out_of_bounds, "copy"},
    {"host_memset", Kind::out_of_bounds, "was given a host pointer"},
    {"address_of_symbol", Kind::out_of_bounds, "__constant__ variable"},
    {"double_free", Kind::out_of_bounds, "free"},
    {"free_after_reset", Kind::out_of_bounds, "cudaDeviceReset", Severity::warning},
    {"unordered_streams", Kind::race, "race"},
    {"memset_does_not_wait", Kind::race, "race"},
    {"early_read", Kind::race, "the host read managed or pinned memory without waiting for the work that writes it"},
    {"early_reuse", Kind::race, "the host wrote managed or pinned memory without waiting for the work that reads it"},
    {"wrong_stream_awaited", Kind::race, "the host read managed or pinned memory without waiting"},
    {"middle_of_large_buffer", Kind::race, "the host read managed or pinned memory without waiting"},
    {"event_before_the_copy", Kind::race, "the host read managed or pinned memory without waiting"},
    {"pageable_copy_does_not_wait", Kind::race, "between two streams"},
    {"symbol_copy_does_not_wait", Kind::race, "`table[0]` between two streams"},
    {"early_start", Kind::race, "kernel `load` starts early, and has not waited for `store`"},
    {"host_dereference", Kind::crash, "device pointer was dereferenced on the host"},
    {"freed_managed", Kind::crash, "after freeing it"},
    {"null_pointer", Kind::crash, "null"},
    {"uncaught", Kind::crash, "std::runtime_error: no luck"},
    {"host_assert", Kind::crash, "aborted"},
    {"endless_recursion", Kind::crash, "overflowed its stack"},
    {"endless_loop", Kind::hang, "1 s of processor time"},
    {"endless_sleep", Kind::hang, "waiting"},
    {"endless_launches", Kind::hang, "500 CUDA calls"},
    {"endless_output", Kind::crash, "printed more than"},
    {"stray_write", Kind::crash, "connection"},
    {"texture", Kind::unsupported, "textures (cudaCreateTextureObject)"},
    {"graph", Kind::unsupported, "CUDA graphs (cudaStreamBeginCapture)"},
    {"cooperative", Kind::launch, "has 265 blocks, but only 264 can be resident", Severity::warning},
    {"host_frees_heap", Kind::out_of_bounds, "the host uses memory that device code allocated"},
    {"talkative_kernel", Kind::launch, "the output of printf is cut after 8 MiB", Severity::note},
    {"blas", Kind::unsupported, "cuBLAS (cublasCreate_v2)"},
    {"too_much_memory", Kind::unsupported, "asks for 40960 more"},
};

INSTANTIATE_TEST_SUITE_P(Runtime, FaultyProgram, testing::ValuesIn(faults),
                         [](const auto& test) { return test.param.topic; });

TEST(WholeProgram, HasExactBoundsInFiveGibibytesAndTakesMemoryOnlyForWhatItTouches) {
  ProgramOptions options{.device_bytes = 16 * process::limits::gibibyte};
  options.emulator_limits.memory_bytes = 256 * process::limits::mebibyte;
  const Ran ran = run_topic({programs / "faults.cu"}, "past_huge_allocation", options);
  ASSERT_EQ(ran.findings.size(), 1) << ran.shown();
  EXPECT_THAT(ran.findings[0].message, HasSubstr("`cells[1342177280]`; the array has 1342177280 elements"));
}

/// Runs one case of the topic `cases` of faults.cu. Returns what cudaDeviceSynchronize said.
cudaError_t run_case(EmulatedProgram& program, int value, std::uint64_t scratch_index, int& result) {
  program.begin({.hazards = true, .counts = true});
  const emulator::Extent in = program.place_input("in", std::as_bytes(std::span(&value, 1)), sizeof value);
  const emulator::Extent out = program.place_output("out", sizeof result, sizeof result);
  program.start_counting();
  const std::array request{in.address, out.address, scratch_index};
  cudaError_t error = cudaErrorUnknown;
  EXPECT_TRUE(program.send(std::as_bytes(std::span(request))));
  EXPECT_TRUE(program.receive(std::as_writable_bytes(std::span(&error, 1))));
  if (error == cudaSuccess) program.expect_initialised(out);
  std::memcpy(&result, program.read(out).data(), sizeof result);
  return error;
}

TEST(EmulatedProgram, ServesACleanCaseAfterAFaultyOne) {
  EmulatedProgram program(builder().for_emulator({{programs / "faults.cu"}}), {.arguments = {"cases"}});
  int result = 0;
  run_case(program, 5, 3, result);
  const std::vector<observers::Finding> findings = program.observation().findings;
  ASSERT_FALSE(findings.empty());
  EXPECT_EQ(findings[0].kind, Kind::out_of_bounds);

  EXPECT_EQ(run_case(program, 6, 2, result), cudaSuccess);
  const observers::Observation observation = program.observation();
  EXPECT_EQ(result, 6);
  EXPECT_TRUE(observation.findings.empty());
  EXPECT_EQ(observation.total.launches, 3);
  EXPECT_EQ(observation.total.scratch_bytes, 3 * sizeof(int));
}

TEST(EmulatedProgram, AnEmulatorThatCannotRunIsNotTheProgramsFault) {
  build::EmulatedBuild build = builder().for_emulator({{programs / "faults.cu"}});
  build.emulator = "false";
  EXPECT_THROW(EmulatedProgram(build, {}), EmulatorFailure);
}

/// Returns the lines that do not depend on the card.
std::vector<std::string> comparable(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : lines_of(text)) {
    if (!line.starts_with('~')) lines.emplace_back(line);
  }
  return lines;
}

TEST(StandIn, AnswersAsTheRealRuntimeDid) {
  if (CUDART_VERSION < 13000) GTEST_SKIP() << "the recording is of CUDA 13, which changed some errors";
  const std::vector<std::string> recorded = comparable(read_file(runtime_tests / "answers.txt"));
  const build::EmulatedBuild build =
      builder().for_emulator({{runtime_tests / "answers.cu"}}, build::DebugPtx::not_wanted);
  ASSERT_TRUE(build.succeeded()) << build.log;

  std::string answers = "format 1\n";
  for (const std::string& topic : comparable(EmulatedProgram(build, {}).wait().output)) {
    EmulatedProgram program(build, {.arguments = {topic}, .streams = process::Streams::captured});
    answers += fmt::format("== {}\n{}", topic, program.wait().output);
  }
  const std::vector<std::string> given = comparable(answers);
  ASSERT_EQ(given.size(), recorded.size()) << answers;
  for (std::size_t i = 0; i < given.size(); ++i) EXPECT_EQ(given[i], recorded[i]);
}

/// Runs `spanlab run ARGUMENTS` in a folder, by way of a shell.
process::Exit spanlab_run(const fs::path& folder, const std::string& arguments) {
  return process::run({.program = "sh",
                       .arguments = {"-c", "echo 20 | \"$0\" run " + arguments, builder().kit().prefix / "bin/spanlab"},
                       .folder = folder,
                       .environment = {"SPANLAB_CACHE=" + builder().cache().folder().string()},
                       .limits = process::limits::compiler});
}

TEST(RunCommand, PassesOptionsArgumentsAndStreamsThrough) {
  const fs::path folder = builder().cache().stage(
      {{"my headers/step.h", "constexpr int step = STEP;\n"}, {"my work/add one.cu", R"(#include <cstdio>
#include "step.h"
__managed__ int value;
__global__ void add() { value += step; }
int main(int, char** argv) {
  if (std::scanf("%d", &value) != 1) return 1;
  add<<<1, argv[1][0] - '0'>>>();
  cudaDeviceSynchronize();
  std::printf("%s %d\n", LABEL, value);
}
)"}});
  const std::string program = R"('my work/add one.cu' -I 'my headers' -DSTEP=3 -D 'LABEL="a, b:\t$c"' )";
  const process::Exit text = spanlab_run(folder, program + "-- 1");
  EXPECT_EQ(text.code, 0) << text.errors;
  EXPECT_THAT(text.output, testing::StartsWith("a, b:\t$c 23\n"));
  EXPECT_THAT(text.output, HasSubstr("kernel add"));

  const process::Exit json = spanlab_run(folder, program + "--json -- 2");
  EXPECT_EQ(json.code, 1);
  EXPECT_THAT(json.output, testing::AllOf(testing::StartsWith("{"), HasSubstr(R"("kind": "race")"),
                                          HasSubstr(R"("file": "my work/add one.cu")")));
  EXPECT_THAT(json.errors, HasSubstr("a, b:\t$c 2"));
  EXPECT_EQ(spanlab_run(folder, program + "--no-checks -- 2").code, 0);
}

TEST(RunCommand, TakesNvccsFlagsAndLinksDeviceCode) {
  const fs::path folder = builder().cache().stage({{"main.cu", R"(#include <omp.h>
#include <cmath>
#include <cstdio>
static_assert(__cplusplus == 201402L);
extern __device__ int calls;
__device__ void put(int* cells, int index);
__global__ void fill(int* cells, int index) { printf("main\n"), put(cells, index), ++calls; }
int main(int count, char**) {
  int* cells = nullptr;
  cudaMalloc(&cells, sizeof(int));
  fill<<<1, 1>>>(cells, count - 1);
  int sum = 0;
#pragma omp parallel num_threads(3) reduction(+ : sum)
  sum += omp_get_thread_num();
  std::printf("%s %d\n", cudaGetErrorName(cudaDeviceSynchronize()), sum);
}
)"},
                                                   {"put.cu", R"(#include <cstdio>
__device__ int calls = 41;
__device__ void put(int* cells, int index) {
  printf("put %d\n", calls);
  cells[index] = 1;
}
)"}});
  const std::string command =
      "-O3 -std=c++14 -arch sm_80 -gencode=arch=compute_75,code=sm_75 -lineinfo -rdc=true -Xcompiler -fopenmp,-Wall "
      "main.cu put.cu -o program -lm -lcudart -lgomp";
  const process::Exit right = spanlab_run(folder, command);
  EXPECT_EQ(right.code, 0) << right.output << right.errors;
  EXPECT_THAT(right.output, testing::StartsWith("main\nput 41\ncudaSuccess 3\n"));
  EXPECT_THAT(spanlab_run(folder, command + " -- past").output,
              testing::AllOf(HasSubstr("out-of-bounds write at global `cells[1]`"), HasSubstr("put.cu:5")));
}

TEST(RunCommand, CompilesWhatPlainNvccDoesAndCpp20Too) {
  const fs::path folder = builder().cache().stage(
      {{"old.cpp", "int concept = 0;\nint main() { return concept; }\n"},
       {"new.cpp", "#include <bit>\nint main() { return std::popcount(0U); }\n"},
       {"wrong.cpp", "#include <bit>\nint a = std::popcount(0U);\nint b = std::countl_one(0U);\nint c = missing;\n"}});
  EXPECT_EQ(spanlab_run(folder, "old.cpp").code, 0);
  EXPECT_EQ(spanlab_run(folder, "new.cpp").code, 0);
  EXPECT_EQ(spanlab_run(folder, "new.cpp -std=c++17").code, 1);
  EXPECT_THAT(spanlab_run(folder, "wrong.cpp").output, testing::AllOf(HasSubstr("missing"), HasSubstr("with 1 error")));
}

TEST(WholeProgram, SaysWhatItIsDoing) {
  std::vector<std::string> activities;
  ProgramOptions options{.on_activity = [&](std::string activity) { activities.push_back(std::move(activity)); }};
  options.limits.cpu_time = Seconds{1};
  run_topic({programs / "faults.cu"}, "endless_loop", options);
  EXPECT_THAT(activities, testing::Contains("still running host code"));
}

TEST(RunCommand, TellsBadInputFromARefusal) {
  EXPECT_EQ(spanlab_run(programs, "missing.cu").code, 2);
  EXPECT_EQ(spanlab_run(programs, "topics.cuh").code, 2);
  EXPECT_EQ(spanlab_run(programs, "faults.cu -I missing").code, 2);
  for (const char* flag : {"-std=c++19", "-c", "-Xcompiler", "-rdc=perhaps", "--no-such-flag"}) {
    EXPECT_EQ(spanlab_run(programs, std::string("faults.cu ") + flag).code, 2) << flag;
  }
  EXPECT_EQ(spanlab_run(programs, "faults.cu -- graph").code, 3);
}

}  // namespace
}  // namespace spanlab::emulated
