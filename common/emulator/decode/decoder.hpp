/// @file
/// The state of decoding one function, shared by the files that each decode a family of instructions.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "emulator/decode/linker.hpp"

namespace spanlab::emulator {

constexpr std::uint8_t narrow_bytes = sizeof(std::uint32_t);
constexpr std::uint8_t wide_bytes = sizeof(std::uint64_t);

class Decoder : public OperandBinder {
 public:
  Decoder(const ptx::Function& declaration, const ptx::Body& body, const ptx::FunctionInfo* names, Linker& linker);
  Function decode() &&;

  // operands.cpp
  Slot source(const ptx::Operand& operand, ptx::Type type) override;
  Slot result(const ptx::Operand& operand, ptx::Type type) override;
  std::array<Slot, 2> halves(const ptx::Operand& operand) override;
  Slot carry() override;

 private:
  /// Where a variable of the body lives. A `.param` of a call is held in registers unless its address is taken.
  struct Home {
    std::vector<Slot> rows;
    bool is_passed_in = false;
    std::optional<std::uint32_t> local;  ///< index in Function::locals
    std::optional<Address> address;
    std::optional<std::uint32_t> kernel_parameter;  ///< its offset
  };

  /// Where each lane finds one element of its fragment in memory.
  struct ElementPlace {
    Slot line_start;
    unsigned line = 0;
    std::uint64_t offset = 0;
  };

  // decoder.cpp
  void place_variables();
  void decode_instruction();
  bool decode_move();
  Instruction& emit(Opcode opcode);
  void emit_copy(Slot to, Slot from);
  /// `spelling` is as in PTX: "setp.eq.u32".
  void emit_computation(std::string_view spelling, Slot result, std::initializer_list<Slot> sources);
  /// A branch within the code of one PTX instruction, to a place in Function::code. Returns its own place.
  std::size_t emit_inner_branch(std::uint32_t target);
  void emit_refusal(std::string what);
  [[nodiscard]] const ptx::Operand& operand(std::size_t index) const;
  [[nodiscard]] ptx::Type only_type() const;
  [[noreturn]] void malformed(const std::string& problem) const;

  // operands.cpp
  Slot new_register(std::uint8_t bytes);
  Slot constant(std::uint64_t value, std::uint8_t bytes);
  Slot lane_constant(const PerLane<std::uint32_t>& values, std::uint8_t bytes);
  Slot register_slot(const ptx::Operand& operand);
  Slot fitted_register(const ptx::Operand& operand, ptx::Type type);
  Slot special_register(const std::string& name, std::uint8_t bytes);
  Slot address_of(const ptx::Operand& operand, std::uint8_t bytes);
  std::uint32_t add_local(const ptx::Variable& variable);

  // control.cpp
  bool decode_control();
  void decode_marker();
  void decode_indexed_branch();
  void decode_call();
  std::vector<Slot> call_rows(const ptx::Operand& list, bool are_results);
  void decode_barrier();
  void emit_async(AsyncOp op, std::uint32_t groups_left = 0);

  // exchange.cpp
  bool decode_exchange();
  void emit_exchange(ExchangeOp op, ptx::Type result_type, std::initializer_list<Slot> sources);

  // memory.cpp
  bool decode_memory();
  [[nodiscard]] MemoryForm memory_form() const;
  std::vector<Slot> value_slots(const ptx::Operand& operand, const MemoryForm& form, bool are_results);
  Slot address_slot(const ptx::Operand& operand, MemoryForm& form);
  Slot advanced(Slot address, Slot count, std::uint32_t unit);
  void emit_access(Opcode opcode, const MemoryForm& form, Slot address, std::span<const Slot> results,
                   std::span<const Slot> values);
  void decode_load_or_store();
  void decode_atomic();
  void decode_fence();
  void decode_async_copy();
  void emit_async_piece(std::uint64_t offset, std::uint64_t bytes, std::optional<Slot> wanted);
  void decode_copy_group();
  void decode_address_conversion();
  void decode_space_test();
  bool decode_local_variable_address();

  // phase_barriers.cpp
  bool decode_phase_barrier();
  Slot scaled(Slot count, std::uint64_t unit, std::uint64_t base);
  void emit_arrival(const ptx::Operand& barrier, Slot change, Order order, std::span<const Slot> token,
                    bool ties_copies);
  void decode_arrival();
  void decode_phase_test();
  void decode_bulk_copy();

  // matrix.cpp
  bool decode_matrix();
  std::vector<Slot> fragment_slots(const ptx::Operand& list, const Fragment& fragment, bool are_results);
  void decode_matrix_product();
  void decode_matrix_access();
  void require_wide_alignment(Slot address, std::uint64_t offset);
  void move_fragment_register(Slot value, std::span<const ElementPlace> elements, unsigned element_bytes,
                              ptx::Space space);

  // parameters.cpp
  std::vector<Slot> parameter_rows(std::size_t bytes);
  void spill_parameter(const Home& home, std::uint32_t variable);
  bool decode_parameter_access(const ptx::Operand& address, const MemoryForm& form, std::span<const Slot> values);
  void move_parameter_piece(const Home& home, std::uint64_t offset, const MemoryForm& form, Slot value);

  const ptx::Body& body_;
  Linker& linker_;
  Function function_;
  const ptx::Instruction* current_;
  std::optional<Slot> guard_;
  std::vector<Home> homes_;
  std::map<std::uint32_t, Slot> high_halves_;
  std::set<std::size_t> inner_branches_;
  std::optional<Slot> carry_;
  std::set<std::uint32_t> rows_begun_;  ///< parameter rows that already hold a piece
};

/// Slot::bytes for a value of this type.
inline std::uint8_t slot_bytes(ptx::Type type) {
  return type == ptx::Type::pred ? 0 : static_cast<std::uint8_t>(ptx::size_of(type));
}

/// The value that goes with the first of these modifiers that the instruction has.
template <class T>
std::optional<T> choose(const ptx::Instruction& instruction,
                        std::initializer_list<std::pair<std::string_view, T>> choices) {
  for (const auto& [modifier, value] : choices) {
    if (instruction.has(modifier)) return value;
  }
  return std::nullopt;
}

}  // namespace spanlab::emulator
