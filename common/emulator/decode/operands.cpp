// Gives every operand a slot: a register, a row of constants, or a special register.
#include <algorithm>
#include <bit>
#include <map>

#include "emulator/address.hpp"
#include "emulator/decode/decoder.hpp"

namespace spanlab::emulator {
namespace {

using OperandKind = ptx::Operand::Kind;

Bank bank_for(std::uint8_t bytes) {
  if (bytes == 0) return Bank::predicate;
  return bytes >= wide_bytes ? Bank::wide : Bank::narrow;
}

/// The bits of an immediate as a value of `type`.
std::uint64_t immediate_bits(const ptx::Operand& operand, ptx::Type type) {
  if (type != ptx::Type::f32 && type != ptx::Type::f64) return operand.value;
  const bool is_single = type == ptx::Type::f32;
  if (operand.kind == (is_single ? OperandKind::real32 : OperandKind::real64)) return operand.value;
  auto value = static_cast<double>(static_cast<std::int64_t>(operand.value));
  if (operand.kind == OperandKind::real32) value = std::bit_cast<float>(static_cast<std::uint32_t>(operand.value));
  if (operand.kind == OperandKind::real64) value = std::bit_cast<double>(operand.value);
  return is_single ? std::bit_cast<std::uint32_t>(static_cast<float>(value)) : std::bit_cast<std::uint64_t>(value);
}

const std::map<std::string_view, Special> warp_specials = {
    {"%tid.x", Special::thread_x},
    {"%tid.y", Special::thread_y},
    {"%tid.z", Special::thread_z},
    {"%ntid.x", Special::block_dim_x},
    {"%ntid.y", Special::block_dim_y},
    {"%ntid.z", Special::block_dim_z},
    {"%ctaid.x", Special::block_x},
    {"%ctaid.y", Special::block_y},
    {"%ctaid.z", Special::block_z},
    {"%nctaid.x", Special::grid_dim_x},
    {"%nctaid.y", Special::grid_dim_y},
    {"%nctaid.z", Special::grid_dim_z},
    {"%warpid", Special::warp},
    {"%smid", Special::multiprocessor},
    {"%dynamic_smem_size", Special::dynamic_shared_bytes},
    {"%envreg1", Special::grid_barrier_high},
    {"%envreg2", Special::grid_barrier_low},
};

/// Special registers that depend on the lane alone.
const std::map<std::string_view, std::uint32_t (*)(unsigned)> lane_specials = {
    {"%laneid", [](unsigned lane) { return lane; }},
    {"%lanemask_eq", [](unsigned lane) { return lane_bit(lane); }},
    {"%lanemask_lt", [](unsigned lane) { return lane_bit(lane) - 1; }},
    {"%lanemask_le", [](unsigned lane) { return (lane_bit(lane) - 1) | lane_bit(lane); }},
    {"%lanemask_gt", [](unsigned lane) { return ~((lane_bit(lane) - 1) | lane_bit(lane)); }},
    {"%lanemask_ge", [](unsigned lane) { return ~(lane_bit(lane) - 1); }},
    {"%nsmid", [](unsigned) { return h100::multiprocessors; }},
    {"%nwarpid", [](unsigned) { return h100::max_threads_per_multiprocessor / warp_size; }},
};

}  // namespace

Slot Decoder::source(const ptx::Operand& operand, ptx::Type type) {
  const std::uint8_t bytes = slot_bytes(type);
  if (bytes > wide_bytes) malformed("a .b128 operand cannot stand here");
  switch (operand.kind) {
    case OperandKind::reg: return fitted_register(operand, type);
    case OperandKind::special: return special_register(operand.name, bytes);
    case OperandKind::integer:
    case OperandKind::real32:
    case OperandKind::real64: return constant(immediate_bits(operand, type), bytes);
    case OperandKind::variable:
    case OperandKind::symbol: return address_of(operand, bytes);
    default: malformed("an operand is not a value");
  }
}

Slot Decoder::result(const ptx::Operand& operand, ptx::Type type) {
  if (slot_bytes(type) > wide_bytes) malformed("a .b128 operand cannot stand here");
  if (operand.kind == OperandKind::sink) return new_register(slot_bytes(type));
  if (operand.kind != OperandKind::reg || operand.negated) malformed("its result is not a register");
  return fitted_register(operand, type);
}

std::array<Slot, 2> Decoder::halves(const ptx::Operand& operand) {
  if (operand.kind == OperandKind::sink) return {new_register(wide_bytes), new_register(wide_bytes)};
  if (operand.kind != OperandKind::reg || body_.registers.at(operand.index).type != ptx::Type::b128) {
    malformed("it needs a .b128 register");
  }
  const auto [high, is_new] = high_halves_.try_emplace(operand.index);
  if (is_new) high->second = new_register(wide_bytes);
  return {Slot{operand.index, Bank::wide, wide_bytes}, high->second};
}

Slot Decoder::carry() {
  if (!carry_) carry_ = new_register(0);
  return *carry_;
}

Slot Decoder::new_register(std::uint8_t bytes) { return {function_.register_count++, bank_for(bytes), bytes}; }

Slot Decoder::constant(std::uint64_t value, std::uint8_t bytes) { return linker_.constants().uniform(value, bytes); }

Slot Decoder::lane_constant(const PerLane<std::uint32_t>& values, std::uint8_t bytes) {
  const Slot row = linker_.constants().fresh(bytes);
  const Registers pool = linker_.constants().registers();
  for (unsigned lane = 0; lane < warp_size; ++lane) pool.set(row, lane, values[lane]);
  return row;
}

Slot Decoder::register_slot(const ptx::Operand& operand) {
  const std::uint8_t bytes = slot_bytes(body_.registers.at(operand.index).type);
  if (bytes > wide_bytes) malformed("a .b128 register cannot stand here");
  return {operand.index, bank_for(bytes), bytes, operand.negated && bytes == 0};
}

/// Loads, stores and conversions may use a register wider than their type; nothing may use a narrower one.
Slot Decoder::fitted_register(const ptx::Operand& operand, ptx::Type type) {
  const Slot slot = register_slot(operand);
  const std::string& opcode = current_->opcode;
  const bool may_be_wider = opcode == "cvt" || opcode == "ld" || opcode == "ldu" || opcode == "st";
  const Bank wanted = bank_for(slot_bytes(type));
  const bool is_wider = slot.bank == Bank::wide && wanted == Bank::narrow;
  if (is_wider ? !may_be_wider : slot.bank != wanted) {
    malformed("the register " + body_.registers[operand.index].name + " has the wrong width");
  }
  return slot;
}

Slot Decoder::special_register(const std::string& name, std::uint8_t bytes) {
  if (bytes != 0 && (name.starts_with("%clock") || name.starts_with("%globaltimer"))) {
    const Slot now = new_register(bytes);
    emit(Opcode::clock).add_result(now);
    return now;
  }
  if (const auto by_lane = lane_specials.find(name); by_lane != lane_specials.end() && bytes != 0) {
    PerLane<std::uint32_t> values;
    for (unsigned lane = 0; lane < warp_size; ++lane) values[lane] = by_lane->second(lane);
    return lane_constant(values, bytes);
  }
  if (name == "%reserved_smem_offset_1" && bytes >= narrow_bytes) {
    function_.shared_variables.push_back(shared_address::reserved_variable);
    return constant(shared_address::of(shared_address::reserved_variable), bytes);
  }
  const auto found = warp_specials.find(name);
  if (found == warp_specials.end() && name.starts_with("%envreg")) return constant(0, bytes);
  if (found == warp_specials.end() || bank_for(bytes) != Bank::narrow) {
    throw Unsupported("the special register `" + name + "`");
  }
  return {static_cast<std::uint32_t>(static_cast<std::size_t>(found->second) * sizeof(Row)), Bank::special, bytes};
}

Slot Decoder::address_of(const ptx::Operand& operand, std::uint8_t bytes) {
  if (bytes < narrow_bytes) malformed("an address needs 32 or 64 bits");
  std::optional<Address> address;
  bool is_shared = false;
  if (operand.kind == OperandKind::symbol) {
    const std::optional<Symbol> symbol = linker_.symbol(operand.name);
    if (!symbol) throw Unsupported("the external variable `" + ptx::demangle(operand.name) + "`");
    if (symbol->kind == Symbol::Kind::function) function_.functions_named.push_back(operand.name);
    address = symbol->address;
    is_shared = symbol->kind == Symbol::Kind::shared;
  } else if (const Home& home = homes_.at(operand.index); home.local && bytes == wide_bytes) {
    const Slot base = new_register(wide_bytes);
    Instruction& instruction = emit(Opcode::local_address);
    instruction.add_result(base);
    instruction.target = *home.local;
    instruction.memory.offset = operand.value;
    return base;
  } else {
    address = home.address;
    is_shared = body_.variables[operand.index].space == ptx::Space::shared;
  }
  if (!address || (bytes != wide_bytes && !is_shared)) throw Unsupported("an address of this kind of variable");
  if (is_shared) function_.shared_variables.push_back(shared_address::variable(static_cast<std::uint32_t>(*address)));
  return constant(*address + operand.value, bytes);
}

std::uint32_t Decoder::add_local(const ptx::Variable& variable) {
  const std::size_t end = function_.local_bytes + round_up<std::size_t>(variable.bytes, local_address::piece_bytes);
  if (end > local_address::max_stack_bytes) malformed("local memory is over the limit of 512 KiB a thread");
  function_.locals.push_back({function_.local_bytes, static_cast<std::uint32_t>(variable.bytes)});
  function_.local_bytes = static_cast<std::uint32_t>(end);
  return static_cast<std::uint32_t>(function_.locals.size() - 1);
}

}  // namespace spanlab::emulator
