/// @file
/// Reads the arguments of `spanlab trace` as a task or as a program, and traces that.
#pragma once

#include "grading/selection.hpp"
#include "run/emulated/traces.hpp"

namespace spanlab::pipeline {

struct TraceRequest {
  std::vector<std::string> words;  ///< one task, or the files of one program
  Selection selection;             ///< its `ids` are not used
  std::string case_name;
  emulated::RunRequest program;  ///< its `files` and `seed` are not used
  std::optional<std::uint64_t> block;
};

/// Throws InputError.
emulated::Traced trace(TraceRequest request);

}  // namespace spanlab::pipeline
