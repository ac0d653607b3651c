// Decodes loads, stores, atomics, fences and conversions of addresses.
#include <algorithm>
#include <bit>

#include "emulator/address.hpp"
#include "emulator/decode/decoder.hpp"

namespace spanlab::emulator {
namespace {

using OperandKind = ptx::Operand::Kind;
using ptx::Space;
using ptx::Type;
constexpr unsigned max_access_bytes = 16;

Space space_of(const ptx::Instruction& instruction) {
  return choose<Space>(instruction, {{"global", Space::global},
                                     {"shared", Space::shared},
                                     {"shared::cta", Space::shared},
                                     {"shared::cluster", Space::shared},
                                     {"local", Space::local},
                                     {"const", Space::constant},
                                     {"param", Space::param},
                                     {"param::entry", Space::param},
                                     {"param::func", Space::param}})
      .value_or(Space::generic);
}

std::optional<Order> order_of(const ptx::Instruction& instruction) {
  return choose<Order>(instruction, {{"volatile", Order::volatile_access},
                                     {"relaxed", Order::relaxed},
                                     {"acquire", Order::acquire},
                                     {"release", Order::release},
                                     {"acq_rel", Order::acquire_release}});
}

Scope scope_of(const ptx::Instruction& instruction) {
  return instruction.has("cta") || instruction.has("cluster") ? Scope::block : Scope::device;
}

std::optional<AtomicOp> atomic_op_of(const ptx::Instruction& instruction) {
  return choose<AtomicOp>(instruction, {{"add", AtomicOp::add},
                                        {"min", AtomicOp::min},
                                        {"max", AtomicOp::max},
                                        {"inc", AtomicOp::increment},
                                        {"dec", AtomicOp::decrement},
                                        {"and", AtomicOp::bit_and},
                                        {"or", AtomicOp::bit_or},
                                        {"xor", AtomicOp::bit_xor},
                                        {"exch", AtomicOp::exchange},
                                        {"cas", AtomicOp::compare}});
}

}  // namespace

bool Decoder::decode_memory() {
  const std::string& opcode = current_->opcode;
  if (opcode == "ld" || opcode == "ldu" || opcode == "st") {
    decode_load_or_store();
  } else if (opcode == "atom" || opcode == "red") {
    decode_atomic();
  } else if (opcode == "fence" || opcode == "membar") {
    decode_fence();
  } else if (opcode == "cp") {
    decode_async_copy();
  } else if (opcode == "cvta") {
    decode_address_conversion();
  } else if (opcode == "isspacep") {
    decode_space_test();
  } else {
    return false;
  }
  return true;
}

/// A .b128 value is handled as two of 64 bits.
MemoryForm Decoder::memory_form() const {
  if (current_->has("async") || current_->has("bulk") || current_->has("v8")) {
    throw Unsupported("the instruction `" + current_->spelling() + "`");
  }
  const Type type = only_type();
  const std::size_t bytes = ptx::size_of(type) * choose<unsigned>(*current_, {{"v2", 2}, {"v4", 4}}).value_or(1);
  if (type == Type::pred || bytes > max_access_bytes) malformed("memory cannot hold such a value");
  MemoryForm form;
  form.space = space_of(*current_);
  form.type = type == Type::b128 ? Type::b64 : type;
  form.value_bytes = slot_bytes(form.type);
  form.bytes = static_cast<std::uint8_t>(bytes);
  const auto last_used = static_cast<std::size_t>(std::bit_width(current_->used_bytes.value_or(all_lanes)));
  form.used_bytes = static_cast<std::uint8_t>(std::clamp<std::size_t>(last_used, 1, bytes));
  form.order = order_of(*current_).value_or(Order::plain);
  form.scope = scope_of(*current_);
  form.is_read_only = current_->has("nc");
  // A plain load that bypasses L1 sees other blocks' stores, and CUDA 12.0's CUB waits with one. find_polling_reads()
  // clears this again unless a loop depends on the load.
  form.polls = current_->opcode == "ld" && current_->has("cg") && !form.is_read_only;
  return form;
}

std::vector<Slot> Decoder::value_slots(const ptx::Operand& operand, const MemoryForm& form, bool are_results) {
  std::vector<Slot> slots;
  const auto parts = operand.kind == OperandKind::vector ? std::span(operand.parts) : std::span(&operand, 1);
  for (const ptx::Operand& part : parts) {
    if (current_->has("b128")) {
      for (const Slot half : halves(part)) slots.push_back(half);
    } else {
      slots.push_back(are_results ? result(part, form.type) : source(part, form.type));
    }
  }
  if (slots.size() != form.values()) malformed("it has the wrong number of values");
  return slots;
}

Slot Decoder::address_slot(const ptx::Operand& operand, MemoryForm& form) {
  if (operand.kind != OperandKind::address) malformed("it needs an address in brackets");
  form.offset = operand.value;
  if (operand.parts.empty()) return constant(0, wide_bytes);
  const ptx::Operand& base = operand.parts.front();
  if (base.kind == OperandKind::reg) {
    const Slot slot = register_slot(base);
    if (slot.bytes < (form.space == Space::shared ? sizeof(std::uint32_t) : wide_bytes)) {
      malformed("its address register is too narrow");
    }
    return slot;
  }
  const std::size_t shared_before = function_.shared_variables.size();
  const Slot slot = source(base, Type::u64);
  if (function_.shared_variables.size() != shared_before) form.space = Space::shared;
  return slot;
}

/// address + count * unit, as wide as the address.
Slot Decoder::advanced(Slot address, Slot count, std::uint32_t unit) {
  const Slot sum = new_register(address.bytes);
  emit_computation(address.bytes == wide_bytes ? "mad.wide.u32" : "mad.lo.u32", sum,
                   {count, constant(unit, narrow_bytes), address});
  return sum;
}

void Decoder::emit_access(Opcode opcode, const MemoryForm& form, Slot address, std::span<const Slot> results,
                          std::span<const Slot> values) {
  Instruction& access = emit(opcode);
  access.memory = form;
  access.add_source(address);
  for (const Slot slot : results) access.add_result(slot);
  for (const Slot slot : values) access.add_source(slot);
}

void Decoder::decode_load_or_store() {
  const bool stores = current_->opcode == "st";
  MemoryForm form = memory_form();
  const ptx::Operand& address = operand(stores ? 0 : 1);
  const std::vector<Slot> values = value_slots(operand(stores ? 1 : 0), form, !stores);
  if (form.space == Space::param && decode_parameter_access(address, form, values)) return;
  const Slot base = address_slot(address, form);
  if (stores) {
    emit_access(Opcode::store, form, base, {}, values);
  } else {
    emit_access(Opcode::load, form, base, values, {});
  }
}

void Decoder::decode_atomic() {
  MemoryForm form = memory_form();
  const std::optional<AtomicOp> op = atomic_op_of(*current_);
  if (!op || (*op == AtomicOp::compare && form.values() > 2)) malformed("it names no atomic operation");
  form.atomic = *op;
  form.order = order_of(*current_).value_or(Order::relaxed);

  std::size_t next = 0;
  std::vector<Slot> results;
  if (current_->opcode == "atom") results = value_slots(operand(next++), form, true);
  const Slot address = address_slot(operand(next++), form);
  std::vector<Slot> values = value_slots(operand(next++), form, false);
  if (*op == AtomicOp::compare) {
    for (const Slot slot : value_slots(operand(next), form, false)) values.push_back(slot);
  }
  emit_access(Opcode::atomic, form, address, results, values);
}

void Decoder::decode_fence() {
  // Proxy fences order the copy engine and textures, which the emulator lacks.
  if (current_->has("proxy") || current_->has("mbarrier_init")) return;
  MemoryForm& form = emit(Opcode::fence).memory;
  form.order = order_of(*current_).value_or(Order::acquire_release);
  form.scope = scope_of(*current_);
}

void Decoder::decode_copy_group() {
  if (current_->has("wait_group")) {
    emit_async(AsyncOp::wait_for_copies, static_cast<std::uint32_t>(operand(0).value));
    return;
  }
  emit_async(AsyncOp::commit_copies);
  if (current_->has("wait_all")) emit_async(AsyncOp::wait_for_copies);
}

/// The copy is done at once, as a load and a store. The race check takes it to be under way until it is waited for.
void Decoder::decode_async_copy() {
  if (current_->has("prefetch")) return;
  if (current_->has("bulk")) {
    decode_bulk_copy();
    return;
  }
  if (!current_->has("ca") && !current_->has("cg")) {
    decode_copy_group();
    return;
  }
  const std::uint64_t bytes = operand(2).value;
  if (bytes != 4 && bytes != 8 && bytes != max_access_bytes) malformed("it copies 4, 8 or 16 bytes");

  const std::optional<Slot> guard = guard_;
  const std::size_t operand_count = current_->operands.size() - (current_->has("L2::cache_hint") ? 1 : 0);
  if (operand_count <= 3 || (operand(3).kind == OperandKind::integer && operand(3).value == bytes)) {
    emit_async_piece(0, bytes, std::nullopt);
    return;
  }
  guard_.reset();
  const Slot wanted = new_register(0);
  if (operand(3).kind == OperandKind::reg && register_slot(operand(3)).bank == Bank::predicate) {
    emit_computation("not.pred", wanted, {register_slot(operand(3))});
    guard_ = guard;
    emit_async_piece(0, bytes, wanted);
    return;
  }

  // A short source is padded with zeros. Code that guards an edge asks for all of it or none, and that is one access.
  // Only a lane that asks for a part goes byte by byte.
  const Slot size = source(operand(3), Type::u32);
  const Slot less_one = new_register(sizeof(std::uint32_t));
  const Slot is_part = new_register(0);
  emit_computation("sub.u32", less_one, {size, constant(1, 4)});
  emit_computation("setp.lt.u32", is_part, {less_one, constant(bytes - 1, 4)});
  const auto copy = [&](std::uint64_t offset, std::uint64_t length) {
    guard_.reset();
    emit_computation("setp.gt.u32", wanted, {size, constant(offset, 4)});
    guard_ = guard;
    emit_async_piece(offset, length, wanted);
  };
  guard_ = is_part;
  const std::size_t to_bytes = emit_inner_branch(0);
  copy(0, bytes);
  guard_.reset();
  const std::size_t to_end = emit_inner_branch(0);
  function_.code[to_bytes].target = static_cast<std::uint32_t>(function_.code.size());
  for (std::uint64_t offset = 0; offset < bytes; ++offset) copy(offset, 1);
  function_.code[to_end].target = static_cast<std::uint32_t>(function_.code.size());
}

/// Copies a part of a cp.async's bytes. A lane for which `wanted` is false stores zeros instead.
void Decoder::emit_async_piece(std::uint64_t offset, std::uint64_t bytes, std::optional<Slot> wanted) {
  MemoryForm store{.space = Space::shared, .type = bytes > 1 ? Type::b32 : Type::b8, .is_async = true};
  store.value_bytes = slot_bytes(store.type);
  store.bytes = store.used_bytes = static_cast<std::uint8_t>(bytes);
  MemoryForm load = store;
  load.space = Space::global;
  const Slot to = address_slot(operand(0), store);
  const Slot from = address_slot(operand(1), load);
  store.offset += static_cast<decltype(store.offset)>(offset);
  load.offset += static_cast<decltype(load.offset)>(offset);
  std::vector<Slot> values;
  while (values.size() < store.values()) values.push_back(new_register(sizeof(std::uint32_t)));

  const std::optional<Slot> guard = guard_;
  if (wanted) {
    guard_.reset();
    for (const Slot value : values) emit_copy(value, constant(0, sizeof(std::uint32_t)));
    if (guard) emit_computation("and.pred", *wanted, {*wanted, *guard});
    guard_ = wanted;
  }
  emit_access(Opcode::load, load, from, values, {});
  guard_ = guard;
  emit_access(Opcode::store, store, to, {}, values);
}

/// Only shared addresses differ from their generic form.
void Decoder::decode_address_conversion() {
  if (!current_->has("u64")) throw Unsupported("32-bit generic addresses");
  const Slot from = source(operand(1), Type::u64);
  const Slot to = result(operand(0), Type::u64);
  if (space_of(*current_) != Space::shared) {
    emit_copy(to, from);
    return;
  }
  const Slot window = constant(window_base(Window::shared), wide_bytes);
  emit_computation(current_->has("to") ? "sub.u64" : "add.u64", to, {from, window});
}

void Decoder::decode_space_test() {
  const Space space = space_of(*current_);
  if (space == Space::constant || space == Space::param) throw Unsupported("`" + current_->spelling() + "`");
  Window window = Window::global;
  if (space == Space::shared) window = Window::shared;
  if (space == Space::local) window = Window::local;
  const Slot top = new_register(wide_bytes);
  emit_computation("shr.u64", top, {source(operand(1), Type::u64), constant(window_shift, 4)});
  emit_computation("setp.eq.u64", result(operand(0), Type::pred),
                   {top, constant(static_cast<std::uint64_t>(window), wide_bytes)});
}

/// nvcc keeps a function's local variables in one array, and finds each by `add.u64 r, %SP, offset`. Where DWARF says
/// which variable starts there, the address gets that variable's bounds in place of the array's.
bool Decoder::decode_local_variable_address() {
  if (current_->opcode != "add" || function_.names == nullptr || current_->operands.size() != 3) return false;
  if (operand(1).kind != OperandKind::reg || operand(2).kind != OperandKind::integer) return false;
  const std::string& base = body_.registers.at(operand(1).index).name;
  if (base != "%SP" && base != "%SPL") return false;
  const auto depot = std::ranges::find_if(body_.variables, [](const ptx::Variable& variable) {
    return variable.space == Space::local && variable.name.starts_with("__local_depot");
  });
  const std::uint64_t offset = operand(2).value;
  std::size_t bytes = 0;
  for (const ptx::SourceVariable& variable : function_.names->locals) {
    if (variable.offset == offset) bytes = std::max(bytes, variable.bytes);
  }
  if (depot == body_.variables.end() || bytes == 0 || offset + bytes > depot->bytes) return false;
  const Address narrowing = local_address::bounds(static_cast<std::int64_t>(offset),
                                                  -static_cast<std::int64_t>(depot->bytes - offset - bytes));
  emit_computation("add.u64", result(operand(0), Type::u64),
                   {source(operand(1), Type::u64), constant(offset + narrowing, wide_bytes)});
  return true;
}

}  // namespace spanlab::emulator
