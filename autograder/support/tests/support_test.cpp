#include <gtest/gtest.h>

#include "support/case_name.hpp"
#include "support/csv_line.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"

namespace spanlab {
namespace {

TEST(Printable, KeepsTextAndReplacesWhatCouldSteerATerminal) {
  EXPECT_EQ(printable("Nguyễn\t漢\n"), "Nguyễn\t漢\n");
  EXPECT_EQ(printable("a\x1b[2J\xc2\x9b\r\xff\xed\xa0\x80z"), "a?[2J??????z");
  EXPECT_EQ(csv_line({"a\x1b\xff", "b"}), "a??,b\n");
}

TEST(CaseName, IsSplitAroundItsSizeAndJoinedAgain) {
  EXPECT_EQ(CaseName::parse("uniform/add/n=64/m=8").series(), "uniform/add/m=8");
  for (const char* name : {"n=3", "flat", "flat/n=many", "uniform/add/n=64/m=8"})
    EXPECT_EQ(CaseName::parse(name).text(), name);
}

TEST(TempFolder, IsRemovedAsAbandonedOnlyOnceItsLockIsGone) {
  const TempFolder parent;
  const TempFolder in_use(parent.path());
  const std::filesystem::path abandoned = in_use.path().string() + "x";
  write_file(abandoned / "file", "");
  write_file(parent.path() / "spanlab-mine/file", "");
  remove_abandoned_folders(parent.path());
  EXPECT_FALSE(exists(abandoned));
  EXPECT_TRUE(exists(in_use.path()) && exists(parent.path() / "spanlab-mine"));
}

}  // namespace
}  // namespace spanlab
