/// @file
/// Follows a wrong cell back through a recording, and names the few lines that most likely made it wrong.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "observers/replay/selection.hpp"
#include "run/traced/suspects.hpp"
#include "run/traced/wording.hpp"

namespace spanlab::traced {

struct WrongCell {
  replay::Place place;
  std::uint32_t bytes = 0;
  std::uint64_t expected_bits = 0;
};

struct ValueHistory {
  std::vector<Suspect> suspects;  ///< the likeliest first. It is empty if none of the user's lines had a part
  /// The way back led into these blocks, whose steps were not recorded. The nearest comes first.
  std::vector<replay::BlockName> lacking_blocks;
};

/// `source` is the text of the user's file `file`.
ValueHistory history_of(const replay::Replay& replay, const Wording& wording, const WrongCell& wrong,
                        const std::string& file, std::string_view source);

}  // namespace spanlab::traced
