/// @file
/// Code in the form that the interpreter runs.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/compute/computation.hpp"
#include "emulator/machine_cost.hpp"
#include "emulator/matrix.hpp"
#include "ptx/debug_info.hpp"
#include "ptx/module.hpp"

namespace spanlab::emulator {

/// Operands are in Instruction::operands, in the order given here.
enum class Opcode : std::uint8_t {
  compute,
  load,           ///< values <- address
  store,          ///< address, values
  atomic,         ///< old values, if used <- address, [compared values,] values
  application,    ///< left, right, identity, [result]: the marker inside an operator
  fence,          ///< with the scope in Instruction::memory
  async,          ///< Instruction::async. It changes nothing, so only a debug build keeps it, for the race check
  branch,         ///< to Instruction::target
  call,           ///< Function::calls[target]; the function's address, if the call is indirect
  ret,            ///< from a device function
  exit,           ///< of the thread
  barrier,        ///< [result <-] number, thread count or 0, [predicate]
  exchange,       ///< [results <-] member mask, value, [lane, clamp]
  active_mask,    ///< result
  local_address,  ///< result: the address of Function::locals[target]
  clock,          ///< result
  trap,           ///< stops the launch
  refuse,         ///< stops the launch: Function::refusals[target] names what the emulator lacks
};

enum class Order : std::uint8_t { plain, volatile_access, relaxed, acquire, release, acquire_release };
/// One GPU has no use for the system's scope, and a cluster is one block.
enum class Scope : std::uint8_t { block, device };
// clang-format off
enum class AtomicOp : std::uint8_t {
  add, min, max, increment, decrement, bit_and, bit_or, bit_xor, exchange, compare,
  arrive,  ///< see phase_barrier.hpp
};
// clang-format on
enum class BarrierOp : std::uint8_t { sync, arrive, count, all, any };
/// What orders work that a GPU overlaps, and that the emulator does at once.
enum class AsyncOp : std::uint8_t {
  commit_copies,      ///< the thread's new `cp.async` copies become a group
  wait_for_copies,    ///< all its groups but the latest Instruction::target have arrived
  start_next_launch,  ///< `griddepcontrol.launch_dependents`
  wait_for_launch,    ///< `griddepcontrol.wait`
};
// clang-format off
enum class ExchangeOp : std::uint8_t {
  sync,
  whole_warp,  ///< before an instruction of the tensor cores: it waits for all 32 lanes, and orders no memory
  shuffle_up, shuffle_down, shuffle_xor, shuffle_index,
  vote_all, vote_any, vote_uniform, ballot, match_any, match_all, elect,
  add, min_signed, max_signed, min_unsigned, max_unsigned, bit_and, bit_or, bit_xor,
};
// clang-format on

constexpr bool is_shuffle(ExchangeOp op) { return op >= ExchangeOp::shuffle_up && op <= ExchangeOp::shuffle_index; }

struct MemoryForm {
  std::uint64_t offset = 0;  ///< added to the address
  ptx::Space space = ptx::Space::generic;
  ptx::Type type = ptx::Type::b32;  ///< of one value
  std::uint8_t value_bytes = 0;
  std::uint8_t bytes = 0;       ///< of all the values
  std::uint8_t used_bytes = 0;  ///< less than `bytes` where the compiler widened a load
  Order order = Order::plain;
  Scope scope = Scope::device;
  AtomicOp atomic = AtomicOp::add;
  bool polls = false;         ///< what it reads may decide whether a loop goes on
  bool is_read_only = false;  ///< `ld.global.nc`: no store of the kernel changes what it reads
  bool is_async = false;      ///< one half of a `cp.async`: on a GPU it may happen at any time until a wait
  /// An arrival at an `mbarrier`, or a wait for it. With `is_async`, its phase also waits for the thread's copies.
  bool is_barrier = false;

  [[nodiscard]] unsigned values() const { return bytes / value_bytes; }
  [[nodiscard]] bool acquires() const { return order == Order::acquire || order == Order::acquire_release; }
  [[nodiscard]] bool releases() const { return order == Order::release || order == Order::acquire_release; }
};

struct Instruction {
  Opcode opcode = Opcode::compute;
  bool guarded = false;
  bool is_copy = false;      ///< a computation that only copies its one source
  bool is_product = false;   ///< an integer multiplication, whose result a factor of 0 settles
  bool is_division = false;  ///< or a remainder. The compiler has turned those by a constant into multiplications
  std::uint8_t flops = 0;    ///< floating-point operations in each lane
  BarrierOp barrier = BarrierOp::sync;
  ExchangeOp exchange = ExchangeOp::sync;
  AsyncOp async = AsyncOp::commit_copies;
  MachineCost cost;
  Slot guard;
  Computation operands;
  MemoryForm memory;
  std::uint32_t target = 0;
  std::uint32_t join = 0;    ///< for a branch: where its two sides have met again
  std::uint32_t origin = 0;  ///< index in Function::origins

