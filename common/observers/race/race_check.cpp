// The part that runs for every access: it looks up the cell's history, clears what a barrier or a launch has plainly
// ordered, hands the rest to the judge, and records the access.
#include "observers/race/race_check.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "observers/race/async_copies.hpp"
#include "observers/race/race_judge.hpp"
#include "observers/race/read_log.hpp"

namespace spanlab::observers {
namespace {

using namespace emulator;
using enum AccessKind;
using Planes = HistoryPage::Planes;

constexpr Planes writes = HistoryPage::planes_of(plain_write) | HistoryPage::planes_of(strong_write);
constexpr Planes strong = HistoryPage::planes_of(strong_read) | HistoryPage::planes_of(strong_write);

/// The planes whose records an access could race with.
Planes rivals_of(AccessKind kind, bool strong_pairs_matter) {
  return (is_write(kind) ? ~Planes{0} : writes) & (is_strong(kind) && !strong_pairs_matter ? ~strong : ~Planes{0});
}

bool is_volatile_shared(const Access& access) {
  const MemoryForm& form = access.instruction.memory;
  return access.window == Window::shared && form.order == Order::volatile_access && !form.polls;
}

/// Only cooperative groups use a block's reserved memory, and they count on more than the memory model promises.
bool is_reserved(const Access& access) {
  const SharedPlace reserved = access.warp.block->grid->shared[shared_address::reserved_variable];
  return access.window == Window::shared && access.offsets[0] - reserved.offset < reserved.bytes;
}

AccessKind kind_of(const Access& access) {
  const bool is_plain = access.instruction.memory.order == Order::plain || is_volatile_shared(access);
  if (access.writes()) return is_plain ? plain_write : strong_write;
  return is_plain ? plain_read : strong_read;
}

std::uint32_t traits_of(const Access& access) {
  const MemoryForm& form = access.instruction.memory;
  if (form.order == Order::plain) return form.is_async ? Record::async_copy | Record::in_flight : 0;
  return (access.instruction.opcode == Opcode::atomic ? Record::atomic : 0) |
         (is_volatile_shared(access) ? Record::volatile_shared : 0) |
         (access.window == Window::global && form.scope == Scope::block ? Record::block_scope : 0);
}

/// How far apart two threads are: the farther, the less there is that can order both before a third.
int distance(const Record& a, const Record& b) {
  if (a.block != b.block) return 2;
  return a.thread() / warp_size != b.thread() / warp_size ? 1 : 0;
}

/// Two records have the same thread in these bits only if program order relates them.
constexpr std::uint32_t program_order = Record::thread_field | Record::in_flight;

/// The quick tests. What is older than these times is ordered before the access at hand.
struct Horizon {
  Time everything = 0;
  Time own_block = 0;

  [[nodiscard]] bool is_behind(const Record& earlier, const Record& now) const {
    return earlier.time < everything || (earlier.time < own_block && earlier.block == now.block);
  }
  /// A thread's own accesses are in order too.
  [[nodiscard]] bool clears(const Record& earlier, const Record& now) const {
    return is_behind(earlier, now) ||
           (earlier.block == now.block && (earlier.thread_and_traits & program_order) == now.thread());
  }

  /// Both tests for 32 neighbouring cells. `now` is lane 0's record.
  [[nodiscard]] LaneMask passes(const Plane& plane, std::ptrdiff_t first, const Record& now, bool allow_own) const {
    if (plane.latest() < everything) return all_lanes;
    const Words times = Words::load(plane.times() + first);
    const LaneMask old = where_below(times, everything);
    if (old == all_lanes) return old;
    const Words threads = Words::load(plane.threads() + first) & program_order;
    const LaneMask own = allow_own ? where_equal(threads, Words::lane_numbers() + now.thread()) : 0;
    return old | (where_equal(Words::load(plane.blocks() + first), now.block) & (where_below(times, own_block) | own));
  }
};

class RaceCheck : public Observer {
 public:
  explicit RaceCheck(FindingList& findings) : judge_(findings, order_) {}
  [[nodiscard]] Interests interests() const override { return {.global = true, .shared = true, .warps = true}; }

