#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include <spanlab/grading/compare.hpp>
#include <spanlab/grading/matrices.hpp>

#include "run/emulated/cases.hpp"

namespace spanlab::emulated {
namespace {

using grading::Role;

class NoExplanations : public grading::Grading {
 public:
  std::vector<grading::Case> cases(const grading::Task&) const override { return {{"one"}}; }
  grading::Instance make(const grading::Spec&) const override { return {}; }
};

/// An input, and a 2 x 3 output that must hold 0, 100, 200 and so on.
struct Outputs : ::testing::Test {
  Outputs() {
    add_buffer<float>(instance, "a", Role::input, 1);
    expected = add_matrix<float>(instance, "c", Role::output, 2, 3);
    for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = 100.0F * static_cast<float>(i);
  }

  template <class T>
  [[nodiscard]] std::string verdict_with(std::size_t index, T value, std::size_t buffer = 1) const {
    std::vector<grading::Bytes> actual;
    std::ranges::transform(instance.buffers, std::back_inserter(actual), &grading::Buffer::bytes);
    std::memcpy(&actual[buffer][index * sizeof value], &value, sizeof value);
    const std::optional<result::Finding> wrong = compare_outputs(NoExplanations{}, spec, instance, actual);
    return wrong ? wrong->message : "right";
  }

  grading::Spec spec{.tolerance = {.relative = 1e-3, .absolute = 1e-2}};
  grading::Instance instance;
  std::span<float> expected;
};

TEST_F(Outputs, MayBeOffByTheAbsolutePlusTheRelativeTolerance) {
  EXPECT_EQ(verdict_with(0, -0.0078125F), "right");
  EXPECT_EQ(verdict_with(0, 0.015625F), "c[0][0] is 0.015625, but should be 0");
  EXPECT_EQ(verdict_with(5, 500.5F), "right");
  EXPECT_EQ(verdict_with(5, 499.25F), "c[1][2] is 499.25, but should be 500");
}

TEST_F(Outputs, AreComparedBitForBitWithoutATolerance) {
  spec.tolerance = {};
  EXPECT_EQ(verdict_with(0, 0.0F), "right");
  EXPECT_EQ(verdict_with(0, -0.0F), "c[0][0] is -0, but should be 0");
}

TEST_F(Outputs, AreNotCloseIfOnlyOneIsANumber) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  EXPECT_NE(verdict_with(1, std::nanf("")), "right");
  EXPECT_NE(verdict_with(1, infinity), "right");
  expected[1] = infinity;
  EXPECT_NE(verdict_with(1, 1e38F), "right");
  EXPECT_NE(verdict_with(1, -infinity), "right");
  expected[1] = std::nanf("");
  EXPECT_EQ(verdict_with(1, -std::nanf("7")), "right");
}

TEST_F(Outputs, OfIntegersHaveNoTolerance) {
  add_buffer<std::int16_t>(instance, "index", Role::output, 4)[3] = -30000;
  EXPECT_EQ(verdict_with(3, std::int16_t{-30001}, 2), "index[3] is -30001, but should be -30000");
}

TEST_F(Outputs, MayHoldAnythingInAnUnspecifiedEnd) {
  spec.tolerance = {};
  instance.buffers[1].unspecified_bytes = 2 * sizeof(float);
  EXPECT_FALSE(is_exact(spec, instance));
  EXPECT_EQ(verdict_with(4, 7.0F), "right");
  EXPECT_EQ(verdict_with(3, 7.0F), "c[1][0] is 7, but should be 300");
}

TEST_F(Outputs, OfAnUnknownTypeCannotHaveATolerance) {
  instance.buffers[1].element = grading::Buffer::Element::other;
  EXPECT_THROW((void)verdict_with(0, 1.0F), InputError);
}

TEST_F(Outputs, AreJudgedByTheGradingsOwnComparisonAlone) {
  instance.compare = [](const grading::Spec&, const grading::Instance&,
                        std::span<const grading::Bytes> actual) -> std::optional<grading::Mismatch> {
    if (grading::view<float>(actual[1])[0] < 0) return std::nullopt;
    return grading::Mismatch{.buffer = 1, .why = "c must start with a negative number"};
  };
  EXPECT_EQ(verdict_with(0, -7.0F), "right");
  EXPECT_EQ(verdict_with(0, 0.0F), "c must start with a negative number");
}

TEST(Cases, GetTheirTasksTolerance) {
  EXPECT_EQ(cases_of(NoExplanations{}, {.tolerance = {.relative = 0.5}}, 1).at(0).spec.tolerance.relative, 0.5);
}

TEST(Effort, FollowsTheElementsAndTheOperationsOfACase) {
  const grading::Spec spec{.n = 512};
  grading::Instance instance;
  EXPECT_EQ(effort_of(spec, instance), 512);
  add_matrix<float>(instance, "c", Role::output, 512, 512);
  EXPECT_EQ(effort_of(spec, instance), 512 * 512);
  instance.floor_operations = std::uint64_t{2} * 512 * 512 * 512;
  EXPECT_EQ(effort_of(spec, instance), 4 * 512 * 512);
}

}  // namespace
}  // namespace spanlab::emulated
