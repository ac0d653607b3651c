/// @file
/// The rows behind Bank::constant.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "emulator/registers.hpp"

namespace spanlab::emulator {

class ConstantPool {
 public:
  /// A row with `value` in every lane. `bytes` is as in Slot.
  Slot uniform(std::uint64_t value, std::uint8_t bytes) {
    const auto [entry, is_new] = uniform_rows_.try_emplace({value, bytes});
    if (is_new) {
      entry->second = fresh(bytes);
      fill(entry->second, value);
    }
    return entry->second;
  }

  /// A row of its own, for the caller to write.
  Slot fresh(std::uint8_t bytes) {
    const Slot slot{static_cast<std::uint32_t>(rows_.size() * sizeof(Row)), Bank::constant, bytes};
    const std::size_t count = rows_.size() + (bytes == sizeof(std::uint64_t) ? 2 : 1);
    if (count > rows_.capacity()) {
      const std::vector<Row>& old = outgrown_.emplace_back(std::exchange(rows_, {}));
      rows_.reserve(2 * count);
      rows_.assign(old.begin(), old.end());
    }
    rows_.resize(count);
    return slot;
  }

  void fill(Slot slot, std::uint64_t value) {
    if (slot.bytes == 0) value = value != 0 ? all_lanes : 0;
    const Registers pool = registers();
    for (unsigned lane = 0; lane < warp_size; ++lane) pool.set(slot, lane, value);
  }

  /// Moves when the pool grows. The old rows can still be read, since an observer may decode a function while a warp
  /// runs.
  std::byte* data() { return reinterpret_cast<std::byte*>(rows_.data()); }

  Registers registers() {
    Registers only_constants;
    only_constants.banks[static_cast<std::size_t>(Bank::constant)] = data();
    return only_constants;
  }

 private:
  std::vector<Row> rows_;
  std::vector<std::vector<Row>> outgrown_;
  std::map<std::pair<std::uint64_t, std::uint8_t>, Slot> uniform_rows_;
};

}  // namespace spanlab::emulator
