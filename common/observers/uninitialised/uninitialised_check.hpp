/// @file
/// Follows values that nothing initialised, and reports one only when it can change an output, an address or who
/// reaches a barrier.
/// Correct scans combine padding that nothing wrote, so merely reading it is no fault.
#pragma once

#include <vector>

#include "observers/uninitialised/branch_effects.hpp"

namespace spanlab::observers {

class UninitialisedCheck : public emulator::Observer {
 public:
  explicit UninitialisedCheck(FindingList& findings) : sources_(findings) {}
  [[nodiscard]] emulator::Interests interests() const override {
    return {.global = true, .shared = true, .local = true, .warps = true};
  }

  void expect_initialised(emulator::Extent output) { memory_.expect_initialised(output); }

  void on_allocate(const emulator::Allocation& allocation) override { memory_.allocate(allocation); }
  void on_free(const emulator::Allocation& allocation) override { memory_.free(allocation); }
  void on_transfer(const emulator::Transfer& transfer) override { memory_.transfer(transfer); }
  void on_launch_end(const emulator::Grid& grid) override { memory_.end_launch(grid); }
  void on_block_begin(const emulator::Block& block) override;
  void on_call(const emulator::Warp& warp) override;
  void on_access(const emulator::Access& access) override;
  void on_local_access(const emulator::Access& access) override { on_access(access); }
  void on_exchange(const emulator::Exchange& exchange) override;
  void on_print(const emulator::Warp& warp, unsigned lane, std::uint32_t offset) override;
  void on_step(const emulator::Warp& warp, const emulator::Instruction& instruction,
               const emulator::Registers& registers, emulator::LaneMask lanes) override;
  void on_rows_copied(const emulator::Warp& warp, const emulator::RowCopy& copy) override;

 private:
  /// Lanes that have branched on an undefined value. What that can change becomes undefined where the two sides join.
  struct Choice {
    const emulator::Context* context = nullptr;
    std::uint32_t join = 0;
    emulator::LaneMask lanes = 0;
    Origin origin;
    BranchEffects effects;
    /// A library's branches are too many to try, since a debug build makes even `max` one. There the effects are what
    /// the lanes write on the side that they take.
    bool was_tried = false;
  };

  struct WarpState {
    ShadowRegisters registers;
    std::vector<Choice> choices;
  };

  void enter(const emulator::Warp& warp, const emulator::Context& context, emulator::LaneMask lanes);
  void follow_if_tainted(const emulator::Warp& warp);
  void follow_choices(const emulator::Warp& warp, const emulator::Instruction& instruction, emulator::LaneMask lanes);
  void check_guard(const emulator::Warp& warp, const emulator::Instruction& instruction);
  void check_address(const emulator::Warp& warp, const emulator::Instruction& instruction,
                     const emulator::Registers& registers, emulator::LaneMask lanes);
  void check_use(const emulator::Warp& warp, emulator::Slot slot, emulator::LaneMask lanes, const char* effect);
  void report_use(const emulator::Warp& warp, unsigned lane, Origin origin, const char* effect);

  Sources sources_;
  MemoryTaint memory_{sources_};
  std::vector<WarpState> warps_;  ///< by slot
};

}  // namespace spanlab::observers
