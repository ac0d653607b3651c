// What the interpreter and the observers rely on, besides the values that the conformance recordings pin.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <span>

#include "emulator/compute/computation.hpp"
#include "emulator/compute/integers.hpp"

namespace spanlab::emulator {
namespace {

using compute::low_bits;

// clang-format off
constexpr const char* instructions[] = {
    "mov.b32 r0, r1", "mov.b64 d0, {r0, r1}", "mov.b64 {r0, r1}, d0", "mov.b32 r0, {h0, h1}", "mov.pred p0, p1",
    "mov.b64 {h0, h1, h2, h3}, d0", "selp.b32 r0, r1, r2, p0", "selp.b64 d0, d1, d2, !p0", "slct.b32.s32 r0, r1, r2, r3",
    "add.s32 r0, r0, r1", "sub.s64 d0, d1, d0", "neg.s16 h0, h1", "mul.lo.s64 d0, d1, d2", "mad.lo.s32 r0, r1, r2, r0",
    "mad.wide.s32 d0, r0, r1, d0", "div.s32 r0, r1, r2", "addc.cc.u32 r0, r0, r1", "vadd.s32.s32.s32.add r0, r1, r2, r3",
    "and.b32 r0, r1, r2", "or.b64 d0, d1, d2", "xor.b16 h0, h1, h2", "not.b32 r0, r1", "and.pred p0, p0, p1",
    "not.pred p0, p1", "lop3.b32 r0, r1, r2, r3, 0x96",
    "shl.b32 r0, r1, r2", "shl.b64 d0, d0, 3", "shr.s16 h0, h1, r0", "shr.u16 h0, h1, 3", "shr.s64 d0, d1, r0",
    "shf.l.wrap.b32 r0, r1, r2, r3", "shf.r.clamp.b32 r0, r1, r2, r3", "brev.b64 d0, d1", "popc.b64 r0, d0",
    "bfe.u32 r0, r1, r2, r3", "bfe.s64 d0, d1, r0, r1", "bfi.b32 r0, r1, r2, r3, r4", "szext.wrap.s32 r0, r1, r2",
    "prmt.b32 r0, r1, r2, r3", "prmt.b32.f4e r0, r1, r2, r3",
    "cvt.s64.s32 d0, r0", "cvt.u32.u64 r0, d0", "cvt.s32.s8 r0, h0", "cvt.u16.s8 r0, r0", "cvt.sat.u8.s32 r0, r1",
    "cvt.rzi.s32.f32 r0, r0", "cvt.rm.f32.u64 r0, d0", "copysign.f32 r0, r1, r2", "fma.rn.f32 r0, r0, r1, r2",
    "add.rp.f64 d0, d0, d1", "setp.ge.s32 p0, r0, r1", "setp.lt.and.f32 p0|p1, r0, r1, p0", "testp.finite.f64 p0, d0",
};
// clang-format on

/// One instruction, decoded, with a row for each register and immediate.
class Bench final : OperandBinder {
 public:
  using Rows = std::array<PerLane<std::uint64_t>, 16>;

  explicit Bench(const std::string& instruction) {
    const ptx::Module module = ptx::parse_module(
        ".entry k() { .reg .pred p<2>; .reg .b16 h<4>; .reg .b32 r<5>; .reg .b64 d<3>; " + instruction + "; }");
    body_ = ptx::parse_body(module, module.functions.front());
    computation = decode_computation(body_.instructions.front(), *this);
  }

  [[nodiscard]] std::span<const Slot> sources() const {
    return {computation->sources.data(), computation->source_count};
  }
  [[nodiscard]] std::span<const Slot> results() const {
    return {computation->results.data(), computation->result_count};
  }
  [[nodiscard]] bool steers(std::size_t source) const { return contains(computation->steering, source); }

  Rows run(Rows rows, LaneMask lanes) {
    computation->execute(*computation, view(rows), lanes);
    return rows;
  }

  std::uint64_t get(Rows& rows, Slot slot, unsigned lane) {
    if (slot.bytes == 0) return contains(*view(rows).row<LaneMask>(slot), lane) ? 1 : 0;
    return view(rows).get(slot, lane) & low_bits(8 * slot.bytes);
  }

  std::optional<Computation> computation;

 private:
  Registers view(Rows& rows) {
    auto* const registers = reinterpret_cast<std::byte*>(rows.data());
    return {{registers, registers, registers, reinterpret_cast<std::byte*>(constants_.data())}};
  }

  static Slot row(std::size_t index, Bank bank, ptx::Type type) {
    return {static_cast<std::uint32_t>(index * sizeof(Rows::value_type)), bank,
            static_cast<std::uint8_t>(type == ptx::Type::pred ? 0 : ptx::size_of(type))};
  }

  Slot source(const ptx::Operand& operand, ptx::Type type) override {
    if (operand.kind == ptx::Operand::Kind::reg) return result(operand, type);
    const Slot slot = row(constant_count_++, Bank::constant, type);
    for (unsigned lane = 0; lane < warp_size; ++lane) view(constants_).set(slot, lane, operand.value);
    return slot;
  }

  Slot result(const ptx::Operand& operand, ptx::Type) override {
    Slot slot = row(operand.index, Bank::narrow, body_.registers.at(operand.index).type);
    slot.negated = operand.negated;
    return slot;
  }

