#include "observers/uninitialised/matrix_taint.hpp"

#include <optional>

namespace spanlab::observers {

using namespace emulator;

void follow_matrix_product(ShadowRegisters& registers, const Context& context, const Call& call) {
  if (!call.product) return;
  const MatrixProduct& product = *call.product;
  using Cause = std::optional<Origin>;
  std::array<Cause, Fragment::most_side> rows;
  std::array<Cause, Fragment::most_side> columns;
  std::array<std::array<Cause, Fragment::most_side>, Fragment::most_side> addends;

  std::span<const Slot> slots = call.arguments;
  const auto find_causes = [&](const Fragment& fragment, auto cause_of) {
    fragment.for_each_element([&](MatrixCell cell, unsigned lane, unsigned number, unsigned shift) {
      const Taint taint = registers.get(context, slots[number], lane);
      if (((taint.bits >> shift) & low_bytes(fragment.element_bytes())) != 0) *cause_of(cell) = taint.origin;
    });
    slots = slots.subspan(fragment.registers);
  };
  find_causes(product.a, [&](MatrixCell cell) { return &rows[cell.row]; });
  find_causes(product.b, [&](MatrixCell cell) { return &columns[cell.column]; });
  find_causes(product.c, [&](MatrixCell cell) { return &addends[cell.row][cell.column]; });

  for (const Slot slot : call.results) registers.define(context, slot, all_lanes);
  product.d.for_each_element([&](MatrixCell cell, unsigned lane, unsigned number, unsigned shift) {
    for (const Cause& cause : {addends[cell.row][cell.column], rows[cell.row], columns[cell.column]}) {
      if (!cause) continue;
      Taint taint{registers.get(context, call.results[number], lane).bits, *cause};
      taint.bits |= low_bytes(product.d.element_bytes()) << shift;
      taint.origin.was_computed_with = true;
      registers.set(context, call.results[number], lane, taint);
    }
  });
}

}  // namespace spanlab::observers
