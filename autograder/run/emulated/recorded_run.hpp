/// @file
/// Runs a task's case or a whole program with the recorder on. The history of a wrong value, `trace` and `debug` all
/// start here.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "observers/replay/recording.hpp"
#include "observers/replay/selection.hpp"
#include "result/result.hpp"
#include "run/build/builder.hpp"

namespace spanlab::emulated {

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
};

}  // namespace spanlab::emulated
