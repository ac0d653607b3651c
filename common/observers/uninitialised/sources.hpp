/// @file
/// The places where undefined values begin, and the findings when one comes to matter.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "observers/finding_list.hpp"
#include "observers/naming.hpp"
#include "observers/uninitialised/shadow.hpp"

namespace spanlab::observers {

class Sources {
 public:
  explicit Sources(FindingList& findings) : findings_(findings) {}

  /// A lane reads memory that nothing has written, `skip` bytes into its access.
  Origin unwritten_memory(const emulator::Access& access, unsigned lane, unsigned skip);
  /// The same for a copy. The caller sets Origin::index.
  Origin unwritten_memory(const emulator::Transfer& copy, const Variable& variable);
  Origin unset_variable(const emulator::Context& context);
  Origin absent_lane(emulator::Site shuffle, unsigned lane);
  /// For what depends on the branch that a lane is about to take on an undefined value.
  Origin through_branch(Origin origin, const emulator::Warp& warp, unsigned lane);

  /// A compare-and-swap loop hands the bits that it read back to the same cell, and goes round until they match. What
  /// they are makes no difference to how it ends.
  void note_compared_with_itself(Origin origin) { sources_[origin.source].is_compared_with_itself = true; }
  [[nodiscard]] bool is_compared_with_itself(Origin origin) const {
    return sources_[origin.source].is_compared_with_itself;
  }

  /// `effect` completes "an uninitialised value ...". Each source is reported once. `user` is the thread
  /// that used it, if one did.
  void report(Origin origin, std::string effect, const std::vector<Location>& use, std::span<const RaceSide> user = {});
  [[nodiscard]] bool was_reported(Origin origin) const { return sources_[origin.source].reported; }

  /// Reports the first undefined byte of a result. `copy` is the host's call that takes it, if any: a program may copy
  /// back more than it wrote, or padding, so that is judged more gently than a task's output.
  void check_output(const ShadowMemory& shadow, const emulator::Allocation& allocation, std::uint32_t offset,
                    std::uint32_t bytes, const Location* copy);

 private:
  enum class Kind : std::uint8_t { memory, variable, absent_lane };

  struct Source {
    Kind kind = Kind::memory;
    Location read;
    Variable variable;
    const void* owner = nullptr;  ///< of the variable: its allocation, or the kernel that has it in shared memory
    std::optional<Location> branch;
    std::string branch_whereabouts;
    bool is_compared_with_itself = false;
    bool reported = false;
  };

  /// The number of a source, which `describe` makes if it is new.
  template <class Describe>
  std::uint32_t number(const void* code, std::uint32_t site, const void* memory, Describe describe);
  [[nodiscard]] bool is_padding(const ShadowMemory& shadow, std::uint32_t offset, std::uint32_t end) const;

  FindingList& findings_;
  std::vector<Source> sources_{1};
  std::map<std::tuple<const void*, std::uint32_t, const void*>, std::uint32_t> numbers_;
  std::map<std::tuple<std::uint32_t, const emulator::Context*, std::uint32_t>, std::uint32_t> numbers_after_branch_;
};

}  // namespace spanlab::observers
