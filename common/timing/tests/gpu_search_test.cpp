#include "timing/gpu_search.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

namespace spanlab::timing {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Outcome = GpuSearch::Outcome;

constexpr Toolkit cuda_13{.major_version = 13, .oldest_architecture = 75, .newest_architecture = 121};

class FindingTheGpu : public testing::Test {
 protected:
  void SetUp() override { unsetenv("CUDA_VISIBLE_DEVICES"); }
  void TearDown() override { std::filesystem::remove_all(bus_); }

  void plug_in(const char* vendor, const char* device_class) const {
    const auto slot = bus_ / (std::string(vendor) + device_class);
    std::filesystem::create_directories(slot);
    std::ofstream(slot / "vendor") << vendor << '\n';
    std::ofstream(slot / "class") << device_class << '\n';
  }

  [[nodiscard]] GpuSearch without_driver() const { return find_gpu(cuda_13, {"libno_such_driver.so", bus_}); }

  [[nodiscard]] GpuSearch with_driver(const char* description) const {
    setenv("MOCK_DRIVER", description, 1);
    return find_gpu(cuda_13, {SPANLAB_MOCK_DRIVER, bus_});
  }

 private:
  std::filesystem::path bus_ = testing::TempDir() + "spanlab-pci-" + std::to_string(getpid());
};

void expect_unusable(const GpuSearch& search, const testing::Matcher<std::string>& explanation) {
  EXPECT_EQ(search.outcome, Outcome::unusable);
  EXPECT_FALSE(search.gpu.has_value());
  EXPECT_THAT(search.explanation, explanation);
}

TEST_F(FindingTheGpu, DescribesAUsableCard) {
  const GpuSearch search = with_driver("0 13020 86");
  ASSERT_EQ(search.outcome, Outcome::usable) << search.explanation;
  EXPECT_EQ(search.gpu->name, "Mock GPU");
  EXPECT_EQ(search.gpu->architecture, 86U);
  EXPECT_EQ(search.gpu->driver, "13.2");
  EXPECT_EQ(search.gpu->memory_bytes, std::size_t{4} << 30);
  EXPECT_EQ(search.gpu->uuid, "abababababababababababababababab");
}

TEST_F(FindingTheGpu, OtherMakersCardsAndNvidiaBridgesAreNoGpu) {
  plug_in("0x8086", "0x030000");
  plug_in("0x10de", "0x060400");
  EXPECT_EQ(without_driver().outcome, Outcome::absent);
  EXPECT_EQ(with_driver("100 13000 0").outcome, Outcome::absent);
}

TEST_F(FindingTheGpu, ExplainsACardWithoutAWorkingDriver) {
  plug_in("0x10de", "0x030200");
  expect_unusable(without_driver(), HasSubstr("no driver"));
  expect_unusable(with_driver("100 13000 0"), HasSubstr("does not see it"));
}

TEST_F(FindingTheGpu, ACardHiddenOnPurposeIsAbsent) {
  plug_in("0x10de", "0x030200");
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  const GpuSearch search = with_driver("100 13000 0");
  EXPECT_EQ(search.outcome, Outcome::absent);
  EXPECT_THAT(search.explanation, HasSubstr("CUDA_VISIBLE_DEVICES"));
}

TEST_F(FindingTheGpu, ExplainsAnOldDriver) {
  expect_unusable(with_driver("0 12040 90"), AllOf(HasSubstr("CUDA 12.4"), HasSubstr("Update the driver")));
}

TEST_F(FindingTheGpu, BlamesAnOldCardBeforeItsOldDriver) {
  expect_unusable(with_driver("0 12040 61"), AllOf(HasSubstr("sm_61"), HasSubstr("sm_75")));
}

TEST_F(FindingTheGpu, ExplainsACardNewerThanTheToolkit) {
  expect_unusable(with_driver("0 14000 130"), HasSubstr("newer CUDA toolkit"));
}

TEST_F(FindingTheGpu, ExplainsADriverThatFails) {
  expect_unusable(with_driver("803 13000 90"), HasSubstr("Reboot"));
  expect_unusable(with_driver("34 13000 90"), HasSubstr("stub"));
  expect_unusable(with_driver("999 13000 90"), HasSubstr("CUDA_ERROR_UNKNOWN"));
}

}  // namespace
}  // namespace spanlab::timing
