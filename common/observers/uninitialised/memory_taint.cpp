#include "observers/uninitialised/memory_taint.hpp"

#include <climits>
#include <cstring>

namespace spanlab::observers {

using namespace emulator;

namespace {

/// Whether the lanes cover one unbroken range of bytes, as they mostly do.
bool is_one_range(const Access& access) {
  const LaneMask shifted = access.lanes >> first_lane(access.lanes);
  return access.contiguous && (shifted & (shifted + 1)) == 0;
}

std::uint32_t range_bytes(const Access& access) { return lane_count(access.lanes) * access.instruction.memory.bytes; }

bool reads_only_defined(const ShadowMemory& shadow, const Access& access) {
  if (is_one_range(access)) return shadow.is_defined(access.offsets[first_lane(access.lanes)], range_bytes(access));
  const unsigned bytes = access.instruction.memory.bytes;
  std::uint64_t any = 0;
  for (unsigned skip = 0; skip < bytes; skip += sizeof any) {
    for (const std::uint32_t offset : access.offsets) any |= shadow.bits(offset + skip, sizeof any);
  }
  return (any & low_bytes(bytes)) == 0;
}

template <std::uint32_t bytes>
void define_each(ShadowMemory& shadow, const Access& access) {
  for (const std::uint32_t offset : access.offsets) shadow.define(offset, bytes);
}

void define(ShadowMemory& shadow, const Access& access) {
  if (is_one_range(access)) {
    shadow.define(access.offsets[first_lane(access.lanes)], range_bytes(access));
    return;
  }
  switch (access.instruction.memory.bytes) {
    case 1: define_each<1>(shadow, access); break;
    case 2: define_each<2>(shadow, access); break;
    case 4: define_each<4>(shadow, access); break;
    case 8: define_each<8>(shadow, access); break;
    default: define_each<16>(shadow, access); break;
  }
}

LaneMask lanes_with_tainted_values(const Access& access, const ShadowRegisters& registers) {
  LaneMask lanes = 0;
  for (const Slot slot : access.instruction.sources().subspan(1)) {
    lanes |= registers.tainted(*access.warp.running.context, slot);
  }
  return lanes & access.lanes;
}

/// Whether a lane's compare-and-swap will succeed, once those of the lanes below it have been done.
bool swaps(const Access& access, unsigned lane) {
  const std::span<const Slot> sources = access.instruction.sources();
  const unsigned bytes = access.instruction.memory.bytes;
  std::uint64_t held = 0;
  std::memcpy(&held, access.storage + access.offsets[lane], bytes);
  const auto matches = [&](unsigned each) {
    return ((access.registers.get(sources[1], each) ^ held) & low_bytes(bytes)) == 0;
  };
  for (const unsigned lower : EachLane{access.lanes & (lane_bit(lane) - 1)}) {
    if (access.offsets[lower] == access.offsets[lane] && matches(lower)) held = access.registers.get(sources[2], lower);
  }
  return matches(lane);
}

}  // namespace

void MemoryTaint::allocate(const Allocation& allocation) {
  if (allocation.info.host_storage != nullptr || allocation.info.read_only) return;
  Tracked& tracked = global_[allocation.id];
  tracked.allocation = &allocation;
  tracked.shadow.reset(allocation.bytes, false);
}

ShadowMemory* MemoryTaint::shadow_of(const Allocation& allocation, bool must_exist) {
  if (const auto found = global_.find(allocation.id); found != global_.end()) return &found->second.shadow;
  if (!must_exist) return nullptr;
  if (allocation.info.host_storage != nullptr) tainted_host_memory_.push_back(allocation.id);
  Tracked& tracked = global_[allocation.id];
  tracked.allocation = &allocation;
  tracked.shadow.reset(allocation.bytes, true);
  return &tracked.shadow;
}

ShadowMemory* MemoryTaint::shadow_of(const Warp& warp, const Cell& cell, bool must_exist) {
  if (cell.window == Window::shared) return &shared_[warp.block->slot];
  if (cell.window == Window::local) return &local_[warp.slot];
  return shadow_of(*cell.allocation, must_exist);
}

ShadowMemory* MemoryTaint::shadow_of(const Access& access, bool must_exist) {
  return shadow_of(access.warp, {access.window, access.allocation}, must_exist);
}

void MemoryTaint::transfer(const Transfer& transfer) {
  const auto [to, to_offset] = transfer.to;
  const auto [from, from_offset] = transfer.from;
  const ShadowMemory* source = from != nullptr ? shadow_of(*from, false) : nullptr;
  if (source != nullptr && source->is_defined(from_offset, transfer.bytes)) source = nullptr;
  const bool goes_to_host = to == nullptr || to->info.host_storage != nullptr;
  if (source != nullptr && goes_to_host) {
    const Location copy = location_of(transfer.operation.request.call, "it was copied to the host");
    sources_.check_output(*source, *from, from_offset, transfer.bytes, &copy);
  }
  if (goes_to_host) return;
  if (source == nullptr) {
    if (transfer.bytes == to->bytes) free(*to);
    if (ShadowMemory* target = shadow_of(*to, false)) target->define(to_offset, transfer.bytes);
    return;
  }
  ShadowMemory& target = *shadow_of(*to, true);
  const Variable variable = global_variable(*from, from_offset, 0, nullptr);
  Origin unwritten = sources_.unwritten_memory(transfer, variable);
  for (std::uint32_t byte = 0; byte < transfer.bytes; ++byte) {
    Taint taint{source->bits(from_offset + byte, 1), source->origin(from_offset + byte)};
    if (taint.bits != 0 && taint.origin.source == 0) {
      unwritten.index = static_cast<std::uint32_t>(variable.index(from_offset + byte));
      taint.origin = unwritten;
    }
    target.write(to_offset + byte, 1, taint);
  }
}

void MemoryTaint::begin_block(const Block& block) {
  if (shared_.size() <= block.slot) shared_.resize(block.slot + 1);
  if (local_.size() <= block.warps.back().slot) local_.resize(block.warps.back().slot + 1);
  shared_[block.slot].reset(block.grid->shared_bytes(), false);
  const SharedPlace reserved = block.grid->shared[shared_address::reserved_variable];
  shared_[block.slot].define(reserved.offset, reserved.bytes);
  for (const Warp& warp : block.warps) begin_frame(warp, *block.grid->kernel.root, all_lanes);
}

void MemoryTaint::begin_frame(const Warp& warp, const Context& context, LaneMask lanes) {
  const std::uint32_t bytes = context.function->local_bytes;
  if (bytes == 0) return;
  ShadowMemory& shadow = local_[warp.slot];
  shadow.grow(std::size_t{context.local_begin + bytes} * warp_size);
  if (lanes == all_lanes) {
    shadow.undefine(local_address::interleave(context.local_begin, 0), bytes * warp_size);
    return;
  }
  for (std::uint32_t offset = context.local_begin; offset < context.local_begin + bytes;
       offset += local_address::piece_bytes) {
    for (const unsigned lane : EachLane{lanes}) {
      shadow.undefine(local_address::interleave(offset, lane), local_address::piece_bytes);
    }
  }
}

void MemoryTaint::end_launch(const Grid& grid) {
  const Location launch = location_of(grid.launch.request.call, "this launch left it for the host");
  for (const std::uint32_t id : tainted_host_memory_) {
    const Tracked& tracked = global_.at(id);
    sources_.check_output(tracked.shadow, *tracked.allocation, 0, tracked.allocation->bytes, &launch);
    global_.erase(id);
  }
  tainted_host_memory_.clear();
}

Taint MemoryTaint::read(const ShadowMemory& shadow, const Access& access, unsigned lane, unsigned skip) {
  const std::uint32_t offset = access.offsets[lane] + skip;
  Taint taint{shadow.bits(offset, access.instruction.memory.value_bytes)};
  if (taint.bits == 0) return taint;
  taint.origin = shadow.origin(offset + (static_cast<unsigned>(std::countr_zero(taint.bits)) / CHAR_BIT));
  if (taint.origin.source == 0) taint.origin = sources_.unwritten_memory(access, lane, skip);
  return taint;
}

void MemoryTaint::access(const Access& access, ShadowRegisters& registers) {
  switch (access.instruction.opcode) {
    case Opcode::load: load(access, registers); break;
    case Opcode::store: store(access, registers); break;
    default: update(access, registers); break;
  }
}

void MemoryTaint::load(const Access& access, ShadowRegisters& registers) {
  const Context& context = *access.warp.running.context;
  const MemoryForm& form = access.instruction.memory;
  const ShadowMemory* shadow = shadow_of(access, false);
  if (shadow == nullptr || reads_only_defined(*shadow, access)) {
    if (registers.is_clean()) return;
    for (const Slot slot : access.instruction.results()) registers.define(context, slot, access.lanes);
    return;
  }
  const std::uint64_t sign_bit =
      ptx::is_signed(form.type) ? std::uint64_t{1} << ((form.value_bytes * CHAR_BIT) - 1) : 0;
  unsigned skip = 0;
  for (const Slot slot : access.instruction.results()) {
    for (const unsigned lane : EachLane{access.lanes}) {
      Taint taint = read(*shadow, access, lane, skip);
      if ((taint.bits & sign_bit) != 0) taint.bits |= ~low_bytes(form.value_bytes);
      registers.set(context, slot, lane, taint);
    }
    skip += form.value_bytes;
  }
}

void MemoryTaint::store(const Access& access, const ShadowRegisters& registers) {
  const LaneMask tainted = registers.is_clean() ? 0 : lanes_with_tainted_values(access, registers);
  ShadowMemory* shadow = shadow_of(access, tainted != 0);
  if (shadow == nullptr) return;
  define(*shadow, access);
  const unsigned bytes = access.instruction.memory.value_bytes;
  for (const unsigned lane : EachLane{tainted}) {
    std::uint32_t offset = access.offsets[lane];
    for (const Slot slot : access.instruction.sources().subspan(1)) {
      shadow->write(offset, bytes, registers.get(*access.warp.running.context, slot, lane));
      offset += bytes;
    }
  }
}

Taint MemoryTaint::updated(const Access& access, const ShadowRegisters& registers, unsigned lane, Taint old) {
  const Context& context = *access.warp.running.context;
  const MemoryForm& form = access.instruction.memory;
  const std::span<const Slot> operands = access.instruction.sources().subspan(1);
  if (form.atomic == AtomicOp::compare && form.values() == 1) {
    const Taint guess = registers.get(context, operands[0], lane);
    if (guess.bits != 0 && old.bits != 0) {
      sources_.note_compared_with_itself(guess.origin);
      sources_.note_compared_with_itself(old.origin);
    }
    if (guess.bits == 0 ? old.bits == 0 : sources_.is_compared_with_itself(guess.origin)) {
      return swaps(access, lane) ? registers.get(context, operands[1], lane) : old;
    }
  }
  Taint operand;
  for (const Slot slot : operands) {
    if (const Taint taint = registers.get(context, slot, lane); taint.bits != 0) operand = taint;
  }
  // A defined 1 settles an OR, and a defined 0 an AND, whatever the cell held.
  switch (form.atomic) {
    case AtomicOp::exchange: return operand;
    case AtomicOp::bit_or: old.bits &= ~access.registers.get(operands[0], lane); break;
    case AtomicOp::bit_and: old.bits &= access.registers.get(operands[0], lane); break;
    case AtomicOp::bit_xor: break;
    default:
      if (old.bits != 0) old.bits = all_bits;
      if (operand.bits != 0) operand.bits = all_bits;
  }
  Taint next{old.bits | operand.bits, old.bits != 0 ? old.origin : operand.origin};
  next.origin.was_computed_with = true;
  return next;
}

void MemoryTaint::update(const Access& access, ShadowRegisters& registers) {
  const Context& context = *access.warp.running.context;
  const MemoryForm& form = access.instruction.memory;
  const std::span<const Slot> results = access.instruction.results();
  const bool has_tainted_operand = lanes_with_tainted_values(access, registers) != 0;
  ShadowMemory* shadow = shadow_of(access, has_tainted_operand);
  if (!has_tainted_operand && (shadow == nullptr || reads_only_defined(*shadow, access))) {
    for (const Slot slot : results) registers.define(context, slot, access.lanes);
    return;
  }
  for (const unsigned lane : EachLane{access.lanes}) {
    for (unsigned index = 0; index < form.values(); ++index) {
      const unsigned skip = index * form.value_bytes;
      const Taint old = read(*shadow, access, lane, skip);
      shadow->write(access.offsets[lane] + skip, form.value_bytes, updated(access, registers, lane, old));
      if (index < results.size()) registers.set(context, results[index], lane, old);
    }
  }
}

void MemoryTaint::spoil(const Access& access, LaneMask lanes, Origin origin) {
  ShadowMemory& shadow = *shadow_of(access, true);
  const MemoryForm& form = access.instruction.memory;
  for (const unsigned lane : EachLane{lanes}) {
    for (unsigned skip = 0; skip < form.bytes; skip += form.value_bytes) {
      shadow.write(access.offsets[lane] + skip, form.value_bytes, {all_bits, origin});
    }
  }
}

void MemoryTaint::spoil(const Warp& warp, const Cell& cell, Origin origin) {
  shadow_of(warp, cell, true)->write(cell.offset, cell.bytes, {all_bits, origin});
}

Taint MemoryTaint::taint_of(const Warp& warp, const Cell& cell) {
  const ShadowMemory* shadow = shadow_of(warp, cell, false);
  return shadow == nullptr ? Taint{} : Taint{shadow->bits(cell.offset, cell.bytes), shadow->origin(cell.offset)};
}

Taint MemoryTaint::local_byte(const Warp& warp, std::uint32_t offset) const {
  return {local_[warp.slot].bits(offset, 1), local_[warp.slot].origin(offset)};
}

void MemoryTaint::expect_initialised(Extent output) {
  for (const auto& [id, tracked] : global_) {
    const Allocation& allocation = *tracked.allocation;
    if (!allocation.holds(output.address, output.bytes)) continue;
    sources_.check_output(tracked.shadow, allocation, static_cast<std::uint32_t>(output.address - allocation.address),
                          static_cast<std::uint32_t>(output.bytes), nullptr);
  }
}

}  // namespace spanlab::observers
