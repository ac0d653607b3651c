#include "run/traced/range_fault.hpp"

#include <algorithm>

namespace spanlab::traced {
namespace {

using grading::Range;
using replay::Value;

/// Returns the first join anywhere that made this poison. It says which seam did not fit, so it is hardly ever made
/// twice.
std::optional<Value> first_join_to_make(const replay::Replay& replay, std::optional<std::uint64_t> poison) {
  for (replay::Index index = 0; index < replay.end(); ++index) {
    const replay::Step& step = replay.recording().steps[index];
    if (step.first_row == replay::none) continue;
    const replay::Site& site = replay.site_of(index);
    if (site.opcode != replay::Opcode::application || site.source_count <= replay::result_row) continue;
    for (const unsigned lane : emulator::EachLane{step.lanes}) {
      const auto is_poison = [&](unsigned row) { return replay.result({index, lane}, row) == poison; };
      if (is_poison(replay::result_row) && !is_poison(replay::left_row) && !is_poison(replay::right_row)) {
        return Value{{index, lane}, {}, sizeof(std::uint64_t), Value::Kind::joined};
      }
    }
  }
  return std::nullopt;
}

/// Poison passes through every later join unchanged, so the way back follows the same bits.
std::optional<Value> first_bad_join(const replay::Replay& replay, const replay::Provenance& provenance, Value value) {
  const std::optional<std::uint64_t> poison = provenance.bits_of(value);
  while (value.kind != Value::Kind::joined || replay.result(value.act, replay::left_row) == poison ||
         replay.result(value.act, replay::right_row) == poison) {
    const std::vector<Value> sources = provenance.trail_of(value).values;
    const auto source = std::ranges::find(sources, poison, [&](const Value& it) { return provenance.bits_of(it); });
    // A value may travel in halves, as it does beside a flag.
    if (source == sources.end() || source->kind == Value::Kind::unwritten) return first_join_to_make(replay, poison);
    value = *source;
  }
  return value;
}

void compare_operands(RangeFault& fault, const Range& left, const Range& right) {
  if (left.kind != Range::Kind::range || right.kind != Range::Kind::range) return;
  if (right.end == left.begin) {
    fault.kind = RangeFault::Kind::swapped;
  } else if (left.end < right.begin) {
    fault.kind = RangeFault::Kind::missing;
    fault.missing = {Range::Kind::range, left.end, right.begin};
  } else {
    fault.kind = RangeFault::Kind::surplus;
  }
}

void compare_with_expected(RangeFault& fault, const Range& got, const Range& want) {
  if (want.kind != Range::Kind::range) return;
  if (got.kind == Range::Kind::identity) {
    fault = {.kind = RangeFault::Kind::missing, .missing = want};
  } else if (got.kind == Range::Kind::range) {
    fault.end = got.begin != want.begin ? End::left : End::right;
    const bool is_left = fault.end == End::left;
    fault.missing = {Range::Kind::range, is_left ? want.begin : std::max(got.end, want.begin),
                     is_left ? std::min(got.begin, want.end) : want.end};
    fault.kind = fault.missing.begin < fault.missing.end ? RangeFault::Kind::missing : RangeFault::Kind::surplus;
  }
}

bool ends_at_gap(const RangeFault& fault, const Range& range) {
  return range.kind == Range::Kind::range && range.end == fault.missing.begin;
}

/// Of equal pieces it keeps the first, which is where that piece was made.
void find_largest_piece(RangeFault& fault, const replay::Replay& replay, const Wording& wording) {
  for (replay::Index index = 0; index < replay.end(); ++index) {
    const replay::Step& step = replay.recording().steps[index];
    if (step.first_row == replay::none) continue;
    const replay::Site& site = replay.site_of(index);
    const bool is_join = site.opcode == replay::Opcode::application && site.source_count > replay::result_row;
    if (!is_join && site.opcode != replay::Opcode::load) continue;
    const unsigned first_row = is_join ? replay::result_row : 0;
    for (unsigned row = first_row; row < first_row + (is_join ? 1 : site.result_count); ++row) {
      for (const unsigned lane : emulator::EachLane{step.lanes}) {
        if (is_join && !fault.join_before_gap &&
            ends_at_gap(fault, wording.range_of(replay.result({index, lane}, replay::right_row)))) {
          fault.join_before_gap = {index, lane};
        }
        const Range range = wording.range_of(replay.result({index, lane}, row));
        if (!fault.is_missing(range) || range.end - range.begin <= fault.piece.end - fault.piece.begin) continue;
        fault.piece = range;
        fault.holder = {index, lane};
      }
    }
  }
}

}  // namespace

bool RangeFault::is_missing(const Range& range) const {
  return kind == Kind::missing && range.kind == Range::Kind::range && range.begin >= missing.begin &&
         range.end <= missing.end && (range.begin == missing.begin || range.end == missing.end);
}

RangeFault range_fault_of(const replay::Replay& replay, const replay::Provenance& provenance, const Wording& wording,
                          const Value& wrong, std::uint64_t expected_bits) {
  RangeFault fault;
  const Range got = wording.range_of(provenance.bits_of(wrong).value_or(0));
  if (got.kind == Range::Kind::poison) fault.bad_join = first_bad_join(replay, provenance, wrong);
  if (fault.bad_join) {
    compare_operands(fault, wording.range_of(replay.result(fault.bad_join->act, replay::left_row)),
                     wording.range_of(replay.result(fault.bad_join->act, replay::right_row)));
  } else {
    compare_with_expected(fault, got, wording.range_of(expected_bits));
  }
  if (fault.kind == RangeFault::Kind::missing) find_largest_piece(fault, replay, wording);
  return fault;
}

}  // namespace spanlab::traced
