// Turns the addresses of a warp's lanes into places in storage, with exact bounds, and moves the data.
#include <cstring>
#include <type_traits>

#include "emulator/execute/machine.hpp"
#include "emulator/words.hpp"

namespace spanlab::emulator {
namespace {

constexpr std::uint32_t word_bytes = sizeof(std::uint32_t);

/// The variable that an address was made from. It has no bytes if there is none.
struct Region {
  Address begin = 0;
  std::uint32_t bytes = 0;
  std::uint32_t offset = 0;  ///< of `begin` in the storage, before interleaving
  std::byte* storage = nullptr;
  Allocation* allocation = nullptr;
};

Region region_of(const Grid& grid, const Warp& warp, Address address) {
  switch (window_of(address)) {
    case Window::shared: {
      const std::uint32_t number = shared_address::variable(static_cast<std::uint32_t>(address));
      if (number >= grid.shared.size()) return {};
      const SharedPlace place = grid.shared[number];
      return {window_base(Window::shared) + place.address(number), place.bytes, place.offset,
              bytes_of(warp.block->shared)};
    }
    case Window::local: {
      const std::uint32_t begin = local_address::begin(address);
      const std::uint32_t end = local_address::end(address);
      const Context& context = *warp.running.context;
      if (begin > end || end > context.local_begin + context.function->local_bytes) return {};
      return {local_address::of(begin, end), end - begin, begin, bytes_of(warp.local)};
    }
    default: {
      Allocation* allocation = grid.memory.near(address);
      if (allocation == nullptr || !allocation->is_live()) return {};
      return {allocation->address, allocation->bytes, 0, allocation->storage, allocation};
    }
  }
}

[[noreturn]] void refuse(const Machine& machine, BadAccess::Cause cause, const Warp& warp, unsigned lane,
                         Address address) {
  machine.notify(&Observer::on_bad_access, BadAccess{cause, warp, lane, address});
  throw Halt{cause == BadAccess::Cause::misaligned ? Outcome::misaligned_address : Outcome::illegal_address};
}

/// The commonest case: all 32 lanes in a row. Then the first one's offset settles everything.
bool place_neighbours(Access& access, const Region& region, const Words& distances) {
  const MemoryForm& form = access.instruction.memory;
  const Address first_address = access.registers.get(access.instruction.sources()[0], 0);
  const auto first = static_cast<std::uint32_t>(first_address + form.offset - region.begin);
  const Words steps = Words::lane_numbers() << static_cast<unsigned>(std::countr_zero(form.bytes));
  access.contiguous = std::uint64_t{first} + (std::uint64_t{warp_size} * form.bytes) <= region.bytes &&
                      ((region.offset + first) & (form.bytes - 1U)) == 0 && all_equal(distances, steps + first);
  if (access.contiguous) (distances + region.offset).store(access.offsets.data());
  return access.contiguous;
}

/// Keeps the lanes that are inside the region and aligned, and fills in their offsets.
void place_lanes(Access& access, const Region& region) {
  const MemoryForm& form = access.instruction.memory;
  const Slot slot = access.instruction.sources()[0];
  const Address begin = region.begin - form.offset;
  const auto low_begin = static_cast<std::uint32_t>(begin);
  const bool is_wide = slot.bytes == sizeof(Address);
  const Words low = is_wide ? Words::halves<0>(access.registers.row<Address>(slot))
                            : Words::load(access.registers.row<std::uint32_t>(slot));
  // Addresses in the shared space wrap around at 32 bits.
  if (is_wide && form.space != ptx::Space::shared) {
    const Words high = Words::halves<1>(access.registers.row<Address>(slot)) - static_cast<std::uint32_t>(begin >> 32);
    const LaneMask borrows = where_below(low, low_begin);
    access.lanes &= where_equal(high, borrows == 0 ? 0 : Words::select(borrows, 1, 0));
  }
  const Words distances = low - low_begin;
  if (access.lanes == all_lanes && access.window != Window::local && place_neighbours(access, region, distances))
    return;
  Words offsets = distances + region.offset;
  access.lanes &=
      where_at_most(distances, region.bytes - form.used_bytes) & where_equal(offsets & (form.bytes - 1U), 0);
  if (region.bytes < form.used_bytes) access.lanes = 0;
  if (access.lanes == 0) return;

  if (access.window == Window::local) offsets = local_address::interleave(offsets, Words::lane_numbers());
  offsets.store(access.offsets.data());
  const unsigned lead = first_lane(access.lanes);
  const std::uint32_t lead_offset = access.offsets[lead];
  const Words steps = (Words::lane_numbers() - lead) << static_cast<unsigned>(std::countr_zero(form.bytes));
  access.contiguous = (access.lanes & ~where_equal(offsets, steps + lead_offset)) == 0;
  // Idle lanes get a harmless offset, so that loops over all 32 need no test.
  if (access.lanes != all_lanes) Words::select(access.lanes, offsets, lead_offset).store(access.offsets.data());
}

template <class Value, class Held>
void load_values(const Access& access, Slot slot, std::uint32_t skip) {
  using Wide = std::conditional_t<std::is_signed_v<Value>, std::make_signed_t<Held>, Held>;
  const std::byte* storage = access.storage + skip;
  Held* row = access.registers.row<Held>(slot);
  const auto load = [&](unsigned lane) {
    Value value;
    std::memcpy(&value, storage + access.offsets[lane], sizeof value);
    row[lane] = static_cast<Held>(static_cast<Wide>(value));
  };
  if (access.lanes == all_lanes) {
    for (unsigned lane = 0; lane < warp_size; ++lane) load(lane);
  } else {
    for (const unsigned lane : EachLane{access.lanes}) load(lane);
  }
}

template <class Value, class Held>
bool store_values(const Access& access, Slot slot, std::uint32_t skip) {
  std::byte* storage = access.storage + skip;
  const Held* row = access.registers.row<Held>(slot);
  Value changes = 0;
  for (const unsigned lane : EachLane{access.lanes}) {
    Value old;
    const auto value = static_cast<Value>(row[lane]);
    std::memcpy(&old, storage + access.offsets[lane], sizeof old);
    std::memcpy(storage + access.offsets[lane], &value, sizeof value);
    changes |= static_cast<Value>(old ^ value);
  }
  return changes != 0;
}

/// Calls `action` with a value of the unsigned type in memory and one of the type of the register's row.
template <class Action>
auto with_types(std::uint8_t value_bytes, Slot slot, Action action) {
  const auto with_row = [&](auto value) {
    return slot.bytes == sizeof(std::uint64_t) ? action(value, std::uint64_t{}) : action(value, std::uint32_t{});
  };
  switch (value_bytes) {
    case sizeof(std::uint8_t): return with_row(std::uint8_t{});
    case sizeof(std::uint16_t): return with_row(std::uint16_t{});
    case sizeof(std::uint32_t): return with_row(std::uint32_t{});
    default: return action(std::uint64_t{}, std::uint64_t{});
  }
}

/// Whether a register's whole row goes to or from memory as it is.
bool moves_whole_row(const Access& access, Slot slot) {
  const MemoryForm& form = access.instruction.memory;
  return access.contiguous && access.lanes == all_lanes && form.bytes == slot.bytes && form.value_bytes == slot.bytes &&
         slot.bytes >= sizeof(std::uint32_t);
}

/// Says whether that changed anything.
bool copy_row(void* to, const void* from, Slot slot) {
  bool same = true;
  for (std::size_t done = 0; done < warp_size * slot.bytes / sizeof(std::uint32_t); done += warp_size) {
    auto* target = static_cast<std::uint32_t*>(to) + done;
    const Words words = Words::load(static_cast<const std::uint32_t*>(from) + done);
    same &= all_equal(words, Words::load(target));
    words.store(target);
  }
  return !same;
}

void load(const Access& access) {
  if (const Slot slot = access.instruction.results()[0]; moves_whole_row(access, slot)) {
    copy_row(access.registers.row<std::byte>(slot), access.storage + access.offsets[0], slot);
    return;
  }
  const MemoryForm& form = access.instruction.memory;
  std::uint32_t skip = 0;
  for (const Slot slot : access.instruction.results()) {
    const bool extends_sign = slot.bytes > form.value_bytes && ptx::is_signed(form.type);
    with_types(form.value_bytes, slot, [&]<class Value, class Held>(Value, Held) {
      if (extends_sign) {
        load_values<std::make_signed_t<Value>, Held>(access, slot, skip);
      } else {
        load_values<Value, Held>(access, slot, skip);
      }
    });
    skip += form.value_bytes;
    if (skip >= form.used_bytes) break;
  }
}

bool store(const Access& access) {
  if (const Slot slot = access.instruction.sources()[1]; moves_whole_row(access, slot)) {
    return copy_row(access.storage + access.offsets[0], access.registers.row<std::byte>(slot), slot);
  }
  const MemoryForm& form = access.instruction.memory;
  bool changed = false;
  std::uint32_t skip = 0;
  for (const Slot slot : access.instruction.sources().subspan(1)) {
    changed |= with_types(form.value_bytes, slot, [&]<class Value, class Held>(Value, Held) {
      return store_values<Value, Held>(access, slot, skip);
    });
    skip += form.value_bytes;
  }
  return changed;
}

void announce(const Machine& machine, const Access& access) {
  if (access.window == Window::local) {
    for (Observer* observer : machine.local_observers) observer->on_local_access(access);
    return;
  }
  for (Observer* observer : access.window == Window::shared ? machine.shared_observers : machine.global_observers) {
    observer->on_access(access);
  }
}

void save_pages(GlobalMemory& memory, const Access& access) {
  const LaneMask ends = lane_bit(first_lane(access.lanes)) | lane_bit(last_lane(access.lanes));
  for (const unsigned lane : EachLane{access.contiguous ? ends : access.lanes}) {
    memory.save_page_of(*access.allocation, access.offsets[lane]);
  }
}

void prepare_pages(const Access& access) {
  const Words pages = Words::load(access.offsets.data()) & ~(Allocation::page_bytes - 1);
  for (LaneMask rest = access.lanes; rest != 0;) {
    const std::uint32_t page = access.offsets[first_lane(rest)] & ~(Allocation::page_bytes - 1);
    access.allocation->prepare(page, 1);
    rest &= ~where_equal(pages, page);
  }
}

bool draws_a_ticket(const Access& access) {
  const Instruction& instruction = access.instruction;
  const AtomicOp op = instruction.memory.atomic;
  return instruction.opcode == Opcode::atomic && (op == AtomicOp::add || op == AtomicOp::increment) &&
         !instruction.results().empty() && lane_count(access.lanes) == 1 && !access.is_at_grid_barrier();
}

void perform(Machine& machine, Warp& warp, const Access& access) {
  const Instruction& instruction = access.instruction;
  if (access.allocation != nullptr) {
    if (access.allocation->unused_pages != 0) prepare_pages(access);
    if (access.is_at_grid_barrier()) note_grid_barrier(machine, *warp.block, access);
  }
  announce(machine, access);
  bool changed = false;
  if (instruction.opcode == Opcode::load) {
    load(access);
  } else {
    if (access.allocation != nullptr && machine.memory.is_journaling()) save_pages(machine.memory, access);
    changed = instruction.opcode == Opcode::store ? store(access) : apply_atomic(machine, access);
  }
  if (access.window == Window::local) return;
  if (changed) {
    ++machine.progress;
    machine.published = access.window == Window::global && instruction.memory.order != Order::plain;
    if (machine.published && draws_a_ticket(access) && ++warp.tickets > 1) machine.drew_again = true;
  }
  if (instruction.memory.polls) {
    note_poll(warp, access);
  } else {
    warp.spin.trail = mix(warp.spin.trail, access.offsets[0] + 1);
  }
}

Address generic_address(const Instruction& instruction, const Registers& registers, unsigned lane) {
  const Address address = registers.get(instruction.sources()[0], lane) + instruction.memory.offset;
  if (instruction.memory.space != ptx::Space::shared) return address;
  return window_base(Window::shared) + static_cast<std::uint32_t>(address);
}

/// Whether an instruction is a plain load or store of one 32-bit word.
bool moves_plain_word(const Instruction& instruction) {
  const MemoryForm& form = instruction.memory;
  const Slot value =
      instruction.opcode == Opcode::load ? instruction.operands.results[0] : instruction.operands.sources[1];
  return form.bytes == word_bytes && form.value_bytes == word_bytes && value.bytes == word_bytes &&
         form.order == Order::plain;
}

/// Not inlined, or the compiler reads all 32 offsets before it knows whether they are needed.
[[gnu::noinline]] void gather_words(std::uint32_t* __restrict row, const std::byte* storage,
                                    const std::uint32_t* offsets) {
#pragma GCC unroll 32
  for (unsigned lane = 0; lane < warp_size; ++lane) std::memcpy(&row[lane], storage + offsets[lane], word_bytes);
}

void load_words(const Access& access) {
  auto* const row = access.registers.row<std::uint32_t>(access.instruction.operands.results[0]);
  if (access.contiguous) {
    Words::load(reinterpret_cast<const std::uint32_t*>(access.storage + access.offsets[0])).store(row);
  } else {
    gather_words(row, access.storage, access.offsets.data());
  }
}

bool store_words(const Access& access) {
  const Slot slot = access.instruction.operands.sources[1];
  if (!access.contiguous) return store_values<std::uint32_t, std::uint32_t>(access, slot, 0);
  auto* const target = reinterpret_cast<std::uint32_t*>(access.storage + access.offsets[0]);
  const Words words = Words::load(access.registers.row<std::uint32_t>(slot));
  const bool changes = !all_equal(words, Words::load(target));
  words.store(target);
  return changes;
}

/// The commonest access by far: a whole warp loads or stores words of one shared variable. False if it is any other,
/// and then nothing was done.
bool access_shared_words(Machine& machine, Warp& warp, const Instruction& instruction, const Registers& registers) {
  const Slot slot = instruction.operands.sources[0];
  const auto offset = static_cast<std::uint32_t>(instruction.memory.offset);
  Words addresses = 0;
  if (slot.bytes != sizeof(Address)) {
    addresses = Words::load(registers.row<std::uint32_t>(slot));
  } else {
    const Address* const row = registers.row<Address>(slot);
    if (instruction.memory.space != ptx::Space::shared &&
        ((row[0] + instruction.memory.offset) >> 32 != window_base(Window::shared) >> 32 ||
         !all_equal(Words::halves<1>(row), window_base(Window::shared) >> 32))) {
      return false;
    }
    addresses = Words::halves<0>(row);
  }
  const auto first_address = static_cast<std::uint32_t>(registers.get(slot, 0));
  const std::uint32_t number = shared_address::variable(first_address + offset);
  if (number >= machine.shared_places.size()) return false;
  const SharedPlace place = machine.shared_places[number];
  const std::uint32_t begin = place.address(number) - offset;
  const bool is_contiguous = all_equal(addresses, (Words::lane_numbers() << 2) + first_address);
  const std::uint64_t first = first_address - begin;
  const bool is_inside = is_contiguous ? first % word_bytes == 0 && first + sizeof(Row) <= place.bytes
                                       : place.bytes >= word_bytes &&
                                             all_within(addresses - begin, place.bytes - word_bytes, word_bytes - 1);
  if (!is_inside || place.offset % word_bytes != 0) return false;

  Access access(warp, instruction, registers);
  access.window = Window::shared;
  access.storage = bytes_of(warp.block->shared);
  access.lanes = all_lanes;
  access.contiguous = is_contiguous;
  (addresses + (place.offset - begin)).store(access.offsets.data());
  for (Observer* observer : machine.shared_observers) observer->on_access(access);
  if (instruction.opcode == Opcode::load) {
    load_words(access);
  } else if (store_words(access)) {
    ++machine.progress;
  }
  warp.spin.trail = mix(warp.spin.trail, access.offsets[0] + 1);
  return true;
}

[[gnu::flatten, gnu::noinline]] void access_anywhere(Machine& machine, Warp& warp, const Instruction& instruction,
                                                     const Registers& registers, LaneMask lanes) {
  // Nearly always one round: lanes part only when they use different variables.
  while (lanes != 0) {
    const unsigned lead = first_lane(lanes);
    const Address address = generic_address(instruction, registers, lead);
    const Region region = region_of(machine.grid, warp, address);
    Access access(warp, instruction, registers);
    access.window = window_of(address);
    access.allocation = region.allocation;
    access.storage = region.storage;
    access.lanes = lanes;
    place_lanes(access, region);
    if (!contains(access.lanes, lead)) {
      const Address distance = address - region.begin;
      const bool is_inside = distance < region.bytes && (region.offset + distance) % instruction.memory.bytes != 0;
      refuse(machine, is_inside ? BadAccess::Cause::misaligned : BadAccess::Cause::outside, warp, lead, address);
    }
    if (access.writes() && region.allocation != nullptr &&
        (region.allocation->info.read_only || access.is_constant())) {
      refuse(machine, BadAccess::Cause::read_only, warp, lead, address);
    }
    perform(machine, warp, access);
    lanes &= ~access.lanes;
  }
}

}  // namespace

[[gnu::flatten]] void access_memory(Machine& machine, Warp& warp, const Instruction& instruction,
                                    const Registers& registers, LaneMask lanes) {
  const ptx::Space space = instruction.memory.space;
  const bool may_be_quick = lanes == all_lanes && (space == ptx::Space::shared || space == ptx::Space::generic) &&
                            moves_plain_word(instruction);
  if (may_be_quick && access_shared_words(machine, warp, instruction, registers)) return;
  access_anywhere(machine, warp, instruction, registers, lanes);
}

std::optional<Access> plan_access(const Warp& warp, const Instruction& instruction, const Registers& registers,
                                  unsigned lane) {
  const Address address = generic_address(instruction, registers, lane);
  const Region region = region_of(*warp.block->grid, warp, address);
  Access access(warp, instruction, registers);
  access.window = window_of(address);
  access.allocation = region.allocation;
  access.storage = region.storage;
  access.lanes = lane_bit(lane);
  place_lanes(access, region);
  const bool is_read_only = region.allocation != nullptr && (region.allocation->info.read_only || access.is_constant());
  if (access.lanes == 0 || (access.writes() && is_read_only)) return std::nullopt;
  if (region.allocation != nullptr) prepare_pages(access);
  return access;
}

const std::byte& byte_at(Machine& machine, const Warp& warp, unsigned lane, Address address) {
  const Region region = region_of(machine.grid, warp, address);
  if (address - region.begin >= region.bytes) refuse(machine, BadAccess::Cause::outside, warp, lane, address);
  const auto offset = static_cast<std::uint32_t>(region.offset + address - region.begin);
  if (region.allocation != nullptr) region.allocation->prepare(offset, 1);
  return region.storage[window_of(address) == Window::local ? local_address::interleave(offset, lane) : offset];
}

}  // namespace spanlab::emulator
