#include "report/timings.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "report/cases.hpp"
#include "report/csv.hpp"
#include "report/terminal.hpp"
#include "testing/samples.hpp"

namespace spanlab::report {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string columns_of(const result::Result& result, Detail detail = Detail::every_size) {
  return render_columns(result, result.tasks.at(0), detail, {});
}

TEST(Timings, StandBesideTheFloorAndEachPeerWithNotesAsFootnotes) {
  const result::Timing rows[] = {
      {.case_name = "even/n=4096",
       .n = 4096,
       .measured_us = 8,
       .spread = 0.025,
       .floor_us = 4,
       .peers = {{"cub", 10}},
       .held = true},
      {.case_name = "giant/n=1000", .n = 1000, .measured_us = 2000, .floor_us = 4, .held = true, .note = "capped"}};
  EXPECT_EQ(render_timings(rows, {}),
            "  input      n  measured us  spread  floor  of floor   cub  speed-up\n"
            "  even    2^12          8.0    2.5%    4.0     50.0%  10.0     1.25x\n"
            "  giant  1,000        2,000       -    4.0      0.2%     -         -  [1]\n"
            "  [1] capped\n");
}

TEST(Timings, APredictionIsNoMeasurement) {
  EXPECT_EQ(render_timings(samples::predicted_result().tasks[0].timings, {}), "");
}

TEST(FourColumns, LabelEveryTimeWithItsKindAndItsGpu) {
  result::Result result = samples::predicted_result();
  result.tasks[0].timings.resize(2);
  EXPECT_EQ(columns_of(result),
            "sums/tree: promised, counted, predicted, measured\n"
            "       | promised | counted      | predicted us                           | recorded us\n"
            "     n |     work |   work  span | Brent  queued  machine  binds          | reference  floor     cub\n"
            "  even\n"
            "  2^12 | <=16,384 |  8,192    40 | <0.01   <0.01      4.0  memory traffic |       2.0    1.0     8.0\n"
            "  2^24 |  <=67.1M | ~33.6M   ~40 | ~16.0   ~32.0  ~16,384  memory traffic |     8,192  4,096  32,768\n"
            "  promised   work <= 4 * n\n"
            "  ~          extrapolated from smaller sizes: work grows as n, span as log n, traffic as n\n"
            "  predicted  from this code's counts, for the Model GPU\n"
            "  recorded   the kit's reference, not this code, on the Old GPU\n"
            "  binds      memory traffic: Move fewer bytes.\n\n");
}

TEST(FourColumns, ShowTheRangeOfAPredictionToTwoDigits) {
  result::Result result = samples::predicted_result();
  result.tasks[0].timings[1].prediction->low_us = 11'469;
  result.tasks[0].timings[1].prediction->high_us = 22'938;
  EXPECT_THAT(columns_of(result), AllOf(HasSubstr("~16,384  11,000-23,000"), HasSubstr("Nine measured")));
}

TEST(FourColumns, ShowAMeasuredTimeInPlaceOfTheRecordedOne) {
  result::Result result = samples::predicted_result();
  result.gpu = "Desk GPU";
  result.tasks[0].timings[0].measured_us = 123.4;
  EXPECT_THAT(columns_of(result), AllOf(HasSubstr("measured us"), HasSubstr("123.4"),
                                        HasSubstr("this code, on the Desk GPU"), Not(HasSubstr("Old GPU"))));
}

TEST(FourColumns, GiveTheReasonForNoPrediction) {
  result::Result result;
  result.tasks = {{.timings = {{.case_name = "even/n=8", .n = 8}}}};
  EXPECT_EQ(columns_of(result), "");
  result.tasks[0].timings[0].no_prediction = "its work fits no growth";
  EXPECT_THAT(columns_of(result), HasSubstr("  no prediction  its work fits no growth\n"));
}

TEST(FourColumns, FitInAHundredColumnsHoweverMuchThereIs) {
  result::Result result = samples::predicted_result();
  for (result::Timing& row : result.tasks[0].timings) {
    row.prediction->brent_us = row.prediction->queued_us = row.prediction->machine_us = 987'654;
    row.prediction->binds = "instruction issue";
    row.prediction->advice = fmt::format("{0} {0} {0}", "Advice that runs on and on, well past the screen's edge.");
    row.clauses.push_back({"global_writes + global_atomics <= 256 * blocks + n / 4", 99'999, 99'999});
    row.reference->peers.push_back({"a_peer_with_a_long_name", 1e9});
  }
  for (const std::string& line : split(columns_of(result), '\n')) EXPECT_LE(line.size(), 100) << line;
}

TEST(FourColumns, NameALongClauseInSeveralLines) {
  result::Result result = samples::predicted_result();
  for (result::Timing& row : result.tasks[0].timings) row.clauses = {{"useful_input_bytes / (n * 4) <= 3", 3, 2}};
  const std::vector<std::string> lines = split(columns_of(result), '\n');
  EXPECT_THAT(lines.at(2), HasSubstr(" useful_ |"));
  EXPECT_THAT(lines.at(5), HasSubstr("n |    ratio |"));
  EXPECT_THAT(columns_of(result), Not(HasSubstr("(a)")));
}

TEST(FourColumns, CanBeCutToTheLargestSize) {
  EXPECT_THAT(columns_of(samples::predicted_result(), Detail::largest_size),
              AllOf(HasSubstr("n = 2^24\n  even  | "), Not(HasSubstr("2^12"))));
}

TEST(Numbers, StayShortAtEveryMagnitude) {
  EXPECT_EQ(compact(99'999), "99,999");
  EXPECT_EQ(compact(999'700), "1M");
  EXPECT_EQ(compact(0x1p30), "1.07G");
  EXPECT_EQ(time_text(0.004), "<0.01");
  EXPECT_EQ(time_text(HUGE_VAL), "inf");
}

TEST(Summary, ListsAnswersAndExplainsWrongOnes) {
  const result::Result result{
      .answers = {{"s/span", "What is the span?", "7", result::Status::failed, 1, "Count again."},
                  {"s/wins", "Which wins?", "tree", result::Status::passed, 2}}};
  EXPECT_THAT(render_summary(result, {}),
              AllOf(HasSubstr("s/span: wrong\n  What is the span?\n  You answered: 7\n  Count again.\n"),
                    ::testing::ContainsRegex("s/wins +right +2/2\ntotal +2/3\n")));
}

std::map<std::string, std::string> csv_row(const result::Result& result, std::size_t index) {
  const std::vector<std::string> lines = split(render_csv(result), '\n');
  const std::vector<std::string> headings = split(lines.at(0), ',');
  const std::vector<std::string> cells = split(lines.at(index + 1), ',');
  EXPECT_EQ(cells.size(), headings.size());
  std::map<std::string, std::string> row;
  for (std::size_t i = 0; i < std::min(cells.size(), headings.size()); ++i) row[headings[i]] = cells[i];
  return row;
}

TEST(Csv, KeepsPredictedMeasuredAndRecordedTimesApart) {
  using ::testing::Pair;
  EXPECT_THAT(csv_row(samples::predicted_result(), 1),
              ::testing::IsSupersetOf(
                  {Pair("n", "16777216"), Pair("predicted_gpu", "Model GPU"), Pair("predicted_brent_us", "16"),
                   Pair("predicted_queued_us", "32"), Pair("predicted_us", "16384"), Pair("measured_us", ""),
                   Pair("recorded_gpu", "Old GPU"), Pair("recorded_us", "8192"), Pair("recorded_cub_us", "32768"),
                   Pair("counts", "extrapolated"), Pair("work", "33554432"), Pair("barriers", "0")}));
}

TEST(Csv, HasARowForACaseThatWasOnlyCountedAndForATaskWithNoCase) {
  const result::Result result{
      .tasks = {{.id = "s/a", .costs = {{.case_name = "x/n=4", .n = 4, .counts = {.work = 3}}}}, {.id = "=s/b"}}};
  EXPECT_EQ(csv_row(result, 0).at("work"), "3");
  EXPECT_EQ(csv_row(result, 0).at("counts"), "counted");
  EXPECT_EQ(csv_row(result, 1).at("status"), "not_attempted");
  EXPECT_THAT(csv_row(result, 1).at("task"), Not(::testing::StartsWith("=")));
}

}  // namespace
}  // namespace spanlab::report
