#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "ptx/debug_info.hpp"
#include "ptx/module.hpp"
#include "ptx/tests/samples.hpp"

namespace spanlab::ptx {
namespace {

using Kind = Operand::Kind;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

Body body_of(const std::string& code) {
  const Module module = parse_module(".entry k(.param .u64 p) {" + code + "\n}");
  return parse_body(module, module.functions.front());
}

void parse_all(const std::string& text) {
  const Module module = parse_module(text);
  read_debug_info(module);
  for (const Function& function : module.functions) parse_body(module, function);
}

std::string error_in(const std::string& text) {
  try {
    parse_all(text);
  } catch (const SyntaxError& error) {
    return error.what();
  }
  return "no error";
}

template <class T>
std::vector<T> initial_values(const Variable& variable) {
  std::vector<T> values(variable.bytes / sizeof(T));
  std::memcpy(values.data(), variable.initial.data(), variable.initial.size());
  return values;
}

TEST(Module, PadsTheShortRowsOfAnInitialiser) {
  const Module module = parse_module(".const .s16 a[2][3] = {{1}, {-2, 3}}; .global .f32 b[] = {0.5, 0f40000000, 3};");
  EXPECT_THAT(initial_values<std::int16_t>(module.variables[0]), ElementsAre(1, 0, 0, -2, 3, 0));
  EXPECT_THAT(initial_values<float>(module.variables[1]), ElementsAre(0.5, 2, 3));
}

TEST(Module, KeepsAddressesInInitialisersForTheLoader) {
  const Module module = parse_module(".global .u64 a[2] = {f, generic(x)+4}; .global .u8 b[2] = {7, 0xFF00(x)};");
  EXPECT_THAT(module.variables[0].relocations,
              ElementsAre(FieldsAre(0, "f", 0, false, std::nullopt), FieldsAre(8, "x", 4, true, std::nullopt)));
  EXPECT_THAT(module.variables[1].relocations, ElementsAre(FieldsAre(1, "x", 0, false, 1)));
}

TEST(Module, DoesNotGiveAPointerTheAlignmentOfItsTarget) {
  const Module module = parse_module(".entry k(.param .u64 .ptr .global .align 1 a, .param .align 16 .b8 b[32]) {}");
  EXPECT_EQ(module.functions[0].parameters[0].alignment, 8);
  EXPECT_EQ(module.functions[0].parameters[1].alignment, 16);
}

TEST(Module, ReadsLaunchBounds) {
  const Module module = parse_module(".entry k() .maxntid 16, 8, 2 .minnctapersm 2 .explicitcluster {}");
  EXPECT_EQ(module.functions[0].max_threads, 256);
  EXPECT_TRUE(module.functions[0].uses_clusters);
}

TEST(Module, GivesDeclarationsAndAliasesTheirDefinition) {
  const Module module = parse_module(".func f(); .func g(); .alias g, f; .func f() { ret; }");
  ASSERT_EQ(module.functions.size(), 2);
  EXPECT_EQ(module.functions[1].name, "g");
  for (const Function& function : module.functions) EXPECT_EQ(parse_body(module, function).instructions.size(), 1);
}

TEST(Module, IgnoresBracesInCommentsAndStrings) {
  EXPECT_EQ(body_of("// }\n /* { */ .pragma \"}\"; ret;").instructions.size(), 1);
}

TEST(Module, UnescapesFileNames) {
  EXPECT_EQ(parse_module(R"(.file 3 "caf\303\251 \"a\".cu", 17, 5)").files.at(3), "caf\303\251 \"a\".cu");
}

TEST(Body, TellsApartRegistersAndLabelsOfOneNameInDifferentScopes) {
  const Body body = body_of("{ .reg .pred t; @t bra end; ret; end: } { .reg .b64 t; end: mov.b64 t, 1; bra end; }");
  EXPECT_THAT(body.registers, ElementsAre(FieldsAre("t", Type::pred), FieldsAre("t", Type::b64)));
  EXPECT_EQ(body.instructions[0].operands[0].index, 2);
  EXPECT_EQ(body.instructions[2].operands[0].index, 1);
  EXPECT_EQ(body.instructions[3].operands[0].kind, Kind::label);
}

TEST(Body, ListsOnlyTheRegistersThatAreUsed) {
  EXPECT_THAT(body_of(".reg .b32 %r<4000000000>; mov.b32 %r7, %r7;").registers,
              ElementsAre(FieldsAre("%r7", Type::b32)));
}

TEST(Body, ReadsEveryKindOfOperand) {
  const Body body =
      body_of(".reg .pred q; .reg .b32 r; x.L2::128B.b32 r|q, !q, [p+-8], {r, _}, %tid.y, f+4, -1.5, 0f3F800000;");
  const Instruction& instruction = body.instructions[0];
  EXPECT_EQ(instruction.spelling(), "x.L2::128B.b32");
  std::vector<Kind> kinds;
  std::ranges::transform(instruction.operands, std::back_inserter(kinds), &Operand::kind);
  ASSERT_THAT(kinds, ElementsAre(Kind::pair, Kind::reg, Kind::address, Kind::vector, Kind::special, Kind::symbol,
                                 Kind::real64, Kind::real32));
  EXPECT_TRUE(instruction.operands[1].negated);
  EXPECT_EQ(instruction.operands[2].parts[0].kind, Kind::variable);
  EXPECT_EQ(instruction.operands[2].value, static_cast<std::uint64_t>(-8));
  EXPECT_EQ(instruction.operands[4].name, "%tid.y");
  EXPECT_EQ(instruction.operands[5].value, 4);
  EXPECT_EQ(std::bit_cast<double>(instruction.operands[6].value), -1.5);
}

TEST(Body, ParsesInstructionsThatTheEmulatorLacks) {
  const Body body = body_of(R"(.reg .b32 r<4>; .reg .b64 d; .reg .pred q;
    tex.2d.v4.s32.f32 {r0, r1, r2, r3}|q, [d, {r0, r1}];
    mbarrier.try_wait.parity.shared::cta.b64 q, [r0], 1;
    vmad.s32.u32.u32 r0, -r1.h0, r2.b1, r3;)");
  ASSERT_EQ(body.instructions.size(), 3);
  EXPECT_EQ(body.instructions[2].operands[1].name, "h0");
}

TEST(Body, ResolvesAnInlinedLineToItsWholeChain) {
  const Body body = body_of(R"(exit; .loc 1 10 2
    .loc 2 20 4, function_name $f, inlined_at 1 10 2
    .loc 3 30 6, function_name $g+5, inlined_at 2 20 4
    trap; .loc 1 0 0
    ret;)");
  EXPECT_TRUE(body.origins[body.instructions[0].origin].empty());
  EXPECT_THAT(body.origins[body.instructions[1].origin],
              ElementsAre(FieldsAre(3, 30), FieldsAre(2, 20), FieldsAre(1, 10)));
  EXPECT_EQ(body.instructions[2].origin, body.instructions[1].origin);
}

TEST(Body, ReadsTheOperatorMarkerAndNoOtherComment) {
  const Body body = body_of(".reg .b32 r;\n// spanlab is a course\n// spanlab.op.b32 r, r, 0;\n// ret;");
  ASSERT_EQ(body.instructions.size(), 1);
  EXPECT_EQ(body.instructions[0].spelling(), "spanlab.op.b32");
  EXPECT_EQ(body.instructions[0].text_line, 3);
}

TEST(Body, GivesAUsedBytesMaskToTheNextInstructionOnly) {
  const Body body = body_of(".pragma \"used_bytes_mask 0xfff\"; ld; ld;");
  EXPECT_EQ(body.instructions[0].used_bytes, 0xfff);
  EXPECT_EQ(body.instructions[1].used_bytes, std::nullopt);
}

TEST(Body, TurnsBranchTargetsIntoLabels) {
  const Body body = body_of("t: .branchtargets b, a; brx.idx 0, t; a: ret; b:");
  const std::vector<Operand>& targets = body.instructions[0].operands[1].parts;
  ASSERT_EQ(targets.size(), 2);
  EXPECT_EQ(targets[0].index, 2);
  EXPECT_EQ(targets[1].index, 1);
}

TEST(CompilerOutput, Parses) {
  EXPECT_EQ(error_in(samples::optimised()), "no error");
  EXPECT_EQ(error_in(samples::debug()), "no error");
}

TEST(MalformedText, IsRefusedWithItsLine) {
  EXPECT_EQ(error_in(".entry k() {\n/*\n*/ mov.b32 %r1, 0; }"), "line 3: the register `%r1` is not declared");
  EXPECT_EQ(error_in(".entry k() {\n bra away; }"), "line 2: the label `away` is not defined");
  EXPECT_EQ(error_in("\n.entry k() {\n ret;"), "line 2: this `{` is never closed");
  EXPECT_EQ(error_in(".global .u32 a[1] = {1, 2};"), "line 1: too many values for `a`");
  EXPECT_EQ(error_in(".global .u33 a;"), "line 1: expected a type, found `.u33`");
}

TEST(MalformedText, CannotAskForEndlessStackOrMemory) {
  const std::size_t many = 100'000;
  EXPECT_THAT(error_in(".global .u32 a = " + std::string(many, '(')), HasSubstr("nested too deeply"));
  EXPECT_THAT(error_in(".entry k() " + std::string(many, '{') + std::string(many, '}')),
              HasSubstr("nested too deeply"));
  EXPECT_THAT(error_in(".global .u32 a[1] = " + std::string(many, '{')), HasSubstr("expected a number"));
  EXPECT_THAT(error_in(".global .u64 a[1 << 40][1 << 40];"), HasSubstr("too large"));
  EXPECT_THAT(error_in(".global .u8 a[2][1 << 38] = {{1}, {2}};"), HasSubstr("too sparse"));
}

TEST(MalformedText, GivesASyntaxErrorAndNothingWorse) {
  std::size_t refused = 0;
  std::size_t accepted = 0;
  EXPECT_TRUE(samples::survives_damage({samples::optimised(), samples::debug()}, [&](const std::string& text) {
    ++(error_in(text).starts_with("line ") ? refused : accepted);
  }));
  EXPECT_GT(refused, accepted / 10);
  EXPECT_GT(accepted, refused / 10);
}

}  // namespace
}  // namespace spanlab::ptx
