/// @file
/// The emulator's threads, addresses and instructions, in the words of the user's source.
#pragma once

#include <cstdint>
#include <string>

#include "emulator/observer.hpp"
#include "observers/finding.hpp"

namespace spanlab::observers {

/// The first instruction with a line, which is about where the function starts.
emulator::Site function_start(const emulator::Context& context);

Location location_of(emulator::Site site, std::string role);
Location location_of(emulator::HostCall call, std::string role);

/// "7", or "(7, 1)" where the extent has more dimensions.
std::string position(std::uint64_t number, emulator::Dim3 extent);
/// "thread 7"
std::string thread_name(const emulator::Warp& warp, unsigned lane);
/// "lane 3", "lanes 0-15, 20"
std::string lanes_name(emulator::LaneMask lanes);
/// "(kernel `level`, block 2)"
std::string whereabouts(const emulator::Block& block);

/// An array or a scalar, as well as it can be named.
struct Variable {
  std::string name;  ///< empty if it has none
  emulator::Window window = emulator::Window::global;
  std::int64_t origin = 0;  ///< where element 0 is, from the start of its storage
  std::int64_t bytes = 0;   ///< from `origin` to its end
  std::int64_t element_bytes = 1;
  std::string alias;  ///< another parameter that points to the same place

  [[nodiscard]] std::int64_t index(std::int64_t offset) const;
  /// "shared `tile[3]`", "element 3 of a global array"
  [[nodiscard]] std::string element(std::int64_t index) const;
  [[nodiscard]] std::string element_at(std::int64_t offset) const { return element(index(offset)); }
};

/// With a grid, it is named for the kernel's parameter that points into it. `access_bytes` stands in for the size of
/// an element where that is not known.
Variable global_variable(const emulator::Allocation& allocation, std::int64_t offset, unsigned access_bytes,
                         const emulator::Grid* grid);
Variable shared_variable(const emulator::Grid& grid, std::uint32_t number, unsigned access_bytes);
/// Offsets are in one thread's stack.
Variable local_variable(const emulator::Context& context, std::uint32_t offset, unsigned access_bytes);

/// The variable that one lane accesses, and the offset that goes with it.
std::pair<Variable, std::int64_t> accessed_variable(const emulator::Access& access, unsigned lane);

}  // namespace spanlab::observers
