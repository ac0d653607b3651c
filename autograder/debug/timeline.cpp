#include "debug/timeline.hpp"

#include <algorithm>
#include <utility>

namespace spanlab::debug {
namespace {

using emulator::EachLane;

/// Returns the later of two steps, either of which may be none.
Index later(Index a, Index b) { return a == none || (b != none && b > a) ? b : a; }

/// Lets a range-based loop go over the values of one key.
template <class Map>
auto all_with_key(const Map& map, std::uint32_t key) {
  const auto [first, last] = map.equal_range(key);
  return std::ranges::subrange(first, last);
}

}  // namespace

Timeline::Timeline(replay::Recording recording, Symbols& symbols)
    : replay_(std::move(recording)), symbols_(symbols), stacks_(replay_.recording().code.sites.size()) {
  const replay::Code& code = replay_.recording().code;
  for (Index index = 0; index < code.sites.size(); ++index) {
    const replay::Site& site = code.sites[index];
    if (site.statement == none || site.form == replay::Site::Form::passing) continue;
    const replay::Statement& statement = code.statements.at(site.statement);
    Instance& instance = instances_[instance_of(statement)];
    instance.first_site = std::min(instance.first_site, index);
    instance.module = code.frames.at(site.frame).module;
    instance.sites.emplace(statement.instruction, index);
    for (unsigned row = 0; row < site.result_count; ++row)
      instance.writers.emplace(code.results(site)[row].ptx_register, Writer{index, row, statement.instruction});
  }
}

Index Timeline::instance_of(const replay::Statement& statement) {
  const auto [known, is_new] = instance_numbers_.try_emplace({statement.call, statement.function}, instances_.size());
  if (is_new) instances_.emplace_back();
  return known->second;
}

const CallStack& Timeline::stack_at(Index step) { return stack_of(recording().steps.at(step).site); }

const CallStack& Timeline::stack_of(Index site) {
  std::optional<CallStack>& stack = stacks_.at(site);
  if (!stack) stack = make_stack(recording().code.sites[site].statement);
  return *stack;
}

CallStack Timeline::make_stack(Index statement) {
  const replay::Code& code = recording().code;
  CallStack stack{.has_line = statement != none};
  for (Index at = statement; at != none; at = code.statements[at].call) {
    const replay::Statement& each = code.statements.at(at);
    const Index instance = instance_of(each);
    const Function* function = symbols_.function(instances_[instance].module, code.functions.at(each.function));
    if (function == nullptr || each.instruction >= function->instructions.size()) {
      stack.has_line = false;
      continue;
    }
    // A prologue counts as a part of the line that makes the call.
    if (each.instruction < function->prologue_end) continue;
    const Function::Instruction& instruction = function->instructions[each.instruction];
    if (at == statement && !instruction.line.is_users() && instruction.scope->body().declared.is_users())
      stack.has_line = false;
    SourceLine line = instruction.line;
    for (const Scope* scope = instruction.scope; scope != nullptr; scope = scope->body().parent) {
      stack.frames.push_back({instance, function, each.instruction, scope, line});
      line = scope->body().call;
    }
  }
  std::ranges::reverse(stack.frames);
  for (std::uint32_t depth = 1; depth <= stack.frames.size(); ++depth) {
    if (stack.frames[depth - 1].line.is_users()) stack.depth = depth;
  }
  return stack;
}

/// Returns how many frames stay on their line when a thread goes from one site to the other.
std::uint32_t Timeline::frames_kept(Index from_site, Index to_site) {
  const CallStack& from = stack_of(from_site);
  const CallStack& to = stack_of(to_site);
  std::uint32_t kept = 0;
  for (; kept < std::min(from.depth, to.depth); ++kept) {
    const CallFrame& a = from.frames[kept];
    const CallFrame& b = to.frames[kept];
    if (a.instance != b.instance || a.line != b.line || &a.scope->body() != &b.scope->body()) break;
  }
  return kept;
}

/// A loop that is written on one line begins that line again in each round.
bool Timeline::loops_on_one_line(Index site) {
  const Index target = recording().code.sites[site].target;
  const CallStack& stack = stack_of(site);
  if (target > site || stack.depth == 0 || stack.depth != stack.frames.size()) return false;
  for (Index inside = target; inside < site; ++inside) {
    if (stack_of(inside).has_line && frames_kept(inside, site) < stack.depth) return false;
  }
  return true;
}

/// Returns, for each depth of the stack, the lanes that begin a line there. It moves `latest_sites` on to this step.
std::vector<replay::LaneMask> Timeline::lanes_beginning_lines(const replay::Step& step,
                                                              emulator::PerLane<Index>& latest_sites,
                                                              replay::LaneMask going_round) {
  const CallStack& stack = stack_of(step.site);
  std::vector<replay::LaneMask> by_depth(stack.depth + 1);
  std::pair<Index, std::uint32_t> kept{none, 0};  // for the site that the lane before came from
  for (const unsigned lane : EachLane{step.active}) {
    const Index from = std::exchange(latest_sites[lane], step.site);
    if (from != kept.first) kept = {from, from == none ? 0 : frames_kept(from, step.site)};
    std::uint32_t first = kept.second + 1;
    if (emulator::contains(going_round, lane)) first = std::min(first, stack_of(from).depth);
    for (std::uint32_t depth = first; depth <= stack.depth; ++depth) by_depth[depth] |= emulator::lane_bit(lane);
  }
  return by_depth;
}

std::span<const LineStart> Timeline::line_starts(Index warp) {
  const auto [known, is_new] = line_starts_.try_emplace(warp);
  std::vector<LineStart>& starts = known->second;
  if (!is_new) return starts;
  emulator::PerLane<Index> latest_sites;
  latest_sites.fill(none);
  replay::LaneMask going_round = 0;
  for (const Index index : replay_.steps_of(warp)) {
    const replay::Step& step = recording().steps[index];
    const CallStack& stack = stack_of(step.site);
    if (!stack.has_line) continue;
    const std::vector<replay::LaneMask> by_depth = lanes_beginning_lines(step, latest_sites, going_round);
    for (std::uint32_t depth = 1; depth <= stack.depth; ++depth) {
      if (by_depth[depth] != 0 && stack.frames[depth - 1].line.is_users())
        starts.push_back({index, depth, by_depth[depth]});
    }
    going_round &= ~step.active;
    if (loops_on_one_line(step.site)) going_round |= step.lanes;
  }
  return starts;
}

/// Returns the thread's last step at a site, from `earliest` up to but without the viewpoint's, or none.
Index Timeline::last_visit(const Viewpoint& view, Index site, Visit visit, Index earliest) {
  const auto [known, is_new] = visits_.try_emplace(view.warp);
  std::vector<std::pair<Index, Index>>& visits = known->second;
  if (is_new) {
    for (const Index step : replay_.steps_of(view.warp)) visits.emplace_back(recording().steps[step].site, step);
    std::ranges::sort(visits);
  }
  const auto first = std::ranges::lower_bound(visits, std::pair(site, earliest));
  for (auto next = std::ranges::lower_bound(visits, std::pair(site, view.step)); next > first; --next) {
    const replay::Step& step = recording().steps[std::prev(next)->second];
    const bool counts = visit == Visit::arrived ? emulator::contains(step.active, view.lane)
                                                : emulator::contains(step.lanes, view.lane) && step.first_row != none;
    if (counts) return std::prev(next)->second;
  }
  return none;
}

/// Returns none if the thread has not called the function.
Index Timeline::start_of_call(Viewpoint view, const Instance& instance) {
  ++view.step;
  return last_visit(view, instance.first_site, Visit::arrived, 0);
}

std::optional<std::uint64_t> Timeline::read_register(const Viewpoint& view, const CallFrame& frame,
                                                     std::uint32_t index) {
  const Instance& instance = instances_.at(frame.instance);
  Index earliest = start_of_call(view, instance);
  std::optional<std::uint64_t> value;
  for (const auto& [written, writer] : all_with_key(instance.writers, index)) {
    const Index step = last_visit(view, writer.site, Visit::done, earliest);
    if (step == none) continue;
    value = replay_.result({step, view.lane}, writer.row);
    earliest = step;
  }
  return value;
}

/// Returns the step before which the variable last took its value from this storage, or none.
Index Timeline::last_entry(const Viewpoint& view, const CallFrame& frame, const Storage& storage, Index earliest) {
  const Instance& instance = instances_.at(frame.instance);
  const auto after = [](Index step) { return step == none ? none : step + 1; };
  const std::uint32_t begin = storage.range.begin;
  Index entry = none;
  for (const auto& [instruction, site] : all_with_key(instance.sites, begin)) {
    entry = last_visit({view.replay, view.step + 1, view.warp, view.lane}, site, Visit::arrived, earliest);
    if (entry != none) break;
  }
  // The range may begin with a jump, which the emulator leaves out if it goes nowhere.
  if (begin > 0 && !frame.function->instructions.at(begin - 1).is_jump) {
    for (const auto& [instruction, site] : all_with_key(instance.sites, begin - 1))
      entry = later(entry, after(last_visit(view, site, Visit::arrived, earliest)));
  }
  if (!storage.register_index) return entry;
  for (const auto& [written, writer] : all_with_key(instance.writers, *storage.register_index)) {
    if (storage.range.holds(writer.instruction))
      entry = later(entry, after(last_visit(view, writer.site, Visit::done, earliest)));
  }
  return entry;
}

/// nvcc lets each range run on to the next assignment in the text, even if that is in another branch. So it is the
/// range that the thread entered last that counts, and not the one that it is in.
std::optional<std::uint64_t> Timeline::read_variable(const Viewpoint& view, const CallFrame& frame,
                                                     const Variable& variable) {
  Index earliest = start_of_call(view, instances_.at(frame.instance));
  const Index call = earliest;
  const Storage* latest = nullptr;
  for (const Storage& storage : variable.storage) {
    const Index entry = last_entry(view, frame, storage, call);
    if (entry == none || entry < earliest) continue;
    earliest = entry;
    latest = &storage;
  }
  if (latest == nullptr) return std::nullopt;
  if (!latest->register_index) return latest->location.constant;
  return read_register({view.replay, earliest, view.warp, view.lane}, frame, *latest->register_index);
}

bool Timeline::precedes_assignments(const CallFrame& frame, const Variable& variable) const {
  return std::ranges::all_of(variable.storage, [&](const Storage& storage) {
    if (storage.range.begin > 0) return frame.instruction < storage.range.begin;
    return storage.register_index &&
           std::ranges::all_of(all_with_key(instances_.at(frame.instance).writers, *storage.register_index),
                               [&](const auto& entry) { return frame.instruction <= entry.second.instruction; });
  });
}

}  // namespace spanlab::debug
