/// @file
/// Tells a fault of the machine from a fault of the sources, when a build fails.
#pragma once

#include <functional>

#include "run/build/builder.hpp"

namespace spanlab::build {

/// Throws MachineFault if the disk or the process's limits leave too little room for a normal build. A small file may
/// build where a large one cannot, so the known good file alone would not show that.
void require_room(const Cache& cache, const Build& failed);

/// Throws MachineFault unless `attempt` can build the known good file in the place of the sources.
void build_known_good(const Builder& builder, Sources sources,
                      const std::function<Build(const Builder&, const Sources&)>& attempt);

/// Builds, and returns a failure only once the machine has been ruled out as its cause.
template <class Attempt>
auto with_machine_ruled_out(const Builder& builder, const Sources& sources, const Attempt& attempt) {
  auto build = attempt(builder, sources);
  if (build.failure == Failure::none) return build;
  if (build.failure != Failure::rejected) require_room(builder.cache(), build);
  build_known_good(builder, sources, attempt);
  // The machine may have recovered since the first attempt.
  if (build.failure == Failure::unclear) build = attempt(builder, sources);
  return build;
}

}  // namespace spanlab::build