  void on_free(const Allocation& allocation) override { global_.erase(allocation.id); }

  /// Volatile and atomic accesses are left out: the last of them is how a thread learns that it may free.
  void on_thread_frees(const Warp& warp, unsigned lane, const Allocation& allocation) override {
    const auto history = global_.find(allocation.id);
    if (history == global_.end()) return;
    history->second.for_each_record(~strong, [&](const Record& earlier, AccessKind kind, std::uint32_t offset) {
      if (earlier.time >= forgotten_) judge_.judge_free(earlier, kind, warp, lane, allocation, offset);
    });
  }

  void on_transfer(const Transfer& transfer) override {
    begin(transfer.operation);
    const Record record{.block = judge_.begin(transfer), .site = transfer.operation.request.call};
    const Allocation* target = transfer.to.allocation;
    if (target != nullptr && target->kind == Allocation::Kind::constant) constant_writes_.push_back(record);
    record_range(transfer.from, transfer.bytes, {judge_.current(), record, plain_read});
    record_range(transfer.to, transfer.bytes, {judge_.current(), record, plain_write});
  }

  void on_launch_begin(const Grid& grid) override {
    begin(grid.operation);
    first_block_ = judge_.begin(grid);
    order_.begin_launch(grid.operation.overlaps != 0);
    constants_may_change_ = std::ranges::any_of(
        constant_writes_, [&](const Record& write) { return !judge_.has_ended(judge_.actor_of(write)); });
    if (&grid.kernel != last_kernel_ || grid.shared_bytes() != shared_bytes_) shared_.clear();
    last_kernel_ = &grid.kernel;
    shared_bytes_ = grid.shared_bytes();
  }

  void on_launch_end(const Grid& /*grid*/) override {
    // A launch that was stopped has blocks that never ended.
    for (unsigned slot = 0; slot < copies_.warp_slots(); ++slot) arrive(copies_.take_all(slot, all_lanes));
    judge_.end_launch();
  }

  void on_block_begin(const Block& block) override {
    order_.begin_block(block, first_block_ + static_cast<std::uint32_t>(block.number));
    judge_.begin_block(block);
    if (shared_.size() <= block.slot) shared_.resize(block.slot + 1);
    if (read_logs_.size() <= block.slot) read_logs_.resize(block.slot + 1);
  }

  void on_block_end(const Block& block) override {
    if (block.warps.front().slot >= copies_.warp_slots()) return;
    for (const Warp& warp : block.warps) arrive(copies_.take_all(warp.slot, all_lanes));
  }

  void on_barrier(const Block& block, const Barrier& barrier) override { order_.barrier(block, barrier); }

  void on_phase_end(const Access& arrival, unsigned lane) override {
    order_.end_phase(order_.phase_barrier(arrival, lane));
  }

  void on_exchange(const Exchange& exchange) override {
    if (exchange.op == ExchangeOp::sync) order_.sync_warp(exchange);
  }

  void on_fence(const Warp& warp, LaneMask lanes) override {
    judge_.note_fence(warp);
    order_.fence(warp, lanes);
  }

  void on_async(const Warp& warp, LaneMask lanes) override {
    const Instruction& instruction = warp.running.site().instruction();
    switch (instruction.async) {
      case AsyncOp::commit_copies: copies_.commit(warp, lanes); break;
      case AsyncOp::wait_for_copies: arrive(copies_.take_groups(warp, lanes, instruction.target)); break;
      case AsyncOp::start_next_launch: judge_.note_trigger(warp); break;
      case AsyncOp::wait_for_launch:
        judge_.note_wait_for_launch(warp);
        order_.wait_for_launch(warp, lanes);
        break;
    }
  }

