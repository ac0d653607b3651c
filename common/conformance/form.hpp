/// @file
/// An instruction form under test: a few lines of PTX that each thread runs on operands of its own.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/launch.hpp"
#include "ptx/module.hpp"

namespace spanlab::conformance {

/// How far the emulator may be from the GPU, for an instruction that the ISA calls approximate. The terms add up.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

/// One line of a table, which stands for many forms.
struct Pattern {
  /// An instruction, perhaps followed by words about the test. `{x,y}` stands for each choice in turn, as in a shell.
  std::string_view names;
  /// A letter for each result, a colon, and a letter for each source:
  ///   T  the last type in the name    D  the first    W  twice as wide as T
  ///   p  a predicate    h, w, l  16, 32 or 64 bits    f  an f32    n  a count of bits    x  an f32 angle
  std::string_view signature;
  /// Reads the registers a, b, c and d and writes r and s. If empty, it is the instruction with those operands.
  /// `$OP` is the instruction, `$T` and `$BITS` are its last type and that type's width, and `$BYTES` is its size.
  /// kernel.hpp lists what else it may use.
  std::string_view code;
  Tolerance tolerance;
  std::string_view declarations;   ///< for the module; the pattern must then stand for one form
  bool three_dimensional = false;  ///< the shape of the launch
  bool cooperative = false;        ///< the kind of launch
};

enum class Range : std::uint8_t { any, bit_count, angle };

struct Value {
  ptx::Type type = ptx::Type::b32;
  Range range = Range::any;

  /// The register's bytes. As in compiled code, 8-bit values have 16-bit registers.
  [[nodiscard]] std::size_t bytes() const;
};

struct Form {
  std::string name;
  std::vector<Value> results;
  std::vector<Value> sources;
  std::string code;
  std::string declarations;
  Tolerance tolerance;
  emulator::Dim3 grid;
  emulator::Dim3 block;
  bool cooperative = false;

  /// One for each thread.
  [[nodiscard]] std::size_t cases() const { return grid.count() * block.count(); }
};

/// Forms that share a module and a recording.
struct Family {
  std::string_view name;
  std::span<const Pattern> (*patterns)();
};

std::span<const Family> families();
/// `depth` multiplies the number of cases.
std::vector<Form> forms_of(const Family& family, unsigned depth);

std::span<const Pattern> integer_patterns();
std::span<const Pattern> bit_patterns();
std::span<const Pattern> floating_point_patterns();
std::span<const Pattern> comparison_patterns();
std::span<const Pattern> conversion_patterns();
std::span<const Pattern> memory_patterns();
std::span<const Pattern> atomic_patterns();
std::span<const Pattern> warp_patterns();
std::span<const Pattern> control_patterns();
std::span<const Pattern> matrix_patterns();
std::span<const Pattern> async_barrier_patterns();
std::span<const Pattern> bulk_copy_patterns();
std::span<const Pattern> grid_patterns();
std::span<const Pattern> heap_patterns();

}  // namespace spanlab::conformance
