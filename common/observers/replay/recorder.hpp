/// @file
/// The observer that writes a Recording.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "emulator/observer.hpp"
#include "observers/finding_list.hpp"
#include "observers/replay/code_table.hpp"
#include "observers/replay/memory_table.hpp"
#include "observers/replay/selection.hpp"

namespace spanlab::replay {

/// The emulator announces an instruction before it does it. So the recorder notes where the results will be, and reads
/// them at the next event.
class Recorder : public emulator::Observer {
 public:
  /// It listens to `findings`. `other_follower`, if given, hears of every step that the recorder follows.
  Recorder(Selection selection, observers::FindingList& findings, emulator::Observer* other_follower);

  /// Returns the recording. Nothing is recorded after that.
  Recording finish();

  [[nodiscard]] emulator::Interests interests() const override {
    return {.global = true, .shared = true, .local = true, .warps = true};
  }
  void on_allocate(const emulator::Allocation& allocation) override;
  void on_free(const emulator::Allocation& allocation) override;
  void on_transfer(const emulator::Transfer& transfer) override;
  void on_launch_begin(const emulator::Grid& grid) override;
  void on_launch_end(const emulator::Grid& grid) override;
  void on_block_begin(const emulator::Block& block) override;
  void on_block_end(const emulator::Block& block) override;
  void on_step(const emulator::Warp& warp, const emulator::Instruction& instruction,
               const emulator::Registers& registers, LaneMask lanes) override;
  void on_call(const emulator::Warp& warp) override;
  void on_rows_copied(const emulator::Warp& warp, const emulator::RowCopy& copy) override;
  void on_access(const emulator::Access& access) override;
  void on_local_access(const emulator::Access& access) override { on_access(access); }
  void on_exchange(const emulator::Exchange& exchange) override;
  void on_barrier(const emulator::Block& block, const emulator::Barrier& barrier) override;

  void on_bad_access(const emulator::BadAccess& access) override { halt(&access.warp, access.lane); }
  void on_bad_range(const emulator::BadRange& range) override;
  void on_lane_outside_mask(const emulator::Warp& warp, unsigned lane) override { halt(&warp, lane); }
  void on_incomplete_warp(const emulator::Warp& warp, const emulator::Path& /*part*/) override { halt(&warp, none); }
  void on_stall(const emulator::Stall& stall) override;
  void on_abort(const emulator::Abort& abort) override { halt(abort.warp, abort.lane); }

 private:
  using Values = emulator::PerLane<std::uint64_t>;

  struct AwaitedResults {
    Index step = 0;
    const emulator::Warp* warp = nullptr;
    emulator::Site site;
    std::optional<emulator::PerLane<std::uint8_t>> lanes_read;  ///< by a shuffle
  };

  struct AwaitedAccess {
    Access access;
    std::uint32_t value_count = 0;
    std::uint32_t value_bytes = 0;
    bool writes = false;
    const std::byte* storage = nullptr;
    emulator::PerLane<std::uint32_t> offsets{};  ///< into `storage`
    std::vector<Values> rows;
  };

  /// A block that is running, with its indexes in the recording. They are none until it has done something there.
  struct Resident {
    bool is_selected = false;
    Index block = none;
    Index first_warp = none;
  };

  /// Reads the awaited results, and returns whether the recording goes on.
  bool catch_up();
  void finish_access();
  static void read_values(AwaitedAccess& awaited);
  void add_register_row(const emulator::Registers& registers, emulator::Slot slot, LaneMask lanes);
  [[nodiscard]] bool is_selected(const emulator::Block& block) const;
  Index index_of(const emulator::Warp& warp);
  Index add_step(const emulator::Warp& warp, Index site, LaneMask active, LaneMask lanes);
  void await_results(const emulator::Warp& warp, const emulator::Path& part);
  void move_to(const emulator::Block& block);
  void halt(const emulator::Warp* warp, unsigned lane);
  void add_mark(const observers::Finding& finding, std::span<const observers::RaceSide> sides);
  [[nodiscard]] std::size_t bytes() const;

  Selection selection_;
  emulator::Observer* other_follower_;
  Recording recording_;
  CodeTable code_{recording_.code};
  MemoryTable memories_;
  bool has_ended_ = false;
  std::size_t launch_bytes_ = 0;
  std::size_t unselected_bytes_ = 0;
  std::vector<Resident> residents_;  ///< by slot
  Mark now_;                         ///< where a finding would be marked
  std::vector<AwaitedResults> awaited_results_;
  std::optional<AwaitedAccess> awaited_access_;
};

}  // namespace spanlab::replay
