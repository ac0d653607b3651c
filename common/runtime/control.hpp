/// @file
/// What the grader asks of the emulator. The first message is a Setup, answered by Nothing. Each later one is an Order,
/// and its reply is the order's Answer. The emulator exits if it cannot carry one out.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "observers/observation.hpp"
#include "observers/replay/recording.hpp"
#include "runtime/calls.hpp"
#include "runtime/trace.hpp"

namespace spanlab::runtime {

template <>
inline constexpr bool travels_whole<observers::Counts> = true;
template <>
inline constexpr bool travels_whole<observers::UsefulCounts> = true;
template <>
inline constexpr bool travels_whole<model::Step> = true;
template <>
inline constexpr bool travels_whole<replay::Site> = true;
template <>
inline constexpr bool travels_whole<replay::Step> = true;
template <>
inline constexpr bool travels_whole<replay::Access> = true;

struct ModuleFiles {
  std::string optimised_ptx;
  std::string debug_ptx;  ///< may be empty
  std::string resources;  ///< the output of ptxas -v
};

struct Setup {
  std::vector<ModuleFiles> modules;  ///< in the order in which the program registers them
  std::vector<std::string> library_folders;
  observers::Watch watch;
  std::uint64_t call_limit = 0;
  std::size_t device_bytes = 0;
  DeviceSize device;
  bool dry = false;                 ///< see judge::ProgramOptions
  bool modules_are_linked = false;  ///< the program then registers them all as one
  bool reports_progress = false;    ///< in a ProgressRecord
  emulator::Decoding decoding = emulator::Decoding::fast;
  bool samples_blocks = false;  ///< see judge::ProgramOptions
};

/// judge::EmulatedProgram says what each does.
namespace order {

struct Begin {
  using Answer = Nothing;
  observers::Watch watch;
};

struct Place {
  using Answer = Address;
  std::string name;
  std::size_t bytes = 0;
  std::size_t element_bytes = 0;
  bool is_input = false;
  Bytes contents;  ///< of an input
};

struct StartCounting {
  using Answer = Nothing;
};

struct StartTrace {
  using Answer = Nothing;
  Tracing tracing;
};

struct TakeTrace {
  using Answer = Trace;
};

struct ExpectInitialised {
  using Answer = Nothing;
  emulator::Extent output;
};

struct Read {
  using Answer = Bytes;
  emulator::Extent buffer;
};

struct Observe {
  using Answer = observers::Observation;
};

struct TakeRecording {
  using Answer = replay::Recording;
};

struct HasStopped {
  using Answer = bool;
};

struct TraceHostCall {
  using Answer = Backtrace;
  emulator::HostCall call = 0;
};

struct DescribeAddress {
  struct Answer {
    std::string name;         ///< of a placed buffer that holds it
    bool was_shared = false;  ///< it is in managed or pinned memory that has been freed
  };
  Address address = 0;
};

}  // namespace order

using Order = std::variant<order::Begin, order::Place, order::StartCounting, order::ExpectInitialised, order::Read,
                           order::Observe, order::HasStopped, order::TraceHostCall, order::DescribeAddress,
                           order::StartTrace, order::TakeTrace, order::TakeRecording>;

}  // namespace spanlab::runtime
