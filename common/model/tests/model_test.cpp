#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <regex>

#include "model/predict.hpp"
#include "model/terms.hpp"

namespace spanlab::model {
namespace {

namespace fs = std::filesystem;
using observers::Counts;
using testing::HasSubstr;

constexpr std::uint64_t mebibyte = 1 << 20;

const Profile& h100() {
  static const Profile profile = find_profile("h100", SPANLAB_PROFILES);
  return profile;
}

Step launch(std::uint64_t blocks, const Counts& counts = {}) {
  return {.blocks = blocks, .block_threads = 256, .counts = counts};
}

Prediction predicted(std::vector<Step> steps) { return predict({std::move(steps)}, h100()); }

TEST(Machine, NamesTheTermThatBinds) {
  constexpr std::uint64_t many = 1 << 24;
  const std::pair<std::string_view, Step> kernels[] = {
      {"memory traffic", launch(1000, {.footprint_read = 1000 * mebibyte})},
      {"memory latency", launch(64, {.path_memory_trips = 64'000, .longest_memory_trips = 1001})},
      {"instruction issue", launch(1000, {.machine_steps = many})},
      {"shared memory", launch(1000, {.bank_conflicts = many, .shared_passes = many})},
      {"starting blocks", launch(many)},
      {"hottest address", launch(1000, {.hot_atomic_turns = many})},
      {"critical path", launch(64, {.path_memory_trips = 2000, .longest_memory_trips = 1000})},
      {"launches", launch(1)},
  };
  ASSERT_EQ(std::size(kernels), term_names().size());
  for (const auto& [term, kernel] : kernels) {
    const Prediction prediction = predicted({kernel});
    EXPECT_EQ(prediction.binds, term);
    EXPECT_FALSE(prediction.advice.empty()) << term;
  }
}

TEST(Machine, BlamesDivisionsThatMakeMostOfTheInstructions) {
  constexpr std::uint64_t many = 1 << 24;
  EXPECT_THAT(predicted({launch(1000, {.divisions = many, .machine_steps = 20 * many})}).advice, HasSubstr("division"));
}

TEST(Machine, LetsOnlyDenseArithmeticHideItsWaits) {
  const auto us_with = [](std::uint64_t flops) {
    const Counts counts{.instructions = 1000, .flops = flops, .longest_steps = 100'000, .longest_l2_trips = 100};
    return predicted({launch(1, counts)}).machine_us - h100().first_launch_us;
  };
  EXPECT_NEAR(us_with(0), 100 * h100().instruction_latency_ns + h100().l2_latency_ns / 10, 1e-6);
  EXPECT_EQ(us_with(1000), us_with(0));
  EXPECT_NEAR(us_with(1600), 400 * h100().issue_ns, 1e-6);
}

TEST(Machine, TakesALoneTermAsItIsPlusTheLaunch) {
  const Prediction prediction = predicted({launch(132, {.machine_steps = 132'000'000})});
  EXPECT_NEAR(prediction.machine_us, 1000 * h100().issue_ns + h100().first_launch_us, 1e-6);
}

TEST(Machine, AddsNearlyEqualTermsInPart) {
  const auto with_shuffles_for = [](double us) {
    const auto count = [](double time_us, double ns) { return static_cast<std::uint64_t>(132'000 * time_us / ns); };
    const Counts counts{.shuffles = count(us, h100().shuffle_ns), .machine_steps = count(1000, h100().issue_ns)};
    return predicted({launch(132, counts)}).machine_us - h100().first_launch_us;
  };
  EXPECT_NEAR(with_shuffles_for(1000), 1260, 1);
  EXPECT_NEAR(with_shuffles_for(100), 1000, 1);
}

TEST(Machine, PutsAChainOfBlocksOnTheCriticalPath) {
  const Prediction chain = predicted({launch(10'000, {.longest_fences = 10'000, .longest_hand_overs = 10'000})});
  EXPECT_EQ(chain.binds, "critical path");
  EXPECT_THAT(chain.advice, HasSubstr("waits for the one before it"));
  EXPECT_NEAR(chain.machine_us / (10 * (h100().fence_ns + h100().hand_over_ns)), 1, 0.01);
}

TEST(Machine, FindsALookBackFasterTheMoreFlagsItReadsAtOnce) {
  const auto latency_with = [](std::uint64_t flags) {
    return predicted({launch(100'000, {.look_backs = 100'000, .look_back_flags = flags})}).terms.at(1).us;
  };
  EXPECT_NEAR(latency_with(1) / latency_with(16), 4, 0.1);
}

TEST(Machine, GivesAWiderRangeWhereItIsWeak) {
  const auto width = [](const Workload& workload) {
    const Prediction prediction = predict(workload, h100());
    EXPECT_LT(prediction.low_us, prediction.machine_us);
    EXPECT_GT(prediction.high_us, prediction.machine_us);
    return prediction.high_us / prediction.low_us;
  };
  const double of_starting = width({{launch(1 << 24)}});
  EXPECT_LT(of_starting, 1.5);
  EXPECT_GT(width({{launch(1000, {.hot_swaps = 4096, .swaps = 4096})}}), 3);
  EXPECT_GT(width({{launch(1 << 24)}, true}), 2 * of_starting);
}

TEST(Machine, FindsInL2OnlyWhatFitsAndWasTouchedBefore) {
  const auto second_pass = [](std::uint64_t bytes) {
    const Step pass = launch(1000, {.footprint_read = bytes});
    return predicted({pass, pass}).terms.front().us / predicted({pass}).terms.front().us - 1;
  };
  EXPECT_NEAR(second_pass(16 * mebibyte), 0, 1e-9);
  EXPECT_NEAR(second_pass(256 * mebibyte), 1, 1e-9);
}

TEST(Machine, LosesOccupancyToRegistersAndSharedMemory) {
  EXPECT_EQ(resident_blocks({.block_threads = 256, .registers = 32}, h100()), 8);
  EXPECT_EQ(resident_blocks({.block_threads = 256, .registers = 33}, h100()), 6);
  EXPECT_EQ(resident_blocks({.block_threads = 32, .shared_bytes = 32'768}, h100()), 6);
  EXPECT_EQ(resident_blocks({.block_threads = 32}, h100()), 32);
}

TEST(Machine, OverlapsStreamsButNotTheirTraffic) {
  const auto on_two_streams = [](Step step) {
    const double alone = predicted({step}).machine_us;
    Step other = step;
    step.stream = 1;
    other.stream = 2;
    return predicted({step, other}).machine_us / alone;
  };
  EXPECT_NEAR(on_two_streams(launch(1, {.longest_memory_trips = 10'000})), 1, 0.01);
  EXPECT_NEAR(on_two_streams(launch(1000, {.footprint_read = 1000 * mebibyte})), 2, 0.02);
}

TEST(Machine, CountsTheHostOnceItWaits) {
  const Step wait{.kind = Step::Kind::synchronise};
  const double once = predicted({launch(1), wait}).machine_us;
  EXPECT_NEAR(predicted({launch(1), wait, launch(1), wait}).machine_us - once, h100().synchronise_us, 0.01);
}

TEST(Brent, DiffersFromQueuedSpanOnlyByTheQueue) {
  const Prediction prediction = predicted({launch(1, {.instruction_span = 1000, .queued_span = 5000})});
  EXPECT_DOUBLE_EQ(prediction.brent_us, h100().clock_ns);
  EXPECT_DOUBLE_EQ(prediction.queued_us, 5 * h100().clock_ns);
}

TEST(Profiles, ThatShipAreAsCalibrateWritesThem) {
  EXPECT_THAT(profile_names(SPANLAB_PROFILES), testing::ElementsAre("h100", "h200"));
  for (const std::string& name : profile_names(SPANLAB_PROFILES)) {
    std::ifstream file(fs::path(SPANLAB_PROFILES) / (name + ".toml"));
    EXPECT_EQ(to_toml(find_profile(name, SPANLAB_PROFILES)), std::string(std::istreambuf_iterator<char>(file), {}));
  }
}

TEST(Profiles, AreFoundByNamePathOrGpu) {
  EXPECT_EQ(find_profile("H200", SPANLAB_PROFILES).name, "h200");
  EXPECT_EQ(find_profile(SPANLAB_PROFILES "/h200.toml", "/nowhere").name, "h200");
  EXPECT_EQ(profile_of_gpu("NVIDIA H200", SPANLAB_PROFILES)->name, "h200");
  EXPECT_FALSE(profile_of_gpu("NVIDIA T4", SPANLAB_PROFILES));
  EXPECT_THAT([] { find_profile("a100", SPANLAB_PROFILES); },
              testing::ThrowsMessage<ProfileError>(HasSubstr("h100, h200")));
}

/// What loading says of the H100's profile once one piece of its text is replaced.
std::string complaint_after(std::string_view old, std::string_view replacement) {
  std::string text = to_toml(h100());
  text.replace(text.find(old), old.size(), replacement);
  const fs::path file = fs::path(testing::TempDir()) / ("edited-" + std::to_string(getpid()) + ".toml");
  std::ofstream(file) << text;
  std::string complaint;
  try {
    load_profile(file);
  } catch (const ProfileError& error) {
    complaint = error.what();
  }
  fs::remove(file);
  return complaint;
}

TEST(Profiles, OfFormat1GetEstimatesForTheConstantsThatTheyLack) {
  const std::string text =
      std::regex_replace(std::regex_replace(to_toml(h100()), std::regex("format = 2"), "format = 1"),
                         std::regex("\n(fence|hand_over|logic|hot_swap)_ns.*|\nstream_us.*"), "");
  const fs::path file = fs::path(testing::TempDir()) / ("format-1-" + std::to_string(getpid()) + ".toml");
  std::ofstream(file) << text;
  const Profile old = load_profile(file);
  fs::remove(file);
  for (const Constant& constant : constants()) {
    EXPECT_NEAR(old.*constant.field / h100().*constant.field, 1, 0.5) << constant.name;
  }
}

TEST(Profiles, ThatAreMalformedAreRefusedWithTheirLine) {
  EXPECT_THAT(complaint_after("format = 2", "format = 3"), HasSubstr(":2: this spanlab reads profiles of"));
  EXPECT_THAT(complaint_after("= 132", "= 0"), HasSubstr(":6: `multiprocessors` must be a number"));
  EXPECT_THAT(complaint_after("= 132", "= nan"), HasSubstr(":6: `multiprocessors` must be a number"));
  EXPECT_THAT(complaint_after("= 132", "= \"many\""), HasSubstr(":6: `multiprocessors` must be a number"));
  EXPECT_THAT(complaint_after("= 132", "= 1,32"), HasSubstr(":6: "));
  EXPECT_THAT(complaint_after("multiprocessors", "sms"), HasSubstr(":6: [size] has no `sms`"));
  EXPECT_THAT(complaint_after("multiprocessors = 132", ""), HasSubstr("`multiprocessors` in [size] is missing"));
  EXPECT_EQ(complaint_after("# Measured", "\xef\xbb\xbf\r\n# Measured"), "");
}

}  // namespace
}  // namespace spanlab::model
