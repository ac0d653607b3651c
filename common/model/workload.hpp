/// @file
/// What one call asks of a GPU. It is all that the models see: no names, and no source.
#pragma once

#include <cstdint>
#include <vector>

#include "observers/counts.hpp"

namespace spanlab::model {

/// One thing that the host asks for.
struct Step {
  enum class Kind : std::uint8_t {
    launch,
    fill,         ///< cudaMemset
    copy,         ///< within the device
    host_copy,    ///< to or from the host. If the host waits for it, a `synchronise` follows
    synchronise,  ///< the host waits for the device
    allocate,     ///< cudaMalloc or cudaFree; the workspace is free
    new_stream,   ///< cudaStreamCreate, which also pays for destroying the stream
  };

  Kind kind = Kind::launch;
  std::uint32_t stream = 0;  ///< 0 is the default stream, which waits for all the others, and they for it
  std::uint64_t bytes = 0;   ///< of a fill, a copy or an allocation

  std::uint64_t blocks = 0;
  std::uint32_t block_threads = 0;
  std::uint32_t registers = 0;     ///< of a thread, from ptxas; 0 if not known
  std::uint64_t shared_bytes = 0;  ///< of a block, static and dynamic
  observers::Counts counts;        ///< of this launch alone
};

struct Workload {
  std::vector<Step> steps;          ///< in the host's order
  bool counts_are_guessed = false;  ///< they were extrapolated from sizes that did not show enough
};

}  // namespace spanlab::model
