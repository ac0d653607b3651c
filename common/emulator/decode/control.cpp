// Decodes branches, calls, barriers and the kit's markers.
#include <map>
#include <utility>

#include "emulator/decode/decoder.hpp"

namespace spanlab::emulator {
namespace {

using OperandKind = ptx::Operand::Kind;
using ptx::Type;

/// Hints.
const std::set<std::string_view> without_effect = {"nanosleep",     "prefetch", "prefetchu",
                                                   "applypriority", "discard",  "pmevent"};

const std::map<std::string_view, std::string_view> lacking_features = {
    {"tex", "textures"},
    {"tld4", "textures"},
    {"txq", "textures"},
    {"suld", "surfaces"},
    {"sust", "surfaces"},
    {"sured", "surfaces"},
    {"suq", "surfaces"},
    {"mma", "tensor cores other than through wmma"},
    {"wgmma", "tensor cores other than through wmma"},
    {"ldmatrix", "tensor cores other than through wmma"},
    {"stmatrix", "tensor cores other than through wmma"},
    {"movmatrix", "tensor cores other than through wmma"},
    {"mapa", "thread block clusters"},
    {"getctarank", "thread block clusters"},
};

}  // namespace

bool Decoder::decode_control() {
  const std::string& opcode = current_->opcode;
  if (const auto feature = lacking_features.find(opcode); feature != lacking_features.end()) {
    throw Unsupported(std::string(feature->second) + " (`" + opcode + "`)");
  }
  if (opcode == "bra") {
    if (operand(0).kind != OperandKind::label) malformed("it needs a label");
    emit(Opcode::branch).target = operand(0).index;
  } else if (opcode == "brx") {
    decode_indexed_branch();
  } else if (opcode == "call") {
    decode_call();
  } else if (opcode == "ret" || opcode == "exit") {
    emit(opcode == "exit" || function_.declaration->is_kernel ? Opcode::exit : Opcode::ret);
    rows_begun_.clear();
  } else if (opcode == "trap" || opcode == "brkpt") {
    emit(Opcode::trap);
  } else if ((opcode == "bar" || opcode == "barrier") && !current_->has("warp")) {
    decode_barrier();
  } else if (opcode == "spanlab") {
    decode_marker();
  } else if (opcode == "griddepcontrol") {
    emit_async(current_->has("wait") ? AsyncOp::wait_for_launch : AsyncOp::start_next_launch);
  } else if (opcode == "createpolicy") {
    emit_copy(result(operand(0), Type::b64), constant(0, sizeof(std::uint64_t)));
  } else {
    return without_effect.contains(opcode);
  }
  return true;
}

void Decoder::emit_async(AsyncOp op, std::uint32_t groups_left) {
  Instruction& instruction = emit(Opcode::async);
  instruction.async = op;
  instruction.target = groups_left;
}

void Decoder::decode_marker() {
  if (current_->has("not_attempted")) {
    emit_refusal(std::string(not_attempted));
    return;
  }
  const Type type = only_type();
  if (type != Type::b32 && type != Type::b64) malformed("it needs .b32 or .b64");
  std::vector values = {source(operand(0), type), source(operand(1), type), source(operand(2), type)};
  if (current_->operands.size() > values.size()) values.push_back(source(operand(3), type));
  Instruction& marker = emit(Opcode::application);
  for (const Slot value : values) marker.add_source(value);
}

/// A jump table becomes a ladder of comparisons, so that the rest of the emulator knows one kind of branch.
void Decoder::decode_indexed_branch() {
  const Slot index = source(operand(0), Type::u32);
  const std::optional<Slot> guard = std::exchange(guard_, std::nullopt);
  std::uint32_t entry = 0;
  for (const ptx::Operand& label : operand(1).parts) {
    if (label.kind != OperandKind::label) malformed("it needs a list of labels");
    const Slot chosen = new_register(0);
    emit_computation("setp.eq.u32", chosen, {index, constant(entry++, index.bytes)});
    if (guard) emit_computation("and.pred", chosen, {chosen, *guard});
    guard_ = chosen;
    emit(Opcode::branch).target = label.index;
    guard_.reset();
  }
  guard_ = guard;
  emit(Opcode::trap);
}

void Decoder::decode_call() {
  Call call;
  std::size_t next = 0;
  if (operand(next).kind == OperandKind::list) call.results = call_rows(operand(next++), true);
  const ptx::Operand& callee = operand(next++);
  if (next < current_->operands.size() && operand(next).kind == OperandKind::list) {
    call.arguments = call_rows(operand(next), false);
  }
  std::optional<Slot> address;
  if (callee.kind == OperandKind::symbol) {
    call.callee = callee.name;
    function_.functions_named.push_back(callee.name);
  } else {
    address = source(callee, Type::u64);
  }
  Instruction& instruction = emit(Opcode::call);
  instruction.target = static_cast<std::uint32_t>(function_.calls.size());
  if (address) instruction.add_source(*address);
  function_.calls.push_back(std::move(call));
}

std::vector<Slot> Decoder::call_rows(const ptx::Operand& list, bool are_results) {
  std::vector<Slot> rows;
  for (const ptx::Operand& part : list.parts) {
    if (part.kind == OperandKind::variable) {
      const std::vector<Slot>& held = homes_.at(part.index).rows;
      rows.insert(rows.end(), held.begin(), held.end());
    } else if (part.kind == OperandKind::reg) {
      rows.push_back(register_slot(part));
    } else if (are_results) {
      malformed("a result is neither a register nor a .param");
    } else {
      throw Unsupported("a call with an immediate argument");
    }
  }
  return rows;
}

void Decoder::decode_barrier() {
  if (current_->has("cluster")) throw Unsupported("thread block clusters (`barrier.cluster`)");
  const BarrierOp op =
      choose<BarrierOp>(
          *current_,
          {{"arrive", BarrierOp::arrive}, {"popc", BarrierOp::count}, {"and", BarrierOp::all}, {"or", BarrierOp::any}})
          .value_or(BarrierOp::sync);
  const bool reduces = op != BarrierOp::sync && op != BarrierOp::arrive;
  const std::size_t number_at = reduces ? 1 : 0;
  const bool has_count = current_->operands.size() == (reduces ? 4 : 2);

  Instruction barrier;
  barrier.add_source(source(operand(number_at), Type::u32));
  barrier.add_source(has_count ? source(operand(number_at + 1), Type::u32) : constant(0, sizeof(std::uint32_t)));
  if (reduces) {
    barrier.add_source(source(current_->operands.back(), Type::pred));
    barrier.add_result(result(operand(0), op == BarrierOp::count ? Type::u32 : Type::pred));
  }
  Instruction& emitted = emit(Opcode::barrier);
  emitted.barrier = op;
  emitted.operands = barrier.operands;
}

}  // namespace spanlab::emulator
