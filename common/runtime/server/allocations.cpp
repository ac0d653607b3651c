#include "runtime/server/allocations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "emulator/address.hpp"
#include "runtime/limits.hpp"

namespace spanlab::runtime {
namespace {

using observers::Kind;

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// The entry of a map from start addresses whose range holds an address, or null.
template <class Map, class Size>
const typename Map::mapped_type* holder_of(const Map& ranges, Address address, Size size_of) {
  auto entry = ranges.upper_bound(address);
  if (entry == ranges.begin()) return nullptr;
  --entry;
  return address - entry->first < std::invoke(size_of, entry->second) ? &entry->second : nullptr;
}

}  // namespace

void Allocations::check_room(std::size_t bytes) {
  if (bytes <= capacity_ - std::min(used_, capacity_)) return;
  if (bytes <= h100::memory_bytes) {
    context_.watcher().report(context_.finding(
        Kind::unsupported,
        fmt::format("the emulated device has {} MiB, of which {} are in use, and this call asks for {} more",
                    capacity_ / mebibyte, used_ / mebibyte, (bytes + mebibyte - 1) / mebibyte),
        "The call failed as it would on a small GPU. Free what is no longer needed, or use a smaller size."));
    throw CallFailed{cudaErrorMemoryAllocation};
  }
  context_.watcher().report(
      context_.finding(Kind::launch, fmt::format("an allocation of {} bytes failed: an H100 has less memory", bytes),
                       "The pointer is null. If the size is a surprise, look for a negative or overflowed count.",
                       observers::Severity::warning));
  throw CallFailed{cudaErrorMemoryAllocation};
}

std::unique_ptr<SharedPages> Allocations::share(std::size_t bytes) {
  context_.host_races().expect_shared_memory();
  return std::make_unique<SharedPages>(bytes);
}

Placement Allocations::add(Allocation allocation, const emulator::AllocationInfo& info) {
  if (is_virtual(allocation.memory)) {
    const std::size_t room = (allocation.bytes / mebibyte + 1) * mebibyte;
    if (room > lowest_virtual_ - emulator::device_memory_begin) context_.refuse("this many allocations");
    lowest_virtual_ -= room;
    return {lowest_virtual_, live_.emplace(lowest_virtual_, std::move(allocation)).first->second.bytes};
  }
  const std::optional<Address> address = context_.device().allocate(allocation.bytes, info);
  if (!address) context_.refuse(fmt::format("an allocation of {} bytes", allocation.bytes));
  const Placement placement{*address, allocation.bytes, allocation.pages ? allocation.pages->offset() : 0};
  used_ += allocation.bytes;
  live_.emplace(*address, std::move(allocation));
  return placement;
}

Placement Allocations::remove(Table::iterator entry, emulator::HostCall call) {
  const auto& [address, allocation] = *entry;
  const Placement placement{address, allocation.bytes, allocation.pages ? allocation.pages->offset() : 0};
  if (!is_virtual(allocation.memory)) {
    context_.device().free(address, call);
    used_ -= allocation.bytes;
  }
  if (allocation.pages) freed_shared_[address] = allocation.bytes;
  live_.erase(entry);
  return placement;
}

Placement Allocations::serve(const call::Allocate& request) {
  if (request.memory == Memory::pageable || request.memory > Memory::workspace) throw WireError();
  const bool is_workspace = request.memory == Memory::workspace;
  if (request.bytes == 0 && !is_workspace) return {};
  Allocation allocation{request.bytes, is_workspace ? Memory::device : request.memory,
                        is_workspace ? Owner::grader : Owner::program};
  if (!is_virtual(allocation.memory) || request.bytes > h100::memory_bytes) check_room(request.bytes);
  context_.tracer().add_allocation(request.bytes, is_workspace);
  emulator::AllocationInfo info{.element_bytes = request.element_bytes, .call = context_.host_call()};
  if (allocation.memory != Memory::device) {
    allocation.pages = share(request.bytes);
    info.host_storage = allocation.pages->data();
  }
  return add(std::move(allocation), info);
}

void Allocations::check_may_free(const Allocation& allocation, const call::Free& request) {
  if (allocation.owner != Owner::program) {
    context_.reject(cudaErrorInvalidValue, Kind::out_of_bounds,
                    "this call frees memory that the program did not allocate",
                    "A task's buffers, its workspace and device variables are freed for you.");
  }
  if ((allocation.memory == Memory::pinned) != request.as_pinned) {
    context_.reject(cudaErrorInvalidValue, Kind::out_of_bounds,
                    request.as_pinned ? "cudaFreeHost was given memory that is not pinned"
                                      : "cudaFree was given pinned host memory",
                    "The call fails. cudaFreeHost goes with cudaMallocHost and cudaHostAlloc; cudaFree with the rest.");
  }
}

Placement Allocations::serve(const call::Free& request) {
  const emulator::HostCall call = streams_.request_on(request.stream).call;
  if (request.address == 0) return {};
  if (!is_device_address(request.address)) {
    context_.reject(cudaErrorInvalidValue, Kind::out_of_bounds, "this call frees a pointer that CUDA did not allocate",
                    "The call fails. Memory from new or malloc goes back by delete or free.");
  }
  const auto entry = live_.find(request.address);
  if (entry == live_.end() && freed_by_reset_.contains(request.address)) {
    context_.watcher().report(context_.finding(Kind::out_of_bounds, "cudaDeviceReset has freed this memory already",
                                               "The call fails. Reset the device last, or not at all.",
                                               observers::Severity::warning));
    throw CallFailed{cudaErrorInvalidValue};
  }
  if (entry == live_.end()) {
    // The device knows whether it was freed before, or lies inside an allocation, and says so.
    context_.absorb(context_.device().free(request.address, call));
    return {};
  }
  check_may_free(entry->second, request);
  if (!request.is_async) context_.host_waits_for_all();
  context_.tracer().add_free(entry->second.bytes);
  return remove(entry, call);
}

void Allocations::free_all_of(Owner owner) {
  context_.device().host_waits_for_all();
  for (auto entry = live_.begin(); entry != live_.end();) {
    const auto current = entry++;
    if (current->second.owner != owner) continue;
    if (owner == Owner::program) freed_by_reset_.insert(current->first);
    remove(current, 0);
  }
}

Memory Allocations::memory_at(Address address) const {
  if (!is_device_address(address)) return Memory::pageable;
  const Allocation* const allocation = holder_of(live_, address, &Allocation::bytes);
  return allocation != nullptr ? allocation->memory : Memory::device;
}

bool Allocations::is_registered(Address address) const {
  return holder_of(registered_, address, std::identity{}) != nullptr;
}

void Allocations::describe_arguments(Bytes arguments, TracedStep& launch) const {
  std::vector<std::uint32_t>& words = launch.arguments;
  words.resize(arguments.size() / sizeof(std::uint32_t));
  if (!words.empty()) std::memcpy(words.data(), arguments.data(), words.size() * sizeof(std::uint32_t));
  std::set<const Allocation*> reached;
  for (std::size_t i = 0; i + 1 < words.size(); i += 2) {
    Address address = 0;
    std::memcpy(&address, &words[i], sizeof address);
    const auto up_to_its_end = [](const Allocation& allocation) { return allocation.bytes + 1; };
    const Allocation* const allocation = holder_of(live_, address, up_to_its_end);
    if (allocation == nullptr) continue;
    words[i] = words[i + 1] = 0;
    if (!reached.insert(allocation).second) continue;
    launch.reach.bytes += allocation->bytes;
    if (!allocation->is_input) launch.reach.writable_bytes += allocation->bytes;
  }
}

Bytes Allocations::known_contents(Address address, std::size_t bytes) const {
  const auto after = live_.upper_bound(address);
  if (after == live_.begin()) return {};
  const auto& [start, allocation] = *std::prev(after);
  const Bytes contents = allocation.contents;
  const std::size_t offset = address - start;
  return offset < contents.size() && bytes <= contents.size() - offset ? contents.subspan(offset, bytes) : Bytes{};
}

bool Allocations::is_input(Address address) const {
  const Allocation* const allocation = holder_of(live_, address, &Allocation::bytes);
  return allocation != nullptr && allocation->is_input;
}

Memory Allocations::serve(const call::ClassifyPointer& request) {
  if (is_registered(request.address)) return Memory::pinned;
  if (context_.is_dry()) return memory_at(request.address);
  return context_.device().peek(request.address, 1).empty() ? Memory::pageable : memory_at(request.address);
}

Nothing Allocations::serve(const call::RegisterHostMemory& request) {
  if (request.bytes == 0) {
    if (registered_.erase(request.address) == 0) throw CallFailed{cudaErrorHostMemoryNotRegistered};
    return {};
  }
  if (is_device_address(request.address)) throw CallFailed{cudaErrorInvalidValue};
  const auto next = registered_.upper_bound(request.address);
  if (is_registered(request.address) || (next != registered_.end() && next->first - request.address < request.bytes)) {
    throw CallFailed{cudaErrorHostMemoryAlreadyRegistered};
  }
  registered_[request.address] = request.bytes;
  return {};
}

std::size_t Allocations::serve(const call::SizeHeap& request) {
  emulator::Device& device = context_.device();
  if (request.changes) {
    if (device.heap().has_been_used) {
      context_.watcher().report(context_.finding(
          Kind::launch, "the heap's size is set after device code has used the heap",
          "The call fails. Make it before the first kernel that calls malloc or new.", observers::Severity::warning));
      throw CallFailed{cudaErrorInvalidValue};
    }
    if (request.bytes > h100::memory_bytes) throw CallFailed{cudaErrorMemoryAllocation};
    constexpr std::size_t least = 4 * mebibyte;
    constexpr std::size_t granule = std::size_t{64} << 10;
    device.reset_heap(std::max(least, emulator::round_up(request.bytes, granule)));
  }
  return device.heap().bytes;
}

call::DescribeMemory::Answer Allocations::serve(const call::DescribeMemory&) const {
  if (context_.is_dry()) return {h100::memory_bytes, h100::memory_bytes};
  return {capacity_ - std::min(used_, capacity_), capacity_};
}

Placement Allocations::share_symbol(emulator::ModuleId module, const std::string& name, emulator::Extent extent) {
  const auto [entry, is_new] =
      live_.try_emplace(extent.address, Allocation{extent.bytes, Memory::managed, Owner::module});
  std::unique_ptr<SharedPages>& pages = entry->second.pages;
  if (is_new) {
    pages = share(extent.bytes);
    context_.device().share_symbol(module, name, pages->data());
  }
  return {extent.address, extent.bytes, pages->offset()};
}

Address Allocations::serve(const order::Place& order) {
  Allocation allocation{order.bytes, Memory::device, Owner::grader, order.name, nullptr, order.is_input};
  if (context_.is_dry()) allocation.contents.assign(order.contents.begin(), order.contents.end());
  const Address address = add(std::move(allocation),
                              {.name = order.name, .element_bytes = order.element_bytes, .read_only = order.is_input})
                              .address;
  if (context_.is_dry()) return address;
  context_.device().copy_in(address, order.contents, {});
  context_.device().host_waits_for_all();
  return address;
}

order::DescribeAddress::Answer Allocations::serve(const order::DescribeAddress& order) const {
  const Allocation* const allocation = holder_of(live_, order.address, &Allocation::bytes);
  return {allocation != nullptr ? allocation->name : "",
          holder_of(freed_shared_, order.address, std::identity{}) != nullptr};
}

}  // namespace spanlab::runtime
