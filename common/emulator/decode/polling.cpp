// Finds the reads that a thread may spin on. The scheduler lets other threads run when such a read sees nothing new,
// and the race check takes its cell for a flag.
#include <algorithm>

#include "emulator/decode/passes.hpp"

namespace spanlab::emulator {
namespace {

struct Loop {
  std::uint32_t header;
  std::uint32_t latch;

  [[nodiscard]] bool holds(std::uint32_t place) const { return place >= header && place <= latch; }
};

/// What depends on one read, by data or through a branch. Local memory counts as a single cell.
class Dependents {
 public:
  Dependents(const Function& function, std::uint32_t read, Loop range)
      : function_(function), registers_(function.register_count) {
    mark_results(function.code[read]);
    do {
      grew_ = false;
      for (std::uint32_t place = range.header; place <= range.latch; ++place) spread(place);
    } while (grew_);
  }

  [[nodiscard]] bool contains(Slot slot) const { return is_register(slot) && registers_[slot.offset]; }

 private:
  void spread(std::uint32_t place) {
    const Instruction& instruction = function_.code[place];
    // A debug build keeps a variable whose address is taken in local memory, behind plain generic accesses.
    const bool may_be_local = instruction.memory.order == Order::plain && !function_.locals.empty() &&
                              (instruction.memory.space == ptx::Space::generic ||  //
                               instruction.memory.space == ptx::Space::local);
    bool depends = instruction.opcode == Opcode::load && may_be_local && local_memory_;
    for_each_use(function_, instruction, [&](Slot slot) { depends = depends || contains(slot); });
    if (!depends) return;
    mark_results(instruction);
    if (instruction.opcode == Opcode::store && may_be_local && !local_memory_) local_memory_ = grew_ = true;
    if (instruction.opcode == Opcode::branch) {
      for (std::uint32_t arm = place + 1; arm < instruction.join; ++arm) mark_results(function_.code[arm]);
    }
  }

  void mark_results(const Instruction& instruction) {
    for_each_definition(function_, instruction, [&](Slot slot) {
      grew_ = grew_ || !registers_[slot.offset];
      registers_[slot.offset] = true;
    });
  }

  const Function& function_;
  std::vector<bool> registers_;
  bool local_memory_ = false;
  bool grew_ = false;
};

bool decides_exit(const Function& function, std::uint32_t read, Loop loop) {
  const Dependents dependents(function, read, loop);
  for (std::uint32_t place = loop.header; place <= loop.latch; ++place) {
    const Instruction& instruction = function.code[place];
    if (!instruction.guarded || !dependents.contains(instruction.guard)) continue;
    if (instruction.opcode == Opcode::ret || instruction.opcode == Opcode::exit) return true;
    if (instruction.opcode == Opcode::branch && (place == loop.latch || !loop.holds(instruction.target))) return true;
  }
  return false;
}

/// The loop may be in a caller, which is out of sight here.
bool may_reach_caller(const Function& function, std::uint32_t read) {
  if (function.declaration->is_kernel) return false;
  const Order order = function.code[read].memory.order;
  if (order != Order::volatile_access && order != Order::plain) return true;
  const Dependents dependents(function, read, {read, static_cast<std::uint32_t>(function.code.size() - 1)});
  return std::ranges::any_of(function.results, [&](Slot slot) { return dependents.contains(slot); });
}

}  // namespace

void find_polling_reads(Function& function) {
  std::vector<Loop> loops;
  for (std::uint32_t place = 0; place < function.code.size(); ++place) {
    const Instruction& instruction = function.code[place];
    if (instruction.opcode == Opcode::branch && instruction.target <= place)
      loops.push_back({instruction.target, place});
  }
  for (std::uint32_t place = 0; place < function.code.size(); ++place) {
    Instruction& read = function.code[place];
    if ((read.memory.order == Order::plain && !read.memory.polls) || read.results().empty()) continue;
    read.memory.polls = may_reach_caller(function, place) || std::ranges::any_of(loops, [&](Loop loop) {
                          return loop.holds(place) && decides_exit(function, place, loop);
                        });
  }
}

}  // namespace spanlab::emulator
