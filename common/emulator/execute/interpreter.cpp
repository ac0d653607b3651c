// Runs one warp. Its lanes go together for as long as they agree; where they part, the earliest path runs first.
#include <algorithm>
#include <utility>

#include "emulator/execute/machine.hpp"

namespace spanlab::emulator {
namespace {

using State = Path::State;

/// Lanes that wait at a join are let go this rarely, since only a spin that was not recognised needs it.
constexpr std::uint32_t slices_before_yield = 16;
/// clock() counts instructions. The factor only makes delay loops end soon.
constexpr std::uint64_t clock_ticks_per_step = 1024;

/// That header traps when a grid synchronises without a cooperative launch.
bool is_in_cooperative_groups(Site site) {
  const Context& context = *site.context;
  return std::ranges::any_of(context.function->origins[site.instruction().origin], [&](ptx::SourceLine line) {
    return context.program->place(line).file.ends_with("/cooperative_groups.h");
  });
}

class WarpRun {
 public:
  WarpRun(Machine& machine, Warp& warp) : machine_(machine), warp_(warp), path_(warp.running) {}

  Pause run() {
    const std::uint64_t steps_before = warp_.steps;
    while (!interrupted_ && warp_.choose_path()) run_path();
    // A path yields only with a reason to pause.
    if (pause_ != Pause::blocked) {
      for (Path& path : warp_.paths) {
        if (path.state == State::yielded) path.state = State::ready;
      }
    }
    machine_.steps += warp_.steps - steps_before;
    return pause_;
  }

 private:
  /// The hot loop. It returns when the running lanes have been put back among the warp's paths.
  void run_path() {
    const Registers registers = warp_.registers(*path_.context);
    const Instruction* const code = path_.context->function->code.data();
    const Instruction* const meeting = meeting_point(code);
    const LaneMask active = path_.lanes;
    const Instruction* next = code + path_.pc;
    while (next != meeting) {
      const Instruction& instruction = *next++;
      const LaneMask lanes = instruction.guarded ? active & registers.predicate(instruction.guard) : active;
      ++warp_.steps;
      warp_.machine_steps += instruction.cost.steps;
      warp_.logic_steps += instruction.cost.logic_steps;
      if (warp_.follower != nullptr) [[unlikely]] {
        path_.pc = static_cast<std::uint32_t>(&instruction - code);
        warp_.follower->on_step(warp_, instruction, registers, lanes);
      }
      if (lanes == 0) continue;
      if (instruction.opcode == Opcode::compute) [[likely]] {
        // The two fields are neighbours, so this is one test.
        if (instruction.is_division || instruction.flops != 0) {
          warp_.divisions += static_cast<std::uint64_t>(instruction.is_division);
          warp_.flops += std::uint64_t{instruction.flops} * lane_count(lanes);
        }
        instruction.operands.execute(instruction.operands, registers, lanes);
        continue;
      }
      path_.pc = static_cast<std::uint32_t>(&instruction - code);
      if (instruction.opcode == Opcode::branch && lanes == active && is_simple_jump(instruction)) {
        next = code + instruction.target;
      } else if (instruction.opcode == Opcode::load ||
                 (instruction.opcode == Opcode::store && instruction.memory.order == Order::plain)) {
        access_memory(machine_, warp_, instruction, registers, lanes);
      } else if (instruction.opcode == Opcode::barrier && lanes == active && instruction.barrier == BarrierOp::sync) {
        machine_.end_path(warp_);
        put_back(active, path_.pc, State::at_barrier);
        arrive_at_barrier(machine_, warp_, instruction, registers);
        return;
      } else if (!execute(instruction, registers, lanes)) {
        return;
      }
    }
    machine_.end_path(warp_);
    put_back(active, static_cast<std::uint32_t>(next - code));
  }

  /// Where the running lanes would catch up with others, and must stop to take them along.
  const Instruction* meeting_point(const Instruction* code) {
    const Instruction* meeting = nullptr;
    is_alone_ = true;
    for (const Path& other : warp_.paths) {
      if (other.state != State::ready) continue;
      is_alone_ = false;
      if (other.context == path_.context && (meeting == nullptr || code + other.pc < meeting))
        meeting = code + other.pc;
    }
    return meeting;
  }

  bool is_simple_jump(const Instruction& branch) {
    if (!is_alone_) return false;
    if (branch.target > path_.pc) return true;
    if (warp_.spin.loops_left <= 0 || warp_.spin.saw_nothing_new != 0) return false;
    --warp_.spin.loops_left;
    return true;
  }

  /// True if the same lanes go on with the next instruction.
  [[gnu::noinline]] bool execute(const Instruction& instruction, const Registers& registers, LaneMask lanes) {
    switch (instruction.opcode) {
      case Opcode::store:
      case Opcode::atomic: access_memory(machine_, warp_, instruction, registers, lanes); return go_on_after_access();
      case Opcode::application: machine_.notify<&Observer::on_application>(warp_, registers, lanes); return true;
      case Opcode::fence: machine_.notify<&Observer::on_fence>(warp_, lanes); return true;
      case Opcode::async: machine_.notify<&Observer::on_async>(warp_, lanes); return true;
      case Opcode::active_mask:
        machine_.notify(&Observer::on_active_mask, warp_, lanes);
        return write_result(instruction, registers, lanes, lanes);
      case Opcode::clock: return write_result(instruction, registers, lanes, warp_.steps * clock_ticks_per_step);
      case Opcode::local_address:
        return write_result(instruction, registers, lanes, path_.site().local_variable_address());
      case Opcode::trap:
        if (machine_.grid.barrier == nullptr && is_in_cooperative_groups(path_.site()))
          machine_.abort(Abort::Cause::not_cooperative, {}, warp_, lanes);
        machine_.abort(Abort::Cause::trap, {}, warp_, lanes);
      case Opcode::refuse:
        machine_.abort(Abort::Cause::unsupported, path_.context->function->refusals[instruction.target], warp_, lanes);
      case Opcode::exchange:
        if (lanes == path_.lanes && try_exchange(machine_, warp_, registers)) return true;
        break;
      default: break;
    }
    machine_.end_path(warp_);
    const LaneMask skipping = path_.lanes & ~lanes;
    if (skipping != 0) put_back(skipping, path_.pc + 1);
    path_.lanes = lanes;
    change_path(instruction, registers, skipping != 0);
    return false;
  }

