// The part that runs for every access: it looks up the cell's history, clears what a barrier or a launch has plainly
// ordered, hands the rest to the judge, and records the access.
#include "observers/race/race_check.hpp"

#include <bit>
#include <unordered_map>

#include "observers/race/race_judge.hpp"

namespace spanlab::observers {
namespace {

using namespace emulator;
using enum AccessKind;

constexpr std::array all_kinds = {plain_write, strong_write, plain_read, strong_read};

bool is_volatile_shared(const Access& access) {
  const MemoryForm& form = access.instruction.memory;
  return access.window == Window::shared && form.order == Order::volatile_ && !form.polls;
}

AccessKind kind_of(const Access& access) {
  const bool is_plain = access.instruction.memory.order == Order::plain || is_volatile_shared(access);
  if (access.writes()) return is_plain ? plain_write : strong_write;
  return is_plain ? plain_read : strong_read;
}

/// How far apart two threads are: the farther, the less there is that can order both before a third.
int distance(const Record& a, const Record& b) {
  if (a.block != b.block) return 2;
  return a.thread / warp_size != b.thread / warp_size ? 1 : 0;
}

/// The planes of one page that one kind of access must look at.
struct Planes {
  struct Rival {
    Record* records;
    AccessKind kind;
  };
  std::array<Rival, access_kind_count * HistoryPage::planes_per_kind> rivals;
  std::size_t rival_count = 0;
  std::array<Record*, HistoryPage::planes_per_kind> own{};

  Planes(HistoryPage& page, AccessKind kind, bool strong_pairs_matter) {
    if (page.plane(kind, 0) == nullptr) page.make_plane(kind, 0);
    own = {page.plane(kind, 0), page.plane(kind, 1)};
    for (const AccessKind other : all_kinds) {
      if (!is_write(kind) && !is_write(other)) continue;
      if (is_strong(kind) && is_strong(other) && !strong_pairs_matter) continue;
      for (std::size_t which = 0; which < HistoryPage::planes_per_kind; ++which) {
        if (Record* records = page.plane(other, which)) rivals[rival_count++] = {records, other};
      }
    }
  }

  [[nodiscard]] std::span<const Rival> each_rival() const { return {rivals.data(), rival_count}; }
};

class RaceCheck : public Observer {
 public:
  explicit RaceCheck(FindingList& findings) : judge_(findings, order_) {}

  void on_free(const Allocation& allocation) override { global_.erase(allocation.id); }

  void on_transfer(const Transfer& transfer) override {
    const Record record{.block = begin(transfer.operation, nullptr), .site = transfer.operation.request.call};
    record_range(transfer.from, transfer.bytes, {judge_.current(), record, plain_read});
    record_range(transfer.to, transfer.bytes, {judge_.current(), record, plain_write});
  }

  void on_launch_begin(const Grid& grid) override {
    first_block_ = begin(grid.operation, &grid);
    order_.begin_launch();
    if (grid.shared_bytes() != shared_bytes_) shared_.clear();
    shared_bytes_ = grid.shared_bytes();
  }

  void on_launch_end(const Grid& /*grid*/) override { judge_.end_launch(); }

  void on_block_begin(const Block& block) override {
    order_.begin_block(block, first_block_ + static_cast<std::uint32_t>(block.number));
    judge_.begin_block(block);
    if (shared_.size() <= block.slot) shared_.resize(block.slot + 1);
  }

  void on_barrier(const Block& block, const Barrier& barrier) override { order_.barrier(block, barrier); }

  void on_exchange(const Exchange& exchange) override {
    if (exchange.op == ExchangeOp::sync) order_.sync_warp(exchange);
  }

  void on_fence(const Warp& warp, LaneMask lanes) override {
    if (warp.running.site().instruction().memory.scope == Scope::block) judge_.note_block_fence();
    order_.fence(warp, lanes);
  }

  void on_access(const Access& access) override {
    if (access.is_constant() || (access.allocation != nullptr && access.allocation->info.read_only)) return;
    const MemoryForm& form = access.instruction.memory;
    if (form.order != Order::plain) order_.observe(access);
    visit_lanes(access);
    if (form.order != Order::plain && access.writes()) order_.publish(access);
  }

