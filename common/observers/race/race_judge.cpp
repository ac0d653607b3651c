#include "observers/race/race_judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "observers/naming.hpp"

namespace spanlab::observers {

using namespace emulator;

namespace {

/// The widest access, and room to write its last value as eight bytes.
constexpr std::size_t max_access_bytes = 16 + sizeof(std::uint64_t);

std::array<std::byte, max_access_bytes> stored_bytes(const Access& access, unsigned lane) {
  std::array<std::byte, max_access_bytes> bytes{};
  std::byte* next = bytes.data();
  for (const Slot slot : access.instruction.sources().subspan(1)) {
    const std::uint64_t value = access.registers.get(slot, lane);
    std::memcpy(next, &value, sizeof value);
    next += access.instruction.memory.value_bytes;
  }
  return bytes;
}

/// Whether a volatile or atomic read has looked at the cell since a time.
bool was_polled_since(const Visit& visit, Time time) {
  for (const unsigned number : visit.page->existing(HistoryPage::planes_of(AccessKind::strong_read))) {
    const Record read = visit.page->plane(number)[visit.cell];
    if (read.time > time && (visit.access.window == Window::global || read.block == visit.record.block)) return true;
  }
  return false;
}

/// Whether an instruction is like `*found = 1`. A store of 0 clears, and then its order matters.
bool raises_flag(Site site) {
  const Instruction& store = site.instruction();
  return store.opcode == Opcode::store && store.sources().size() == 2 && store.sources()[1].bank == Bank::constant &&
         site.context->program->constants().registers().get(store.sources()[1], 0) == 1;
}

/// A thread may look at a global flag that another is raising: it learns the news a little sooner or later.
bool looks_at_flag(const Actor& earlier_actor, const Record& earlier, AccessKind its_kind, const Visit& visit) {
  if (visit.access.window != Window::global) return false;
  if (its_kind == AccessKind::strong_read)
    return visit.kind == AccessKind::plain_write && raises_flag(visit.access.warp.running.site());
  return its_kind == AccessKind::plain_write && visit.kind == AccessKind::strong_read &&
         raises_flag(earlier_actor.program->site(earlier.site));
}

/// Pairs that need no order between them. `overlapped` says that the earlier is of a launch that the later's overlaps.
bool is_allowed(const Record& earlier, AccessKind its_kind, const Visit& visit, bool overlapped) {
  const Record& later = visit.record;
  const bool earlier_is_strong = is_strong(its_kind) || earlier.has(Record::volatile_shared);
  const bool later_is_strong = is_strong(visit.kind) || later.has(Record::volatile_shared);
  if (earlier_is_strong && later_is_strong) {
    // Volatile shared memory is how warp-synchronous code was once written, so it is excused only for a flag.
    const bool both_volatile = earlier.has(Record::volatile_shared) && later.has(Record::volatile_shared);
    const bool in_scope =
        earlier.block == later.block || (!earlier.has(Record::block_scope) && !later.has(Record::block_scope));
    // The launches of a stream are written to follow each other. Volatile data is no safer there than plain data is,
    // and only a flag or a counter is right in either order.
    const bool counts_on_order = overlapped && is_write(its_kind) && !visit.access.instruction.memory.polls &&
                                 !(earlier.has(Record::atomic) && later.has(Record::atomic));
    if (both_volatile ? was_polled_since(visit, 0) : in_scope && !counts_on_order) return true;
  }
  // The PTX model orders a write before all that follows a read which saw it.
  if (earlier_is_strong && is_write(its_kind) && (!later_is_strong || overlapped) &&
      was_polled_since(visit, earlier.time))
    return true;

  const bool both_store =
      is_write(its_kind) && is_write(visit.kind) && !earlier.has(Record::atomic) && !later.has(Record::atomic);
  return both_store && !earlier.has(Record::value_replaced) && !changes_cell(visit);
}

/// CUDA 12.0's CUB hands a tile's state to later blocks with loads and stores that bypass L1, and not with atomics.
/// That is formally a race, but it lies within the library's own kernel, where its user can do nothing about it.
bool is_cubs_own_exchange(const RacingAccess& access) {
  if (access.actor.program == nullptr) return false;
  const auto place = access.actor.program->site(access.record.site).user_place();
  return place.in_library &&
         (place.file.ends_with("/cub/thread/thread_load.cuh") || place.file.ends_with("/cub/thread/thread_store.cuh"));
}

}  // namespace

bool changes_cell(const Visit& visit) {
  const Access& access = visit.access;
  const std::uint32_t offset = visit.offset();
  const std::uint32_t within = offset - access.offsets[visit.lane];
  const std::size_t bytes = std::size_t{1} << visit.page->cell_shift();
  const auto stored = stored_bytes(access, visit.lane);
  const LaneMask lower = access.contiguous ? 0 : access.lanes & (lane_bit(visit.lane) - 1);
  for (LaneMask rest = lower; rest != 0; rest &= ~lane_bit(last_lane(rest))) {
    if (access.offsets[last_lane(rest)] != access.offsets[visit.lane]) continue;
    return std::memcmp(&stored[within], &stored_bytes(access, last_lane(rest))[within], bytes) != 0;
  }
  return std::memcmp(&stored[within], access.storage + offset, bytes) != 0;
}

Actor& RaceJudge::add_actor(const Operation& operation, Dim3 grid) {
  if (operation.follows_everything) {
    actors_.clear();
    early_.clear();
  }
  operation_ = operation;
  has_block_fence_ = false;
  Actor& actor = actors_.emplace_back(
      Actor{.first_block = next_block_, .serial = operation.serial, .request = operation.request, .grid = grid});
  next_block_ += static_cast<std::uint32_t>(grid.count());
  return actor;
}

std::uint32_t RaceJudge::begin(const Transfer& transfer) {
  Actor& actor = add_actor(transfer.operation, {});
  actor.copies_pageable_memory = transfer.from.allocation == nullptr && !transfer.is_fill;
  return actor.first_block;
}

std::uint32_t RaceJudge::begin(const Grid& grid) {
  Actor& actor = add_actor(grid.operation, grid.launch.grid);
  actor.program = &grid.program;
  actor.kernel = grid.launch.kernel;
  actor.block = grid.launch.block;
  actor.is_cooperative = grid.launch.is_cooperative;
  // When a library's kernel waits is not the user's choice. CUB's merge sort reads its partitions before it does.
  if (grid.operation.overlaps != 0 && !function_start(*grid.kernel.root).user_place().in_library) {
    const Actor& before = *std::ranges::lower_bound(actors_, grid.operation.overlaps, {}, &Actor::serial);
    actor.overlaps = before.overlaps != 0 && !before.waits_before_trigger ? before.overlaps : grid.operation.overlaps;
  }
  return actor.first_block;
}

void RaceJudge::note_fence(const Warp& warp) {
  if (warp.running.site().instruction().memory.scope == Scope::block) {
    has_block_fence_ = true;
  } else {
    early_.note_device_fence(order_.serial(*warp.block), order_.tick());
  }
}

void RaceJudge::note_wait_for_launch(const Warp& warp) {
  if (!early_.has_triggered(order_.serial(*warp.block))) actors_.back().waits_before_trigger = true;
}

void RaceJudge::begin_block(const Block& block) {
  if (seen_flags_.size() <= block.slot) seen_flags_.resize(block.slot + 1);
  if (!seen_flags_[block.slot].empty()) seen_flags_[block.slot].clear();
}

void RaceJudge::end_launch() {
  for (const auto& [load, setting, finding] : undecided_) {
    groups_.add(setting, seeds_.contains(load) ? as_seed_note(finding) : finding);
  }
  undecided_.clear();
}

const Actor& RaceJudge::actor_of(const Record& record) const {
  if (record.block >= current().first_block) return current();
  return *std::prev(std::ranges::upper_bound(actors_, record.block, {}, &Actor::first_block));
}

bool RaceJudge::follows(const Actor& earlier) const {
  return operation_.follows(earlier.serial, earlier.request.stream);
}

bool RaceJudge::overlaps(const Actor& earlier) const {
  const Actor& now = current();
  return now.overlaps != 0 && earlier.serial >= now.overlaps && earlier.serial < now.serial &&
         earlier.request.stream == now.request.stream;
}

bool RaceJudge::is_ordered(const Record& earlier, AccessKind its_kind, const Visit& visit) {
  const Warp& warp = visit.access.warp;
  if (earlier.block < current().first_block) {
    const Actor& actor = actor_of(earlier);
    if (!overlaps(actor)) return follows(actor);
    if (order_.has_waited_for_launch(warp, visit.lane) || early_.is_over(earlier, its_kind)) return true;
  }
  return !earlier.has(Record::in_flight) && order_.orders(earlier.stamp(), warp, visit.lane);
}

void RaceJudge::judge(const Record& earlier, AccessKind its_kind, const Visit& visit) {
  const Actor& actor = actor_of(earlier);
  const bool is_transfer = actor.program == nullptr;
  if (&actor == &current() && looks_at_flag(actor, earlier, its_kind, visit)) return;
  if ((is_transfer || !is_allowed(earlier, its_kind, visit, overlaps(actor))) && !is_ordered(earlier, its_kind, visit))
    report(earlier, its_kind, visit);
}

/// Volatile data behind a volatile flag is formally no race, but without fences the reader may still get the old data.
void RaceJudge::note_observed(const Record& write, const Visit& visit) {
  if (write.block < current().first_block) return;
  auto& flags = seen_flags_[visit.access.warp.block->slot];
  const std::byte* place = visit.access.storage + visit.offset();
  if (visit.access.instruction.memory.polls) {
    SeenFlag& flag = flags[write.block];
    if (write.time > flag.written) flag = {write.time, place};
    return;
  }
  const auto flag = flags.find(write.block);
  const bool came_through_flag =
      flag != flags.end() && flag->second.written > write.time && flag->second.place != place;
  if (came_through_flag && !write.has(Record::atomic) && !visit.record.has(Record::atomic) &&
      !is_ordered(write, AccessKind::strong_write, visit)) {
    report(write, AccessKind::strong_write, visit);
  }
}

bool RaceJudge::is_news(const RacingAccess& earlier, const RacingAccess& later) {
  const auto instance = [](const RacingAccess& access) { return Instance{access.actor.program, access.record.site}; };
  const Instance a = instance(earlier);
  const Instance b = instance(later);
  return reported_.insert(std::minmax(a, b)).second;
}

void RaceJudge::report(const Record& earlier, AccessKind its_kind, const Visit& visit) {
  Race race{{actor_of(earlier), earlier, its_kind}, {current(), visit.record, visit.kind}};
  const bool is_within_launch = &race.earlier.actor == &race.later.actor;
  if (is_within_launch && is_cubs_own_exchange(race.earlier) && is_cubs_own_exchange(race.later)) return;
  if (!is_news(race.earlier, race.later)) return;
  const Warp& warp = visit.access.warp;
  const Variable variable = accessed_variable(visit.access, visit.lane).first;
  race.element = variable.element_at(visit.offset());
  race.starts_early = overlaps(race.earlier.actor);
  race.fence_would_order = order_.fence_would_order(earlier.stamp(), warp, visit.lane);
  race.later_saw_flag = seen_flags_[warp.block->slot].contains(earlier.block);
  race.launch_has_block_fence = has_block_fence_;
  Finding finding = race_finding(race);
  const RaceSetting setting = setting_of(race, variable.name);

  // Where both sides are volatile, the writer's fence is the one that today's hardware needs.
  if (is_strong(its_kind) && is_strong(visit.kind) && race.fence_would_order) finding.severity = Severity::warning;
  for (const auto& [load, other] : {std::pair{&race.earlier, &race.later}, std::pair{&race.later, &race.earlier}}) {
    if (load->kind == AccessKind::plain_read && other->record.has(Record::atomic)) {
      undecided_.push_back({{load->actor.program, load->record.site}, setting, std::move(finding)});
      return;
    }
  }
  groups_.add(setting, finding);
}

void RaceJudge::judge_transfer(const Record& earlier, AccessKind its_kind, const RacingAccess& transfer,
                               const Allocation& allocation, std::uint32_t offset) {
  const RacingAccess other{actor_of(earlier), earlier, its_kind};
  if (&other.actor == &current() || follows(other.actor) || !is_news(other, transfer)) return;
  const Race race{other, transfer, global_variable(allocation, offset, 1, nullptr).element_at(offset)};
  groups_.add(setting_of(race, {}), race_finding(race));
}

void RaceJudge::judge_free(const Record& earlier, AccessKind its_kind, const Warp& warp, unsigned lane,
                           const Allocation& allocation, std::uint32_t offset) {
  const Actor& actor = actor_of(earlier);
  if (&actor == &current() ? order_.orders(earlier.stamp(), warp, lane) : follows(actor)) return;
  const Record free{order_.now(), order_.serial(*warp.block), warp.running.site().number(),
                    warp.thread(lane) | Record::frees};
  const Race race{{actor, earlier, its_kind},
                  {current(), free, AccessKind::plain_write},
                  fmt::format("byte {} of {}", offset, allocation.info.name)};
  if (is_news(race.earlier, race.later)) groups_.add(setting_of(race, {}), race_finding(race));
}

}  // namespace spanlab::observers
