/// @file
/// Tests the laws of growth, forecasts of patterns.cuh against its real counts, and the points that predictions earn.
#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include <spanlab/grading/values.hpp>

#include "model/predict.hpp"
#include "run/emulated/case_runner.hpp"
#include "run/predicted/extension.hpp"
#include "run/predicted/growth.hpp"
#include "run/predicted/predictions.hpp"
#include "run/predicted/prober.hpp"
#include "scoring/score.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"

namespace spanlab::predicted {
namespace {

using observers::Counts;
using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr std::uint64_t huge = std::uint64_t{1} << 30;

build::Builder test_builder() {
  const build::Kit kit = build::find_kit();
  return build::Builder(kit, build::find_toolchain(),
                        build::Cache(environment_variable("SPANLAB_CACHE").value_or(kit.prefix / "test-cache")));
}

Fit fit_of(const std::function<double(double)>& count) {
  std::vector<Sample> samples;
  for (int log2 = 14; log2 <= 18; ++log2) samples.push_back({std::exp2(log2), count(std::exp2(log2))});
  return fit_growth(samples);
}

TEST(Growth, FindsEachLawAndExtendsItExactly) {
  const std::vector<std::pair<std::string_view, std::function<double(double)>>> laws{
      {"1", [](double) { return 37; }},
      {"log n", [](double n) { return 2 * std::log2(n) + 100; }},
      {"sqrt n", [](double n) { return std::sqrt(n) + 100; }},
      {"n", [](double n) { return 3 * n - 1000; }},
      {"n", [](double n) { return 1e6 + n / 1024; }},
      {"n log n", [](double n) { return n * std::log2(n) - n; }},
      {"n sqrt n", [](double n) { return n * std::sqrt(n); }},
      {"n^2", [](double n) { return 20 * n + n * n / 1e6; }},
  };
  for (const auto& [name, count] : laws) {
    const Fit fit = fit_of(count);
    EXPECT_EQ(name_of(fit.law), name);
    EXPECT_NEAR(fit.at(huge) / count(huge), 1, 1e-9) << name;
  }
}

TEST(Growth, SeesALoopThatHasJustBegunAndATableThatHasFilled) {
  EXPECT_EQ(fit_of([](double n) { return 500 + 20 * std::ceil(n / 65'536); }).at(1 << 20), 820);
  EXPECT_EQ(fit_of([](double n) { return std::min(n, 131'072.0); }).at(huge), 131'072);
}

TEST(Growth, SeldomTakesNoiseForGrowth) {
  constexpr int trials = 2000;
  std::uint64_t draws = 0;
  const auto noise = [&] { return 0.9 + static_cast<double>(grading::random_bits(1, draws++) % 1000) / 5000; };
  int mistaken = 0;
  for (int trial = 0; trial < trials; ++trial) {
    mistaken += fit_of([&](double) { return 1000 * noise(); }).law > Law::logarithmic ? 1 : 0;
  }
  EXPECT_LT(mistaken, trials / 100);
}

constexpr const char* manifest = R"(format = 1
title = "Patterns"
[[task]]
name = "launch"
title = "Launch"
problem = "pattern"
level = "core"
hours = 1
points = { correct = 1, contract = 0, speed = 4 }
[[bench]]
inputs = ["resident", "quadratic"]
log2_sizes = [12, 28]
[[bench]]
inputs = ["resident"]
log2_sizes = [28]
scored = { none_at = 0.25, full_at = 0.75 }
)";

constexpr const char* driver = R"(#include <spanlab/driver.cuh>
namespace spanlab::driver {
template <class Task, class>
void pattern(const Call& call) {
  Task::on_host(call.buffer<const unsigned>(0), call.scalars[0], call.buffer<unsigned>(1), call.scalars[1], *call.workspace);
}
}
)";

constexpr const char* grading_source = R"(#include <algorithm>
#include <spanlab/grading/values.hpp>
using namespace spanlab::grading;
struct Patterns : Grading {
  std::vector<Case> cases(const Task&) const override { return {}; }
  Outline outline(const Spec& spec) const override {
    const std::vector<std::string> names{"levels", "tree", "recursion", "resident", "fixed_grid", "stride_argument",
        "lone_block", "read_back", "erratic", "quadratic", "threshold", "wrong", "tall_grid", "round_trip",
        "own_tables", "chosen_items"};
    const std::uint64_t place = std::ranges::find(names, spec.input) - names.begin();
    return {{{Role::input, 4 * spec.n}, {Role::output, 4}}, {spec.n, place}, {}, 4 * spec.n};
  }
  Instance make(const Spec& spec) const override {
    Instance made;
    std::ranges::fill(add_buffer<unsigned>(made, "in", Role::input, spec.n), 1);
    add_buffer<unsigned>(made, "answer", Role::output, 1);
    describe_by(outline(spec), made);
    return made;
  }
  Explanation explain(const Spec&, const Instance&, const Mismatch&) const override { return {}; }
};
const Grading* spanlab_grading() { static const Patterns patterns; return &patterns; }
)";

/// The course is staged in the cache, so that every test finds the same build there.
class Forecasts : public ::testing::Test {
 protected:
  static grading::Spec spec(const std::string& input, std::uint64_t n) { return {"pattern", input, "", n}; }

  Forecast at(const std::string& input, std::uint64_t n) const {
    return forecast(builder, submission, std::vector{spec(input, n)}, options).front();
  }

  build::EmulatedBuild program() const {
    return emulated::build_for_emulator(builder, submission, {}, build::DebugPtx::not_wanted);
  }

  result::TaskResult predicted_task() const {
    return scoring::score({{1, 0, 4}}, {.timings = predict_rows(builder, submission, {}, options), .attempted = true});
  }

  build::Builder builder = test_builder();
  course::Assignment assignment =
      course::load_assignment(builder.cache().stage({{"patterns/assignment.toml", manifest},
                                                     {"patterns/grading/driver.cuh", driver},
                                                     {"patterns/grading/grading.cpp", grading_source}}) /
                              "patterns");
  emulated::Submission submission{&assignment, assignment.tasks.data(), "launch.cuh",
                                  read_text(SPANLAB_SOURCE "/autograder/run/predicted/tests/patterns.cuh")};
  Options options{choose_profile("h100"), Effort::quick};
};

TEST_F(Forecasts, AgreeWithARealRunOfALargerRaggedSize) {
  constexpr std::uint64_t n = 2'100'037;
  const build::EmulatedBuild built = program();
  Prober prober(built, emulated::load_grading(builder, assignment), {}, 0);
  std::vector<grading::Spec> specs;
  for (const char* input :
       {"tree", "recursion", "resident", "fixed_grid", "stride_argument", "lone_block", "read_back"}) {
    specs.push_back(spec(input, n));
  }
  const std::vector<Forecast> forecasts = forecast(builder, submission, specs, options);
  for (std::size_t i = 0; i < specs.size(); ++i) {
    SCOPED_TRACE(specs[i].input);
    const Forecast& expected = forecasts[i];
    ASSERT_TRUE(expected.prediction) << expected.no_prediction;
    EXPECT_TRUE(expected.prediction->extrapolated);
    const runtime::Trace real = prober.count(specs[i], false).trace;
    const Counts counted = total_of(real);
    const Counts& extended = expected.prediction->counts;
    EXPECT_EQ(extended.launches, counted.launches);
    EXPECT_EQ(extended.threads, counted.threads);
    EXPECT_NEAR(extended.scratch_bytes, counted.scratch_bytes, 4);
    for (const auto field : {&Counts::instructions, &Counts::sectors, &Counts::global_reads, &Counts::global_atomics}) {
      EXPECT_NEAR(extended.*field, counted.*field, 0.05 * counted.*field);
    }
    model::Workload workload;
    for (const runtime::TracedStep& traced : real.steps) workload.steps.push_back(traced.step);
    EXPECT_NEAR(expected.prediction->machine_us / model::predict(workload, options.profile).machine_us, 1, 0.15);
  }
}

TEST_F(Forecasts, CountALaunchForEachLevelExactlyWithGigabytesOfScratch) {
  options.effort = Effort::thorough;
  const Forecast levels = at("levels", huge);
  ASSERT_TRUE(levels.prediction) << levels.no_prediction;
  const Counts& counts = levels.prediction->counts;
  EXPECT_EQ(counts.launches, 30);
  EXPECT_EQ(counts.scratch_bytes, 8 * huge);
  EXPECT_EQ(counts.global_writes, 30 * huge);
  EXPECT_NEAR(counts.global_reads, 60 * huge - (huge - 1), 1e-6 * counts.global_reads);
  EXPECT_EQ(at("levels", 1 << 26).prediction.value().counts.global_reads, (std::uint64_t{51} << 26) + 1);
  EXPECT_EQ(levels.prediction->growth.at("global_reads"), "n log n");
  EXPECT_EQ(levels.prediction->growth.at("instruction_span"), "log n");
  EXPECT_EQ(levels.prediction->growth.at("scratch_bytes"), "n");
  EXPECT_EQ(levels.prediction->growth.at("thread_writes"), "1");
  EXPECT_GT(levels.workload.steps.back().registers, 0);
}

TEST_F(Forecasts, GiveEachLevelOfATreeNoMoreSectorsThanItHasAccesses) {
  for (const model::Step& level : at("tree", huge).workload.steps) {
    if (level.kind != model::Step::Kind::launch) continue;
    EXPECT_NEAR(level.counts.global_writes, level.blocks * 256, 255);
    EXPECT_LE(level.counts.sectors, level.counts.global_reads + level.counts.global_writes) << level.blocks;
    EXPECT_LE(level.counts.cache_passes, level.counts.sectors) << level.blocks;
  }
}

TEST_F(Forecasts, KeepTheLevelsOfARecursionApart) {
  for (const Effort effort : {Effort::quick, Effort::thorough}) {
    options.effort = effort;
    const std::vector<model::Step> steps = at("recursion", 1 << 24).workload.steps;
    ASSERT_EQ(steps.size(), 4);
    EXPECT_EQ(steps[1].counts.global_reads, 1 << 24);
    EXPECT_EQ(steps[2].counts.global_reads, 1 << 16);
    EXPECT_EQ(steps[3].counts.global_reads, 1 << 8);
  }
}

TEST_F(Forecasts, CapAGridAtWhatTheProfilesGpuHolds) {
  options.profile.multiprocessors = 200;
  options.profile.threads_per_multiprocessor = 1536;
  const Forecast capped = at("resident", huge);
  ASSERT_TRUE(capped.prediction) << capped.no_prediction;
  EXPECT_EQ(capped.prediction->counts.blocks, 200 * 6);
  EXPECT_EQ(capped.prediction->counts.global_atomics, 200 * 1536);
  EXPECT_EQ(capped.prediction->counts.hottest_address, 200 * 1536);
  EXPECT_NEAR(capped.prediction->counts.global_reads, huge, 1000);
  EXPECT_EQ(capped.prediction->growth.at("instruction_span"), "n");
  EXPECT_EQ(capped.prediction->growth.at("hottest_address"), "1");
}

TEST_F(Forecasts, SeeTheLoopOfAFixedGridThatMostlyMergesAtSmallSizes) {
  const Forecast fixed = at("own_tables", huge);
  ASSERT_TRUE(fixed.prediction) << fixed.no_prediction;
  EXPECT_EQ(fixed.prediction->growth.at("instruction_span"), "n");
  EXPECT_NEAR(fixed.prediction->counts.thread_writes, 4096, 10);
  EXPECT_NEAR(fixed.prediction->counts.global_atomics, huge, 0.01 * huge);
}

TEST_F(Forecasts, GuessWithAWideRangeWhereThreadsGetMoreItemsThanInAnySizeThatRan) {
  const Forecast guessed = at("chosen_items", huge);
  ASSERT_TRUE(guessed.prediction) << guessed.no_prediction;
  EXPECT_TRUE(guessed.workload.counts_are_guessed);
  EXPECT_NEAR(guessed.prediction->counts.global_reads, huge, 0.01 * huge);
  EXPECT_FALSE(guessed.prediction->growth.contains("instruction_span"));
}

TEST_F(Forecasts, AreCountedWhereTheSizeCanRun) {
  for (const std::uint64_t n : {1, 5000}) {
    const Forecast small = at("quadratic", n);
    ASSERT_TRUE(small.prediction) << small.no_prediction;
    EXPECT_FALSE(small.prediction->extrapolated);
    EXPECT_EQ(small.prediction->counts.global_writes, n);
  }
}

TEST_F(Forecasts, AreRefusedWithTheReasonForOddCode) {
  EXPECT_THAT(at("quadratic", huge).no_prediction, AllOf(HasSubstr("look_at_all_before"), HasSubstr("n^2")));
  EXPECT_THAT(at("threshold", huge).no_prediction, HasSubstr("it launches `join`, which it did not at n = 2^"));
  EXPECT_THAT(at("erratic", huge).no_prediction, HasSubstr("results that it reads from the device"));
  EXPECT_THAT(at("wrong", huge).no_prediction, HasSubstr("at n = 2^15 it gives a wrong answer"));
  EXPECT_THAT(at("tall_grid", huge).no_prediction, HasSubstr("its grid has 1 x 4194304 x 1 blocks"));
}

TEST_F(Forecasts, TakeALongCopyAsOneStep) {
  constexpr std::uint64_t n = 1 << 20;
  const build::EmulatedBuild built = program();
  emulated::CaseRunner runner(submission, built, emulated::load_grading(builder, assignment));
  EXPECT_EQ(runner.count({"long", spec("round_trip", n)}).cost.value().counts.instruction_span, 3);

  using Kind = model::Step::Kind;
  std::vector<std::pair<Kind, std::uint64_t>> steps;
  for (const model::Step& step : at("round_trip", 16 * n).workload.steps) steps.emplace_back(step.kind, step.bytes);
  EXPECT_EQ(steps, (decltype(steps){
                       {Kind::fill, 4}, {Kind::host_copy, 64 * n}, {Kind::synchronise, 0}, {Kind::host_copy, 64 * n}}));
}

TEST_F(Forecasts, FillRowsAndChangeNoVerdict) {
  const result::TaskResult task = predicted_task();
  ASSERT_EQ(task.timings.size(), 4);
  for (const result::Timing& row : task.timings) {
    const bool is_odd = row.case_name == "quadratic/n=268435456";
    EXPECT_EQ(row.predicted_us.has_value(), !is_odd) << row.case_name;
    EXPECT_EQ(row.no_prediction.empty(), !is_odd);
    EXPECT_FALSE(row.measured_us);
  }
  EXPECT_EQ(task.status, result::Status::passed);
  EXPECT_EQ(task.max_score(), 1);
}

TEST(Profiles, FollowTheGpuAtHandUnlessOneIsNamed) {
  const build::Builder builder = test_builder();
  const std::string h200 = choose_profile("h200").gpu;
  EXPECT_EQ(choose_profile("", h200).name, "h200");
  EXPECT_EQ(choose_profile("h100", h200).name, "h100");
  EXPECT_EQ(choose_profile("", "NVIDIA Example 1").name, "h100");
  EXPECT_THROW(choose_profile("h1000"), InputError);

  const TempFolder folder;
  model::Profile calibrated = choose_profile("");
  calibrated.gpu = "NVIDIA Example 1";
  write_file(folder.path() / "example-1.toml", model::to_toml(calibrated));
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(folder.path());
  EXPECT_EQ(choose_profile("", calibrated.gpu).name, "example-1");
  std::filesystem::current_path(before);
}

}  // namespace
}  // namespace spanlab::predicted
