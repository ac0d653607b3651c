#include "observers/uninitialised/uninitialised_check.hpp"

#include <algorithm>

#include "observers/uninitialised/matrix_taint.hpp"

namespace spanlab::observers {

using namespace emulator;

void UninitialisedCheck::on_block_begin(const Block& block) {
  if (warps_.size() <= block.warps.back().slot) warps_.resize(block.warps.back().slot + 1);
  memory_.begin_block(block);
  for (const Warp& warp : block.warps) {
    warps_[warp.slot].registers.reset();
    warps_[warp.slot].choices.clear();
    enter(warp, *block.grid->kernel.root, warp.alive);
  }
}

void UninitialisedCheck::on_call(const Warp& warp) {
  memory_.begin_frame(warp, *warp.running.context, warp.running.lanes);
  enter(warp, *warp.running.context, warp.running.lanes);
}

void UninitialisedCheck::enter(const Warp& warp, const Context& context, LaneMask lanes) {
  if (context.function->unset_registers.empty()) return;
  const Taint unset{all_bits, sources_.unset_variable(context)};
  for (const Slot slot : context.function->unset_registers) {
    for (const unsigned lane : EachLane{lanes}) warps_[warp.slot].registers.set(context, slot, lane, unset);
  }
  follow_if_tainted(warp);
}

/// A warp with no undefined register runs at full speed. If the recorder follows a warp, it passes every step on.
void UninitialisedCheck::follow_if_tainted(const Warp& warp) {
  if (warp.follower != nullptr && warp.follower != this) return;
  const WarpState& state = warps_[warp.slot];
  warp.follower = state.registers.is_clean() && state.choices.empty() ? nullptr : this;
}

void UninitialisedCheck::on_access(const Access& access) {
  const Warp& warp = access.warp;
  WarpState& state = warps_[warp.slot];
  const Context& context = *warp.running.context;
  const Slot address = access.instruction.sources()[0];
  const LaneMask unsure = state.registers.is_clean() ? 0 : state.registers.tainted(context, address) & access.lanes;
  Origin unsure_origin = unsure != 0 ? state.registers.get(context, address, first_lane(unsure)).origin : Origin{};
  unsure_origin.is_chosen_pointer = false;

  memory_.access(access, state.registers);
  for (const unsigned lane : EachLane{unsure}) {
    for (const Slot slot : access.instruction.results())
      state.registers.set(context, slot, lane, {all_bits, unsure_origin});
  }
  for (const Choice& choice : state.choices) {
    const LaneMask lanes = choice.lanes & access.lanes;
    if (access.writes() && !choice.was_tried && choice.context == &context && lanes != 0)
      memory_.spoil(access, lanes, choice.origin);
  }
  follow_if_tainted(warp);
}

void UninitialisedCheck::on_exchange(const Exchange& exchange) {
  const Warp& warp = exchange.warp;
  ShadowRegisters& registers = warps_[warp.slot].registers;
  if (exchange.op == ExchangeOp::sync || (registers.is_clean() && exchange.reads_absent_lane == 0)) return;

  PerLane<Taint> given;
  LaneMask tainted = 0;
  for (const Path& part : exchange.parts) {
    const std::span<const Slot> sources = part.site().instruction().sources();
    const LaneMask lanes = sources.size() > 1 ? registers.tainted(*part.context, sources[1]) & part.lanes : 0;
    for (const unsigned lane : EachLane{lanes}) given[lane] = registers.get(*part.context, sources[1], lane);
    tainted |= lanes;
  }
  const auto received = [&](const Path& part, unsigned lane) -> Taint {
    if (contains(exchange.reads_absent_lane, lane))
      return {all_bits, sources_.absent_lane(part.site(), exchange.source[lane])};
    if (is_shuffle(exchange.op)) return given[exchange.source[lane]];
    const LaneMask partners = tainted & warp.members[lane];
    if (partners == 0) return {};
    const bool is_bit_per_lane = exchange.op == ExchangeOp::ballot;
    return {is_bit_per_lane ? partners : all_bits, given[first_lane(partners)].origin};
  };
  for (const Path& part : exchange.parts) {
    const std::span<const Slot> results = part.site().instruction().results();
    for (const Slot slot : results) registers.define(*part.context, slot, part.lanes);
    if ((tainted | exchange.reads_absent_lane) == 0) continue;
    for (const unsigned lane : EachLane{part.lanes})
      registers.set(*part.context, results[0], lane, received(part, lane));
  }
  follow_if_tainted(warp);
}

void UninitialisedCheck::on_print(const Warp& warp, unsigned lane, std::uint32_t offset) {
  const Taint taint = memory_.local_byte(warp, offset);
  if (taint.bits != 0 && taint.origin.source != 0) report_use(warp, lane, taint.origin, "is printed");
}

void UninitialisedCheck::on_step(const Warp& warp, const Instruction& instruction, const Registers& registers,
                                 LaneMask lanes) {
  WarpState& state = warps_[warp.slot];
  const Context& context = *warp.running.context;
  if (!state.choices.empty()) follow_choices(warp, instruction, lanes);
  if (instruction.guarded) check_guard(warp, instruction);
  switch (instruction.opcode) {
    case Opcode::compute: state.registers.compute(context, instruction, registers, lanes); break;
    case Opcode::load:
    case Opcode::store:
    case Opcode::atomic: check_address(warp, instruction, registers, lanes); break;
    case Opcode::exchange:
      check_use(warp, instruction.sources()[0], lanes, "is used as a mask");
      if (is_shuffle(instruction.exchange)) check_use(warp, instruction.sources()[2], lanes, "picks a shuffle's lane");
      break;
    default:
      if (instruction.opcode == Opcode::barrier && instruction.sources().size() > 2) {
        check_use(warp, instruction.sources()[2], lanes, "is a vote at a barrier");
      }
      for (const Slot slot : instruction.results()) state.registers.define(context, slot, lanes);
      if (instruction.opcode != Opcode::call) break;
      if (const Call& call = context.function->calls[instruction.target]; call.product) {
        follow_matrix_product(state.registers, context, call);
        break;
      }
      for (const Slot slot : context.function->calls[instruction.target].results)
        state.registers.define(context, slot, lanes);
  }
  follow_if_tainted(warp);
}

void UninitialisedCheck::on_rows_copied(const Warp& warp, const RowCopy& copy) {
  ShadowRegisters& registers = warps_[warp.slot].registers;
  for (std::size_t row = 0; row < copy.results.size(); ++row) {
    const LaneMask tainted = registers.tainted(copy.from, copy.sources[row]) & copy.lanes;
    registers.define(copy.to, copy.results[row], copy.lanes);
    for (const unsigned lane : EachLane{tainted}) {
      registers.set(copy.to, copy.results[row], lane, registers.get(copy.from, copy.sources[row], lane));
    }
  }
  // The frame that is left is dead, and its taint would keep the warp slow.
  if (copy.from.caller == &copy.to) registers.define_frame(copy.from, copy.lanes);
  follow_if_tainted(warp);
}

void UninitialisedCheck::follow_choices(const Warp& warp, const Instruction& instruction, LaneMask lanes) {
  WarpState& state = warps_[warp.slot];
  const Path& path = warp.running;
  for (Choice& choice : state.choices) {
    if (choice.context != path.context || (choice.lanes & path.lanes) == 0) continue;
    if (path.pc < choice.join && instruction.opcode != Opcode::ret) {
      if (choice.was_tried) continue;
      const auto note = [&](Slot slot) { choice.effects.registers.emplace_back(slot, choice.lanes & lanes); };
      std::ranges::for_each(instruction.results(), note);
      if (instruction.opcode == Opcode::call)
        std::ranges::for_each(path.context->function->calls[instruction.target].results, note);
      continue;
    }
    for (const auto& [slot, writers] : choice.effects.registers) {
      Origin origin = choice.origin;
      origin.is_chosen_pointer = slot.bank == Bank::wide;
      for (const unsigned lane : EachLane{writers & choice.lanes & path.lanes}) {
        state.registers.set(*path.context, slot, lane, {all_bits, origin});
      }
    }
    for (const auto& [cell, lane] : choice.effects.cells) {
      if (contains(choice.lanes & path.lanes, lane)) memory_.spoil(warp, cell, choice.origin);
    }
    choice.lanes &= ~path.lanes;
  }
  std::erase_if(state.choices, [](const Choice& choice) { return choice.lanes == 0; });
}

void UninitialisedCheck::check_guard(const Warp& warp, const Instruction& instruction) {
  WarpState& state = warps_[warp.slot];
  const Path& path = warp.running;
  LaneMask lanes = state.registers.tainted(*path.context, instruction.guard) & path.lanes;
  for (const Choice& choice : state.choices) lanes &= choice.was_tried ? ~choice.lanes : all_lanes;
  if (lanes == 0) return;
  const unsigned lead = first_lane(lanes);
  Origin origin = state.registers.get(*path.context, instruction.guard, lead).origin;
  if (sources_.was_reported(origin) || sources_.is_compared_with_itself(origin)) return;
  const bool is_branch = instruction.opcode == Opcode::branch;
  const std::uint32_t join = is_branch ? instruction.join : path.pc + 1;
  // Not even a library may spin on garbage.
  if (path.site().own_place().in_library && (!is_branch || instruction.target > path.pc)) {
    origin.was_computed_with = true;
    origin.is_chosen_pointer = false;
    Choice& choice = state.choices.emplace_back(Choice{path.context, join, lanes, origin});
    for (const Slot slot : instruction.results()) choice.effects.registers.emplace_back(slot, lanes);
  } else if (std::optional<BranchEffects> effects = effects_of_branch(warp, lanes, join, state.registers, memory_)) {
    state.choices.push_back(
        {path.context, join, lanes, sources_.through_branch(origin, warp, lead), std::move(*effects), true});
  } else {
    report_use(warp, lead, origin, "decides a branch");
  }
}

void UninitialisedCheck::check_address(const Warp& warp, const Instruction& instruction, const Registers& registers,
                                       LaneMask lanes) {
  const Slot address = instruction.sources()[0];
  const ShadowRegisters& shadow = warps_[warp.slot].registers;
  lanes &= shadow.tainted(*warp.running.context, address);
  if (lanes == 0) return;
  const Origin origin = shadow.get(*warp.running.context, address, first_lane(lanes)).origin;
  if (!only_chooses_value(instruction, registers.get(address, first_lane(lanes)), origin)) {
    check_use(warp, address, lanes, "is used in an address");
  }
}

void UninitialisedCheck::check_use(const Warp& warp, Slot slot, LaneMask lanes, const char* effect) {
  const ShadowRegisters& registers = warps_[warp.slot].registers;
  lanes &= registers.tainted(*warp.running.context, slot);
  if (lanes == 0) return;
  report_use(warp, first_lane(lanes), registers.get(*warp.running.context, slot, first_lane(lanes)).origin, effect);
}

void UninitialisedCheck::report_use(const Warp& warp, unsigned lane, Origin origin, const char* effect) {
  if (sources_.was_reported(origin)) return;
  const RaceSide user{warp.block->grid->operation.serial, warp.block->number, warp.thread(lane), warp.running.site()};
  sources_.report(origin, effect + (" " + whereabouts(*warp.block)),
                  {location_of(user.site, thread_name(warp, lane) + " used it")}, {&user, 1});
}

}  // namespace spanlab::observers