  void on_access(const Access& access) override {
    if (access.allocation != nullptr &&
        (access.allocation->info.read_only || (access.is_constant() && !constants_may_change_))) {
      return;
    }
    const MemoryForm& form = access.instruction.memory;
    const Block& block = *access.warp.block;
    if (form.order == Order::plain) {
      if (!is_reserved(access)) visit_pages(access);
    } else if (form.is_barrier) {
      visit_pages(access);
      use_phase_barriers(access);
    } else if (access.is_at_grid_barrier()) {
      if (access.writes()) order_.arrive_at_grid(block);
    } else {
      order_.observe(access);
      if (!is_reserved(access)) visit_pages(access);
      if (access.writes()) order_.publish(access);
      // Lanes that update one cell together do so one after another, and see each other's updates.
      if (access.instruction.opcode == Opcode::atomic && !access.contiguous) order_.observe(access);
    }
  }

 private:
  void use_phase_barriers(const Access& access) {
    const MemoryForm& form = access.instruction.memory;
    const Warp& warp = access.warp;
    for (LaneMask rest = access.lanes; rest != 0;) {
      PhaseBarrier& barrier = order_.phase_barrier(access, first_lane(rest));
      const LaneMask lanes = rest & where_equal(Words::load(access.offsets.data()), access.offsets[first_lane(rest)]);
      rest &= ~lanes;
      if (form.is_async) barrier.current.ties.push_back({warp.slot, lanes, copies_.started()});
      if (form.releases()) order_.arrive_at_phase(barrier, warp, lanes);
      if (!form.acquires()) continue;
      if (!barrier.ended.ties.empty()) {
        order_.tick();
        for (const CopyTie& tie : std::exchange(barrier.ended.ties, {})) arrive(copies_.take_tied(tie));
        order_.deliver_copies(barrier, *warp.block);
      }
      order_.wait_for_phase(barrier, warp, lanes);
    }
  }

  /// What is older than this is ordered before all that a block does now.
  [[nodiscard]] Time global_horizon(const Block& block) const {
    return block.grid->operation.follows_everything ? std::max(forgotten_, order_.grid_synced(block)) : forgotten_;
  }

  void begin(const Operation& operation) {
    const Time now = order_.tick();
    if (operation.follows_everything) {
      forgotten_ = now;
      has_block_scope_ = false;
      constant_writes_.clear();
    }
  }

  /// Asynchronous copies have been waited for. From now on they count as accesses that their threads have just made.
  void arrive(const std::vector<AsyncCopy>& copies) {
    for (const AsyncCopy& copy : copies) {
      const bool is_target = copy.allocation == nullptr;
      History& history = is_target ? shared_[copy.block_slot] : global_[copy.allocation->id];
      for (const unsigned lane : EachLane{copy.lanes}) {
        HistoryPage& page = history.page_at(copy.offsets[lane], is_target ? shared_bytes_ : copy.allocation->bytes);
        page.end_copy(is_target ? plain_write : plain_read, copy.offsets[lane] % HistoryPage::page_bytes, copy.bytes,
                      {order_.now(), copy.lane_0.block, copy.lane_0.thread() + lane});
      }
    }
  }

