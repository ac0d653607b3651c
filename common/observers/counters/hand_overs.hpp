/// @file
/// The flags by which the blocks of one launch wait for each other.
///
/// A block that waits for a flag cannot go on before the flag is set. A look-back sets its flag twice: before it waits
/// and after. Which of the two a later block sees depends on the schedule, and it need only wait for the first.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <unordered_map>

#include "observers/counters/counters.hpp"
#include "observers/counters/waits.hpp"

namespace spanlab::observers {

class HandOvers {
 public:
  /// Notes that an access, at the end of `path`, sets flags.
  void set(const emulator::Access& access, const Waits& path) {
    for (const unsigned lane : emulator::EachLane{access.lanes}) {
      if (!changes(access, lane)) continue;
      Flag& flag = flags_[access.allocation->address + access.offsets[lane]];
      if (flag.setter == access.warp.block->number) {
        // Look-backs that a block makes side by side count as one.
        flag.is_set_again = emulator::lane_count(access.lanes) == 1 || access.warp.thread(lane) == 0;
      } else {
        flag.setter = access.warp.block->number;
        flag.path.keep_slower(path);
      }
    }
  }

  /// Returns the longest path that ends in the flags which an access polls, if other blocks have set any.
  std::optional<Waits> poll(const emulator::Access& access) {
    std::optional<Waits> longest;
    for (const unsigned lane : emulator::EachLane{access.lanes}) {
      const auto flag = flags_.find(access.allocation->address + access.offsets[lane]);
      if (flag == flags_.end() || flag->second.setter == access.warp.block->number) continue;
      flag->second.is_polled = true;
      if (!longest) longest.emplace();
      longest->keep_slower(flag->second.path);
    }
    if (longest) ++(*longest)[Waits::hand_over];
    return longest;
  }

  /// Returns how many flags served a look-back, and starts again.
  std::uint64_t finish() {
    std::uint64_t look_backs = 0;
    for (const auto& [address, flag] : flags_) look_backs += flag.is_set_again && flag.is_polled ? 1 : 0;
    if (!flags_.empty()) flags_ = {};
    return look_backs;
  }

 private:
  struct Flag {
    std::optional<std::uint64_t> setter;  ///< the last block that changed it
    Waits path;
    bool is_set_again = false;
    bool is_polled = false;
  };

  /// A shared "found it" flag is set by many blocks, and only the first of them tells anything.
  static bool changes(const emulator::Access& access, unsigned lane) {
    const emulator::MemoryForm& form = access.instruction.memory;
    const bool is_atomic = access.instruction.opcode == emulator::Opcode::atomic;
    if (is_atomic && (form.atomic == emulator::AtomicOp::add || form.atomic == emulator::AtomicOp::increment)) {
      return true;
    }
    const std::uint64_t value = access.registers.get(access.instruction.sources()[1], lane);
    return form.values() > 1 || std::memcmp(&value, access.storage + access.offsets[lane], form.value_bytes) != 0;
  }

  std::unordered_map<emulator::Address, Flag> flags_;
};

}  // namespace spanlab::observers
