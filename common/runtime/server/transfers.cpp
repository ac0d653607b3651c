#include "runtime/server/transfers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace spanlab::runtime {
namespace {

using observers::Kind;

constexpr std::array kind_names{"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice", "cudaMemcpyDeviceToHost",
                                "cudaMemcpyDeviceToDevice", "cudaMemcpyDefault"};

bool is_on_host(Memory memory) { return memory == Memory::pageable || memory == Memory::pinned; }

enum class HostWait : std::uint8_t { none, for_earlier_work, for_the_copy };

/// The runtime's "API synchronization behavior". Where it says that a call may wait, the call is taken to wait, so that
/// no race is reported that a GPU would never show.
HostWait wait_of_copy(Memory to, Memory from, bool is_async) {
  if (to == Memory::pageable || (is_on_host(to) && is_on_host(from))) return HostWait::for_the_copy;
  if (is_async || (to == Memory::device && from == Memory::device)) return HostWait::none;
  // The call returns once the data is in a staging buffer.
  return to == Memory::device && from == Memory::pageable ? HostWait::for_earlier_work : HostWait::for_the_copy;
}

}  // namespace

std::size_t Transfers::reach_of(call::Rows rows, std::size_t width, std::size_t height, cudaError_t if_too_narrow) {
  if (width > rows.pitch) {
    context_.reject(if_too_narrow, Kind::out_of_bounds,
                    fmt::format("rows of {} bytes do not fit a pitch of {}", width, rows.pitch),
                    "The call fails and does nothing. A pitch is the distance from one row to the next, in bytes.");
  }
  return height - 1 > (SIZE_MAX - width) / rows.pitch ? SIZE_MAX : (height - 1) * rows.pitch + width;
}

void Transfers::check_side(const char* side, Address address, bool must_be_device, bool must_be_host,
                           const char* kind) {
  const Memory memory = allocations_.memory_at(address);
  if (address == 0) {
    context_.reject(cudaErrorInvalidValue, Kind::out_of_bounds,
                    fmt::format("the {} of this copy is a null pointer", side),
                    "The call fails and copies nothing. Allocate the buffer first, and check that that succeeded.");
  }
  if (must_be_device && memory == Memory::pageable && !allocations_.is_registered(address)) {
    context_.reject(
        cudaErrorInvalidValue, Kind::out_of_bounds,
        fmt::format("{} needs a device pointer as its {}, and was given a host pointer", kind, side),
        "The call fails and copies nothing. The destination comes first, then the source: check their order "
        "against the direction, and pass the pointer itself, not its address.");
  }
  if (must_be_host && memory == Memory::device) {
    context_.watcher().report(context_.finding(
        Kind::launch, fmt::format("{} needs a host pointer as its {}, and was given a device pointer", kind, side),
        "CUDA leaves that undefined, though today's runtime goes by the pointers. Name the true direction, or "
        "cudaMemcpyDefault.",
        observers::Severity::warning));
  }
}

void Transfers::check_direction(const call::Copy& copy) {
  const bool is_named = copy.kind != cudaMemcpyDefault;
  const bool to_device = copy.kind == cudaMemcpyHostToDevice || copy.kind == cudaMemcpyDeviceToDevice;
  const bool from_device = copy.kind == cudaMemcpyDeviceToHost || copy.kind == cudaMemcpyDeviceToDevice;
  const char* const name = kind_names.at(static_cast<std::size_t>(copy.kind));
  // What fails the call is looked for on both sides before what is only suspect.
  check_side("destination", copy.to.address, to_device, false, name);
  check_side("source", copy.from.address, from_device, is_named && !from_device, name);
  check_side("destination", copy.to.address, false, is_named && !to_device, name);
}

void Transfers::check_range(call::Rows rows, const call::Copy& copy, bool is_source, emulator::Request request) {
  const std::size_t reach =
      reach_of(rows, copy.width, copy.height, copy.height > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue);
  emulator::Device& device = context_.device();
  if (context_.is_dry() || !is_device_address(rows.address) || device.holds(rows.address, reach)) return;
  // The device explains a range that is not valid, and touches nothing.
  std::byte untouched{};
  const std::span<std::byte> host(&untouched, reach);
  context_.absorb(is_source ? device.copy_out(host, rows.address, request)
                            : device.copy_in(rows.address, host, request));
  throw CallFailed{cudaErrorInvalidValue};
}

std::vector<std::byte> Transfers::move_rows(const call::Copy& copy, emulator::Request request) {
  const bool to_device = is_device_address(copy.to.address);
  const bool from_device = is_device_address(copy.from.address);
  if (context_.has_fault() || (!to_device && !from_device)) return {};
  if (!from_device && copy.data.size() != copy.width * copy.height) throw WireError();

  emulator::Device& device = context_.device();
  std::vector<std::byte> packed(to_device ? 0 : copy.width * copy.height);
  for (std::size_t row = 0; row < copy.height; ++row) {
    const Address to = copy.to.address + row * copy.to.pitch;
    const Address from = copy.from.address + row * copy.from.pitch;
    if (row > 0 || rest_.has_begun) context_.watcher().continue_transfer();
    if (!to_device) {
      context_.absorb(device.copy_out(std::span(packed).subspan(row * copy.width, copy.width), from, request));
    } else if (!from_device) {
      context_.absorb(device.copy_in(to, copy.data.subspan(row * copy.width, copy.width), request));
    } else {
      context_.absorb(device.copy(to, from, copy.width, request));
    }
  }
  return packed;
}

