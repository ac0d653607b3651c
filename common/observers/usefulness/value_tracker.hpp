/// @file
/// Follows every value that comes from the inputs through registers, addresses, branches and memory.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "observers/useful_counts.hpp"
#include "observers/usefulness/memory_values.hpp"
#include "observers/usefulness/register_values.hpp"

namespace spanlab::observers {

/// An input is a read-only allocation. This observer hears of every instruction, so a run takes several times as long.
class ValueTracker : public emulator::Observer {
 public:
  [[nodiscard]] emulator::Interests interests() const override {
    return {.global = true, .shared = true, .local = true, .warps = true};
  }

  /// Says that what these bytes hold now is a result.
  void note_output(emulator::Extent output);
  /// Returns nothing if the run was too long to follow.
  [[nodiscard]] std::optional<UsefulCounts> counts() const;

  void on_allocate(const emulator::Allocation& allocation) override { ids_[allocation.address] = allocation.id; }
  void on_transfer(const emulator::Transfer& transfer) override;
  void on_launch_begin(const emulator::Grid& grid) override;
  void on_block_begin(const emulator::Block& block) override;
  void on_access(const emulator::Access& access) override;
  void on_local_access(const emulator::Access& access) override { on_access(access); }
  void on_application(const emulator::Warp& warp, const emulator::Registers& registers,
                      emulator::LaneMask lanes) override;
  void on_exchange(const emulator::Exchange& exchange) override;
  void on_barrier(const emulator::Block& block, const emulator::Barrier& barrier) override;
  void on_step(const emulator::Warp& warp, const emulator::Instruction& instruction,
               const emulator::Registers& registers, emulator::LaneMask lanes) override;
  void on_rows_copied(const emulator::Warp& warp, const emulator::RowCopy& copy) override;

 private:
  struct WarpValues {
    RegisterValues registers;
    MemoryValues local;
    emulator::PerLane<Value> last_joins{};
  };

  [[nodiscard]] bool has_given_up() const;
  [[nodiscard]] Event event_of(Event::Kind kind, const emulator::Warp& warp, unsigned lane) const;
  Value pass_on(Event::Kind kind, const emulator::Warp& warp, unsigned lane, Value value);
  emulator::PerLane<Value> exchanged(const emulator::Exchange& exchange, const emulator::PerLane<Value>& given,
                                     const emulator::PerLane<Value>& steering);
  MemoryValues& memory_of(const emulator::Allocation& allocation);
  MemoryValues& memory_of(const emulator::Access& access);
  Value read(const emulator::Access& access, unsigned lane, std::uint32_t offset);
  Value write(const emulator::Access& access, unsigned lane, unsigned index, emulator::LaneMask first_writers);

  emulator::Observer* other_follower_ = nullptr;  ///< an earlier observer that wants to hear of each step too
  ValueGraph graph_;
  std::vector<WarpValues> warps_;     ///< by slot
  std::vector<MemoryValues> shared_;  ///< by block's slot
  std::vector<MemoryValues> global_;  ///< by allocation
  std::map<emulator::Address, std::uint32_t> ids_;
  std::size_t memory_bytes_ = 0;
  std::uint32_t first_block_ = 0;
  Value on_host_ = independent;  ///< all that was copied to the host, on which whatever it sends back may depend
  std::vector<Value> results_;
};

}  // namespace spanlab::observers
