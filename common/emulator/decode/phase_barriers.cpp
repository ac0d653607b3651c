// Decodes `mbarrier`, and the copies that report to one.
#include "emulator/decode/decoder.hpp"
#include "emulator/phase_barrier.hpp"

namespace spanlab::emulator {
namespace {

using ptx::Type;

MemoryForm barrier_word_form(const ptx::Instruction& instruction, Order order) {
  const bool names_shared = instruction.opcode == "cp" && instruction.has("bulk");
  const bool is_shared =
      names_shared || instruction.has("shared") || instruction.has("shared::cta") || instruction.has("shared::cluster");
  return {.space = is_shared ? ptx::Space::shared : ptx::Space::generic,
          .type = Type::b64,
          .value_bytes = wide_bytes,
          .bytes = wide_bytes,
          .used_bytes = wide_bytes,
          .order = instruction.has("relaxed") ? Order::relaxed : order,
          .scope = Scope::block,
          .atomic = AtomicOp::arrive,
          .is_barrier = order != Order::plain};
}

}  // namespace

bool Decoder::decode_phase_barrier() {
  using namespace phase_barrier;
  const bool ties_copies = current_->opcode == "cp" && current_->has("mbarrier");
  if (ties_copies) {
    emit_arrival(operand(0), constant(current_->has("noinc") ? 0 - one_pending : 0, wide_bytes), Order::relaxed, {},
                 true);
  } else if (current_->opcode != "mbarrier") {
    return false;
  } else if (current_->has("init")) {
    MemoryForm form = barrier_word_form(*current_, Order::plain);
    const Slot address = address_slot(operand(0), form);
    const std::array word{scaled(source(operand(1), Type::u32), one_expected + one_pending, no_bytes)};
    emit_access(Opcode::store, form, address, {}, word);
  } else if (current_->has("arrive") || current_->has("arrive_drop")) {
    decode_arrival();
  } else if (current_->has("expect_tx") || current_->has("complete_tx")) {
    const std::uint64_t unit = current_->has("expect_tx") ? one_byte : 0 - one_byte;
    emit_arrival(operand(0), scaled(source(operand(1), Type::u32), unit, 0), Order::relaxed, {}, false);
  } else if (current_->has("test_wait") || current_->has("try_wait")) {
    decode_phase_test();
  } else if (current_->has("pending_count")) {
    const Slot shifted = new_register(wide_bytes);
    const Slot count = new_register(narrow_bytes);
    emit_computation("shr.u64", shifted, {source(operand(1), Type::b64), constant(pending_shift, narrow_bytes)});
    emit_computation("cvt.u32.u64", count, {shifted});
    emit_computation("and.b32", result(operand(0), Type::u32), {count, constant(count_mask, narrow_bytes)});
  } else if (!current_->has("inval")) {
    throw Unsupported("the instruction `" + current_->spelling() + "`");
  }
  return true;
}

/// count * unit + base, in 64 bits.
Slot Decoder::scaled(Slot count, std::uint64_t unit, std::uint64_t base) {
  const Slot wide = new_register(wide_bytes);
  const Slot sum = new_register(wide_bytes);
  emit_computation("cvt.u64.u32", wide, {count});
  emit_computation("mad.lo.u64", sum, {wide, constant(unit, wide_bytes), constant(base, wide_bytes)});
  return sum;
}

void Decoder::emit_arrival(const ptx::Operand& barrier, Slot change, Order order, std::span<const Slot> token,
                           bool ties_copies) {
  MemoryForm form = barrier_word_form(*current_, order);
  form.is_async = ties_copies;
  const Slot address = address_slot(barrier, form);
  emit_access(Opcode::atomic, form, address, token, std::span(&change, 1));
}

/// The token is the word from before the arrival.
void Decoder::decode_arrival() {
  using namespace phase_barrier;
  const std::uint64_t arrival = 0 - one_pending - (current_->has("arrive_drop") ? one_expected : 0);
  Slot change = constant(arrival, wide_bytes);
  if (current_->has("expect_tx")) {
    change = scaled(source(operand(2), Type::u32), one_byte, arrival);
  } else if (current_->operands.size() > 2) {
    change = scaled(source(operand(2), Type::u32), arrival, 0);
  }
  const std::array token{result(operand(0), Type::b64)};
  emit_arrival(operand(1), change, Order::release, token, false);
}

/// A phase has ended if the barrier's parity is no longer its own. `try_wait` may give up at once, and does.
void Decoder::decode_phase_test() {
  MemoryForm form = barrier_word_form(*current_, Order::acquire);
  const Slot address = address_slot(operand(1), form);
  Slot awaited;
  if (current_->has("parity")) {
    awaited = scaled(source(operand(2), Type::u32), std::uint64_t{1} << phase_barrier::parity_shift, 0);
  } else {
    awaited = source(operand(2), Type::b64);
  }
  const std::array word{new_register(wide_bytes)};
  const Slot difference = new_register(wide_bytes);
  emit_access(Opcode::load, form, address, word, {});
  emit_computation("xor.b64", difference, {word[0], awaited});
  emit_computation("setp.lt.s64", result(operand(0), Type::pred), {difference, constant(0, wide_bytes)});
}

/// The thread copies the bytes itself, 16 at a time. A copy to global memory is then over, so its waits do nothing.
void Decoder::decode_bulk_copy() {
  if (current_->has("commit_group") || current_->has("wait_group")) return;
  const bool reports_to_barrier = current_->has("mbarrier::complete_tx::bytes");
  if (current_->has("tensor") || current_->has("reduce") || current_->has("multicast::cluster") ||
      current_->has("cp_mask") || !current_->has("global")) {
    throw Unsupported("the bulk copy `" + current_->spelling() + "`");
  }
  constexpr std::uint8_t piece_bytes = 16;
  MemoryForm store{.type = Type::b32, .value_bytes = narrow_bytes, .bytes = piece_bytes, .used_bytes = piece_bytes};
  store.is_async = reports_to_barrier;
  MemoryForm load = store;
  store.space = reports_to_barrier ? ptx::Space::shared : ptx::Space::global;
  load.space = reports_to_barrier ? ptx::Space::global : ptx::Space::shared;
  const Slot size = source(operand(2), Type::u32);
  const Slot to = address_slot(operand(0), store);
  const Slot from = address_slot(operand(1), load);

  const std::optional<Slot> guard = std::exchange(guard_, std::nullopt);
  const Slot done = new_register(narrow_bytes);
  const Slot is_over = new_register(0);
  emit_copy(done, constant(0, narrow_bytes));
  const auto header = static_cast<std::uint32_t>(function_.code.size());
  emit_computation("setp.ge.u32", is_over, {done, size});
  if (guard) emit_computation("or.pred", is_over, {is_over, {guard->offset, guard->bank, 0, !guard->negated}});
  guard_ = is_over;
  const std::size_t way_out = emit_inner_branch(0);
  guard_.reset();
  const std::array values{new_register(narrow_bytes), new_register(narrow_bytes), new_register(narrow_bytes),
                          new_register(narrow_bytes)};
  emit_access(Opcode::load, load, advanced(from, done, 1), values, {});
  emit_access(Opcode::store, store, advanced(to, done, 1), {}, values);
  emit_computation("add.u32", done, {done, constant(piece_bytes, narrow_bytes)});
  emit_inner_branch(header);
  function_.code[way_out].target = static_cast<std::uint32_t>(function_.code.size());
  guard_ = guard;
  if (reports_to_barrier)
    emit_arrival(operand(3), scaled(size, 0 - phase_barrier::one_byte, 0), Order::relaxed, {}, true);
}

}  // namespace spanlab::emulator
