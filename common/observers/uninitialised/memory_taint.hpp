/// @file
/// Passes undefined values between memory and registers, and from memory to memory.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "observers/uninitialised/sources.hpp"

namespace spanlab::observers {

/// At most eight bytes of a warp's global, shared or local memory.
struct Cell {
  emulator::Window window = emulator::Window::global;
  const emulator::Allocation* allocation = nullptr;
  std::uint32_t offset = 0;
  unsigned bytes = 0;

  friend bool operator==(const Cell&, const Cell&) = default;
};

class MemoryTaint {
 public:
  explicit MemoryTaint(Sources& sources) : sources_(sources) {}

  void allocate(const emulator::Allocation& allocation);
  void free(const emulator::Allocation& allocation) { global_.erase(allocation.id); }
  void transfer(const emulator::Transfer& transfer);
  void begin_block(const emulator::Block& block);
  /// The running lanes' frame of local memory starts undefined.
  void begin_frame(const emulator::Warp& warp, const emulator::Context& context, emulator::LaneMask lanes);
  /// Managed and pinned memory is an output as soon as a launch ends.
  void end_launch(const emulator::Grid& grid);

  void access(const emulator::Access& access, ShadowRegisters& registers);
  /// Makes what these lanes store undefined, whatever their registers hold.
  void spoil(const emulator::Access& access, emulator::LaneMask lanes, Origin origin);
  void spoil(const emulator::Warp& warp, const Cell& cell, Origin origin);
  /// The origin has no source if nothing has read the cell yet.
  Taint taint_of(const emulator::Warp& warp, const Cell& cell);
  [[nodiscard]] Taint local_byte(const emulator::Warp& warp, std::uint32_t offset) const;
  void expect_initialised(emulator::Extent output);

 private:
  struct Tracked {
    const emulator::Allocation* allocation = nullptr;
    ShadowMemory shadow;
  };

  /// Null for memory that is all defined, unless `must_exist`.
  ShadowMemory* shadow_of(const emulator::Allocation& allocation, bool must_exist);
  ShadowMemory* shadow_of(const emulator::Access& access, bool must_exist);
  ShadowMemory* shadow_of(const emulator::Warp& warp, const Cell& cell, bool must_exist);
  Taint read(const ShadowMemory& shadow, const emulator::Access& access, unsigned lane, unsigned skip);
  void load(const emulator::Access& access, ShadowRegisters& registers);
  void store(const emulator::Access& access, const ShadowRegisters& registers);
  void update(const emulator::Access& access, ShadowRegisters& registers);
  /// What a lane's atomic leaves in a cell that holds `old`.
  Taint updated(const emulator::Access& access, const ShadowRegisters& registers, unsigned lane, Taint old);

  Sources& sources_;
  std::unordered_map<std::uint32_t, Tracked> global_;  ///< by allocation
  std::vector<std::uint32_t> tainted_host_memory_;
  std::vector<ShadowMemory> shared_;  ///< by block slot
  std::vector<ShadowMemory> local_;   ///< by warp slot
};

}  // namespace spanlab::observers
