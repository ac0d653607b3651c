/// @file
/// Tests forecasts of products.cuh, whose cost grows like n^3, against its real counts.
#include <gmock/gmock.h>

#include "model/predict.hpp"
#include "run/predicted/extension.hpp"
#include "run/predicted/growth.hpp"
#include "run/predicted/predictions.hpp"
#include "run/predicted/prober.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"

namespace spanlab::predicted {
namespace {

using observers::Counts;

constexpr const char* products_manifest = R"(format = 1
title = "Products"
dimensions = ["m", "k"]
[[task]]
name = "launch"
title = "Launch"
problem = "product"
level = "core"
hours = 1
points = { correct = 1, contract = 0 }
)";

constexpr const char* products_driver = R"(#include <spanlab/driver.cuh>
namespace spanlab::driver {
template <class Task, class>
void product(const Call& call) {
  Task::on_host(call.buffer<const float>(0), call.buffer<const float>(1), call.buffer<float>(2), int(call.scalars[0]),
                int(call.scalars[1]), int(call.scalars[2]), int(call.scalars[3]));
}
}
)";

/// It has no outline(), and makes no large instance.
constexpr const char* products_grading = R"(#include <algorithm>
#include <stdexcept>
#include <spanlab/grading/values.hpp>
using namespace spanlab::grading;
struct Products : Grading {
  std::vector<Case> cases(const Task&) const override { return {}; }
  Instance make(const Spec& spec) const override {
    const std::vector<std::string> ways{"tiles", "flat", "fixed_grid", "rows", "skipping"};
    const std::uint64_t way = std::ranges::find(ways, spec.input) - ways.begin();
    const std::uint64_t m = spec.dimension("m"), n = spec.n, k = spec.dimension("k");
    if (m * n * k > 1 << 24) throw std::logic_error("a large instance was made");
    Instance made{.scalars = {m, n, k, way}, .floor_operations = 2 * m * n * k};
    add_buffer<float>(made, "a", Role::input, m * k);
    add_buffer<float>(made, "b", Role::input, k * n);
    add_buffer<float>(made, "c", Role::output, m * n);
    return made;
  }
};
const Grading* spanlab_grading() { static const Products products; return &products; }
)";

class BlockForecasts : public ::testing::Test {
 protected:
  static grading::Spec spec(const std::string& input, std::uint64_t n, grading::Numbers sides = {}) {
    return {.problem = "product", .input = input, .n = n, .parameters = std::move(sides), .dimensions = {"m", "k"}};
  }

  Forecast at(const grading::Spec& wanted) const {
    return forecast(builder, submission, {&wanted, 1}, options).front();
  }

  build::Builder builder{
      build::find_kit(), build::find_toolchain(),
      build::Cache(environment_variable("SPANLAB_CACHE").value_or(build::find_kit().prefix / "test-cache"))};
  course::Assignment assignment =
      course::load_assignment(builder.cache().stage({{"products/assignment.toml", products_manifest},
                                                     {"products/grading/driver.cuh", products_driver},
                                                     {"products/grading/grading.cpp", products_grading}}) /
                              "products");
  emulated::Submission submission{&assignment, assignment.tasks.data(), "launch.cuh",
                                  read_text(SPANLAB_SOURCE "/autograder/run/predicted/tests/products.cuh")};
  Options options{choose_profile("h100"), Effort::quick};
};

TEST_F(BlockForecasts, AgreeWithAWholeRunOfARaggedShape) {
  const build::EmulatedBuild built = emulated::build_for_emulator(builder, submission, {}, build::DebugPtx::not_wanted);
  Prober prober(built, emulated::load_grading(builder, assignment), {}, 0);
  for (const char* input : {"tiles", "flat", "fixed_grid", "rows"}) {
    SCOPED_TRACE(input);
    const grading::Spec shape = spec(input, 333, {{"m", 150}, {"k", 77}});
    const Forecast expected = at(shape);
    ASSERT_TRUE(expected.prediction) << expected.no_prediction;
    EXPECT_TRUE(expected.prediction->extrapolated && expected.prediction->from_blocks);
    const runtime::Trace real = prober.count(shape, false).trace;
    const Counts counted = total_of(real);
    EXPECT_EQ(counted.flops, 2 * 333 * 150 * 77);
    EXPECT_EQ(expected.prediction->counts.threads, counted.threads);
    for (const auto field : {&Counts::flops, &Counts::warp_instructions, &Counts::sectors, &Counts::instruction_span}) {
      EXPECT_NEAR(expected.prediction->counts.*field, counted.*field, 0.1 * counted.*field);
    }
    model::Workload workload;
    for (const runtime::TracedStep& traced : real.steps) workload.steps.push_back(traced.step);
    EXPECT_NEAR(expected.prediction->machine_us / model::predict(workload, options.profile).machine_us, 1, 0.2);
  }
}

TEST_F(BlockForecasts, NameTheirGrowthEvenWhereOneBlockIsTooSlowToRun) {
  for (const auto& [input, span] : {std::pair{"tiles", "n"}, {"fixed_grid", "n^3"}}) {
    const Forecast large = at(spec(input, 2048));
    ASSERT_TRUE(large.prediction) << large.no_prediction;
    EXPECT_EQ(large.prediction->counts.flops, std::uint64_t{1} << 34) << input;
    EXPECT_EQ(large.prediction->counts.footprint_read, 8 * 2048 * 2048) << input;
    EXPECT_EQ(large.prediction->growth.at("flops"), "n^3");
    EXPECT_EQ(large.prediction->growth.at("global_writes"), "n^2");
    EXPECT_EQ(large.prediction->growth.at("instruction_span"), span);
    EXPECT_EQ(large.prediction->growth.at("launches"), "1");
  }
}

TEST_F(BlockForecasts, AreRefusedIfBlocksDependOnTheDataOrNoGpuHoldsIt) {
  EXPECT_THAT(at(spec("skipping", 1024)).no_prediction, ::testing::HasSubstr("depends on the data"));
  EXPECT_THAT(at(spec("tiles", 1 << 30)).no_prediction, ::testing::HasSubstr("no GPU"));
}

TEST(Powers, AreNamedWhateverTheFixedPart) {
  EXPECT_EQ(name_of_power({50, 50, 50}), "1");
  EXPECT_EQ(name_of_power({100, 110, 120}), "log n");
  EXPECT_EQ(name_of_power({1100, 1200, 1400}), "n");
  EXPECT_EQ(name_of_power({110, 410, 1610}), "n^2");
  EXPECT_EQ(name_of_power({10, 72, 544}), "n^3");
}

}  // namespace
}  // namespace spanlab::predicted
