#include "timing/statistics.hpp"

#include <gtest/gtest.h>

#include <utility>
#include <vector>

#include "timing/digest.hpp"

namespace spanlab::timing {
namespace {

using namespace std::chrono_literals;

TEST(Summary, IsNotMovedByAnOutlier) {
  const Summary summary = summarise(std::vector{102.0, 5000.0, 98.0, 100.0, 96.0});
  EXPECT_DOUBLE_EQ(summary.median_us, 100);
  EXPECT_DOUBLE_EQ(summary.spread, 0.04);
  EXPECT_EQ(summary.samples, 5U);
}

TEST(Summary, TakesTheMiddleOfAnEvenCount) { EXPECT_DOUBLE_EQ(summarise(std::vector{4.0, 1.0}).median_us, 2.5); }

TEST(Summary, OfNothingIsZero) { EXPECT_EQ(summarise({}).samples, 0U); }

TEST(StopRule, StopsEarlyOnlyWhenQuiet) {
  const StopRule rule;
  std::vector<double> samples(rule.fewest_when_quiet, 100.0);
  EXPECT_TRUE(rule.is_met(samples, 1ms));
  for (std::size_t i = 0; i < samples.size(); i += 2) samples[i] = 110;
  EXPECT_FALSE(rule.is_met(samples, 1ms));
  EXPECT_TRUE(rule.is_met(samples, 1s));
}

TEST(StopRule, TakesThreeSamplesOfASlowCall) {
  EXPECT_FALSE(StopRule{}.is_met(std::vector{1e6, 1e6}, 2s));
  EXPECT_TRUE(StopRule{}.is_met(std::vector{1e6, 1e6, 1e6}, 3s));
}

TEST(Digest, NoticesEveryChangedByteAndSwappedWords) {
  std::vector<std::byte> bytes(21);
  bytes[0] = std::byte{1};
  const std::uint64_t original = digest(bytes);
  for (std::byte& byte : bytes) {
    byte ^= std::byte{0x80};
    EXPECT_NE(digest(bytes), original);
    byte ^= std::byte{0x80};
  }
  std::swap(bytes[0], bytes[8]);
  EXPECT_NE(digest(bytes), original);
}

}  // namespace
}  // namespace spanlab::timing
