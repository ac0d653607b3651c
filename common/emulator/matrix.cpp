#include "emulator/matrix.hpp"

#include <algorithm>
#include <utility>

namespace spanlab::emulator {
namespace {

using IndexSteps = std::array<MatrixCell, 4>;

/// For a factor whose second index is k. The hardware works in tiles of 16 x 8, and the first factor is the one that
/// gives the 16.
IndexSteps factor_steps(unsigned element_bytes, bool is_first) {
  if (element_bytes == 1) return {{{0, 1}, {0, 2}, {8, 0}, {16, 0}}};
  if (element_bytes == 2)
    return is_first ? IndexSteps{{{0, 1}, {8, 0}, {0, 8}, {16, 0}}} : IndexSteps{{{0, 1}, {0, 8}, {8, 0}}};
  return is_first ? IndexSteps{{{8, 0}, {0, 4}}} : IndexSteps{{{0, 4}, {8, 0}}};
}

void transpose(Fragment& fragment) {
  std::swap(fragment.rows, fragment.columns);
  for (MatrixCell& step : fragment.lane_steps) std::swap(step.row, step.column);
  for (MatrixCell& step : fragment.index_steps) std::swap(step.row, step.column);
}

bool has_fragment(MatrixRole role, MatrixElement element, unsigned depth) {
  using enum MatrixElement;
  if (depth == 4) return element == f64;
  if (depth == 8) return element == (role == MatrixRole::accumulator ? f32 : tf32);
  if (role == MatrixRole::accumulator) return element == f16 || element == f32 || element == s32;
  return element == f16 || element == bf16 || element == s8 || element == u8;
}

}  // namespace

std::optional<Fragment> Fragment::of(MatrixRole role, MatrixElement element, unsigned m, unsigned n, unsigned k) {
  if (!has_fragment(role, element, k)) return std::nullopt;
  // A wide product is worked out as the transpose of a tall one.
  const bool is_wide = m < n;
  Fragment fragment{element};
  if (role == MatrixRole::accumulator) {
    fragment.rows = std::max(m, n);
    fragment.columns = std::min(m, n);
    fragment.lane_steps = {{{1, 0}, {0, 2}}};
    fragment.index_steps = {{{0, 1}, {8, 0}, m == n ? MatrixCell{0, 8} : MatrixCell{16, 0}}};
    if (is_wide) transpose(fragment);
  } else {
    fragment.rows = role == MatrixRole::a ? m : n;
    fragment.columns = k;
    fragment.lane_steps = {{{1, 0}, {0, fragment.elements_in_register()}}};
    fragment.index_steps = factor_steps(fragment.element_bytes(), (role == MatrixRole::a) != is_wide);
    if (role == MatrixRole::b) transpose(fragment);
  }
  const bool repeats = element == MatrixElement::f16 && role != MatrixRole::accumulator;
  fragment.registers = repeats ? 8 : fragment.distinct_elements() / fragment.elements_in_register();
  return fragment;
}

unsigned Fragment::element_bytes() const {
  switch (element) {
    case MatrixElement::s8:
    case MatrixElement::u8: return 1;
    case MatrixElement::f16:
    case MatrixElement::bf16: return 2;
    case MatrixElement::f64: return 8;
    default: return 4;
  }
}

MatrixCell Fragment::cell(unsigned lane, unsigned index) const {
  MatrixCell found = lane_cell(lane);
  for (const unsigned bit : EachLane{index}) {
    found.row += index_steps[bit].row;
    found.column += index_steps[bit].column;
  }
  return found;
}

}  // namespace spanlab::emulator