 private:
  /// The quick test: what is older than these is ordered before the access at hand.
  struct Horizon {
    Time everything = 0;
    Time own_block = 0;

    [[nodiscard]] bool is_behind(const Record& earlier, const Record& now) const {
      return earlier.time < everything || (earlier.time < own_block && earlier.block == now.block);
    }
    [[nodiscard]] bool clears(const Record& earlier, const Record& now) const {
      return is_behind(earlier, now) || (earlier.thread == now.thread && earlier.block == now.block);
    }
  };

  std::uint32_t begin(const Operation& operation, const Grid* grid) {
    const Time now = order_.tick();
    if (operation.follows_everything) {
      forgotten_ = now;
      has_block_scope_ = false;
    }
    return judge_.begin(operation, grid);
  }

  void visit_lanes(const Access& access) {
    const Block& block = *access.warp.block;
    const MemoryForm& form = access.instruction.memory;
    const bool is_shared = access.window == Window::shared;
    const Horizon horizon{is_shared ? order_.block_synced(block) : forgotten_, order_.block_synced(block)};
    History& history = is_shared ? shared_[block.slot] : global_[access.allocation->id];
    const std::uint32_t total_bytes = is_shared ? shared_bytes_ : access.allocation->bytes;

    Visit visit{access, kind_of(access)};
    visit.record = {order_.now(),
                    order_.serial(block),
                    access.warp.running.site().number(),
                    0,
                    access.instruction.opcode == Opcode::atomic,
                    is_volatile_shared(access),
                    !is_shared && form.order != Order::plain && form.scope == Scope::block};
    has_block_scope_ = has_block_scope_ || visit.record.has_block_scope;

    for (LaneMask rest = access.lanes; rest != 0;) {
      const std::uint32_t lead = access.offsets[first_lane(rest)];
      LaneMask on_page = 0;
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        on_page |= lane_bits[lane] & ((access.offsets[lane] ^ lead) < HistoryPage::page_bytes ? rest : 0);
      }
      rest &= ~on_page;
      visit.page = &history.page_at(lead, total_bytes);
      visit.page->prepare(std::min<unsigned>(std::countr_zero(form.bytes),
                                             is_shared ? visit.page->cell_shift() : HistoryPage::page_shift),
                          horizon.everything, order_.now());
      visit_page(visit, on_page, horizon);
    }
  }

  void visit_page(Visit& visit, LaneMask lanes, Horizon horizon) {
    const Access& access = visit.access;
    Planes planes(*visit.page, visit.kind, has_block_scope_);
    const unsigned shift = visit.page->cell_shift();
    const unsigned cells = ((access.instruction.memory.used_bytes - 1U) >> shift) + 1;
    const bool is_plain = !is_strong(visit.kind);
    Record record = visit.record;
    for (const unsigned lane : EachLane{lanes}) {
      record.thread = static_cast<std::uint16_t>(access.warp.thread(lane));
      const std::uint32_t first = (access.offsets[lane] & (HistoryPage::page_bytes - 1)) >> shift;
      for (std::uint32_t cell = first; cell < first + cells; ++cell) {
        // Nearly always there is nothing since the last barrier but this thread's own reads.
        bool is_quiet = is_plain && horizon.is_behind(planes.own[0][cell], record);
        for (const Planes::Rival& rival : planes.each_rival()) {
          const Record& earlier = rival.records[cell];
          is_quiet &= is_write(rival.kind) && is_write(visit.kind) ? horizon.is_behind(earlier, record)
                                                                   : horizon.clears(earlier, record);
        }
        if (is_quiet) {
          planes.own[0][cell] = record;
          continue;
        }
        visit.lane = lane;
        visit.cell = cell;
        visit.record = record;
        visit_cell(visit, planes, horizon);
      }
    }
  }

  void visit_cell(const Visit& visit, Planes& planes, Horizon horizon) {
    bool replaces_value = false;
    for (const Planes::Rival& rival : planes.each_rival()) {
      const Record& earlier = rival.records[visit.cell];
      if (!horizon.clears(earlier, visit.record)) judge_.judge(earlier, rival.kind, visit);
      replaces_value |=
          is_write(rival.kind) && !horizon.is_behind(earlier, visit.record) && !earlier.value_was_replaced;
    }
    if (is_strong(visit.kind)) visit_strong(visit, horizon);
    if (replaces_value && is_write(visit.kind) && (visit.record.is_atomic || changes_cell(visit))) {
      for (const Planes::Rival& rival : planes.each_rival()) rival.records[visit.cell].value_was_replaced = true;
    }
    remember(visit, planes, horizon);
  }