  void visit_pages(const Access& access) {
    const Block& block = *access.warp.block;
    const bool is_shared = access.window == Window::shared;
    const Horizon horizon{is_shared ? order_.block_synced(block) : global_horizon(block), order_.block_synced(block)};
    History& history = is_shared ? shared_[block.slot] : global_[access.allocation->id];
    const std::uint32_t total_bytes = is_shared ? shared_bytes_ : access.allocation->bytes;
    const auto width_shift = static_cast<unsigned>(std::countr_zero(access.instruction.memory.bytes));
    Record lane_0{order_.now(), order_.serial(block), access.warp.running.site().number(),
                  access.warp.thread(0) | traits_of(access)};
    if (lane_0.has(Record::in_flight)) [[unlikely]] {
      lane_0.time = Record::never;
      copies_.start(access, lane_0);
    }
    has_block_scope_ = has_block_scope_ || lane_0.has(Record::block_scope);

    Visit visit{access, kind_of(access)};
    further_readers_ = 0;
    const Words pages = Words::load(access.offsets.data()) >> HistoryPage::page_shift;
    for (LaneMask rest = access.lanes; rest != 0;) {
      const std::uint32_t lead = access.offsets[first_lane(rest)];
      LaneMask lanes = rest & where_equal(pages, lead >> HistoryPage::page_shift);
      rest &= ~lanes;
      HistoryPage& page = history.page_at(lead, total_bytes);
      // Shared memory keeps its finest cells, since every barrier would otherwise have them made again.
      // It forgets nothing either, since a barrier does not end an asynchronous copy.
      page.prepare(is_shared ? std::min(width_shift, page.cell_shift()) : width_shift, is_shared ? 0 : forgotten_,
                   order_.now());
      visit.page = &page;
      if (access.contiguous && page.cell_shift() == width_shift && !is_strong(visit.kind)) {
        lanes = visit_neighbours(visit, lane_0, lanes, horizon);
      }
      if (lanes != 0) visit_lanes(visit, lane_0, lanes, horizon);
    }
    if (further_readers_ == 0) return;
    // The log cannot follow a copy to its end, and takes it for a plain read.
    lane_0.time = order_.now();
    lane_0.thread_and_traits &= ~(Record::in_flight | Record::async_copy);
    read_logs_[block.slot].add(access, lane_0, further_readers_, horizon.own_block);
  }

  /// Whether the log alone will do for a third reader. Another block never sees the log. That matters only if a flag
  /// can order it after the first two readers.
  [[nodiscard]] bool log_suffices(const Access& access) const {
    return access.window == Window::shared || !order_.has_releases();
  }

  /// The common case, for all lanes at once: nothing has touched a lane's cell since the last barrier but reads that it
  /// need not mind. Returns the lanes that are left.
  [[gnu::flatten]] LaneMask visit_neighbours(const Visit& visit, const Record& lane_0, LaneMask lanes,
                                             Horizon horizon) {
    HistoryPage& page = *visit.page;
    const unsigned lead = first_lane(lanes);
    const std::ptrdiff_t first =
        std::ptrdiff_t{(visit.access.offsets[lead] % HistoryPage::page_bytes) >> page.cell_shift()} - lead;
    LaneMask quiet = lanes;
    for (const unsigned number : page.existing(rivals_of(visit.kind, true))) {
      const bool both_write = is_write(visit.kind) && is_write(HistoryPage::kind_of(number));
      quiet &= horizon.passes(page.plane(number), first, lane_0, !both_write);
    }
    if (quiet != lanes && is_write(visit.kind)) lanes &= ~store_again(page, first, lane_0, lanes & ~quiet, horizon);
    for (unsigned which = 0; which < HistoryPage::main_planes && quiet != 0; ++which) {
      Plane& plane = page.make_plane(visit.kind, which);
      const LaneMask vacant = is_write(visit.kind) ? quiet : quiet & horizon.passes(plane, first, lane_0, true);
      if (vacant != 0) plane.set_lanes(first, lane_0, vacant);
      quiet &= ~vacant;
      lanes &= ~vacant;
    }
    if (quiet == 0 || !log_suffices(visit.access)) return lanes;
    for (unsigned which = 0; which < HistoryPage::main_planes; ++which) {
      quiet &= where_equal(Words::load(page.make_plane(plain_read, which).blocks() + first), lane_0.block);
    }
    further_readers_ |= quiet;
    return lanes & ~quiet;
  }

