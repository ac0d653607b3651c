/// @file
/// Two ways to make a Handler from a function of one lane: `lanewise` is fast, and `one_by_one` is quick to compile.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "emulator/compute/computation.hpp"

// A result's row is either the same as a source's or apart from it, which the compiler cannot know.
#ifdef __clang__
#define SPANLAB_LANES_ARE_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define SPANLAB_LANES_ARE_INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#endif

namespace spanlab::emulator::compute {

enum class Rounding : std::uint8_t { nearest, toward_zero, down, up };

/// What Computation::options holds.
struct Options {
  ptx::Type type = ptx::Type::b32;
  ptx::Type source_type = ptx::Type::b32;  ///< where an instruction names two
  std::uint8_t variant = 0;                ///< the instruction's own choice: a comparison, a mode, a truth table
  Rounding rounding : 2;
  bool flush : 1 = false;         ///< .ftz
  bool saturate : 1 = false;      ///< .sat
  bool rectify : 1 = false;       ///< .relu
  bool stay_finite : 1 = false;   ///< .satfinite
  bool keep_nan : 1 = false;      ///< .NaN
  bool by_magnitude : 1 = false;  ///< .xorsign.abs
};

inline Options options_of(const Computation& computation) { return std::bit_cast<Options>(computation.options); }

template <class T>
constexpr unsigned width = 8 * sizeof(T);

/// The element of the rows that hold values of type T.
template <class T>
using Cell = std::conditional_t<sizeof(T) == sizeof(std::uint64_t), std::uint64_t, std::uint32_t>;

/// One source of a vectorised loop, read as T.
template <class T>
class Source {
 public:
  Source(const Registers& registers, Slot slot) : row_(registers.row<Cell<T>>(slot)) {}
  T operator[](unsigned lane) const {
    if constexpr (std::is_floating_point_v<T>) return std::bit_cast<T>(row_[lane]);
    return static_cast<T>(row_[lane]);
  }

 private:
  const Cell<T>* row_;
};

template <>
class Source<bool> {
 public:
  Source(const Registers& registers, Slot slot) : lanes_(registers.predicate(slot)) {}
  bool operator[](unsigned lane) const { return (lanes_ & lane_bits[lane]) != 0; }

 private:
  LaneMask lanes_;
};

/// A 32-bit source that is the same in all lanes, as an immediate is.
struct Uniform {
  std::uint32_t value;
};

template <>
class Source<Uniform> {
 public:
  Source(const Registers& registers, Slot slot) : value_{*registers.row<std::uint32_t>(slot)} {}
  Uniform operator[](unsigned) const { return value_; }

 private:
  Uniform value_;
};

template <class T>
Cell<T> to_cell(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<Cell<T>>(value);
  } else {
    return static_cast<Cell<T>>(value);
  }
}

/// assign_lanes(), compiled once for all handlers.
void merge_lanes(std::uint32_t* to, const std::uint32_t* from, LaneMask lanes);
void merge_lanes(std::uint64_t* to, const std::uint64_t* from, LaneMask lanes);

template <auto function, class Signature = decltype(function)>
struct Lanewise;

template <auto function, class Result, class... Argument>
struct Lanewise<function, Result (*)(Argument...)> {
  [[gnu::flatten]] static void execute(const Computation& computation, const Registers& registers, LaneMask lanes) {
    auto* const result = registers.row<Cell<Result>>(computation.results[0]);
    alignas(32) PerLane<Cell<Result>> spare;
    [&]<std::size_t... index>(std::index_sequence<index...>) {
      fill(lanes == all_lanes ? result : spare.data(), Source<Argument>(registers, computation.sources[index])...);
    }(std::index_sequence_for<Argument...>{});
    if (lanes != all_lanes) merge_lanes(result, spare.data(), lanes);
  }

  static void fill(Cell<Result>* row, Source<Argument>... sources) {
    SPANLAB_LANES_ARE_INDEPENDENT
    for (unsigned lane = 0; lane < warp_size; ++lane) row[lane] = to_cell(function(sources[lane]...));
  }
};

/// Runs `function` on all 32 lanes in one loop without branches, which the compiler vectorises. Its signature says how
/// the operands are read, and it must be defined for every value, since idle lanes may hold anything.
template <auto function>
constexpr Handler lanewise = &Lanewise<function>::execute;

/// One lane's sources, in order. Bits above a source's type mean nothing; a predicate is 0 or 1.
struct Operands {
  std::uint64_t a = 0;
  std::uint64_t b = 0;
  std::uint64_t c = 0;
  std::uint64_t d = 0;
};

/// One lane's result, and the second one of an instruction that has two.
struct Results {
  Results(std::uint64_t first_result, std::uint64_t second_result = 0) : first(first_result), second(second_result) {}
  std::uint64_t first;
  std::uint64_t second;
};

using LaneFunction = Results (*)(const Operands&, Options);
/// The host's arithmetic rounds as Options::rounding says while `function` runs.
void run_each_lane(LaneFunction function, const Computation& computation, const Registers& registers, LaneMask lanes);

/// For rare instructions: one function serves every type and option.
template <LaneFunction function>
void one_by_one(const Computation& computation, const Registers& registers, LaneMask lanes) {
  run_each_lane(function, computation, registers, lanes);
}

}  // namespace spanlab::emulator::compute
