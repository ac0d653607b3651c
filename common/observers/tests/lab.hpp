/// @file
/// Runs one of the kernels in tests/kernels under a watcher.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "observers/watcher.hpp"

namespace spanlab::observers {

inline const Watch hazards{.hazards = true, .step_limit = 10'000'000};
inline const Watch counts{.counts = true};

class Lab {
 public:
  /// Elements in each of the two arrays.
  static constexpr std::size_t length = 4096;

  /// `file` is "races" for kernels/races.cu.
  Lab(const std::string& file, const Watch& watch);

  emulator::Outcome launch(const std::string& kernel, unsigned blocks, unsigned threads, emulator::StreamId stream = 0,
                           std::size_t shared_bytes = 0);
  /// One block, on the default stream, by programmatic dependent launch.
  void launch_early(const std::string& kernel, unsigned threads);
  [[nodiscard]] std::vector<std::byte> arguments() const;
  emulator::Device& device() { return device_; }
  Watcher& watcher() { return watcher_; }
  std::vector<int> read(emulator::Address array, std::size_t count);
  /// Takes `data` for the output.
  Observation finish();

  /// The line that ends in `// @mark`.
  [[nodiscard]] std::uint32_t line_of(const std::string& mark) const;

  emulator::Address data = 0;
  emulator::Address scratch = 0;

 private:
  std::string file_;
  emulator::Device device_;
  emulator::ModuleId module_;
  Watcher watcher_;
};

/// "race error: ..." for each finding, one a line.
std::string summary(const Observation& observation);
std::vector<std::uint32_t> lines_of(const Finding& finding);

}  // namespace spanlab::observers
