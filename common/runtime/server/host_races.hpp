/// @file
/// Races between host code and the work that it has not waited for, in managed and pinned memory.
///
/// Here that work is long finished, so the mistake would go unseen. The pages that it used are therefore closed to the
/// student's process until the host has waited for it. A fault on one comes back as a call, and is judged by the byte.
#pragma once

#include <bitset>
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

  void forget();
  /// Forgets the work that the host has waited for.
  void forget_finished(const emulator::Device& device);
  /// Says what is wrong with a touch, if anything.
  std::optional<observers::Finding> judge(const call::TouchSharedMemory& touch, emulator::HostCall call);
  /// Opens the touched page. Returns true if that lasts only until close_again(), to catch a touch of its other bytes.
  bool open(const call::TouchSharedMemory& touch);
  void close_again();
  /// What the stand-in must do to its pages, since the last time.
  std::vector<Protection> take_changes();

 private:
  static constexpr std::size_t page_bytes = 4096;
  /// Each costs two signals and two calls. After this many, a page stays open once the host has touched it.
  static constexpr unsigned most_brief_openings = 8192;

  enum class Action : std::uint8_t { read, write, update };

  /// The bytes of one page that one launch, copy or fill uses in one way.
  struct Use {
    std::uint32_t serial = 0;
    emulator::Request request;
    Action action = Action::read;
    std::bitset<page_bytes> bytes;
  };

  Use& use_of(Address page, Action action);
  void mark(const emulator::Allocation* allocation, std::size_t offset, std::size_t bytes, Action action);
  [[nodiscard]] Protection::Level level_of(Address page) const;

  bool has_shared_memory_ = false;
  std::map<Address, std::vector<Use>> pages_;  ///< oldest use first
  std::set<Address> changed_;
  std::set<Address> closed_;
  std::set<Address> briefly_open_;
  unsigned brief_openings_ = 0;
  std::uint32_t serial_ = 0;  ///< of the work at hand
  emulator::Request request_;
  /// A kernel that does both may be telling the host how far it has got, which is a wait that no call shows.
  bool writes_for_host_ = false;
  bool orders_accesses_ = false;
};

}  // namespace spanlab::runtime
