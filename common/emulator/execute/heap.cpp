// malloc and free in device code, which new and delete become too. Each block is an allocation of its own, so it has
// the same checks as memory from the host.
#include "emulator/execute/machine.hpp"

namespace spanlab::emulator {
namespace {

/// A GPU's heap needs more than this for every size that was tried, so what fits there fits here.
std::size_t heap_bytes_for(std::size_t bytes) {
  constexpr std::size_t header = 16;
  constexpr std::size_t granule = 80;
  return round_up(bytes + header, granule);
}

}  // namespace

Address allocate_on_heap(Machine& machine, const Warp& warp, std::size_t bytes) {
  Heap& heap = machine.heap;
  heap.has_been_used = true;
  if (bytes > heap.bytes || heap_bytes_for(bytes) > heap.bytes - heap.used_bytes) return 0;
  Allocation* const block =
      machine.memory.allocate(bytes, Allocation::Kind::heap, {.name = "a block from malloc or new"});
  if (block == nullptr) throw Unsupported("this many blocks from malloc or new");
  block->allocated_at = warp.running.site();
  heap.used_bytes += heap_bytes_for(bytes);
  for (const Allocation* part : machine.memory.parts_of(block->whole)) machine.notify(&Observer::on_allocate, *part);
  ++machine.progress;
  return block->address;
}

void free_on_heap(Machine& machine, const Warp& warp, unsigned lane, Address address) {
  if (address == 0) return;
  Allocation* const block = machine.memory.near(address);
  if (block == nullptr || !block->is_live() || block->whole.address != address ||
      block->kind != Allocation::Kind::heap) {
    machine.notify(
        &Observer::on_bad_range,
        BadRange{.action = BadRange::Action::free, .address = address, .near = block, .warp = &warp, .lane = lane});
    throw Halt{Outcome::trap};
  }
  for (const Allocation* part : machine.memory.parts_of(block->whole)) {
    machine.notify(&Observer::on_thread_frees, warp, lane, *part);
    machine.notify(&Observer::on_free, *part);
  }
  block->freed_at = warp.running.site();
  machine.heap.used_bytes -= heap_bytes_for(block->whole.bytes);
  machine.memory.free(*block, 0);
  ++machine.progress;
}

}  // namespace spanlab::emulator