  /// Records the stores of lanes that have their cells to themselves and have changed them before, as a loop that
  /// accumulates in memory does. Returns those lanes.
  static LaneMask store_again(HistoryPage& page, std::ptrdiff_t first, const Record& lane_0, LaneMask lanes,
                              Horizon horizon) {
    const Plane& earliest = page.make_plane(plain_write, 0);
    lanes &= ~where_equal(Words::load(earliest.threads() + first) & Record::value_replaced, 0) &
             ~horizon.passes(earliest, first, lane_0, false);
    for (const unsigned number : page.existing(rivals_of(plain_write, true))) {
      lanes &= horizon.passes(page.plane(number), first, lane_0, true);
    }
    if (lanes != 0) page.make_plane(plain_write, 1).set_lanes(first, lane_0, lanes);
    return lanes;
  }

  void visit_lanes(Visit& visit, const Record& lane_0, LaneMask lanes, Horizon horizon) {
    const unsigned shift = visit.page->cell_shift();
    const unsigned cells = ((visit.access.instruction.memory.used_bytes - 1U) >> shift) + 1;
    const bool starts_early = judge_.current().overlaps != 0 && visit.access.window == Window::global;
    const Planes rivals = rivals_of(visit.kind, has_block_scope_ || starts_early);
    Plane& first_plane = visit.page->make_plane(visit.kind, 0);
    visit.record = lane_0;
    const bool observes = is_strong(visit.kind) && !visit.access.instruction.results().empty();
    if (!observes && !can_meet(*visit.page, rivals, visit.kind, horizon)) {
      remember_lanes(visit, lanes, cells, horizon);
      return;
    }
    for (const unsigned lane : EachLane{lanes}) {
      visit.lane = lane;
      visit.record.thread_and_traits = lane_0.thread_and_traits + lane;
      const std::uint32_t first = (visit.access.offsets[lane] % HistoryPage::page_bytes) >> shift;
      for (visit.cell = first; visit.cell < first + cells; ++visit.cell) {
        meet_rivals(visit, rivals, horizon);
        if (observes) observe_cell(visit, horizon);
        remember(visit, first_plane, horizon);
      }
    }
  }

  /// False if the whole page has no record that an access could race with, nor will have one from its other lanes.
  static bool can_meet(HistoryPage& page, Planes rivals, AccessKind kind, Horizon horizon) {
    bool can = (rivals & HistoryPage::planes_of(kind)) != 0;
    for (const unsigned number : page.existing(rivals)) can = can || page.plane(number).latest() >= horizon.everything;
    return can;
  }

  /// Once one lane has found its cell full, the same goes for the other lanes of a broadcast.
  [[gnu::flatten]] void remember_lanes(Visit visit, LaneMask lanes, unsigned cells, Horizon horizon) {
    const std::uint32_t lane_0 = visit.record.thread_and_traits;
    const unsigned shift = visit.page->cell_shift();
    Plane& first_plane = visit.page->make_plane(visit.kind, 0);
    const Words offsets = Words::load(visit.access.offsets.data());
    while (lanes != 0) {
      visit.lane = first_lane(lanes);
      visit.record.thread_and_traits = lane_0 + visit.lane;
      const std::uint32_t offset = visit.access.offsets[visit.lane];
      const std::uint32_t first = (offset % HistoryPage::page_bytes) >> shift;
      bool was_full = true;
      for (visit.cell = first; visit.cell < first + cells; ++visit.cell)
        was_full &= remember(visit, first_plane, horizon);
      const LaneMask done = was_full ? lanes & where_equal(offsets, offset) : lane_bit(visit.lane);
      if (contains(further_readers_, visit.lane)) further_readers_ |= done;
      lanes &= ~done;
    }
  }