  std::array<Slot, 2> halves(const ptx::Operand&) override { throw std::logic_error("no .b128 here"); }
  Slot carry() override { return row(body_.registers.size(), Bank::predicate, ptx::Type::pred); }

  ptx::Body body_;
  Rows constants_{};
  std::size_t constant_count_ = 0;
};

using Rows = Bench::Rows;

std::mt19937_64 seeded(std::string_view text) {
  std::seed_seq seed(text.begin(), text.end());
  return std::mt19937_64(seed);
}

/// Each bit is set with a chance of one in 2 to the power of `rarity`.
Rows random_rows(std::mt19937_64& random, unsigned rarity) {
  Rows rows;
  for (PerLane<std::uint64_t>& row : rows) {
    for (std::uint64_t& word : row) {
      word = random();
      for (unsigned i = 1; i < rarity; ++i) word &= random();
    }
  }
  return rows;
}

PerLane<std::uint64_t>& row_of(Rows& rows, Slot slot) { return rows[slot.offset / sizeof(rows[0])]; }

TEST(Handlers, WriteTheirLanesAsAFullWarpWouldAndNoOthers) {
  for (const char* instruction : instructions) {
    std::mt19937_64 random = seeded(instruction);
    Bench bench(instruction);
    const auto lanes = static_cast<LaneMask>(random());
    Rows before = random_rows(random, 1);
    Rows full = bench.run(before, all_lanes);
    Rows partial = bench.run(before, lanes);
    for (const Slot slot : bench.results()) {
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        ASSERT_EQ(bench.get(partial, slot, lane), bench.get(contains(lanes, lane) ? full : before, slot, lane))
            << instruction;
      }
      row_of(partial, slot) = row_of(before, slot);
    }
    EXPECT_TRUE(partial == before) << instruction;
  }
}

/// The bits of a result that its Flow allows to change when the `flipped` bits of the sources do.
std::uint64_t reach(Bench& bench, Rows& values, Rows flipped, Slot result, unsigned lane) {
  std::uint64_t any = 0;
  for (std::size_t i = 0; i < bench.sources().size(); ++i) {
    const Slot source = bench.sources()[i];
    any |= bench.get(flipped, source, lane);
    if (bench.steers(i) && source.bank != Bank::constant) row_of(flipped, source) = row_of(values, source);
  }
  switch (bench.computation->flow) {
    case Flow::counted:
    case Flow::mixed: return any != 0 ? low_bits(64) : 0;
    case Flow::upward: return any | -any;
    case Flow::moved: flipped = bench.run(flipped, all_lanes); return bench.get(flipped, result, lane);
    default: return any;
  }
}

TEST(Handlers, SpreadAChangeNoFurtherThanTheirFlowSays) {
  for (const char* instruction : instructions) {
    std::mt19937_64 random = seeded(instruction);
    Bench bench(instruction);
    Rows values = random_rows(random, 1);
    Rows flipped = random_rows(random, 4);
    for (std::size_t i = 0; i < bench.sources().size(); ++i) {
      const Slot source = bench.sources()[i];
      if (!bench.steers(i) || source.bank == Bank::constant) continue;
      row_of(flipped, source) = {};
      for (std::uint64_t& counts : row_of(values, source)) counts &= 0x8000'001f'0000'001f;  // mostly inside a word
    }
    Rows changed = values;
    for (std::size_t row = 0; row < changed.size(); ++row) {
      std::ranges::transform(values[row], flipped[row], changed[row].begin(), std::bit_xor());
    }
    Rows first = bench.run(values, all_lanes);
    Rows second = bench.run(changed, all_lanes);
    for (const Slot slot : bench.results()) {
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        const std::uint64_t difference = bench.get(first, slot, lane) ^ bench.get(second, slot, lane);
        const std::uint64_t allowed = reach(bench, values, flipped, slot, lane);
        ASSERT_EQ(difference, bench.computation->flow == Flow::moved ? allowed : difference & allowed) << instruction;
      }
    }
  }
}

TEST(Decoding, LeavesOtherInstructionsToTheInterpreter) {
  for (const char* instruction : {"ld.global.u32 r0, [d0]", "cvta.shared.u64 d0, d1", "activemask.b32 r0", "ret"}) {
    EXPECT_FALSE(Bench(instruction).computation) << instruction;
  }
}

TEST(Decoding, RefusesAFormThatItLacksByName) {
  for (const std::string spelling :
       {"cvt.rn.satfinite.e4m3x2.f32", "add.unheard_of.s32", "fma.rn.f32x2", "add.sat.u32"}) {
    try {
      const Bench bench(spelling + " r0, r1, r2");
      ADD_FAILURE() << spelling << " was accepted";
    } catch (const Unsupported& refusal) {
      EXPECT_EQ(refusal.what(), "the instruction `" + spelling + "`");
    }
  }
}

TEST(Decoding, RejectsTheWrongOperands) {
  for (const char* instruction : {"add.s32 r0, r1", "not.b32 r0, r1, r2", "mov.b64 d0, {r0, r1, r2}", "shl.b32"}) {
    EXPECT_THROW(Bench{instruction}, ptx::SyntaxError) << instruction;
  }
}

}  // namespace
}  // namespace spanlab::emulator
