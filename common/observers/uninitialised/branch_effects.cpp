#include "observers/uninitialised/branch_effects.hpp"

#include <algorithm>
#include <climits>
#include <cstring>
#include <ranges>

#include "emulator/decode/passes.hpp"

namespace spanlab::observers {

using namespace emulator;

namespace {

/// For one lane, over all its paths. A loop that garbage keeps going ends here.
constexpr unsigned max_tried_steps = 4096;

bool same_row(Slot a, Slot b) { return a.bank == b.bank && a.offset == b.offset; }

bool overlap(const Cell& a, const Cell& b) {
  return a.window == b.window && a.allocation == b.allocation && a.offset < b.offset + b.bytes &&
         b.offset < a.offset + a.bytes;
}

/// Runs one lane at a time along every path. Its stores go to a list, and never to memory.
class BranchTrial {
 public:
  BranchTrial(Warp warp, std::uint32_t join, ShadowRegisters shadow, MemoryTaint& memory)
      : warp_(std::move(warp)), shadow_(std::move(shadow)), memory_(memory), start_(warp_.running), join_(join) {}

  bool try_lane(unsigned lane, BranchEffects& effects) {
    lane_ = lane;
    steps_ = paths_ = 0;
    outcomes_.clear();
    written_cells_.clear();
    if (!follow(start_.context, start_.pc)) return false;
    for (const Outcome& outcome : outcomes_) {
      // A path that does not write the register leaves the value that it had.
      const bool agrees = !outcome.varies && (outcome.paths == paths_ || holds(outcome.slot, outcome.value));
      if (agrees) continue;
      const auto known = std::ranges::find_if(effects.registers, [&](const auto& entry) {
        return same_row(entry.first, outcome.slot) && entry.first.bytes == outcome.slot.bytes;
      });
      (known != effects.registers.end() ? *known : effects.registers.emplace_back(outcome.slot, 0)).second |=
          lane_bit(lane);
    }
    for (const Cell& cell : written_cells_) effects.cells.emplace_back(cell, lane);
    return true;
  }

 private:
  struct Value {
    std::uint64_t bits = 0;
    Taint taint;
  };
  struct Overwritten {
    const Context* context;
    Slot slot;
    Value value;
  };
  /// What the paths that write a register leave in it.
  struct Outcome {
    Slot slot;
    std::uint64_t value = 0;
    bool varies = false;
    unsigned paths = 0;
    unsigned last_path = 0;
  };

  [[nodiscard]] Value get(const Context& context, Slot slot) const {
    return {value_of(warp_.registers(context), slot, lane_), shadow_.get(context, slot, lane_)};
  }
  void put(const Context& context, Slot slot, const Value& value) {
    set_value(warp_.registers(context), slot, lane_, value.bits);
    shadow_.set(context, slot, lane_, value.taint);
  }
  void save(const Context& context, Slot slot) { overwritten_.push_back({&context, slot, get(context, slot)}); }
  void write(const Context& context, Slot slot, const Value& value) {
    save(context, slot);
    put(context, slot, value);
  }
  [[nodiscard]] bool holds(Slot slot, std::uint64_t expected) const {
    const Value value = get(*start_.context, slot);
    return value.taint.bits == 0 && ((value.bits ^ expected) & bits_of(slot)) == 0;
  }

  /// Follows all paths from a place, and then undoes what they did.
  bool follow(Context* context, std::uint32_t pc) {
    const std::size_t registers_before = overwritten_.size();
    const std::size_t stores_before = stores_.size();
    if (!run_to_join({context, pc, lane_bit(lane_)})) return false;
    note_outcomes();
    for (; overwritten_.size() > registers_before; overwritten_.pop_back()) {
      put(*overwritten_.back().context, overwritten_.back().slot, overwritten_.back().value);
    }
    stores_.resize(stores_before);
    return true;
  }

  bool run_to_join(Path path) {
    while (path.context != start_.context || path.pc < join_) {
      if (++steps_ > max_tried_steps) return false;
      const Instruction& instruction = path.site().instruction();
      const Value guard = instruction.guarded ? get(*path.context, instruction.guard) : Value{1};
      if (guard.taint.bits != 0) {
        if (!follow(path.context, path.pc + 1)) return false;
      } else if (guard.bits == 0) {
        ++path.pc;
        continue;
      }
      warp_.running = path;
      if (!step(instruction, path)) return false;
    }
    return path.pc == join_;
  }

  void note_outcomes() {
    ++paths_;
    for (const Overwritten& entry : std::views::reverse(overwritten_)) {
      if (entry.context != start_.context) continue;
      auto outcome =
          std::ranges::find_if(outcomes_, [&](const Outcome& each) { return same_row(each.slot, entry.slot); });
      if (outcome == outcomes_.end())
        outcome = outcomes_.insert(outcome, {entry.slot, get(*entry.context, entry.slot).bits});
      if (std::exchange(outcome->last_path, paths_) == paths_) continue;
      ++outcome->paths;
      outcome->varies = outcome->varies || !holds(entry.slot, outcome->value);
      outcome->slot.bytes = std::max(outcome->slot.bytes, entry.slot.bytes);
    }
  }

