/// @file
/// Times the floor and the library peers, in a process that holds none of a student's code.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/gpu/harness_process.hpp"
#include "run/gpu/inputs.hpp"
#include "run/gpu/timings.hpp"

namespace spanlab::gpu {

class BaselineTimer {
 public:
  /// Waits until the process has its context. Throws MachineFault if it gets none.
  BaselineTimer(std::filesystem::path program, process::Seconds patience);

  /// Returns how much of the card's memory is free now.
  std::uint64_t free_bytes();

  /// Loads the input ahead of add_to().
  void preload(const grading::Spec& spec, const Input& input);
  /// Adds the times of the floor and the peers to rows of this input, holding the stream only if the row did. A peer
  /// that fails or gives a wrong result is left out, with a note.
  void add_to(const std::vector<Row*>& rows, const Input& input);

 private:
  struct Times {
    std::optional<double> floor_us;
    std::vector<result::PeerTime> peers;
    std::vector<std::string> notes;
  };

  void start();
  Times measure(const course::BenchPoint& point, const Input& input, bool may_hold);
  void measure_peer(const std::string& peer, const course::BenchPoint& point, const Input& input, bool may_hold,
                    Times& times);

  std::filesystem::path program_;
  process::Seconds patience_;
  std::optional<HarnessProcess> harness_;
};

}  // namespace spanlab::gpu
