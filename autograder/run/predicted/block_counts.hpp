/// @file
/// Works out the counts of a dry run's launches from blocks that ran alone.
#pragma once

#include "runtime/trace.hpp"

namespace spanlab::predicted {

/// Gives each launch the counts that its samples stand for. A launch with none is like its kernel's previous one.
void count_from_samples(runtime::Trace& trace);

/// Gives each launch of a dry run counts that have grown from those at `half` its sides as these grew from those at a
/// `quarter`. Returns false if the three do not make equally many launches.
bool count_from_smaller(runtime::Trace& trace, const runtime::Trace& half, const runtime::Trace& quarter);

}  // namespace spanlab::predicted
