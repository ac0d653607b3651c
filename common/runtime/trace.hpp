/// @file
/// What host code asked of the device, step by step: the raw material of a prediction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "model/workload.hpp"

namespace spanlab::runtime {

/// The grid that a narrowed launch is tried with.
constexpr std::uint32_t narrowed_blocks = 2;
/// A result of at most this size is kept when the host copies it back, since it may decide what is launched next.
constexpr std::size_t most_read_back_bytes = 64;

/// Limits how many blocks of a dry run's launches do run. A cost is warp instructions plus sectors.
struct Sampling {
  std::uint64_t most_blocks = 0;  ///< of one launch; 0 for none
  std::uint64_t budget = 0;       ///< for the whole call. The first launches get one block each, whatever that costs
};

struct Tracing {
  /// Each launch is first rehearsed on a narrowed grid. That shows what a block does with a large share of the work, at
  /// a size where the real grid is not yet full. It costs little unless the kernel does stride over its grid.
  bool narrows = false;
  /// What a dry run gives host code that copies small results back, in order.
  std::vector<std::vector<std::byte>> read_backs;
  Sampling sampling;
};

/// The sizes of the allocations that a launch's arguments point into.
struct Reach {
  std::uint64_t bytes = 0;
  std::uint64_t writable_bytes = 0;
};

/// One block of a launch, run alone on memory that holds garbage.
struct BlockSample {
  std::uint64_t weight = 0;  ///< how many blocks it stands for
  observers::Counts counts;
};

struct TracedStep {
  model::Step step;                      ///< in a dry run a launch has no counts
  std::string kernel;                    ///< its PTX name
  std::vector<std::uint32_t> arguments;  ///< word by word, with zeros for pointers
  Reach reach;
  std::vector<observers::Counts> narrowed;  ///< of the rehearsals that ran to their end
  std::vector<std::byte> read_back;         ///< a small result that was copied to the host
  std::vector<BlockSample> samples;         ///< none for a kernel's later launches, once the budget is spent
};

struct Trace {
  std::vector<TracedStep> steps;  ///< in the host's order
  std::uint64_t scratch_bytes = 0;
  bool lacks_samples = false;  ///< a sampled block did not end, so no later one was run
};

}  // namespace spanlab::runtime
