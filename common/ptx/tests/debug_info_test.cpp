#include "ptx/debug_info.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ptx/tests/samples.hpp"

namespace spanlab::ptx {
namespace {

using testing::ElementsAre;
using testing::IsSupersetOf;

/// "name bytes/element_bytes"
std::string describe(const SourceVariable& variable) {
  return fmt::format("{} {}/{}", variable.name, variable.bytes, variable.element_bytes);
}

std::vector<std::string> describe(const std::vector<SourceVariable>& variables) {
  std::vector<std::string> descriptions;
  descriptions.reserve(variables.size());
  for (const SourceVariable& variable : variables) descriptions.push_back(describe(variable));
  return descriptions;
}

FunctionInfo sample_function(std::string_view name) {
  for (const auto& [ptx_name, function] : read_debug_info(parse_module(samples::debug())).functions) {
    if (short_name(ptx_name) == name) return function;
  }
  return {};
}

/// DWARF for a function `f` with two locals, `a` and `b`, of an 8-byte type.
std::vector<SourceVariable> locals_at(unsigned first_offset, unsigned second_offset) {
  const Module module = parse_module(fmt::format(R"(
    .section .debug_abbrev {{ .b8 1,36,0, 11,11, 0,0,  2,46,1, 17,1, 3,8, 0,0,  3,52,0, 3,8, 73,19, 2,10, 0,0,  0 }}
    .section .debug_info {{ .b32 59 .b8 2,0 .b32 .debug_abbrev .b8 8  .b8 1,8  .b8 2 .b64 $begin .b8 102,0
      .b8 3,97,0 .b32 11 .b8 11,3 .b64 __local_depot0 .b8 35,{}
      .b8 3,98,0 .b32 11 .b8 11,3 .b64 __local_depot0 .b8 35,{}  .b8 0 }})",
                                                 first_offset, second_offset));
  return read_debug_info(module).functions.at("f").locals;
}

TEST(DebugInfo, NamesParametersWithWhatTheyPointTo) {
  EXPECT_THAT(describe(sample_function("kernel").parameters), ElementsAre("in 8/4", "out 8/4", "reals 8/8"));
}

TEST(DebugInfo, SizesLocalsOfAFunctionAndOfThoseInlinedInIt) {
  EXPECT_THAT(describe(sample_function("called").locals), IsSupersetOf({"pair 12/0", "table 48/8", "squares 20/4"}));
}

TEST(DebugInfo, SizesSharedGlobalAndConstantArrays) {
  std::vector<std::string> found;
  for (const auto& [name, variable] : read_debug_info(parse_module(samples::debug())).variables) {
    found.push_back(describe(variable));
  }
  EXPECT_THAT(found, IsSupersetOf({"tile 1056/4", "primes 16/4", "weights 24/4"}));
}

TEST(DebugInfo, LeavesOutLocalsThatOverlap) {
  const std::vector<SourceVariable> apart = locals_at(16, 0);
  ASSERT_THAT(describe(apart), ElementsAre("b 8/0", "a 8/0"));
  EXPECT_EQ(apart[1].offset, 16);
  EXPECT_TRUE(locals_at(4, 0).empty());
}

TEST(DebugInfo, IsEmptyWithoutDwarfThatCanBeRead) {
  EXPECT_TRUE(read_debug_info(parse_module(samples::optimised())).functions.empty());
  std::string text = samples::debug();
  text.insert(text.find('{', text.find(".debug_info")) + 1, " .b8 255 ");
  EXPECT_TRUE(read_debug_info(parse_module(text)).functions.empty());
}

TEST(Names, AreDemangledWithoutTheCompilersWrapper) {
  EXPECT_EQ(demangle("_ZN4scan5levelIjEEvPT_"), "void scan::level<unsigned int>(unsigned int*)");
  EXPECT_EQ(demangle("_ZN14_INTERNAL_a_cu4stepEi"), "step(int)");
  EXPECT_EQ(demangle("f"), "f");
  EXPECT_EQ(demangle("_Z999"), "_Z999");
}

TEST(Names, AreShortenedToTheirLastPart) {
  EXPECT_EQ(short_name("_ZN4scan5levelIjEEvPT_"), "level");
  EXPECT_EQ(short_name("_ZZN4scan5levelIjEEvPT_E4tile"), "tile");
  EXPECT_EQ(short_name("_ZN12_GLOBAL__N_14stepEi"), "step");
  EXPECT_EQ(short_name("_ZNK3AddclEii"), "operator()");
  EXPECT_EQ(short_name("_ZNK3KeyltERKS_"), "operator<");
  EXPECT_EQ(short_name("$str$1"), "$str$1");
}

}  // namespace
}  // namespace spanlab::ptx