  void meet_rivals(const Visit& visit, Planes rivals, Horizon horizon) {
    HistoryPage& page = *visit.page;
    Planes holding_value = 0;
    for (const unsigned number : page.existing(rivals)) {
      if (page.plane(number).times()[visit.cell] < horizon.everything) continue;
      const Record earlier = page.plane(number)[visit.cell];
      if (horizon.is_behind(earlier, visit.record)) continue;
      if (HistoryPage::kind_of(number) == plain_read) meet_further_readers(visit, horizon);
      if (!horizon.clears(earlier, visit.record)) judge_.judge(earlier, HistoryPage::kind_of(number), visit);
      if (!earlier.has(Record::value_replaced)) holding_value |= (1U << number) & writes;
    }
    if (holding_value == 0 || !is_write(visit.kind) || !(visit.record.has(Record::atomic) || changes_cell(visit)))
      return;
    for (const unsigned number : page.existing(holding_value))
      page.plane(number).add_trait(visit.cell, Record::value_replaced);
  }

  [[gnu::noinline]] void meet_further_readers(const Visit& visit, Horizon horizon) {
    const Access& access = visit.access;
    ReadLog& log = read_logs_[access.warp.block->slot];
    if (!log.has_reads_since(horizon.own_block)) return;
    const bool compares = visit.record.has(Record::atomic) && access.instruction.memory.atomic == AtomicOp::compare;
    for (const Record& read : log.take(access.allocation, visit.offset(), 1U << visit.page->cell_shift())) {
      if (!compares) {
        if (!horizon.clears(read, visit.record)) judge_.judge(read, plain_read, visit);
      } else if (distance(read, visit.record) == 0) {
        // Another warp's read may yet turn out to start a compare-and-swap, and the log will not be there to tell.
        judge_.note_cas_initial_load(read);
      }
    }
  }

  /// A volatile load or an atomic has read the cell.
  void observe_cell(const Visit& visit, Horizon horizon) {
    HistoryPage& page = *visit.page;
    if (visit.access.instruction.memory.is_barrier) return;
    const bool is_atomic = visit.record.has(Record::atomic);
    if (is_atomic && visit.access.instruction.memory.atomic == AtomicOp::compare) {
      for (const unsigned number : page.existing(HistoryPage::planes_of(plain_read))) {
        const Record load = page.plane(number)[visit.cell];
        if (distance(load, visit.record) == 0) judge_.note_cas_initial_load(load);
      }
    }
    for (const unsigned number : page.existing(HistoryPage::planes_of(strong_write))) {
      const Record write = page.plane(number)[visit.cell];
      if (horizon.clears(write, visit.record)) continue;
      judge_.note_observed(write, visit);
      // An atomic that returns the old value has seen all the earlier ones, and stands for them from now on.
      if (is_atomic) page.plane(number).set(visit.cell, {});
    }
  }

  /// Says whether the cell already had two other accesses of this kind from this launch.
  bool remember(const Visit& visit, Plane& first_plane, Horizon horizon) {
    const Record& record = visit.record;
    const Record first = first_plane[visit.cell];
    // A thread's earlier store of another value is kept: a second thread may store the new value, but not the old.
    const bool keeps_own = visit.kind == plain_write && first.has(Record::value_replaced);
    if (keeps_own ? horizon.is_behind(first, record) : horizon.clears(first, record)) {
      first_plane.set(visit.cell, record);
      return false;
    }
    Plane& second_plane = visit.page->make_plane(visit.kind, 1);
    const Record second = second_plane[visit.cell];
    if (horizon.clears(second, record)) {
      second_plane.set(visit.cell, record);
      return false;
    }
    if (visit.kind == plain_read && first.block == record.block && second.block == record.block) {
      further_readers_ |= lane_bit(visit.lane);
      if (log_suffices(visit.access)) return true;
    }
    // An earlier launch's access gives way first, and otherwise the nearer one.
    const bool replaces_second = second.block < first_block_ ||
                                 (first.block >= first_block_ && distance(record, first) >= distance(second, first));
    const Record replaced = replaces_second ? second : first;
    // A flag may order a writer after some blocks' reads, and not after another's.
    const bool is_other_blocks_read =
        visit.kind == plain_read && replaced.block != record.block && order_.has_releases();
    if (replaced.block < first_block_ || is_other_blocks_read) set_aside(*visit.page, visit.kind, visit.cell, replaced);
    (replaces_second ? second_plane : first_plane).set(visit.cell, record);
    return replaced.block >= first_block_;
  }

