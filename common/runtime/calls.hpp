/// @file
/// What the stand-in runtime asks of the emulator. A message is a Backtrace and a Call; its reply is a Status and, if
/// the call succeeded, the call's Answer. The emulator trusts none of it.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "emulator/device.hpp"
#include "runtime/wire.hpp"

namespace spanlab::runtime {

using emulator::Address;
/// Addresses of instructions in the student's program, innermost first.
using Backtrace = std::vector<std::uint64_t>;
/// The value of a cudaStream_t or a cudaEvent_t.
using Handle = std::uint64_t;
using KernelId = std::uint32_t;

constexpr bool is_device_address(Address address) {
  return address >= emulator::device_memory_begin && address < emulator::device_memory_end;
}

enum class Memory : std::uint8_t { pageable, device, managed, pinned, workspace };

/// What the host may do to some pages of managed or pinned memory. See HostRaces.
struct Protection {
  enum class Level : std::uint8_t { open, read_only, closed };
  Address address = 0;
  std::size_t bytes = 0;
  Level level = Level::open;
};

struct Status {
  std::int32_t error = 0;  ///< a cudaError_t
  bool stop = false;       ///< the program cannot go on, and a finding says why
  std::string printed;     ///< by kernels
  std::vector<Protection> protections;
};

/// An allocation. If the host shares it, the stand-in maps that part of the shared file at the same address.
struct Placement {
  Address address = 0;
  std::size_t bytes = 0;
  std::size_t shared_offset = 0;  ///< 0 if it is not shared
};

/// What grids are sized by. The defaults are an H100's.
struct DeviceSize {
  std::uint32_t multiprocessors = emulator::h100::multiprocessors;
  std::uint32_t threads_per_multiprocessor = emulator::h100::max_threads_per_multiprocessor;
  std::uint32_t blocks_per_multiprocessor = emulator::h100::max_blocks_per_multiprocessor;
  std::uint32_t shared_bytes_per_multiprocessor = emulator::h100::shared_bytes_per_multiprocessor;
  std::uint32_t l2_bytes = 50 << 20;
};

namespace call {

struct Allocate {
  using Answer = Placement;
  Memory memory = Memory::device;
  std::size_t bytes = 0;
  std::size_t element_bytes = 0;
};

struct Free {
  using Answer = Placement;
  Address address = 0;
  bool as_pinned = false;
  bool is_async = false;
  Handle stream = 0;
};

struct ClassifyPointer {
  using Answer = Memory;
  Address address = 0;
};

/// cudaHostRegister, or with no bytes cudaHostUnregister.
struct RegisterHostMemory {
  using Answer = Nothing;
  Address address = 0;
  std::size_t bytes = 0;
};

/// Host code has faulted on a protected page.
struct TouchSharedMemory {
  using Answer = bool;  ///< the page is open for this one instruction, and an EndTouch must follow it
  Address address = 0;
  bool is_write = false;
  bool can_end = false;  ///< the stand-in is able to stop the program after the instruction
};

struct EndTouch {
  using Answer = Nothing;
};

struct DescribeMemory {
  struct Answer {
    std::size_t free_bytes = 0;
    std::size_t total_bytes = 0;
  };
};

struct DescribeDevice {
  using Answer = DeviceSize;
};

struct Rows {
  Address address = 0;
  std::size_t pitch = 0;
};

/// A long row goes to or from pageable memory in pieces of this size, through buffers that stay in the cache.
constexpr std::size_t copy_piece_bytes = std::size_t{1} << 20;

/// Pageable memory travels with its rows packed. A copy from it is sent twice: first without the data, so that the
/// stand-in reads nothing unless the copy is valid.
struct Copy {
  using Answer = std::vector<std::byte>;  ///< what goes to pageable memory: of a single row, the first piece
  Rows to;
  Rows from;
  std::size_t width = 0;
  std::size_t height = 1;
  std::int32_t kind = 0;  ///< a cudaMemcpyKind
  Handle stream = 0;
  bool is_async = false;
  Bytes data;
};

struct Fill {
  using Answer = Nothing;
  Rows to;
  std::size_t width = 0;
  std::size_t height = 1;
  std::byte value{};
  Handle stream = 0;
  bool is_async = false;
};

struct FindSymbol {
  using Answer = Placement;
  std::uint32_t module = 0;
  std::string name;  ///< empty if the program gave an address that is no symbol's
  bool is_managed = false;
};

struct FindKernel {
  struct Answer {
    KernelId id = 0;
    std::vector<emulator::KernelInfo::Parameter> parameters;
  };
  std::uint32_t module = 0;
  std::string name;
};

struct KernelAttributes {
  std::size_t static_shared_bytes = 0;
  std::size_t dynamic_shared_limit = 0;
  std::size_t local_bytes = 0;
  std::uint32_t max_threads = 0;
  std::uint32_t registers = 0;
  std::int32_t carveout = -1;
};

struct DescribeKernel {
  using Answer = KernelAttributes;
  KernelId kernel = 0;
};

struct SetKernelAttribute {
  using Answer = Nothing;
  KernelId kernel = 0;
  std::int32_t attribute = 0;  ///< a cudaFuncAttribute
  std::int32_t value = 0;
};

struct CountResidentBlocks {
  using Answer = std::uint32_t;
  KernelId kernel = 0;
  std::int32_t threads = 0;
  std::size_t dynamic_shared_bytes = 0;
};

struct Launch {
  using Answer = Nothing;
  KernelId kernel = 0;
  emulator::Dim3 grid;
  emulator::Dim3 block;
  std::size_t dynamic_shared_bytes = 0;
  Handle stream = 0;
  Bytes arguments;
  bool returns_error = false;  ///< the launch is a function call, and not <<<>>>
  bool may_start_early = false;
  bool is_cooperative = false;
};

/// The program has read the error that a launch left.
struct NoticeLaunchError {
  using Answer = Nothing;
};

struct CreateStream {
  using Answer = Handle;
  std::uint32_t flags = 0;
  std::int32_t priority = 0;
};

struct DescribeStream {
  using Answer = CreateStream;
  Handle stream = 0;
};

struct DestroyStream {
  using Answer = Nothing;
  Handle stream = 0;
};

struct CreateEvent {
  using Answer = Handle;
  bool is_timed = true;
};

struct DestroyEvent {
  using Answer = Nothing;
  Handle event = 0;
};

struct RecordEvent {
  using Answer = Nothing;
  Handle event = 0;
  Handle stream = 0;
};

/// Fails unless a GPU could say how long it took from one to the other.
struct CheckInterval {
  using Answer = Nothing;
  Handle start = 0;
  Handle stop = 0;
};

struct StreamWaitsForEvent {
  using Answer = Nothing;
  Handle stream = 0;
  Handle event = 0;
};

struct WaitForEvent {
  using Answer = Nothing;
  Handle event = 0;
};

struct WaitForStream {
  using Answer = Nothing;
  Handle stream = 0;
};

struct WaitForDevice {
  using Answer = Nothing;
};

struct ResetDevice {
  using Answer = Nothing;
};

/// Sets the size of the heap for malloc in device code, if `changes`. The answer is its size.
struct SizeHeap {
  using Answer = std::size_t;
  bool changes = false;
  std::size_t bytes = 0;
};

/// The program has reached something that the stand-in lacks.
struct Refuse {
  using Answer = Nothing;
  std::string name;
};

}  // namespace call

using Call =
    std::variant<call::Allocate, call::Free, call::ClassifyPointer, call::RegisterHostMemory, call::TouchSharedMemory,
                 call::DescribeMemory, call::Copy, call::Fill, call::FindSymbol, call::FindKernel, call::DescribeKernel,
                 call::SetKernelAttribute, call::CountResidentBlocks, call::Launch, call::NoticeLaunchError,
                 call::CreateStream, call::DescribeStream, call::DestroyStream, call::CreateEvent, call::DestroyEvent,
                 call::RecordEvent, call::CheckInterval, call::StreamWaitsForEvent, call::WaitForEvent,
                 call::WaitForStream, call::WaitForDevice, call::ResetDevice, call::Refuse, call::DescribeDevice,
                 call::EndTouch, call::SizeHeap>;

}  // namespace spanlab::runtime
