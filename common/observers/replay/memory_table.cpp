#include "observers/replay/memory_table.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace spanlab::replay {

using emulator::Allocation;
using emulator::Window;

Index MemoryTable::add_memory(Memory memory) {
  bytes_ += sizeof memory + memory.name.size() + memory.symbol.size();
  recording_.memories.push_back(std::move(memory));
  return static_cast<Index>(recording_.memories.size() - 1);
}

Index MemoryTable::add_allocation(const Allocation& allocation) {
  const bool is_host_visible = allocation.info.host_storage != nullptr || allocation.address == kernel_parameters_;
  if (is_host_visible) host_visible_[allocation.id] = {&allocation};
  return allocations_[allocation.id] =
             add_memory({.name = allocation.info.name,
                         .address = allocation.address,
                         .bytes = allocation.bytes,
                         .element_bytes = static_cast<std::uint32_t>(allocation.info.element_bytes),
                         .is_input = allocation.info.read_only});
}

Index MemoryTable::memory_of(const Allocation& allocation) {
  if (const auto known = allocations_.find(allocation.id); known != allocations_.end()) return known->second;
  const Index index = add_allocation(allocation);
  Memory& memory = recording_.memories[index];
  memory.initial = kept(allocation.storage, allocation.bytes);
  if (memory.initial.size() != memory.bytes) memory.unknown_from = 0;
  return index;
}

Place MemoryTable::memory_of(const emulator::Access& access, Index warp) {
  if (access.window == Window::global) return {memory_of(*access.allocation), 0};
  if (access.window == Window::local) {
    Index& stacks = recording_.warps[warp].stacks;
    constexpr std::uint32_t bytes = Memory::stack_bytes * emulator::warp_size;
    if (stacks == none) stacks = add_memory({.window = Window::local, .bytes = bytes, .owner = warp});
    return {stacks, 0};
  }
  const std::uint32_t offset = access.offsets[emulator::first_lane(access.lanes)];
  Place found{recording_.blocks[recording_.warps[warp].block].first_shared};
  for (const emulator::SharedPlace& place : access.warp.block->grid->shared) {
    found.offset = place.offset;
    if (offset - place.offset < place.bytes) break;
    if (place.bytes != 0) ++found.memory;
  }
  return found;
}

void MemoryTable::add_shared_variables(const emulator::Grid& grid, Index block) {
  recording_.blocks[block].first_shared = static_cast<Index>(recording_.memories.size());
  for (std::uint32_t number = 0; number < grid.shared.size(); ++number) {
    const emulator::SharedPlace& place = grid.shared[number];
    if (place.bytes == 0) continue;
    const std::string& symbol = grid.program.shared_variables().at(number).name;
    add_memory({.window = Window::shared,
                .name = ptx::short_name(symbol),
                .symbol = symbol,
                .address = window_base(Window::shared) + place.address(number),
                .bytes = place.bytes,
                .element_bytes = static_cast<std::uint32_t>(grid.program.element_bytes(symbol)),
                .owner = block});
    ++recording_.blocks[block].shared_count;
  }
}

std::vector<std::byte> MemoryTable::kept(const std::byte* first, std::size_t count) {
  if (count > room_) return {};
  room_ -= count;
  bytes_ += count;
  return {first, first + count};
}

void MemoryTable::add_transfer(Transfer transfer) {
  transfer.step = static_cast<Index>(recording_.steps.size());
  recording_.steps.push_back({.site = static_cast<Index>(recording_.transfers.size())});
  recording_.transfers.push_back(std::move(transfer));
  bytes_ += sizeof transfer;
}

