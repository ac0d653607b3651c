#include "observers/usefulness/value_tracker.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "observers/counters/counters.hpp"
#include "observers/usefulness/tally.hpp"

namespace spanlab::observers {

using namespace emulator;

namespace {

/// Returns whether a store sets a flag that is set already. This store or the one before would have sufficed, so both
/// count. A flag's value is a constant, a mask of all lanes, or made of bools.
bool sets_a_flag_again(const Access& access, unsigned lane, unsigned index, bool is_constant) {
  const std::uint64_t stored = access.registers.get(access.instruction.sources()[1 + index], lane);
  const std::span bytes = std::as_bytes(std::span(&stored, 1)).first(access.instruction.memory.value_bytes);
  const auto is_a_truth = [](std::byte it) { return it <= std::byte{1} || it == ~std::byte{0}; };
  return (is_constant || std::ranges::all_of(bytes, is_a_truth)) &&
         std::memcmp(bytes.data(), access.storage + access.offsets[lane] + index * bytes.size(), bytes.size()) == 0;
}

/// Returns the lowest lane at each of the addresses.
LaneMask first_at_each_address(const Access& access) {
  if (access.contiguous) return access.lanes;
  const Words offsets = Words::load(access.offsets.data());
  LaneMask first = 0;
  for (LaneMask rest = access.lanes; rest != 0; rest &= ~where_equal(offsets, access.offsets[first_lane(rest)])) {
    first |= lane_bit(first_lane(rest));
  }
  return first;
}

}  // namespace

bool ValueTracker::has_given_up() const {
  constexpr std::size_t most_bytes = std::size_t{1} << 30;
  return graph_.bytes() + memory_bytes_ > most_bytes;
}

void ValueTracker::note_output(Extent output) {
  const auto id = ids_.find(output.address);
  if (id == ids_.end() || id->second >= global_.size()) return;
  for (std::uint32_t offset = 0; offset < output.bytes; ++offset) {
    const Value value = global_[id->second].get(offset).value;
    if (results_.empty() || results_.back() != value) results_.push_back(value);
  }
}

std::optional<UsefulCounts> ValueTracker::counts() const {
  if (has_given_up()) return std::nullopt;
  return tally(graph_.events_behind(results_), graph_.launches());
}

void ValueTracker::on_transfer(const Transfer& transfer) {
  if (has_given_up()) return;
  const auto [to, from] = std::pair{transfer.to, transfer.from};
  const bool has_source = from.allocation != nullptr && !memory_of(*from.allocation).is_empty();
  const bool copies_input = from.allocation != nullptr && from.allocation->info.read_only && to.allocation != nullptr;
  Value others = from.allocation == nullptr && !transfer.is_fill ? on_host_ : independent;
  if (copies_input) others = graph_.add({.kind = Event::Kind::input_copy, .place = transfer.bytes}, independent);
  if (!has_source && others == independent && (to.allocation == nullptr || memory_of(*to.allocation).is_empty()))
    return;

  for (std::uint32_t byte = 0; byte < transfer.bytes; ++byte) {
    const Value value = has_source ? memory_of(*from.allocation).get(from.offset + byte).value : others;
    if (to.allocation == nullptr) {
      on_host_ = graph_.merge(on_host_, value);
    } else {
      memory_bytes_ += memory_of(*to.allocation).set(to.offset + byte, {value});
    }
  }
}

void ValueTracker::on_launch_begin(const Grid& grid) {
  first_block_ = graph_.begin_launch(grid.launch.grid.count(), grid.launch.request.stream, occupancy_of(grid));
}

void ValueTracker::on_block_begin(const Block& block) {
  if (warps_.size() <= block.warps.back().slot) warps_.resize(block.warps.back().slot + 1);
  if (shared_.size() <= block.slot) shared_.resize(block.slot + 1);
  shared_[block.slot].forget();
  for (const Warp& warp : block.warps) {
    warps_[warp.slot].registers.reset();
    warps_[warp.slot].local.forget();
    if (warp.follower != this) other_follower_ = std::exchange(warp.follower, this);
  }
}

void ValueTracker::on_step(const Warp& warp, const Instruction& instruction, const Registers& registers,
                           LaneMask lanes) {
  if (other_follower_ != nullptr) other_follower_->on_step(warp, instruction, registers, lanes);
  if (has_given_up()) return;
  RegisterValues& values = warps_[warp.slot].registers;
  values.step(graph_, warp.running, registers, lanes);
  if (instruction.opcode != Opcode::active_mask || lanes == 0) return;
  // The mask tells each lane which way the others went.
  Value pooled = independent;
  for (const unsigned lane : EachLane{lanes})
    pooled = graph_.merge(pooled, values.cause(graph_, warp.running.site(), lane));
  pooled = pass_on(Event::Kind::lane_pass, warp, first_lane(lanes), pooled);
  for (const unsigned lane : EachLane{lanes}) values.set(*warp.running.context, instruction.results()[0], lane, pooled);
}

void ValueTracker::on_rows_copied(const Warp& warp, const RowCopy& copy) {
  RegisterValues& values = warps_[warp.slot].registers;
  for (std::size_t row = 0; row < copy.results.size(); ++row) {
    for (const unsigned lane : EachLane{copy.lanes}) {
      values.set(copy.to, copy.results[row], lane, values.get(copy.from, copy.sources[row], lane));
    }
  }
}

void ValueTracker::on_application(const Warp& warp, const Registers& registers, LaneMask lanes) {
  const std::span<const Slot> operands = warp.running.site().instruction().sources();
  if (operands.size() < 4 || has_given_up()) return;
  const Context& context = *warp.running.context;
  WarpValues& mine = warps_[warp.slot];
  for (const unsigned lane : EachLane{working_lanes(operands, registers, lanes)}) {
    const Value result = mine.registers.get(context, operands[3], lane);
    // The compiler computes a repeated application once, so that the repeat seems to have a result that is used.
    const bool repeats = result == mine.last_joins[lane] && result != mine.registers.get(context, operands[0], lane) &&
                         result != mine.registers.get(context, operands[1], lane);
    if (repeats) continue;
    mine.last_joins[lane] = graph_.add(event_of(Event::Kind::join, warp, lane), result);
    mine.registers.set(context, operands[3], lane, mine.last_joins[lane]);
  }
}

/// `steering` has what each lane's choice of partners depends on.
PerLane<Value> ValueTracker::exchanged(const Exchange& exchange, const PerLane<Value>& given,
                                       const PerLane<Value>& steering) {
  const Warp& warp = exchange.warp;
  PerLane<Value> received{};
  for (LaneMask rest = exchange.lanes; rest != 0;) {
    const unsigned lead = first_lane(rest);
    LaneMask group = lane_bit(lead);
    Value pooled = independent;
    if (is_shuffle(exchange.op)) {
      pooled = given[exchange.source[lead]];
      if (exchange.source[lead] != lead) pooled = pass_on(Event::Kind::lane_pass, warp, lead, pooled);
    } else {
      group |= warp.members[lead] & exchange.lanes;
      for (const unsigned lane : EachLane{group}) pooled = graph_.merge(pooled, given[lane]);
      if (lane_count(group) > 1) pooled = pass_on(Event::Kind::lane_pass, warp, lead, pooled);
    }
    for (const unsigned lane : EachLane{group}) received[lane] = graph_.merge(pooled, steering[lane]);
    rest &= ~group;
  }
  return received;
}

void ValueTracker::on_exchange(const Exchange& exchange) {
  if (exchange.op == ExchangeOp::sync || has_given_up()) return;
  RegisterValues& values = warps_[exchange.warp.slot].registers;
  PerLane<Value> given{};
  PerLane<Value> steering{};
  for (const Path& part : exchange.parts) {
    const std::span<const Slot> sources = part.site().instruction().sources();
    for (const unsigned lane : EachLane{part.lanes}) {
      steering[lane] = values.get(*part.context, sources[0], lane);
      if (sources.size() > 1) given[lane] = values.get(*part.context, sources[1], lane);
      if (sources.size() > 2)
        steering[lane] = graph_.merge(steering[lane], values.get(*part.context, sources[2], lane));
    }
  }

  const PerLane<Value> received = exchanged(exchange, given, steering);
  for (const Path& part : exchange.parts) {
    for (const Slot slot : part.site().instruction().results()) {
      for (const unsigned lane : EachLane{part.lanes}) values.set(*part.context, slot, lane, received[lane]);
    }
  }
}

void ValueTracker::on_barrier(const Block& /*block*/, const Barrier& barrier) {
  if (has_given_up()) return;
  Value pooled = independent;
  for (const auto& [warp, path] : barrier.arrivals) {
    const std::span<const Slot> sources = path.site().instruction().sources();
    for (const unsigned lane : EachLane{sources.size() > 2 ? path.lanes : 0}) {
      pooled = graph_.merge(pooled, warps_[warp->slot].registers.get(*path.context, sources[2], lane));
    }
  }
  pooled = pass_on(Event::Kind::warp_pass, *barrier.arrivals.front().warp, 0, pooled);
  for (const auto& [warp, path] : barrier.arrivals) {
    for (const Slot slot : path.site().instruction().results()) {
      for (const unsigned lane : EachLane{path.lanes})
        warps_[warp->slot].registers.set(*path.context, slot, lane, pooled);
    }
  }
}

void ValueTracker::on_access(const Access& access) {
  if (has_given_up()) return;
  const Instruction& instruction = access.instruction;
  const Context& context = *access.warp.running.context;
  RegisterValues& values = warps_[access.warp.slot].registers;
  const MemoryForm& form = instruction.memory;
  const std::span<const Slot> results = instruction.results();
  const LaneMask first_writers = access.writes() ? first_at_each_address(access) : 0;
  for (const unsigned lane : EachLane{access.lanes}) {
    const Value address = values.get(context, instruction.sources()[0], lane);
    for (unsigned index = 0; index * form.value_bytes < form.used_bytes; ++index) {
      const Value value =
          access.writes() ? write(access, lane, index, first_writers)
                          : graph_.merge(read(access, lane, access.offsets[lane] + index * form.value_bytes), address);
      if (index < results.size()) values.set(context, results[index], lane, value);
    }
  }
}

Event ValueTracker::event_of(Event::Kind kind, const Warp& warp, unsigned lane) const {
  return {.kind = kind,
          .thread = static_cast<std::uint16_t>(warp.thread(lane)),
          .block = first_block_ + static_cast<std::uint32_t>(warp.block->number),
          .barriers = static_cast<std::uint32_t>(warp.block->barriers_passed)};
}

Value ValueTracker::pass_on(Event::Kind kind, const Warp& warp, unsigned lane, Value value) {
  return value == independent ? value : graph_.add(event_of(kind, warp, lane), value);
}

MemoryValues& ValueTracker::memory_of(const Allocation& allocation) {
  if (global_.size() <= allocation.id) global_.resize(allocation.id + 1);
  return global_[allocation.id];
}

MemoryValues& ValueTracker::memory_of(const Access& access) {
  if (access.allocation != nullptr) return memory_of(*access.allocation);
  return access.window == Window::shared ? shared_[access.warp.block->slot] : warps_[access.warp.slot].local;
}

Value ValueTracker::read(const Access& access, unsigned lane, std::uint32_t offset) {
  const Warp& warp = access.warp;
  const unsigned bytes = access.instruction.memory.value_bytes;
  if (access.allocation != nullptr && access.allocation->info.read_only) {
    Event load = event_of(Event::Kind::input_load, warp, lane);
    load.place = bytes;
    return graph_.add(load, independent);
  }
  const MemoryValues& memory = memory_of(access);
  const unsigned reader = warp.thread(lane);
  Value whole = independent;
  Value previous = independent;
  for (std::uint32_t at = offset; at < offset + bytes; ++at) {
    const MemoryValues::Cell cell = memory.get(at);
    if (std::exchange(previous, cell.value) == cell.value || cell.value == independent) continue;
    Value part = cell.value;
    if (access.allocation != nullptr) {
      Event reload = event_of(Event::Kind::reload, warp, lane);
      reload.allocation = access.allocation->id;
      reload.place = at;
      part = graph_.add(reload, part);
    } else if (access.window == Window::shared && (cell.first_writer != reader || cell.last_writer != reader)) {
      const bool is_own_warp =
          cell.first_writer / warp_size == warp.index && cell.last_writer / warp_size == warp.index;
      const Event::Kind between_lanes =
          warp.block->warps.size() == 1 ? Event::Kind::lone_warp_pass : Event::Kind::lane_pass;
      part = pass_on(is_own_warp ? between_lanes : Event::Kind::warp_pass, warp, lane, part);
    }
    whole = graph_.merge(whole, part);
  }
  return whole;
}

/// Returns what the cell holds afterwards. An atomic's result depends on no more than that.
Value ValueTracker::write(const Access& access, unsigned lane, unsigned index, LaneMask first_writers) {
  const bool collides = (first_writers & lane_bit(lane)) == 0;
  const Instruction& instruction = access.instruction;
  const Site site = access.warp.running.site();
  const RegisterValues& values = warps_[access.warp.slot].registers;
  const bool is_atomic = instruction.opcode == Opcode::atomic;
  const std::span<const Slot> operands = instruction.sources().subspan(1);
  const Value address = values.get(*site.context, instruction.sources()[0], lane);
  Value value = graph_.merge(address, values.cause(graph_, site, lane));
  for (const Slot slot : is_atomic ? operands : operands.subspan(index, 1)) {
    value = graph_.merge(value, values.get(*site.context, slot, lane));
  }

  const unsigned bytes = instruction.memory.value_bytes;
  const std::uint32_t offset = access.offsets[lane] + index * bytes;
  if (value != independent && access.window != Window::local) {
    const bool is_global = access.allocation != nullptr;
    Event event = event_of(is_global ? Event::Kind::global_write : Event::Kind::shared_write, access.warp, lane);
    event.is_update = address != independent;
    event.collides = collides;
    event.other_cells = lane_count(first_writers) - 1;
    event.is_swap = is_atomic && instruction.memory.atomic == AtomicOp::compare;
    event.allocation = is_global ? access.allocation->id : 0;
    event.place = offset;
    value = graph_.add(event, value);
  }

  MemoryValues& memory = memory_of(access);
  const auto writer = static_cast<std::uint16_t>(access.warp.thread(lane));
  MemoryValues::Cell cell{value, writer, writer};
  const bool is_constant = values.get(*site.context, operands[index], lane) == independent;
  if (is_atomic || (value != independent && (collides || sets_a_flag_again(access, lane, index, is_constant)))) {
    Value previous = independent;
    for (std::uint32_t at = offset; at < offset + bytes; ++at) {
      const MemoryValues::Cell old = memory.get(at);
      if (std::exchange(previous, old.value) == old.value || old.value == independent) continue;
      cell = {graph_.merge(cell.value, old.value), old.first_writer, writer};
    }
  }
  for (std::uint32_t at = offset; at < offset + bytes; ++at) memory_bytes_ += memory.set(at, cell);
  // What an atomic finds in shared memory tells it about the other warps, even if that is that none has come.
  const bool asks_others = is_atomic && access.window == Window::shared && !instruction.results().empty();
  return asks_others ? pass_on(Event::Kind::warp_pass, access.warp, lane, cell.value) : cell.value;
}

}  // namespace spanlab::observers