  /// Keeps a record that is losing its place in a spare plane: one for each stream, and for each block of this launch.
  [[gnu::noinline]] void set_aside(HistoryPage& page, AccessKind kind, std::uint32_t cell, Record record) {
    const auto is_needless = [&](const Record& each) {
      return each.time < forgotten_ || judge_.has_ended(judge_.actor_of(each));
    };
    if (is_needless(record)) return;
    const Actor& actor = judge_.actor_of(record);
    for (unsigned which = HistoryPage::main_planes; which < HistoryPage::planes_per_kind; ++which) {
      Plane& spare = page.make_plane(kind, which);
      const Record kept = spare[cell];
      const bool is_free = is_needless(kept);
      const bool is_alike =
          !is_free && (&actor == &judge_.current() ? kept.block == record.block
                                                   : judge_.actor_of(kept).request.stream == actor.request.stream);
      if (is_free || (is_alike && kept.time <= record.time)) spare.set(cell, record);
      if (is_free || is_alike) return;
    }
  }

  void record_range(TransferEnd end, std::uint32_t bytes, RacingAccess transfer) {
    if (end.allocation == nullptr || end.allocation->info.read_only) return;
    transfer.record.time = order_.now();
    History& history = global_[end.allocation->id];
    for (std::uint32_t offset = end.offset; offset < end.offset + bytes;) {
      const std::uint32_t page_begin = offset - (offset % HistoryPage::page_bytes);
      const std::uint32_t stop = std::min(end.offset + bytes, page_begin + HistoryPage::page_bytes);
      const std::uint32_t edges = offset | (stop == end.allocation->bytes ? 0 : stop) | HistoryPage::page_bytes;
      HistoryPage& page = history.page_at(offset, end.allocation->bytes);
      page.prepare(static_cast<unsigned>(std::countr_zero(edges)), forgotten_, order_.now());
      Plane& own = page.make_plane(transfer.kind, 0);
      for (; offset < stop; offset += 1U << page.cell_shift()) {
        const std::uint32_t cell = (offset - page_begin) >> page.cell_shift();
        for (const unsigned number : page.existing(rivals_of(transfer.kind, true))) {
          const Record earlier = page.plane(number)[cell];
          if (earlier.time < forgotten_) continue;
          judge_.judge_transfer(earlier, HistoryPage::kind_of(number), transfer, *end.allocation, offset);
        }
        if (own.times()[cell] >= forgotten_) set_aside(page, transfer.kind, cell, own[cell]);
        own.set(cell, transfer.record);
      }
    }
  }

  HappensBefore order_;
  RaceJudge judge_;
  std::unordered_map<std::uint32_t, History> global_;  ///< by allocation
  std::vector<History> shared_;                        ///< by block slot
  std::vector<ReadLog> read_logs_;                     ///< by block slot
  LaneMask further_readers_ = 0;                       ///< the lanes of the access at hand that go to the log
  AsyncCopies copies_;
  std::vector<Record> constant_writes_;  ///< the copies to constant memory that may be unfinished
  bool constants_may_change_ = false;    ///< otherwise reads of constant memory are not worth checking
  const Kernel* last_kernel_ = nullptr;
  std::uint32_t shared_bytes_ = 0;
  std::uint32_t first_block_ = 0;
  Time forgotten_ = 1;            ///< all that is older was ordered before the current launch
  bool has_block_scope_ = false;  ///< until then, two strong accesses cannot race
};

}  // namespace

std::unique_ptr<Observer> make_race_check(FindingList& findings) { return std::make_unique<RaceCheck>(findings); }

}  // namespace spanlab::observers
