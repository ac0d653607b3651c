#include "observers/usefulness/register_values.hpp"

#include <algorithm>
#include <ranges>
#include <span>

namespace spanlab::observers {

using namespace emulator;

namespace {

bool leaves_function(const Instruction& instruction) {
  return instruction.opcode == Opcode::exit || instruction.opcode == Opcode::ret;
}

/// Where the two sides of a branch have met. They never do if one of them returns.
std::uint32_t end_of_branch(Site site) {
  const std::span<const Instruction> code = site.context->function->code;
  const Instruction& branch = site.instruction();
  const bool meets = branch.opcode == Opcode::branch &&
                     std::ranges::none_of(code.subspan(site.pc, branch.join - site.pc), leaves_function);
  return meets ? branch.join : static_cast<std::uint32_t>(code.size());
}

}  // namespace

void RegisterValues::reset() {
  for (Row& row : rows_) row.dependent = 0;
  branches_.clear();
  causes_ = {};
}

void RegisterValues::set(const Context& context, Slot slot, unsigned lane, Value value) {
  if (!is_register(slot)) return;
  const std::size_t number = row_of(context, slot);
  if (number >= rows_.size()) rows_.resize(number + 1);
  Row& row = rows_[number];
  row.dependent = value == independent ? row.dependent & ~lane_bit(lane) : row.dependent | lane_bit(lane);
  row.values[lane] = value;
}

Value RegisterValues::cause(ValueGraph& graph, Site site, unsigned lane) const {
  const Instruction& instruction = site.instruction();
  return graph.merge(causes_[lane], instruction.guarded ? get(*site.context, instruction.guard, lane) : independent);
}

void RegisterValues::step(ValueGraph& graph, const Path& path, const Registers& registers, LaneMask lanes) {
  if (!branches_.empty()) leave_branches(graph, path);
  const Instruction& instruction = path.site().instruction();
  const Context& context = *path.context;
  const LaneMask deciding = instruction.guarded ? dependent_lanes(context, instruction.guard) & path.lanes : 0;
  switch (instruction.opcode) {
    case Opcode::load:
    case Opcode::store:
    case Opcode::atomic:
    case Opcode::exchange:
    case Opcode::barrier: break;
    case Opcode::branch:
    case Opcode::exit:
    case Opcode::ret:
      if (deciding != 0) enter_branch(graph, path.site(), deciding);
      break;
    default:
      compute(graph, path.site(), registers, lanes);
      for (const Slot slot : instruction.results()) {
        for (const unsigned lane : EachLane{deciding}) {
          set(context, slot, lane, graph.merge(get(context, slot, lane), get(context, instruction.guard, lane)));
        }
      }
  }
}

void RegisterValues::compute(ValueGraph& graph, Site site, const Registers& registers, LaneMask lanes) {
  const Instruction& instruction = site.instruction();
  if (instruction.results().empty()) return;
  const Context& context = *site.context;
  const std::span<const Slot> sources = instruction.sources();
  const LaneMask picks_first = instruction.is_selection() ? registers.predicate(sources[2]) : 0;

  Row made{0, {}};
  for (std::size_t index = 0; index < sources.size(); ++index) {
    LaneMask taking = dependent_lanes(context, sources[index]) & lanes;
    if (taking == 0) continue;
    if (index < 2 && instruction.is_selection()) taking &= index == 0 ? picks_first : ~picks_first;
    const PerLane<Value>& values = rows_[row_of(context, sources[index])].values;
    for (const unsigned lane : EachLane{taking}) made.values[lane] = graph.merge(made.values[lane], values[lane]);
    made.dependent |= taking;
  }
  for (const Slot slot : instruction.results()) {
    if (!is_register(slot)) continue;
    if (row_of(context, slot) >= rows_.size()) rows_.resize(row_of(context, slot) + 1);
    Row& row = rows_[row_of(context, slot)];
    row.dependent = (row.dependent & ~lanes) | made.dependent;
    if (made.dependent != 0) assign_lanes(row.values.data(), made.values.data(), made.dependent);
  }
}

void RegisterValues::enter_branch(ValueGraph& graph, Site site, LaneMask lanes) {
  const Instruction& instruction = site.instruction();
  const std::uint32_t begin = instruction.opcode == Opcode::branch ? std::min(site.pc, instruction.target) : site.pc;
  const std::uint32_t end = end_of_branch(site);
  // Each round of a loop adds to the one entry.
  auto branch = std::ranges::find_if(
      branches_, [&](const Branch& it) { return it.context == site.context && it.begin == begin && it.end == end; });
  if (branch == branches_.end()) branch = branches_.insert(branch, {site.context, begin, end});
  for (const unsigned lane : EachLane{lanes & ~branch->lanes}) branch->outer_causes[lane] = causes_[lane];
  branch->lanes |= lanes;
  for (const unsigned lane : EachLane{lanes}) causes_[lane] = cause(graph, site, lane);
}

/// Whatever either side writes depends on the decision, also in the lanes that took the other side.
void RegisterValues::leave_branches(ValueGraph& graph, const Path& path) {
  const Context& context = *path.context;
  const Instruction& present = path.site().instruction();
  const bool returns = present.opcode == Opcode::ret && !present.guarded;
  for (Branch& branch : std::views::reverse(branches_)) {
    const LaneMask leaving = branch.lanes & path.lanes;
    if (leaving == 0 || branch.context != &context || (path.pc < branch.end && !returns)) continue;
    std::vector<std::size_t> marked;
    for (std::uint32_t pc = branch.begin; pc < branch.end; ++pc) {
      for (const Slot slot : context.function->code[pc].results()) {
        if (!is_register(slot) || std::ranges::count(marked, row_of(context, slot)) != 0) continue;
        marked.push_back(row_of(context, slot));
        for (const unsigned lane : EachLane{leaving}) {
          set(context, slot, lane, graph.merge(get(context, slot, lane), causes_[lane]));
        }
      }
    }
    for (const unsigned lane : EachLane{leaving}) causes_[lane] = std::min(causes_[lane], branch.outer_causes[lane]);
    branch.lanes &= ~leaving;
  }
  std::erase_if(branches_, [](const Branch& branch) { return branch.lanes == 0; });
}

}  // namespace spanlab::observers
