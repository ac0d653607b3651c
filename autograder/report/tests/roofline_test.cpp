#include "report/roofline.hpp"

#include <gmock/gmock.h>

#include "report/csv.hpp"
#include "report/page.hpp"
#include "result/json.hpp"
#include "testing/samples.hpp"

namespace spanlab::report {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

/// A product of 10^9 flops, on a GPU that does them in 100 us, and moves 1, 2 or 10 MB in each.
result::Result product(std::uint64_t requested_bytes, double us) {
  constexpr std::uint64_t flops = 1'000'000'000;
  result::Timing row{.case_name = "flat/m=10/k=500/n=100000", .n = 100'000, .predicted_us = us};
  row.prediction = {.machine_us = us,
                    .binds = "shared memory",
                    .counts = {.traffic = 1'000'000,
                               .sectors = requested_bytes / 32,
                               .flops = flops,
                               .footprint_read = 1'000'000,
                               .cache_passes = requested_bytes / 128},
                    .floor_operations = flops};
  return {
      .profile_gpu = "Model GPU",
      .tasks = {{.id = "tiles/product", .status = result::Status::passed, .timings = {row}, .dimensions = {"m", "k"}}},
      .roofs = result::Roofs{10'000, 1000, 2000, 10'000}};
}

std::string sentences_on(const result::Result& result) {
  return roofline_sentences(*result.roofs, roofline_kernels(result).at(0));
}

TEST(Roofline, SaysWhichRoofBindsOrThatNoneDoes) {
  EXPECT_THAT(sentences_on(product(32'000'000, 125)), AllOf(HasSubstr("31.2 flops a byte, at a predicted 8 TFLOP/s"),
                                                            HasSubstr("The roof of arithmetic binds: it reaches 80%")));
  EXPECT_THAT(sentences_on(product(128'000'000, 1000)), AllOf(HasSubstr("No roof binds"), HasSubstr("shared memory")));
  EXPECT_THAT(sentences_on(product(4'000'000'000, 500)),
              AllOf(HasSubstr("The roof of L1 binds"), HasSubstr("above the roof of memory")));
}

TEST(Roofline, TellsAMeasuredPointFromAPredictedOne) {
  result::Result result = product(32'000'000, 125);
  EXPECT_THAT(render_html(result::from_json(to_json(result)), {}),
              AllOf(HasSubstr("The roofline"), Not(HasSubstr("a measured"))));
  result.tasks[0].timings[0].measured_us = 200;
  const Plot plot = roofline_plot(*result.roofs, roofline_kernels(result));
  const Series& measured = plot.series.back();
  EXPECT_EQ(measured.label, "product, measured");
  EXPECT_DOUBLE_EQ(measured.points.at(0).x, 31.25);
  EXPECT_DOUBLE_EQ(measured.points.at(0).y, 5000);
  EXPECT_NE(measured.look, plot.series.rbegin()[1].look);
}

TEST(Roofline, IsLeftOutWhereTheProblemHasNoArithmetic) {
  result::Result result = samples::predicted_result();
  result.roofs.emplace();
  EXPECT_THAT(render_html(result, {}), Not(HasSubstr("roofline")));
}

TEST(Csv, EndsWithFlopsAndDimensionsWhereThereAreAny) {
  EXPECT_THAT(render_csv(product(32, 1)), AllOf(HasSubstr(",format,flops,m,k"), HasSubstr(",1,1000000000,10,500")));
  EXPECT_THAT(render_csv(samples::predicted_result()), Not(HasSubstr("flops")));
}

}  // namespace
}  // namespace spanlab::report