  [[nodiscard]] std::span<const Slot> results() const { return {operands.results.data(), operands.result_count}; }
  [[nodiscard]] std::span<const Slot> sources() const { return {operands.sources.data(), operands.source_count}; }
  /// Whether it is a `selp`. Only the source that its third one picks reaches the result.
  [[nodiscard]] bool is_selection() const {
    return opcode == Opcode::compute && operands.flow == Flow::moved && sources().size() == 3 &&
           sources()[2].bytes == 0;
  }
  void add_result(Slot slot) { operands.results.at(operands.result_count++) = slot; }
  void add_source(Slot slot) { operands.sources.at(operands.source_count++) = slot; }
};

struct Call {
  std::string callee;  ///< empty if indirect
  std::vector<Slot> arguments;
  std::vector<Slot> results;
  /// `wmma.mma` has too many operands for an instruction, and so is a call: of the registers of a, b and c.
  std::optional<MatrixProduct> product;
};

struct LocalVariable {
  std::uint32_t offset = 0;  ///< in the function's frame
  std::uint32_t bytes = 0;
};

/// A row of the constant bank that holds a kernel's parameter, the same in every lane.
struct ParameterRow {
  Slot row;
  std::uint32_t offset = 0;
  ptx::Type type = ptx::Type::b32;
};

/// An instruction in the PTX of a function, or of one that was inlined into it.
struct PtxPlace {
  static constexpr std::uint32_t none = ~std::uint32_t{0};
  const ptx::Function* function = nullptr;
  std::uint32_t instruction = none;  ///< index in its ptx::Body; `none` for code that the decoder added
  std::uint32_t first_register = 0;  ///< the number that the body's first register has here
  std::uint32_t call = none;         ///< the origin of the call that was replaced by the body
};

/// Bytes of each bank that is a stack: narrow, wide and predicate.
using FrameSize = std::array<std::uint32_t, 3>;
constexpr FrameSize row_bytes = {sizeof(PerLane<std::uint32_t>), sizeof(PerLane<std::uint64_t>), sizeof(LaneMask)};

constexpr bool is_register(Slot slot) { return slot.bank <= Bank::predicate; }

/// Until rows are allocated, the offset of a register's slot is the register's number.
struct Function {
  const ptx::Function* declaration = nullptr;
  const ptx::FunctionInfo* names = nullptr;  ///< null without DWARF
  std::vector<Instruction> code;
  std::vector<Call> calls;
  std::vector<std::string> refusals;
  std::vector<std::vector<ptx::SourceLine>> origins;
  /// These two are empty unless it is decoded Decoding::as_written.
  std::vector<PtxPlace> ptx_places;                          ///< by origin
  std::vector<std::vector<std::uint32_t>> result_registers;  ///< by instruction: each result's index in its ptx::Body

  std::uint32_t register_count = 0;
  FrameSize frame{};
  std::vector<Slot> parameters;
  std::vector<Slot> results;
  std::vector<Slot> unset_registers;  ///< those that may be read before anything is written to them

  std::vector<LocalVariable> locals;
  std::uint32_t local_bytes = 0;
  std::vector<std::uint32_t> shared_variables;
  std::vector<std::string> functions_named;  ///< called, or with their address taken

  std::vector<ParameterRow> parameter_rows;
  std::vector<Computation>
      prologue;  ///< what depends on constants and kernel parameters alone: done once, not by warps
};

/// The refusal that a skeleton's marker becomes.
constexpr std::string_view not_attempted = "not attempted";

/// The rows of Bank::special.
// clang-format off
enum class Special : std::uint8_t {
  thread_x, thread_y, thread_z, block_dim_x, block_dim_y, block_dim_z,
  block_x, block_y, block_z, grid_dim_x, grid_dim_y, grid_dim_z,
  warp, multiprocessor, dynamic_shared_bytes, grid_barrier_high, grid_barrier_low, count,
};
// clang-format on

}  // namespace spanlab::emulator
