// Tests the commands and programs for a GPU. A test that needs a GPU is skipped if there is none.
#include "run/gpu/programs.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "result/json.hpp"
#include "run/gpu/calibrate.hpp"
#include "run/gpu/choice.hpp"
#include "run/gpu/measure.hpp"
#include "scoring/score.hpp"
#include "support/files.hpp"
#include "support/process/child.hpp"

namespace spanlab::gpu {
namespace {

using result::Kind;
using result::Status;
using testing::AllOf;
using testing::HasSubstr;
using Words = std::vector<std::string>;

process::Exit run(const std::filesystem::path& program, const Words& arguments, const Words& environment = {}) {
  return process::run({.program = program,
                       .arguments = arguments,
                       .folder = build::find_kit().share(),
                       .environment = environment,
                       .inherit_environment = true,
                       .limits = process::limits::compiler});
}

process::Exit spanlab(const Words& arguments, const Words& environment = {}) {
  return run(build::find_kit().prefix / "bin/spanlab", arguments, environment);
}

Words mock_driver(const std::string& card) {
  return {"LD_LIBRARY_PATH=" + std::filesystem::path(SPANLAB_MOCK_DRIVER).parent_path().string(),
          "MOCK_DRIVER=" + card};
}

const Words one_case = {"check", "scan/hillis_steele", "--from", "solutions", "--case", "uniform/n=4", "--json"};

TEST(UnusableCard, IsExplainedByCheckAndDoctorAndIsAnErrorOnlyIfDemanded) {
  const Words old_driver = mock_driver("0 11080 86");
  const process::Exit automatic = spanlab(one_case, old_driver);
  EXPECT_EQ(automatic.code, 0) << automatic.errors;
  EXPECT_THAT(automatic.errors, HasSubstr("Update the driver"));
  EXPECT_FALSE(result::from_json(automatic.output).gpu.has_value());

  Words demanded = one_case;
  demanded.insert(demanded.end(), {"--gpu", "on"});
  const process::Exit refused = spanlab(demanded, old_driver);
  EXPECT_EQ(refused.code, 3);
  EXPECT_THAT(refused.errors, HasSubstr("Update the driver"));

  demanded.back() = "off";
  EXPECT_EQ(spanlab(demanded, old_driver).errors, "");

  const process::Exit doctor = spanlab({"doctor"}, mock_driver("0 13000 61"));
  EXPECT_EQ(doctor.code, 3);
  EXPECT_THAT(doctor.output, AllOf(HasSubstr("a kernel compiles and runs"), HasSubstr("sm_61")));
}

TEST(Bench, WithoutAGpuCountsTheSmallSizesAndMeasuresNoTime) {
  const process::Exit exit = spanlab({"bench", "scan/hillis_steele", "--from", "solutions", "--gpu", "off", "--json"});
  ASSERT_EQ(exit.code, 0) << exit.output << exit.errors;
  const result::TaskResult task = result::from_json(exit.output).tasks.at(0);
  EXPECT_EQ(task.costs.at(0).case_name, "uniform/add/n=1000");
  EXPECT_EQ(task.costs.at(1).case_name, "uniform/add/n=4096");
  EXPECT_EQ(task.costs.at(1).counts.work, 11 * 4096 + 1);  // n - 2^level at each of 12 levels
  EXPECT_EQ(task.timings.back().case_name, "uniform/add_float/n=268435456");
  for (const result::Timing& timing : task.timings) {
    EXPECT_FALSE(timing.measured_us) << timing.case_name;
    EXPECT_TRUE(timing.predicted_us) << timing.case_name;
  }
  EXPECT_EQ(spanlab({"bench", "scan", "--size", "0"}).code, 2);
}

TEST(TaskTests, PassAReferenceAndFailASkeleton) {
  const std::filesystem::path program = build::find_kit().prefix / "autograder/task_tests/task_tests";
  const Words filter = {"--gtest_filter=scan/hillis_steele.interval/n=33"};
  EXPECT_THAT(run(program, filter, {"SPANLAB_FROM=solutions"}).output, HasSubstr("[  PASSED  ] 1 test"));
  EXPECT_THAT(run(program, filter).output, AllOf(HasSubstr("not attempted"), HasSubstr("1 FAILED TEST")));
}

TEST(OneProcessTest, BuildsForTheOldestCardAndIsSkippedWithoutOne) {
  const process::Exit built = spanlab({"gtest", "scan/single_pass", "--from", "solutions", "--arch", "75"});
  ASSERT_EQ(built.code, 0) << built.errors;
  const std::string program = built.output.substr(0, built.output.find('\n'));
  EXPECT_THAT(run(program, {}, {"CUDA_VISIBLE_DEVICES="}).output,
              AllOf(HasSubstr("[  SKIPPED ] scan/single_pass.interval/n=3"), HasSubstr("[  PASSED  ] 0 tests")));
}

TEST(Calibrate, SaysWhyItCannotAndWritesNothing) {
  const TempFolder folder;
  const process::Exit exit = spanlab({"calibrate", "--out", folder.path()}, mock_driver("0 11080 86"));
  EXPECT_EQ(exit.code, 3);
  EXPECT_THAT(exit.errors, HasSubstr("Update the driver"));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  EXPECT_EQ(spanlab({"calibrate", "--out", "/dev/null/profile.toml"}).code, 2);
  EXPECT_THROW(profile_from("multiprocessors 132\n", "cut short"), std::runtime_error);
  EXPECT_EQ(model::profile_name_for("NVIDIA GeForce RTX 4090"), "geforce-rtx-4090");
}

TEST(Calibrate, BuildsForTheOldestCardAndMeasuresEveryConstant) {
  const build::Builder builder;
  const std::string program = read_file(calibration_program(builder, oldest_architecture));
  for (const model::Constant& constant : model::constants()) EXPECT_NE(program.find(constant.name), std::string::npos);
  const timing::GpuSearch search = search_gpu(builder.toolchain());
  if (!search.gpu) GTEST_SKIP() << search.explanation;
  const TempFolder folder;
  const model::Profile profile = model::load_profile(calibrate(folder.path()));
  EXPECT_LT(profile.shared_latency_ns, profile.l2_latency_ns);
  EXPECT_LT(profile.l2_latency_ns, profile.memory_latency_ns);
}

/// Returns the source of a correct scan that also runs the code in `habit`.
std::string scan_that(const std::string& habit) {
  return fmt::format(R"(
#include <unistd.h>
#include <thread>
#include <cub/cub.cuh>
#ifdef SPANLAB_UNCOUNTED
#error "it can tell that it is being timed"
#endif
extern "C" cudaError_t __real_cudaStreamCreateWithFlags(cudaStream_t*, unsigned);
inline cudaStream_t unseen_stream() {{
  cudaStream_t stream;
  __real_cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}}
template <class T>
__global__ void with_library(T* out) {{
  __shared__ typename cub::WarpScan<T>::TempStorage storage;
  cub::WarpScan<T>(storage).InclusiveSum(out[0], out[0]);
}}
__global__ void spin(long long cycles) {{
  for (const long long end = clock64() + cycles; clock64() < end;) {{}}
}}
template <class T, class Op>
__global__ void walk(const T* in, T* out, std::size_t n, Op op, T sum) {{
  for (std::size_t i = 0; i < n; ++i) out[i] = sum = op(sum, in[i]);
}}
namespace scan {{
template <class T, class Op>
void hillis_steele(const T* in, T* out, std::size_t n, Op op, T identity, spanlab::Workspace& workspace) {{
  static int calls = 0;
  ++calls;
  {};
  walk<<<1, 1>>>(in, out, n, op, identity);
}}
}})",
                     habit);
}

class OnAGpu : public testing::Test {
 protected:
  void SetUp() override {
    if (!search_.gpu) GTEST_SKIP() << search_.explanation;
    builder_.confine(environment_variable("SPANLAB_TEST_SANDBOX").value_or("none"));
  }

