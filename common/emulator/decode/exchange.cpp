// Decodes the instructions in which the lanes of a warp meet: shuffles, votes, matches, reductions and __syncwarp.
#include "emulator/decode/decoder.hpp"

namespace spanlab::emulator {
namespace {

using ptx::Type;
using enum ExchangeOp;

std::optional<ExchangeOp> exchange_op(const ptx::Instruction& instruction) {
  const std::string& opcode = instruction.opcode;
  if (opcode == "bar") return sync;
  if (opcode == "elect") return elect;
  if (opcode == "shfl") {
    return choose<ExchangeOp>(
        instruction, {{"up", shuffle_up}, {"down", shuffle_down}, {"bfly", shuffle_xor}, {"idx", shuffle_index}});
  }
  if (opcode == "vote") {
    return choose<ExchangeOp>(instruction,
                              {{"all", vote_all}, {"any", vote_any}, {"uni", vote_uniform}, {"ballot", ballot}});
  }
  if (opcode == "match") return choose<ExchangeOp>(instruction, {{"any", match_any}, {"all", match_all}});
  if (opcode != "redux" || instruction.has("f32")) return std::nullopt;
  const bool is_signed = instruction.has("s32");
  return choose<ExchangeOp>(instruction, {{"add", add},
                                          {"min", is_signed ? min_signed : min_unsigned},
                                          {"max", is_signed ? max_signed : max_unsigned},
                                          {"and", bit_and},
                                          {"or", bit_or},
                                          {"xor", bit_xor}});
}

}  // namespace

bool Decoder::decode_exchange() {
  if (current_->opcode == "activemask") {
    const Slot mask = result(operand(0), Type::b32);
    emit(Opcode::active_mask).add_result(mask);
    return true;
  }
  const std::optional<ExchangeOp> op = exchange_op(*current_);
  if (!op || !current_->has("sync")) return false;

  const auto word = [&](std::size_t index) { return source(operand(index), Type::b32); };
  if (*op == sync) {
    emit_exchange(*op, Type::b32, {word(0)});
  } else if (*op == elect) {
    emit_exchange(*op, Type::b32, {word(1)});
  } else if (is_shuffle(*op)) {
    emit_exchange(*op, Type::b32, {word(4), word(1), word(2), word(3)});
  } else if (current_->opcode == "vote") {
    emit_exchange(*op, *op == ballot ? Type::b32 : Type::pred, {word(2), source(operand(1), Type::pred)});
  } else {
    emit_exchange(*op, Type::b32, {word(2), source(operand(1), current_->has("b64") ? Type::b64 : Type::b32)});
  }
  return true;
}

void Decoder::emit_exchange(ExchangeOp op, Type result_type, std::initializer_list<Slot> sources) {
  Instruction exchange;
  for (const Slot slot : sources) exchange.add_source(slot);
  if (op != sync && operand(0).kind == ptx::Operand::Kind::pair) {
    exchange.add_result(result(operand(0).parts.at(0), result_type));
    exchange.add_result(result(operand(0).parts.at(1), Type::pred));
  } else if (op != sync) {
    exchange.add_result(result(operand(0), result_type));
  }
  Instruction& emitted = emit(Opcode::exchange);
  emitted.exchange = op;
  emitted.operands = exchange.operands;
}

}  // namespace spanlab::emulator
