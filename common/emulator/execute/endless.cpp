// Proves that a thread can never leave a loop, whatever memory holds. Such a loop may write all the time, so watching
// for a repeated state would not find it.
//
// The loop is run for one thread on a copy of its registers. What is read from memory or from other lanes is unknown,
// and so is whatever differs from one round to the next. If every way out is still decided by what is known when a
// round ends as it began, then all later rounds go the same way.
#include <algorithm>
#include <map>
#include <set>

#include "emulator/decode/passes.hpp"
#include "emulator/execute/machine.hpp"

namespace spanlab::emulator {
namespace {

class LoopProof {
 public:
  LoopProof(Warp warp, const Path& path, std::uint32_t latch)
      : warp_(std::move(warp)),
        function_(*path.context->function),
        registers_(warp_.registers(*path.context)),
        lane_(first_lane(path.lanes)),
        pc_(path.pc),
        latch_(latch) {}

  bool succeeds() {
    constexpr unsigned most_steps = 1U << 14;
    for (unsigned step = 0; step < most_steps && pc_ >= function_.code[latch_].target && pc_ <= latch_; ++step) {
      const Instruction& instruction = function_.code[pc_];
      if (instruction.guarded && !is_known(instruction.guard)) {
        if (!skip_undecided(instruction)) return false;
      } else if (instruction.guarded && !contains(registers_.predicate(instruction.guard), lane_)) {
        ++pc_;
      } else if (instruction.opcode == Opcode::branch) {
        if (pc_ == latch_ && ends_as_it_began()) return true;
        pc_ = instruction.target;
      } else if (may_end_thread(instruction)) {
        return false;
      } else {
        run(instruction);
        ++pc_;
      }
    }
    return false;
  }

 private:
  using Key = std::pair<Bank, std::uint32_t>;
  static Key key_of(Slot slot) { return {slot.bank, slot.offset}; }
  [[nodiscard]] bool is_known(Slot slot) const { return !unknown_.contains(key_of(slot)); }

  [[nodiscard]] bool may_end_thread(const Instruction& instruction) const {
    const Opcode opcode = instruction.opcode;
    if (opcode == Opcode::call) return function_.calls[instruction.target].callee != "vprintf";
    return opcode == Opcode::ret || opcode == Opcode::exit || opcode == Opcode::trap || opcode == Opcode::refuse;
  }

  void forget_results(const Instruction& instruction) {
    for_each_definition(function_, instruction, [&](Slot slot) { unknown_.insert(key_of(slot)); });
  }

  void run(const Instruction& instruction) {
    const auto known = [&](Slot slot) { return is_known(slot); };
    if (instruction.opcode != Opcode::compute || !std::ranges::all_of(instruction.sources(), known)) {
      forget_results(instruction);
      return;
    }
    instruction.operands.execute(instruction.operands, registers_, lane_bit(lane_));
    for (const Slot slot : instruction.results()) unknown_.erase(key_of(slot));
  }

  /// Goes to where the two sides meet again. False if one of them may go elsewhere.
  bool skip_undecided(const Instruction& guarded) {
    const std::uint32_t first = pc_;
    const std::uint32_t join = guarded.opcode == Opcode::branch ? guarded.join : first + 1;
    if (join > latch_) return false;
    for (; pc_ < join; ++pc_) {
      const Instruction& instruction = function_.code[pc_];
      const bool jumps_out =
          instruction.opcode == Opcode::branch && (instruction.target <= first || instruction.target > join);
      if (jumps_out || may_end_thread(instruction)) return false;
      forget_results(instruction);
    }
    return true;
  }

  bool ends_as_it_began() {
    std::map<Key, std::uint64_t> values;
    for (std::uint32_t pc = function_.code[latch_].target; pc < latch_; ++pc) {
      for_each_definition(function_, function_.code[pc], [&](Slot slot) {
        const std::uint64_t value =
            slot.bytes == 0 ? *registers_.row<LaneMask>(slot) & lane_bit(lane_) : registers_.get(slot, lane_);
        const bool is_steady =
            !last_round_ || (last_round_->contains(key_of(slot)) && last_round_->at(key_of(slot)) == value);
        if (is_known(slot) && is_steady) {
          values[key_of(slot)] = value;
        } else {
          unknown_.insert(key_of(slot));
        }
      });
    }
    return std::exchange(last_round_, values) == values;
  }

  Warp warp_;
  const Function& function_;
  Registers registers_;
  unsigned lane_;
  std::uint32_t pc_;
  std::uint32_t latch_;
  std::set<Key> unknown_;
  std::optional<std::map<Key, std::uint64_t>> last_round_;  ///< what was known at its end
};

}  // namespace

std::optional<EndlessLoop> find_endless_loop(const Block& block) {
  for (const Warp& warp : block.warps) {
    for (const Path& path : warp.paths) {
      const std::vector<Instruction>& code = path.context->function->code;
      for (std::uint32_t latch = path.pc; latch < code.size(); ++latch) {
        const bool closes_loop = code[latch].opcode == Opcode::branch && code[latch].target <= path.pc;
        if (closes_loop && LoopProof(warp, path, latch).succeeds()) {
          return EndlessLoop{&warp, first_lane(path.lanes), {path.context, latch}};
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace spanlab::emulator
