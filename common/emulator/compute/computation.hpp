/// @file
/// Instructions that turn registers into registers, each lane by itself.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>

#include "emulator/registers.hpp"
#include "ptx/module.hpp"

namespace spanlab::emulator {

/// Valid PTX that the emulator lacks. The message names it.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Which bits of a result depend on which bits of the sources, for those who track where values came from.
enum class Flow : std::uint8_t {
  mixed,    ///< any bit may depend on any bit
  counted,  ///< mixed, and the result is how many bits are set: popc
  upward,   ///< a bit depends on those at or below it: integer add, sub, neg, mul.lo, mad.lo
  bitwise,  ///< a bit depends on the same bit of each source: xor, not, lop3, a plain mov
  bit_and,  ///< bitwise, and a 0 in one source decides
  bit_or,   ///< bitwise, and a 1 in one source decides
  moved,    ///< bits are only copied, as the steering sources say: shifts, selp, prmt, bfe, bfi, packing, integer cvt
};

struct Computation;
/// Must write only `lanes`, must not trap on what other lanes hold, and must allow a result to be a source too.
using Handler = void (*)(const Computation&, const Registers&, LaneMask lanes);

struct Computation {
  Handler execute = nullptr;
  std::array<Slot, 4> results{};
  std::array<Slot, 5> sources{};
  std::uint8_t result_count = 0;
  std::uint8_t source_count = 0;
  Flow flow = Flow::mixed;
  std::uint8_t steering = 0;  ///< for Flow::moved, bit i says that source i steers (a shift count, a selector)
  std::uint32_t options = 0;  ///< the handler's own: rounding mode, comparison, ...
};

/// Gives operands their slots. Throws ptx::SyntaxError where an operand cannot serve as that type.
class OperandBinder {
 public:
  virtual ~OperandBinder() = default;
  /// A register, an immediate (converted to `type`), a special register, or the address of a variable or function.
  /// The slot has the shape of `type`, except that cvt may be given a register wider than its type.
  virtual Slot source(const ptx::Operand& operand, ptx::Type type) = 0;
  /// A register or `_`, with the same exception.
  virtual Slot result(const ptx::Operand& operand, ptx::Type type) = 0;
  /// The low and high halves of a .b128 register, as wide rows.
  virtual std::array<Slot, 2> halves(const ptx::Operand& operand) = 0;
  /// The carry flag, as a predicate.
  virtual Slot carry() = 0;
};

/// Nothing if the opcode is not a computation (memory, control, cvta, anything across lanes). Throws Unsupported for a
/// form that is lacking and ptx::SyntaxError for a malformed one. The guard is the caller's business.
std::optional<Computation> decode_computation(const ptx::Instruction& instruction, OperandBinder& binder);

}  // namespace spanlab::emulator