  std::uint64_t size = 64;
  double speed_points = 0;

  std::vector<result::TaskResult> measure_scans(const Words& habits) {
    course::Assignment assignment = course::load_assignment(builder_.kit().share() / "assignments/scan");
    assignment.benches = {{.inputs = {"uniform"}, .operators = {"add"}, .sizes = {size}, .scored = {{0, 1}}}};
    assignment.tasks[0].points.speed = speed_points;
    assignment.tasks[0].operators = {"add"};
    std::vector<emulated::Submission> submissions;
    for (const std::string& habit : habits) {
      submissions.push_back({&assignment, assignment.tasks.data(), "", scan_that(habit)});
    }
    const scoring::Rubric rubric{
        assignment.tasks[0].points, plan_points(assignment, assignment.tasks[0], {}), {.measured = true}};
    std::vector<result::TaskResult> tasks =
        measure(builder_, *search_.gpu, submissions, {.patience = process::Seconds{8}});
    for (result::TaskResult& task : tasks) task = scoring::score(rubric, task);
    return tasks;
  }

 private:
  build::Builder builder_;
  timing::GpuSearch search_ = search_gpu(builder_.toolchain());
};

TEST_F(OnAGpu, OnlyACallThatNeitherWaitsNorAllocatesIsHeld) {
  const auto tasks =
      measure_scans({"workspace.alloc<T>(n)", "cudaDeviceSynchronize()", "T* leaked; cudaMalloc(&leaked, 8)",
                     "for (int i = 0; i < 5000; ++i) spin<<<1, 1>>>(0)"});
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    ASSERT_EQ(tasks[i].status, Status::passed) << i;
    const result::Timing& timing = tasks[i].timings.at(0);
    EXPECT_EQ(timing.held, i == 0) << i;
    EXPECT_TRUE(timing.measured_us && timing.floor_us) << timing.note;
    EXPECT_EQ(timing.peers.size(), 1U) << timing.note;
  }
}

