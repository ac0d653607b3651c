/// @file
/// The memory floor and the library peers, timed in a process that holds none of a student's code.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpu/harness_process.hpp"
#include "gpu/inputs.hpp"
#include "gpu/trial.hpp"

namespace spanlab::gpu {

class Yardsticks {
 public:
  /// Waits until the process has its context. Throws std::runtime_error if it gets none.
  Yardsticks(std::filesystem::path program, process::Seconds patience);

  /// On the card, at present.
  std::uint64_t free_bytes();

  /// Loads the input ahead of add_to().
  void preload(const grading::Spec& spec, const Input& input);
  /// Gives rows of this input their floor and peers, timed held or unheld as each row was. A peer that fails or gives a
  /// wrong result is left out, with a note.
  void add_to(const std::vector<Row*>& rows, const Input& input);

 private:
  struct Times {
    std::optional<double> floor_us;
    std::vector<result::PeerTime> peers;
    std::vector<std::string> notes;
  };

  void start();
  Times measure(const Point& point, const Input& input, bool may_hold);
  void measure_peer(const std::string& peer, const Point& point, const Input& input, bool may_hold, Times& times);

  std::filesystem::path program_;
  process::Seconds patience_;
  std::optional<HarnessProcess> harness_;
};

}  // namespace spanlab::gpu
