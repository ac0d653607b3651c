#include <gmock/gmock.h>

#include "../../../../benchmarks/similarity_set.hpp"
#include "classroom/similarity/matches.hpp"
#include "run/build/kit.hpp"
#include "support/files.hpp"

namespace spanlab::similarity {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

std::string shared_file(const std::string& path) { return read_file(build::find_kit().share() / path); }

class Matches : public testing::Test {
 protected:
  [[nodiscard]] std::vector<Source> honest(std::size_t count, const std::string& task = "blelloch") {
    const std::string choices = shared_file("solutions/similarity/" + task + ".choices");
    std::vector<Source> sources;
    while (sources.size() < count) sources.push_back({Author(random).write(choices)});
    return sources;
  }

  static auto of(auto... sources) { return Field(&Match::sources, ElementsAre(sources...)); }

  std::mt19937 random{5};  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  Disguiser disguiser{random};
  std::string skeleton = shared_file("assignments/scan/blelloch.cuh");
  std::string reference = shared_file("solutions/scan/blelloch.cuh");
};

TEST_F(Matches, NamesLayoutCommentsAndOrderHideNoCopy) {
  std::vector<Source> sources = honest(8);
  EXPECT_THAT(find_matches(sources, skeleton), IsEmpty());
  sources.push_back({disguiser.disguised(sources[2].text)});
  sources.push_back({reference, Origin::reference});
  sources.push_back({disguiser.reworked(reference)});
  EXPECT_THAT(find_matches(sources, skeleton), ElementsAre(of(2, 8), of(9, 10)));
}

TEST_F(Matches, ManyCopiesDoNotMakeTheirOriginalCommon) {
  std::vector<Source> sources = honest(3);
  for (int copy = 0; copy < 30; ++copy)
    sources.push_back({with_replaced(sources[0].text, {{"identity", "e" + std::to_string(copy)}})});
  EXPECT_THAT(find_matches(sources, skeleton), ElementsAre(Field(&Match::sources, testing::SizeIs(31))));
}

TEST_F(Matches, TheSkeletonAndEarlierTermsAloneAreNoMatch) {
  const std::vector<Source> sources{
      {skeleton}, {skeleton}, {""}, {""}, {reference, Origin::reference}, {reference, Origin::earlier_term}};
  EXPECT_THAT(find_matches(sources, skeleton), IsEmpty());
  EXPECT_THAT(find_matches(std::vector<Source>{{reference}, {reference}}, reference), IsEmpty());
}

TEST_F(Matches, AShortTaskConvergesUnlistedButNotWordForWord) {
  std::vector<Source> sources = honest(100, "scatter");
  sources.push_back(sources[0]);
  const std::vector<Match> matches = find_matches(sources, shared_file("assignments/logical_or/scatter.cuh"));
  EXPECT_THAT(matches, testing::Contains(Field(&Match::sources, testing::IsSupersetOf({0, 100}))));
  EXPECT_LT(matches.size(), 100 * 99 / 2 / 100);
}

TEST_F(Matches, AnyTextIsRead) {
  for (const char* text : {"/*", "\"", "'\\", "#", "}}}{", "1'", "namespace", "\xff\xfe::"})
    EXPECT_THAT(find_matches(std::vector<Source>{{text}, {text}}, ""), IsEmpty()) << text;
}

TEST_F(Matches, OnlyTheSharedLinesAreShaded) {
  const std::string shared = "void f(int* a, int n) {\n  for (int i = 0; i < n; ++i) a[i] += a[i - 1];\n}\n";
  EXPECT_THAT(shared_lines("// mine\nfloat g(float x) { return x * x / (x - x); }\n" + shared, shared, ""),
              ElementsAre(3, 4));
}

}  // namespace
}  // namespace spanlab::similarity