std::vector<std::byte> Transfers::pretend(const call::Copy& copy) {
  if (!is_device_address(copy.from.address) || !is_on_host(allocations_.memory_at(copy.to.address))) return {};
  if (copy.height > 1) context_.refuse("a copy of several rows to the host, when no kernel runs");
  Bytes known = allocations_.known_contents(copy.from.address, copy.width);
  if (!allocations_.is_input(copy.from.address) && copy.width <= most_read_back_bytes && !rest_.has_begun) {
    known = context_.tracer().next_read_back(copy.width);
  }
  // With no answer the host's buffer stays as it is, and no further piece is asked for.
  if (known.size() != copy.width) return {};
  if (!is_device_address(copy.to.address)) return {known.begin(), known.end()};
  const std::span<std::byte> pinned = context_.device().peek(copy.to.address, copy.width);
  if (!pinned.empty()) std::ranges::copy(known, pinned.begin());
  return {};
}

void Transfers::trace(const call::Copy& copy, emulator::Request request) {
  const bool to_host = is_on_host(allocations_.memory_at(copy.to.address));
  const bool from_host = is_on_host(allocations_.memory_at(copy.from.address));
  if (to_host && from_host) return;
  const std::size_t bytes = copy.width * copy.height;
  TracedStep* const traced = context_.tracer().add_copy(request.stream, bytes, from_host, to_host);
  if (traced == nullptr || !to_host || bytes > most_read_back_bytes || allocations_.is_input(copy.from.address)) return;
  const Bytes result = context_.device().peek(copy.from.address, bytes);
  traced->read_back.assign(result.begin(), result.end());
}

std::vector<std::byte> Transfers::serve(const call::Copy& copy) {
  const emulator::Request request = streams_.request_on(copy.stream);
  if (copy.kind < 0 || copy.kind > cudaMemcpyDefault) {
    context_.reject(cudaErrorInvalidMemcpyDirection, Kind::launch, "the direction of this copy is not a cudaMemcpyKind",
                    "The call fails and copies nothing.");
  }
  if (copy.width == 0 || copy.height == 0) return {};
  check_direction(copy);
  check_range(copy.to, copy, false, request);
  check_range(copy.from, copy, true, request);

  const Memory to = allocations_.memory_at(copy.to.address);
  const Memory from = allocations_.memory_at(copy.from.address);
  if (rest_.bytes == 0 || copy.to.address != rest_.to || copy.from.address != rest_.from) {
    rest_ = {copy.to.address, copy.from.address, copy.width};
    trace(copy, request);
  }
  const bool data_is_to_come = from == Memory::pageable && to != Memory::pageable && copy.data.empty();
  if (data_is_to_come) return {};
  call::Copy piece = copy;
  if (to == Memory::pageable && copy.height == 1) piece.width = std::min(copy.width, call::copy_piece_bytes);
  const HostWait wait =
      wait_of_copy(to, allocations_.is_registered(copy.from.address) ? Memory::pinned : from, copy.is_async);
  if (wait == HostWait::for_earlier_work && !rest_.has_begun)
    context_.host_waits(context_.device().mark(request.stream));
  std::vector<std::byte> packed = context_.is_dry() ? pretend(piece) : move_rows(piece, request);
  rest_ = {rest_.to + piece.width, rest_.from + piece.width, rest_.bytes - std::min(rest_.bytes, piece.width), true};
  if (wait == HostWait::for_the_copy) context_.host_waits(context_.device().mark(request.stream));
  return packed;
}

Nothing Transfers::serve(const call::Fill& fill) {
  const emulator::Request request = streams_.request_on(fill.stream);
  if (fill.width == 0 || fill.height == 0) return {};
  const Memory memory = allocations_.memory_at(fill.to.address);
  if (allocations_.is_registered(fill.to.address)) context_.refuse("cudaMemset on memory from cudaHostRegister");
  if (memory == Memory::pageable) {
    context_.reject(cudaErrorInvalidValue, Kind::out_of_bounds,
                    fmt::format("cudaMemset needs a device pointer, and was given a {} pointer",
                                fill.to.address == 0 ? "null" : "host"),
                    "The call fails and sets nothing. Pass the pointer that cudaMalloc gave, not its address. A "
                    "__device__ variable's comes from cudaGetSymbolAddress.");
  }
  emulator::Device& device = context_.device();
  const std::size_t reach = reach_of(fill.to, fill.width, fill.height, cudaErrorInvalidValue);
  context_.tracer().add_fill(request.stream, fill.width * fill.height);
  if (context_.is_dry()) return {};
  if (!device.holds(fill.to.address, reach)) {
    context_.absorb(device.fill(fill.to.address, fill.value, reach, request));
    throw CallFailed{cudaErrorInvalidValue};
  }
  for (std::size_t row = 0; row < fill.height && !context_.has_fault(); ++row) {
    if (row > 0) context_.watcher().continue_transfer();
    context_.absorb(device.fill(fill.to.address + row * fill.to.pitch, fill.value, fill.width, request));
  }
  // Even the plain cudaMemset returns at once, unless the host can see the memory.
  if (!fill.is_async && memory != Memory::device) context_.host_waits(device.mark(request.stream));
  return {};
}

}  // namespace spanlab::runtime
