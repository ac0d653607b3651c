/// @file
/// The fragments of `wmma`: matrices whose elements are spread over the registers of a warp.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "emulator/registers.hpp"

namespace spanlab::emulator {

enum class MatrixRole : std::uint8_t { a, b, accumulator };
enum class MatrixElement : std::uint8_t { f16, bf16, tf32, f32, f64, s8, u8, s32 };

struct MatrixCell {
  unsigned row = 0;
  unsigned column = 0;
};

/// Which lane holds which element is not in the ISA. These are sm_90's, from the conformance recordings.
struct Fragment {
  static constexpr unsigned most_side = 32;
  static constexpr unsigned most_cells = 512;

  MatrixElement element = MatrixElement::f32;
  unsigned rows = 0;
  unsigned columns = 0;
  unsigned registers = 0;  ///< of each lane. Halves come in eight, which repeat if there are too few elements
  /// The cell of lane 4g + t moves by g times the first and t times the second.
  std::array<MatrixCell, 2> lane_steps{};
  /// Each bit of an element's number in its lane moves the cell by one of these.
  std::array<MatrixCell, 4> index_steps{};

  /// Nothing if `wmma` has no such fragment.
  static std::optional<Fragment> of(MatrixRole role, MatrixElement element, unsigned m, unsigned n, unsigned k);

  [[nodiscard]] unsigned element_bytes() const;
  [[nodiscard]] unsigned register_bytes() const { return element == MatrixElement::f64 ? 8 : 4; }
  [[nodiscard]] unsigned elements_in_register() const { return register_bytes() / element_bytes(); }
  /// In each lane, before they repeat.
  [[nodiscard]] unsigned distinct_elements() const { return rows * columns / warp_size; }
  [[nodiscard]] MatrixCell cell(unsigned lane, unsigned index) const;

  /// Calls `visit` with the cell of each distinct element, its lane, its register's number, and its lowest bit there.
  template <class Visit>
  void for_each_element(Visit visit) const {
    const unsigned packed = elements_in_register();
    const unsigned bits = element_bytes() * 8;
    for (unsigned index = 0; index < distinct_elements(); ++index) {
      const MatrixCell first = cell(0, index);
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        const MatrixCell step = lane_cell(lane);
        visit(MatrixCell{first.row + step.row, first.column + step.column}, lane, index / packed,
              index % packed * bits);
      }
    }
  }

 private:
  [[nodiscard]] MatrixCell lane_cell(unsigned lane) const {
    return {(lane / 4 * lane_steps[0].row) + (lane % 4 * lane_steps[1].row),
            (lane / 4 * lane_steps[0].column) + (lane % 4 * lane_steps[1].column)};
  }
};

/// d = a * b + c
struct MatrixProduct {
  Fragment a;
  Fragment b;
  Fragment c;
  Fragment d;
  bool saturates = false;

  /// Returns the floating-point operations of the whole warp.
  [[nodiscard]] unsigned flops() const {
    return d.element == MatrixElement::s32 ? 0 : 2 * d.rows * d.columns * a.columns;
  }
};

/// For a whole warp. `sources` are the registers of a, then b, then c.
void multiply(const MatrixProduct& product, const Registers& registers, std::span<const Slot> sources,
              std::span<const Slot> results);

}  // namespace spanlab::emulator