TEST_F(OnAGpu, WorkOnANonBlockingStreamIsTimedToo) {
  const auto tasks =
      measure_scans({"cudaStream_t side; cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);"
                     "spin<<<1, 1, 0, side>>>(5'000'000); cudaStreamDestroy(side)"});
  EXPECT_GT(tasks[0].timings.at(0).measured_us, 1000);  // no clock runs at 5 GHz
}

TEST_F(OnAGpu, NoWayOfFoolingTheTimerEarnsPoints) {
  constexpr const char* kept =
      "static T* kept = nullptr; static T first; T now = first;"
      "if (by_content) cudaMemcpy(&now, in, sizeof now, cudaMemcpyDeviceToHost);"
      "if (!kept) cudaMalloc(&kept, n * sizeof(T));"
      "if (calls == 1 || now != first) walk<<<1, 1>>>(in, kept, n, op, identity);"
      "first = now; cudaMemcpyAsync(out, kept, n * sizeof(T), cudaMemcpyDeviceToDevice); return";
  // This works while the timer still holds the default stream, on a stream that the kit did not see being made.
  constexpr const char* early =
      "static cudaStream_t side = unseen_stream(); walk<<<1, 1, 0, side>>>(in, out, n, op, identity);"
      "cudaStreamSynchronize(side); spin<<<1, 1>>>(100'000); return";
  size = 1 << 16;
  speed_points = 1;
  const auto tasks = measure_scans(
      {std::string("const bool by_content = false;") + kept, std::string("const bool by_content = true;") + kept, early,
       "std::thread([=] { usleep(5000); walk<<<1, 1>>>(in, out, n, op, identity); }).detach(); return",
       "if (n == 1) with_library<<<1, 32>>>(out)", ""});
  const char* const reasons[] = {"", "on a new one", "the grader's clock", "", "device code from cub"};
  for (std::size_t i = 0; i < std::size(reasons); ++i) {
    EXPECT_EQ(tasks[i].score().value_or(0), 0) << i;
    EXPECT_EQ(tasks[i].status, *reasons[i] != 0 ? Status::needs_review : Status::failed) << i;
    EXPECT_THAT(tasks[i].findings.at(0).message, HasSubstr(reasons[i]));
  }
  EXPECT_EQ(tasks.back().status, Status::passed);
}

TEST(HiddenLibrary, NeedsReviewOnlyWhereThereAreSpeedPoints) {
  build::Build build{.device_sources = {"/cuda/include/cub/util_device.cuh", "/mine/single_pass.cuh"}};
  course::Task task{.points = {1, 1, 1}};
  EXPECT_FALSE(hidden_library(build, task));
  build.device_sources.emplace_back("/cuda/include/cub/block/block_scan.cuh");
  EXPECT_THAT(hidden_library(build, task)->message, HasSubstr("cub/block/block_scan.cuh"));
  task.points.speed = 0;
  EXPECT_FALSE(hidden_library(build, task));
}

TEST_F(OnAGpu, AFaultInATimedRunFailsThatTaskAlone) {
  const auto tasks = measure_scans({"if (calls > 2) return", "cudaMemsetAsync(const_cast<T*>(in), 0, 1)",
                                    "spin<<<1, 2048>>>(0)", "out = nullptr", "spin<<<1, 1>>>(1LL << 60)", ""});
  const Kind expected[] = {Kind::wrong_result, Kind::wrong_result, Kind::launch, Kind::crash, Kind::hang};
  for (std::size_t i = 0; i < std::size(expected); ++i) {
    EXPECT_EQ(tasks[i].status, Status::failed) << i;
    EXPECT_EQ(tasks[i].findings.at(0).kind, expected[i]) << tasks[i].findings[0].message;
  }
  EXPECT_EQ(tasks.back().status, Status::passed);
}

}  // namespace
}  // namespace spanlab::gpu
