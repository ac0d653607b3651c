/// @file
/// Races between host code and the work that it has not waited for, in managed and pinned memory.
///
/// Here that work is long finished, so the mistake would go unseen. The pages that it used are therefore closed to the
/// student's process until the host next waits. A fault on one comes back as a call, and is judged by the byte.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "emulator/observer.hpp"
#include "observers/finding.hpp"
#include "runtime/calls.hpp"

namespace spanlab::runtime {

class HostRaces : public emulator::Observer {
 public:
  /// Until this is called, kernels are not slowed by being watched.
  void expect_shared_memory() { has_shared_memory_ = true; }

  [[nodiscard]] emulator::Interests interests() const override {
    return {.global = has_shared_memory_, .warps = has_shared_memory_};
  }
  void on_transfer(const emulator::Transfer& transfer) override;
  void on_launch_begin(const emulator::Grid& grid) override;
  void on_access(const emulator::Access& access) override;
  void on_fence(const emulator::Warp& warp, emulator::LaneMask lanes) override;
  void on_launch_end(const emulator::Grid& grid) override;
  void on_free(const emulator::Allocation& allocation) override;

  /// The host has waited. Any wait excuses all that came before it, which can only hide a race.
  void forget();
  /// Opens the page, and says what is wrong with the touch, if anything.
  std::optional<observers::Finding> judge(const call::TouchSharedMemory& touch, emulator::HostCall call);
  /// What the stand-in must do to its pages, since the last time.
  std::vector<Protection> take_changes();

 private:
  static constexpr std::size_t page_bytes = 4096;
  enum Use : std::uint8_t { read = 1, written = 2, updated = 4 };

  struct Page {
    std::array<std::uint8_t, page_bytes> uses{};
    std::size_t bytes = 0;  ///< that belong to the allocation
    bool is_whole_allocation = false;
    bool is_written = false;
    emulator::HostCall reader = 0;
    emulator::HostCall writer = 0;
  };

  Page& page_at(const emulator::Allocation& allocation, std::size_t start);
  void mark(const emulator::Allocation* allocation, std::size_t offset, std::size_t bytes, Use use);
  [[nodiscard]] Protection::Level level_of(Address page) const;

  bool has_shared_memory_ = false;
  std::map<Address, Page> pages_;
  std::set<Address> changed_;
  std::set<Address> closed_;
  emulator::HostCall work_ = 0;
  /// The kernel may be telling the host how far it has got, which is a wait that no call shows.
  bool may_signal_ = false;
};

}  // namespace spanlab::runtime
