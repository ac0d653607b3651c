/// @file
/// Writes what the trace page shows as JSON. docs/formats.md describes it.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "result/result.hpp"
#include "run/traced/value_history.hpp"

namespace spanlab::traced {

/// All that the page needs beside the recording.
struct TraceSubject {
  std::string title;
  std::map<std::string, std::string> files;  ///< the text of the user's files, by name without folder
  std::vector<result::Finding> findings;
  std::string output;
  std::vector<replay::BlockName> focus;  ///< the blocks that matter most, the first foremost
  std::optional<WrongCell> wrong_cell;
  std::vector<Suspect> suspects;                             ///< for the wrong cell
  std::map<replay::Index, std::vector<std::byte>> expected;  ///< what each output must hold, by memory
  std::uint64_t n = 0;
  bool is_debug_build = true;
};

/// The page holds about `most_values` loads, writes and joins of single threads.
std::string trace_data(const replay::Replay& replay, const Wording& wording, const TraceSubject& subject,
                       std::size_t most_values);

}  // namespace spanlab::traced