  void visit_strong(const Visit& visit, Horizon horizon) {
    const Instruction& instruction = visit.access.instruction;
    if (instruction.results().empty()) return;
    const bool compares = visit.record.is_atomic && instruction.memory.atomic == AtomicOp::compare;
    for (std::size_t which = 0; which < HistoryPage::planes_per_kind; ++which) {
      if (const Record* loads = compares ? visit.page->plane(plain_read, which) : nullptr) {
        const Record& load = loads[visit.cell];
        if (load.time != 0 && distance(load, visit.record) == 0) judge_.note_seed(load);
      }
      Record* writes = visit.page->plane(strong_write, which);
      if (writes == nullptr || horizon.clears(writes[visit.cell], visit.record)) continue;
      judge_.note_observed(writes[visit.cell], visit);
      // An atomic that returns the old value has seen all the earlier ones, and stands for them from now on.
      if (visit.record.is_atomic) writes[visit.cell] = {};
    }
  }

  static void remember(const Visit& visit, Planes& planes, Horizon horizon) {
    const Record& record = visit.record;
    Record& first = planes.own[0][visit.cell];
    // A thread's earlier store of another value is kept: a second thread may store the new value, but not the old.
    if (first.value_was_replaced && visit.kind == plain_write ? horizon.is_behind(first, record)
                                                              : horizon.clears(first, record)) {
      first = record;
      return;
    }
    if (planes.own[1] == nullptr) planes = with_second_plane(visit, planes);
    Record& second = planes.own[1][visit.cell];
    if (horizon.clears(second, record) || distance(record, first) >= distance(second, first)) {
      second = record;
    } else {
      first = record;
    }
  }

  static Planes with_second_plane(const Visit& visit, Planes planes) {
    planes.own[1] = visit.page->make_plane(visit.kind, 1);
    if (visit.kind == plain_write) planes.rivals[planes.rival_count++] = {planes.own[1], plain_write};
    return planes;
  }

  void record_range(TransferEnd end, std::uint32_t bytes, RacingAccess transfer) {
    if (end.allocation == nullptr || end.allocation->info.read_only) return;
    transfer.record.time = order_.now();
    History& history = global_[end.allocation->id];
    for (std::uint32_t offset = end.offset; offset < end.offset + bytes;) {
      const std::uint32_t page_begin = offset & ~(HistoryPage::page_bytes - 1);
      const std::uint32_t stop = std::min(end.offset + bytes, page_begin + HistoryPage::page_bytes);
      const std::uint32_t edges = offset | (stop == end.allocation->bytes ? 0 : stop) | HistoryPage::page_bytes;
      HistoryPage& page = history.page_at(offset, end.allocation->bytes);
      page.prepare(static_cast<unsigned>(std::countr_zero(edges)), forgotten_, order_.now());
      const Planes planes(page, transfer.kind, true);
      for (; offset < stop; offset += 1U << page.cell_shift()) {
        const std::uint32_t cell = (offset - page_begin) >> page.cell_shift();
        for (const auto [records, kind] : planes.each_rival()) {
          if (records[cell].time >= forgotten_)
            judge_.judge_transfer(records[cell], kind, transfer, *end.allocation, offset);
        }
        planes.own[0][cell] = transfer.record;
      }
    }
  }

  HappensBefore order_;
  RaceJudge judge_;
  std::unordered_map<std::uint32_t, History> global_;  ///< by allocation
  std::vector<History> shared_;                        ///< by block slot
  std::uint32_t shared_bytes_ = 0;
  std::uint32_t first_block_ = 0;
  Time forgotten_ = 1;            ///< all that is older was ordered before the current launch
  bool has_block_scope_ = false;  ///< until then, two strong accesses cannot race
};

}  // namespace

std::unique_ptr<Observer> make_race_check(FindingList& findings) { return std::make_unique<RaceCheck>(findings); }

}  // namespace spanlab::observers
