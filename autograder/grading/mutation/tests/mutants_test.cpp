#include "grading/mutation/mutants.hpp"

#include <gmock/gmock.h>

namespace spanlab::mutation {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::vector<std::string> new_lines(const std::string& source, Change change) {
  std::vector<std::string> lines;
  for (const Mutant& mutant : mutants_of(source)) {
    if (mutant.change == change) lines.push_back(mutant.new_line);
  }
  return lines;
}

TEST(Mutants, DropAStatementAndKeepWhatControlsIt) {
  EXPECT_THAT(new_lines("  if (f(x)) __syncthreads();", Change::drop_barrier), ElementsAre("if (f(x)) {}"));
  EXPECT_THAT(new_lines("__threadfence_block();", Change::drop_fence), ElementsAre("{}"));
  EXPECT_THAT(new_lines("pipe.consumer_wait();", Change::drop_wait), ElementsAre("{}"));
  EXPECT_THAT(new_lines("cudaMemset(p, 0, 4);\ntable[i + 2] = 0;\nint x = 0;", Change::drop_clear),
              ElementsAre("{}", "{}"));
  EXPECT_THAT(new_lines("return f(x);\nvoid g(int);\n__syncthreads();", Change::drop_statement), IsEmpty());
}

TEST(Mutants, ChangeOnePlaceEach) {
  EXPECT_THAT(new_lines("x = i < n && f<T>(j) >= 2;", Change::move_boundary),
              ElementsAre("x = i <= n && f<T>(j) >= 2;", "x = i < n && f<T>(j) > 2;"));
  EXPECT_THAT(new_lines("x = a[i - 1] + 10;", Change::drop_one), ElementsAre("x = a[i] + 10;"));
  EXPECT_THAT(new_lines("x = op(f(a, g(b)), c);", Change::swap_operands), ElementsAre("x = op(c, f(a, g(b)));"));
  EXPECT_THAT(new_lines("atomicAdd(&bins[b], 1U);", Change::make_plain), ElementsAre("*(&bins[b]) += 1U;"));
}

TEST(Mutants, AreFoundInCodeWithoutSpaces) {
  EXPECT_THAT(new_lines("if(i<n&&j>=2) f<T>(a<<1);\nk<T><<<n>0,b>>>(p->x);", Change::move_boundary),
              ElementsAre("if(i<=n&&j>=2) f<T>(a<<1);", "if(i<n&&j>2) f<T>(a<<1);", "k<T><<<n>=0,b>>>(p->x);"));
  EXPECT_THAT(new_lines("s[t]=x; __syncthreads ();", Change::drop_barrier), ElementsAre("s[t]=x; {}"));
  EXPECT_THAT(new_lines("\tif(t<8) s[t]=0;", Change::drop_clear), ElementsAre("if(t<8) {}"));
}

TEST(Mutants, ShortenALoopByItsLastLevel) {
  EXPECT_THAT(new_lines("for (d = 1; d < 32; d *= 2) {\nfor (h = 16; h > 0; h /= 2) {", Change::shorten_loop),
              ElementsAre("for (d = 1; 2 * d < 32; d *= 2) {", "for (h = 16; h / 2 > 0; h /= 2) {"));
}

TEST(Mutants, LeaveCommentsAndLineNumbersAlone) {
  const std::vector<Mutant> mutants =
      mutants_of("// a < b\r\n/* c < d\r\n e < f */\r\n#if A < B\r\nx = g < h;  // i < j\r\n");
  ASSERT_EQ(mutants.size(), 1);
  EXPECT_EQ(mutants[0].line, 5);
  EXPECT_EQ(mutants[0].text, "// a < b\r\n/* c < d\r\n e < f */\r\n#if A < B\r\nx = g <= h;  // i < j\r\n");
}

}  // namespace
}  // namespace spanlab::mutation
