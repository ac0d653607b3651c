#include "debug/expression.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "debug/value_text.hpp"

namespace spanlab::debug {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// It knows one name, an `unsigned` that is zero, as `threadIdx.x` may be.
Environment with_zero() {
  return {.find = [](const std::string& name) {
    if (name != "zero") throw ExpressionError("there is no " + name);
    return value_from_bits(types::integer(4, false), 0);
  }};
}

std::string shown(const std::string& text, const Notation& notation = {}) {
  return text_of({}, evaluate(parse_expression(text), with_zero()), notation);
}

// The compiler works out what each expression should be.
#define SAME_AS_COMPILED(expression) EXPECT_EQ(shown(#expression), fmt::to_string(expression)) << #expression

TEST(Expression, FollowsTheRulesOfTheLanguage) {
  const unsigned zero = 0;
  SAME_AS_COMPILED(zero - 1);
  SAME_AS_COMPILED(zero - 1L);
  SAME_AS_COMPILED(-7 / 2);
  SAME_AS_COMPILED(-7 % 2);
  SAME_AS_COMPILED(7 / 2.0);
  SAME_AS_COMPILED(0.1F + 0.2F);
  SAME_AS_COMPILED(1e-3 * 5);
  SAME_AS_COMPILED(-8 >> 1U);
  SAME_AS_COMPILED(1ULL << 40);
  SAME_AS_COMPILED(0xffff'ffff + 1);
  SAME_AS_COMPILED(4'294'967'295 + 1);
  SAME_AS_COMPILED(~zero ^ 0b101);
  SAME_AS_COMPILED(20 - 4 - 3 * 2);
  SAME_AS_COMPILED(zero > 0 ? 1 : 010);
  SAME_AS_COMPILED(0x7fff'ffff'7fff'ffff == 0x7fff'ffff'7fff'fffe);
  EXPECT_EQ(shown("zero < -1"), "true");
  EXPECT_EQ(shown("1 + 2 << 3 & 12 | 1"), "9");
  EXPECT_EQ(shown("zero != 0 && 1 / zero"), "false");
}

TEST(Expression, SaysWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> mistakes{{"zero = 5", "write `==`"},
                                                                  {"min(1, 2)", "cannot call"},
                                                                  {"(1", "expected `)`, but found the end"},
                                                                  {"", "expected a name or a number"},
                                                                  {"12abc", "not a number"},
                                                                  {"zero[1]", "neither an array nor a pointer"},
                                                                  {"1.5 % 2", "whole numbers"},
                                                                  {std::string(2000, '('), "characters at most"}};
  for (const auto& mistake : mistakes)
    EXPECT_THAT([&] { shown(mistake.first); }, ThrowsMessage<ExpressionError>(HasSubstr(mistake.second)));
  EXPECT_THROW(shown("1 / zero"), NoValue);
  EXPECT_EQ(shown("(-9223372036854775807 - 1) / -1"), "-9223372036854775808");
}

TEST(Expression, IsRuledOutOnlyByWhatIsKnown) {
  const auto may_be = [](const char* text) { return may_be_true(parse_expression(text), with_zero()); };
  EXPECT_FALSE(may_be("other == 3 && zero == 1"));
  EXPECT_TRUE(may_be("other == 3 && zero == 0"));
  EXPECT_TRUE(may_be("zero == 1 || other"));
  EXPECT_TRUE(may_be("!(zero == 0 && other)"));
}

TEST(ValueText, ShowsRangesOnlyInTheirOwnCases) {
  const Notation ranges{"interval", 100};
  EXPECT_EQ(shown("0x100000005ul", ranges), "elements 0..3");
  EXPECT_EQ(shown("0x8000000500000008ul", ranges), "bad join of ..3 and 7..");
  EXPECT_EQ(shown("64ul", ranges), "64");
  EXPECT_EQ(shown("0ul - 1", ranges), "18446744073709551615");
  EXPECT_EQ(shown("0x100000005ul", {"add64", 100}), "4294967301");
}

}  // namespace
}  // namespace spanlab::debug