  /// Moves `path` on to its next instruction.
  bool step(const Instruction& instruction, Path& path) {
    const Context& context = *path.context;
    ++path.pc;
    switch (instruction.opcode) {
      case Opcode::compute:
        for (const Slot slot : instruction.results()) save(context, slot);
        shadow_.compute(context, instruction, warp_.registers(context), path.lanes);
        instruction.operands.execute(instruction.operands, warp_.registers(context), path.lanes);
        return true;
      case Opcode::local_address:
        write(context, instruction.results()[0], {warp_.running.site().local_variable_address()});
        return true;
      case Opcode::load:
      case Opcode::store:
      case Opcode::atomic: return access(context, instruction);
      case Opcode::branch: path.pc = instruction.target; return true;
      case Opcode::call: return call(context.function->calls[instruction.target], path);
      case Opcode::ret: return return_to_caller(path);
      case Opcode::application:
      case Opcode::fence: return true;
      default: return false;
    }
  }

  bool access(const Context& context, const Instruction& instruction) {
    const Registers registers = warp_.registers(context);
    const Value address = get(context, instruction.sources()[0]);
    const bool is_unsure = address.taint.bits != 0;
    if (is_unsure && !only_chooses_value(instruction, address.bits, address.taint.origin)) return false;
    const std::optional<Access> planned = plan_access(warp_, instruction, registers, lane_);
    if (!planned) return false;

    const MemoryForm& form = instruction.memory;
    const Value unknown{0, {all_bits}};
    for (unsigned index = 0; index * form.value_bytes < form.used_bytes; ++index) {
      const Cell cell{planned->window, planned->allocation, planned->offsets[lane_] + (index * form.value_bytes),
                      form.value_bytes};
      if (planned->writes()) {
        stores_.emplace_back(
            cell, instruction.opcode == Opcode::store ? get(context, instruction.sources()[1 + index]) : unknown);
        if (std::ranges::count(written_cells_, cell) == 0) written_cells_.push_back(cell);
      }
      if (index >= instruction.results().size()) continue;
      const bool is_known = instruction.opcode == Opcode::load && !is_unsure;
      write(context, instruction.results()[index], is_known ? widened(load(cell, planned->storage), form) : unknown);
    }
    return true;
  }

  Value load(const Cell& cell, const std::byte* storage) {
    for (const auto& [place, stored] : std::views::reverse(stores_)) {
      if (overlap(place, cell)) return place == cell ? stored : Value{0, {all_bits}};
    }
    Value value{0, memory_.taint_of(warp_, cell)};
    std::memcpy(&value.bits, storage + cell.offset, cell.bytes);
    return value;
  }

  static Value widened(Value value, const MemoryForm& form) {
    const std::uint64_t kept = low_bytes(form.value_bytes);
    const std::uint64_t sign = ptx::is_signed(form.type) ? std::uint64_t{1} << ((form.value_bytes * CHAR_BIT) - 1) : 0;
    for (std::uint64_t* bits : {&value.bits, &value.taint.bits})
      *bits = (*bits & sign) != 0 ? *bits | ~kept : *bits & kept;
    return value;
  }

  void pass(const Context& from, const std::vector<Slot>& sources, const Context& to,
            const std::vector<Slot>& results) {
    for (std::size_t row = 0; row < results.size(); ++row) write(to, results[row], get(from, sources[row]));
  }

  bool call(const Call& called, Path& path) {
    Program& program = *path.context->program;
    const Function* function = program.function(called.callee);
    if (function == nullptr || !same_shapes(function->parameters, called.arguments) ||
        !same_shapes(function->results, called.results)) {
      return false;
    }
    Context* callee = program.callee_context(*path.context, warp_.running.pc, *function);
    if (callee == nullptr) return false;
    warp_.make_room(*callee);
    memory_.begin_frame(warp_, *callee, path.lanes);
    for (const Slot slot : function->unset_registers) write(*callee, slot, {0, {all_bits}});
    pass(*path.context, called.arguments, *callee, function->parameters);
    path = {callee, 0, path.lanes};
    return true;
  }

  bool return_to_caller(Path& path) {
    const Context& callee = *path.context;
    if (&callee == start_.context) return false;
    const Site site{callee.caller, callee.call_pc};
    pass(callee, callee.function->results, *callee.caller,
         callee.caller->function->calls[site.instruction().target].results);
    path = {callee.caller, callee.call_pc + 1, path.lanes};
    return true;
  }

  Warp warp_;
  ShadowRegisters shadow_;
  MemoryTaint& memory_;
  Path start_;
  std::uint32_t join_;

  unsigned lane_ = 0;
  unsigned steps_ = 0;
  unsigned paths_ = 0;
  std::vector<Overwritten> overwritten_;        ///< on the path at hand
  std::vector<std::pair<Cell, Value>> stores_;  ///< the same
  std::vector<Outcome> outcomes_;
  std::vector<Cell> written_cells_;
};

}  // namespace

std::optional<BranchEffects> effects_of_branch(const Warp& warp, LaneMask lanes, std::uint32_t join,
                                               const ShadowRegisters& registers, MemoryTaint& memory) {
  BranchTrial trial(warp, join, registers, memory);
  BranchEffects effects;
  for (const unsigned lane : EachLane{lanes}) {
    if (!trial.try_lane(lane, effects)) return std::nullopt;
  }
  return effects;
}

bool only_chooses_value(const Instruction& access, Address address, Origin origin) {
  return access.opcode == Opcode::load && (origin.is_chosen_pointer || window_of(address) == Window::local);
}

}  // namespace spanlab::observers
