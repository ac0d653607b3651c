/// @file
/// The threads, cells and values of a recording, in words.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <spanlab/grading/explain.hpp>

#include "observers/replay/provenance.hpp"

namespace spanlab::traced {

/// "7", or "(7, 1)" where the extent has more dimensions.
std::string position(std::uint64_t number, emulator::Dim3 extent);

class Wording {
 public:
  /// `op` is the name of the case's operator, or empty. `replay` must outlive this.
  Wording(const replay::Replay& replay, const std::string& op);

  [[nodiscard]] bool has_ranges() const { return has_ranges_; }
  /// Takes a value of the range operator apart. Any other value is garbage.
  [[nodiscard]] grading::Range range_of(std::uint64_t bits) const;

  /// Returns the size of the pieces in which a memory is shown: an element, or a field if elements are large.
  [[nodiscard]] std::uint32_t cell_bytes(replay::Index memory) const { return cells_.at(memory).bytes; }
  /// Returns the size of the elements that an index counts.
  [[nodiscard]] std::uint32_t element_bytes(replay::Index memory) const;
  [[nodiscard]] std::string array(replay::Index memory) const;
  /// "sums[7]"
  [[nodiscard]] std::string cell(replay::Place place) const;
  /// "0..7", "1.5" or "42". For a result of op, `memory` is none.
  [[nodiscard]] std::string value(std::optional<std::uint64_t> bits, std::uint32_t bytes, replay::Index memory) const;
  /// "launch 2, block 0, thread 8". Launches count from 1 here.
  [[nodiscard]] std::string thread(replay::Act act) const;

  /// Returns the user's line for a step. For library code, that is the line which launched it. The file is empty if
  /// there is none.
  [[nodiscard]] observers::Location line(replay::Index step) const;

 private:
  struct Cells {
    std::uint32_t bytes = 4;
    bool are_real = false;
  };

  const replay::Replay& replay_;
  bool has_ranges_;
  bool has_real_operator_;
  std::vector<Cells> cells_;  ///< by memory
};

}  // namespace spanlab::traced
