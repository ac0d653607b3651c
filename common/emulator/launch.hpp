/// @file
/// What the host asks of the device, and what it hears back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace spanlab::emulator {

using Address = std::uint64_t;
using ModuleId = std::uint32_t;
/// 0 is the legacy default stream.
using StreamId = std::uint32_t;
/// The caller's own number for a place in host code, handed back in findings. 0 is none.
using HostCall = std::uint32_t;

/// How the debug build is decoded. Both ways make the same calls and the same memory accesses.
enum class Decoding : std::uint8_t {
  fast,
  as_written,  ///< for a debugger: nothing is folded away, and each instruction knows its place in the PTX
};

struct Dim3 {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  [[nodiscard]] std::uint64_t count() const { return std::uint64_t{x} * y * z; }
  friend bool operator==(const Dim3&, const Dim3&) = default;
};

/// The place of one piece of work: its queue, and the host code that asked for it.
struct Request {
  StreamId stream = 0;
  HostCall call = 0;
};

struct Launch {
  ModuleId module = 0;
  std::string kernel;  ///< its PTX name
  Dim3 grid;
  Dim3 block;
  std::size_t dynamic_shared_bytes = 0;
  std::vector<std::byte> arguments;  ///< laid out as KernelInfo::parameters says
  Request request;
  bool may_start_early = false;             ///< programmatic dependent launch: it may overlap the launch before it
  bool is_cooperative = false;              ///< all its blocks may be resident at once, and wait for each other
  std::optional<std::uint64_t> only_block;  ///< the others do not run, though this one is told of the whole grid
};

/// How far a launch has come.
struct Progress {
  const Launch& launch;
  std::uint64_t number = 0;  ///< of the launch, from 1
  bool is_debug_build = false;
  std::uint64_t ended_blocks = 0;
  std::uint64_t steps = 0;  ///< warp instructions in this launch
};

/// What malloc in device code draws on.
struct Heap {
  std::size_t bytes = std::size_t{8} << 20;
  std::size_t used_bytes = 0;
  bool has_been_used = false;
};

struct KernelInfo {
  struct Parameter {
    std::uint32_t offset = 0;
    std::uint32_t bytes = 0;
  };
  std::vector<Parameter> parameters;
  std::size_t static_shared_bytes = 0;
  std::uint32_t max_threads = 0;  ///< from __launch_bounds__, else the device's limit
};

/// How a piece of work ended. For all but `ok`, the observers have been told why.
enum class Outcome : std::uint8_t {
  ok,
  invalid_range,  ///< a copy, fill or free outside any live allocation; nothing was done
  illegal_address,
  misaligned_address,
  assertion,
  trap,
  stuck,  ///< a hang, or a barrier or warp instruction that cannot complete
  unsupported,
};

/// The limits of the H100 that the emulator presents.
namespace h100 {
constexpr unsigned multiprocessors = 132;
constexpr unsigned max_threads_per_block = 1024;
constexpr unsigned max_threads_per_multiprocessor = 2048;
constexpr unsigned max_blocks_per_multiprocessor = 32;
constexpr std::size_t shared_bytes_per_multiprocessor = std::size_t{228} * 1024;
constexpr std::size_t shared_bytes_reserved_per_block = 1024;
}  // namespace h100

/// Blocks that fit on one multiprocessor, by threads and shared memory. PTX does not say how many registers they take.
unsigned blocks_per_multiprocessor(unsigned threads, std::size_t shared_bytes);

}  // namespace spanlab::emulator
