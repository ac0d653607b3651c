#include <algorithm>
#include <functional>
#include <queue>

#include "emulator/decode/flow_graph.hpp"
#include "emulator/decode/passes.hpp"

namespace spanlab::emulator {
namespace {

/// Calls `visit` once with every slot of a function.
template <class Visit>
void for_each_slot(Function& function, Visit visit) {
  for (Instruction& instruction : function.code) {
    for_each_use(function, instruction, visit);
    for_each_definition(function, instruction, visit);
  }
  std::ranges::for_each(function.parameters, visit);
  std::ranges::for_each(function.results, visit);
}

}  // namespace

/// Linear scan: a row is free again after the last instruction of its register's lifetime.
void allocate_rows(Function& function) {
  std::vector<Lifetime> lives = lifetimes(function);
  std::vector<bool> is_parameter(lives.size());
  for (const Slot slot : function.parameters) {
    is_parameter[slot.offset] = true;
    lives[slot.offset].first = 0;
  }
  std::vector<Slot> registers;
  std::vector<bool> listed(lives.size());
  for_each_slot(function, [&](const Slot& slot) {
    if (!is_register(slot) || listed[slot.offset]) return;
    listed[slot.offset] = true;
    registers.push_back({slot.offset, slot.bank, slot.bytes});
  });
  std::ranges::stable_sort(registers, {}, [&](Slot slot) { return lives[slot.offset].first; });

  using Tenancy = std::pair<std::uint32_t, std::uint32_t>;  // the last instruction, and the row's offset
  std::array<std::priority_queue<Tenancy, std::vector<Tenancy>, std::greater<>>, row_bytes.size()> rows;
  std::vector<std::uint32_t> offsets(lives.size());
  for (const Slot slot : registers) {
    const auto bank = static_cast<std::size_t>(slot.bank);
    const Lifetime& life = lives[slot.offset];
    std::uint32_t offset = function.frame[bank];
    if (!rows[bank].empty() && rows[bank].top().first < life.first) {
      offset = rows[bank].top().second;
      rows[bank].pop();
    } else {
      function.frame[bank] += row_bytes[bank];
    }
    rows[bank].emplace(life.last, offset);
    offsets[slot.offset] = offset;
    if (life.live_on_entry && !is_parameter[slot.offset]) {
      function.unset_registers.push_back({offset, slot.bank, slot.bytes});
    }
  }
  for_each_slot(function, [&](Slot& slot) {
    if (is_register(slot)) slot.offset = offsets[slot.offset];
  });
}

}  // namespace spanlab::emulator