  void change_path(const Instruction& instruction, const Registers& registers, bool was_split) {
    switch (instruction.opcode) {
      case Opcode::branch:
        put_back(path_.lanes, instruction.target, instruction.target <= path_.pc ? loop_back() : State::ready);
        break;
      case Opcode::call: {
        const State state = loop_back();
        call(machine_, warp_);
        put_back(path_.lanes, path_.pc, state);
        break;
      }
      case Opcode::ret:
        return_to_caller(warp_);
        put_back(path_.lanes, path_.pc);
        break;
      case Opcode::barrier:
        if (instruction.barrier == BarrierOp::arrive) {
          put_back(path_.lanes, path_.pc + 1);
        } else {
          put_back(path_.lanes, path_.pc, State::at_barrier);
        }
        arrive_at_barrier(machine_, warp_, instruction, registers);
        break;
      case Opcode::exchange:
        if (was_split && try_exchange(machine_, warp_, registers)) {
          put_back(path_.lanes, path_.pc + 1);
        } else {
          put_back(path_.lanes, path_.pc, State::at_exchange);
          complete_exchanges(machine_, warp_);
        }
        break;
      default: exit_lanes();
    }
  }

  void exit_lanes() {
    warp_.alive &= ~path_.lanes;
    warp_.block->live_threads -= lane_count(path_.lanes);
    ++machine_.progress;
    if (!warp_.paths.empty()) complete_exchanges(machine_, warp_);
    complete_barriers(machine_, *warp_.block);
  }

  /// Loops and calls are where a warp gives way, since it cannot run for ever without them.
  State loop_back() {
    SpinState& spin = warp_.spin;
    if ((spin.saw_nothing_new & path_.lanes) != 0 && path_.site().instruction().opcode == Opcode::branch) {
      spin.saw_nothing_new &= ~path_.lanes;
      // The calls in a waiting loop would otherwise use up the slice, which looks like work.
      spin.loops_left = loops_per_slice;
      pause_ = std::max(pause_, Pause::waiting);
      return State::yielded;
    }
    if (spin.loops_left-- > 0) return State::ready;
    if (spin.poll_count == 0) spin.site = path_.site();
    if (goes_in_circles(machine_, warp_)) {
      pause_ = std::max(pause_, Pause::waiting);
      return State::yielded;
    }
    if (spin.slices == 1) return State::ready;
    pause_ = Pause::working;
    if (spin.slices % slices_before_yield == 0) return State::yielded;
    interrupted_ = true;
    return State::ready;
  }

  bool go_on_after_access() {
    if (!machine_.published) return true;
    machine_.published = false;
    if (!machine_.stop_when_published && !machine_.drew_again) return true;
    machine_.end_path(warp_);
    put_back(path_.lanes, path_.pc + 1);
    pause_ = Pause::published;
    interrupted_ = true;
    return false;
  }

  static bool write_result(const Instruction& instruction, const Registers& registers, LaneMask lanes,
                           std::uint64_t value) {
    for (const unsigned lane : EachLane{lanes}) registers.set(instruction.operands.results[0], lane, value);
    return true;
  }

  void put_back(LaneMask lanes, std::uint32_t pc, State state = State::ready) {
    warp_.paths.push_back({path_.context, pc, lanes, state});
  }

  Machine& machine_;
  Warp& warp_;
  Path& path_;
  Pause pause_ = Pause::blocked;
  bool interrupted_ = false;
  bool is_alone_ = true;
};

Outcome outcome_of(Abort::Cause cause) {
  switch (cause) {
    case Abort::Cause::assertion: return Outcome::assertion;
    case Abort::Cause::unsupported: return Outcome::unsupported;
    case Abort::Cause::not_cooperative:
    case Abort::Cause::trap: return Outcome::trap;
    default: return Outcome::illegal_address;
  }
}

}  // namespace

[[gnu::flatten]] Pause run_warp(Machine& machine, Warp& warp) { return WarpRun(machine, warp).run(); }

std::vector<Observer*> Machine::interested_in(bool Interests::* events) const {
  std::vector<Observer*> interested(observers.begin(), observers.end());
  std::erase_if(interested, [&](const Observer* observer) { return !(observer->interests().*events); });
  return interested;
}

void Machine::abort(Abort::Cause cause, std::string detail, const Warp& warp, LaneMask lanes) const {
  notify(&Observer::on_abort, Abort{cause, std::move(detail), &warp, first_lane(lanes), grid.launch.request.call});
  throw Halt{outcome_of(cause)};
}

}  // namespace spanlab::emulator
