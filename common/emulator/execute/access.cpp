// Turns the addresses of a warp's lanes into places in storage, with exact bounds, and moves the data.
#include <cstring>
#include <type_traits>

#include "emulator/execute/machine.hpp"

namespace spanlab::emulator {
namespace {

/// The variable that an address was made from. It has no bytes if there is none.
struct Region {
  Address begin = 0;
  std::uint32_t bytes = 0;
  std::uint32_t offset = 0;  ///< of `begin` in the storage, before interleaving
  std::byte* storage = nullptr;
  Allocation* allocation = nullptr;
};

Region region_of(const Machine& machine, const Warp& warp, Address address) {
  switch (window_of(address)) {
    case Window::shared: {
      const std::uint32_t number = shared_address::variable(static_cast<std::uint32_t>(address));
      if (number >= machine.grid.shared.size()) return {};
      const SharedPlace place = machine.grid.shared[number];
      return {window_base(Window::shared) + shared_address::of(number), place.bytes, place.offset,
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
      Allocation* allocation = machine.memory.near(address);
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

/// Fills in every lane's offset, and returns the lanes that are inside the region and aligned. `Wrap` is the width at
/// which addresses wrap around: 32 bits in the shared space.
template <class Wrap, class Held>
LaneMask place_lanes(const Held* __restrict addresses, const Region& region, const MemoryForm& form,
                     std::uint32_t* __restrict offsets) {
  const auto begin = static_cast<Wrap>(region.begin - form.offset);
  const std::uint32_t last = region.bytes - form.used_bytes;
  const std::uint32_t misalignment = form.bytes - 1U;
  const std::uint32_t base = region.offset;
  LaneMask inside = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const std::uint64_t distance = static_cast<Wrap>(static_cast<Wrap>(addresses[lane]) - begin);
    const auto low = static_cast<std::uint32_t>(distance);
    const auto high = static_cast<std::uint32_t>(distance >> 32);
    offsets[lane] = base + low;
    const std::uint32_t wrong = high | ((base + low) & misalignment) | (low > last ? 1U : 0U);
    inside |= lane_bits[lane] & (wrong == 0 ? all_lanes : 0);
  }
  return inside;
}

LaneMask place_lanes(Access& access, const Region& region) {
  const MemoryForm& form = access.instruction.memory;
  const Slot slot = access.instruction.sources()[0];
  std::uint32_t* offsets = access.offsets.data();
  if (region.bytes < form.used_bytes) return 0;
  if (slot.bytes != sizeof(std::uint64_t)) {
    return place_lanes<std::uint32_t>(access.registers.row<std::uint32_t>(slot), region, form, offsets);
  }
  const auto* addresses = access.registers.row<std::uint64_t>(slot);
  if (form.space == ptx::Space::shared) return place_lanes<std::uint32_t>(addresses, region, form, offsets);
  return place_lanes<std::uint64_t>(addresses, region, form, offsets);
}

/// Gives idle lanes a harmless offset, so that loops over all 32 need no test, and notices the commonest pattern.
void settle_offsets(Access& access) {
  const unsigned lead = first_lane(access.lanes);
  if (access.window == Window::local) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      access.offsets[lane] = local_address::interleave(access.offsets[lane], lane);
    }
  }
  const std::uint32_t lead_offset = access.offsets[lead];
  const std::uint32_t stride = access.instruction.memory.bytes;
  const std::uint32_t origin = lead_offset - (lead * stride);
  const LaneMask lanes = access.lanes;
  std::uint32_t strays = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const std::uint32_t taking_part = (lanes & lane_bits[lane]) != 0 ? ~0U : 0U;
    const std::uint32_t offset = access.offsets[lane];
    strays |= (offset ^ (origin + (lane * stride))) & taking_part;
    access.offsets[lane] = (offset & taking_part) | (lead_offset & ~taking_part);
  }
  access.contiguous = strays == 0;
}

template <class Value, class Held>
void load_values(const Access& access, Slot slot, std::uint32_t skip) {
  using Wide = std::conditional_t<std::is_signed_v<Value>, std::make_signed_t<Held>, Held>;
  const std::byte* storage = access.storage + skip;
  Held* row = access.registers.row<Held>(slot);
  if (sizeof(Value) == sizeof(Held) && access.contiguous && access.lanes == all_lanes &&
      access.instruction.memory.bytes == sizeof(Value)) {
    std::memcpy(row, storage + access.offsets[0], sizeof(PerLane<Held>));
    return;
  }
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
  const auto store = [&](std::byte* place, unsigned lane) {
    Value old;
    const auto value = static_cast<Value>(row[lane]);
    std::memcpy(&old, place, sizeof old);
    std::memcpy(place, &value, sizeof value);
    changes |= static_cast<Value>(old ^ value);
  };
  if (access.contiguous && access.lanes == all_lanes && access.instruction.memory.bytes == sizeof(Value)) {
    std::byte* first = storage + access.offsets[0];
    for (unsigned lane = 0; lane < warp_size; ++lane) store(first + (lane * sizeof(Value)), lane);
  } else {
    for (const unsigned lane : EachLane{access.lanes}) store(storage + access.offsets[lane], lane);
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

void load(const Access& access) {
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

void perform(Machine& machine, Warp& warp, const Access& access) {
  const Instruction& instruction = access.instruction;
  const bool is_local = access.window == Window::local;
  machine.notify(is_local ? &Observer::on_local_access : &Observer::on_access, access);
  bool changed = false;
  if (instruction.opcode == Opcode::load) {
    load(access);
  } else {
    if (access.allocation != nullptr && machine.memory.is_journaling()) {
      const LaneMask ends = lane_bit(first_lane(access.lanes)) | lane_bit(last_lane(access.lanes));
      for (const unsigned lane : EachLane{access.contiguous ? ends : access.lanes}) {
        machine.memory.save_page_of(*access.allocation, access.offsets[lane]);
      }
    }
    changed = instruction.opcode == Opcode::store ? store(access) : apply_atomic(access);
  }
  if (is_local) return;
  if (changed) {
    ++machine.progress;
    machine.published = access.window == Window::global && instruction.memory.order != Order::plain;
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

}  // namespace

void access_memory(Machine& machine, Warp& warp, const Instruction& instruction, const Registers& registers,
                   LaneMask lanes) {
  // Nearly always one round: lanes part only when they use different variables.
  while (lanes != 0) {
    const unsigned lead = first_lane(lanes);
    const Address address = generic_address(instruction, registers, lead);
    const Region region = region_of(machine, warp, address);
    Access access{warp, instruction, registers, window_of(address), region.allocation, region.storage};
    access.lanes = lanes & place_lanes(access, region);
    if (!contains(access.lanes, lead)) {
      const Address distance = address - region.begin;
      const bool is_inside = distance < region.bytes && (region.offset + distance) % instruction.memory.bytes != 0;
      refuse(machine, is_inside ? BadAccess::Cause::misaligned : BadAccess::Cause::outside, warp, lead, address);
    }
    if (access.writes() && region.allocation != nullptr &&
        (region.allocation->info.read_only || access.is_constant())) {
      refuse(machine, BadAccess::Cause::read_only, warp, lead, address);
    }
    settle_offsets(access);
    perform(machine, warp, access);
    lanes &= ~access.lanes;
  }
}

const std::byte& byte_at(Machine& machine, const Warp& warp, unsigned lane, Address address) {
  const Region region = region_of(machine, warp, address);
  if (address - region.begin >= region.bytes) refuse(machine, BadAccess::Cause::outside, warp, lane, address);
  const auto offset = static_cast<std::uint32_t>(region.offset + address - region.begin);
  return region.storage[window_of(address) == Window::local ? local_address::interleave(offset, lane) : offset];
}

}  // namespace spanlab::emulator
