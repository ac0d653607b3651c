/// @file
/// A task's case or a whole program, run with the recorder on. The history of a wrong value, `trace` and `debug` all
/// start from this.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "observers/replay/recording.hpp"
#include "observers/replay/selection.hpp"
#include "result/result.hpp"

namespace spanlab::emulated {

/// Code that is decoded as it is written takes about so many times as many steps, so its step limit is higher.
constexpr std::uint64_t as_written_slowness = 4;

/// An output of a task's case, as the run left it.
struct RecordedOutput {
  std::size_t buffer = 0;  ///< in grading::Instance::buffers
  emulator::Address address = 0;
  std::vector<std::byte> actual;
};

struct RecordedRun {
  replay::Recording recording;
  std::vector<result::Finding> findings;  ///< with a case's wrong result last
  std::string output;                     ///< what the program printed
  std::vector<RecordedOutput> outputs;    ///< of a case that ran to its end
  std::optional<int> exit_status;         ///< of a whole program that ended by itself
  bool attempted = true;                  ///< false if the task is still the skeleton
};

}  // namespace spanlab::emulated