void MemoryTable::begin_transfer(const emulator::Transfer& transfer) {
  const auto& [operation, to, from, bytes, is_fill] = transfer;
  if (to.allocation == nullptr) return;
  // The grader, which fills the inputs, makes no host call.
  const Transfer::Kind copying = operation.request.call == 0 ? Transfer::Kind::contents : Transfer::Kind::copy;
  add_transfer({.kind = is_fill ? Transfer::Kind::fill : copying,
                .to = {memory_of(*to.allocation), to.offset},
                .from = {from.allocation != nullptr ? memory_of(*from.allocation) : none, from.offset},
                .bytes = bytes,
                .call = {.host_call = operation.request.call},
                .serial = operation.serial});
  transfer_target_ = to.allocation;
}

void MemoryTable::finish_transfer() {
  const Allocation* const target = std::exchange(transfer_target_, nullptr);
  if (target == nullptr) return;
  Transfer& transfer = recording_.transfers.back();
  const std::byte* const written = target->storage + transfer.to.offset;
  transfer.data = kept(written, transfer.kind == Transfer::Kind::fill ? 1 : transfer.bytes);
  const auto watched = host_visible_.find(target->id);
  if (watched != host_visible_.end() && !watched->second.known.empty()) {
    std::copy_n(written, transfer.bytes, watched->second.known.begin() + transfer.to.offset);
  }
}

void MemoryTable::add_unseen_writes(const HostVisible& watched) {
  const std::byte* const now = watched.allocation->storage;
  const std::uint32_t size = watched.allocation->bytes;
  // It compares whole words, so that an element that differs in one byte has one writer.
  constexpr std::uint32_t word = 8;
  const auto differs = [&](std::uint32_t at) {
    return watched.known.empty() || std::memcmp(now + at, &watched.known[at], std::min(word, size - at)) != 0;
  };
  for (std::uint32_t end = 0; end < size; end += word) {
    const std::uint32_t begin = end;
    while (end < size && differs(end)) end += word;
    if (end == begin) continue;
    const std::uint32_t bytes = std::min(end, size) - begin;
    add_transfer({.kind = Transfer::Kind::contents,
                  .to = {allocations_.at(watched.allocation->id), begin},
                  .bytes = bytes,
                  .data = kept(now + begin, bytes)});
  }
}

std::vector<Pointer> MemoryTable::begin_launch(const emulator::Grid& grid) {
  kernel_parameters_ = grid.program.kernel_parameters();
  for (const auto& [id, watched] : host_visible_) add_unseen_writes(watched);

  std::vector<Pointer> pointers;
  const ptx::FunctionInfo* names = grid.kernel.root->function->names;
  const std::vector<emulator::KernelInfo::Parameter>& layout = grid.kernel.info.parameters;
  if (names == nullptr || names->parameters.size() != layout.size()) return pointers;
  for (std::size_t i = 0; i < layout.size(); ++i) {
    emulator::Address address = 0;
    if (layout[i].bytes != sizeof address || layout[i].offset + sizeof address > grid.launch.arguments.size()) continue;
    std::memcpy(&address, &grid.launch.arguments[layout[i].offset], sizeof address);
    const Allocation* allocation = grid.memory.near(address);
    if (allocation == nullptr || !allocation->is_live() || address - allocation->address >= allocation->bytes) continue;
    const ptx::SourceVariable& parameter = names->parameters[i];
    const Place place{memory_of(*allocation), static_cast<std::uint32_t>(address - allocation->address)};
    pointers.push_back({parameter.name, place});
    Memory& memory = recording_.memories[place.memory];
    if (memory.name.empty() && place.offset == 0) memory.name = parameter.name;
    if (memory.element_bytes == 0) memory.element_bytes = static_cast<std::uint32_t>(parameter.element_bytes);
  }
  return pointers;
}

void MemoryTable::end_launch() {
  for (auto& [id, watched] : host_visible_) {
    const Allocation& allocation = *watched.allocation;
    // Without a copy to compare with, each launch takes all of it for the host's work.
    if (!watched.known.empty() || allocation.bytes <= room_) {
      watched.known.assign(allocation.storage, allocation.storage + allocation.bytes);
    }
  }
}

}  // namespace spanlab::replay
