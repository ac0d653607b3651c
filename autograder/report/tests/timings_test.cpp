#include "report/timings.hpp"

#include <gmock/gmock.h>

namespace spanlab::report {
namespace {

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

TEST(Timings, APredictionHasAColumnOfItsOwnAndNoTimeHasNoTable) {
  result::Timing row{.case_name = "even/n=8", .n = 8};
  EXPECT_EQ(render_timings({&row, 1}, {}), "");
  row.predicted_us = 3;
  EXPECT_EQ(render_timings({&row, 1}, {}),
            "  input  n  predicted us  measured us  spread\n"
            "  even   8           3.0            -       -\n");
}

}  // namespace
}  // namespace spanlab::report
