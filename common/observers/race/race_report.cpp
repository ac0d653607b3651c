#include "observers/race/race_report.hpp"

#include <utility>

#include <fmt/format.h>

#include "observers/naming.hpp"

namespace spanlab::observers {
namespace {

using namespace emulator;

std::string block_name(const RacingAccess& access) {
  return "block " + position(access.record.block - access.actor.first_block, access.actor.grid);
}

Location place_of(const RacingAccess& access, const RacingAccess& other) {
  const Actor& actor = access.actor;
  const char* verb = is_write(access.kind) ? "wrote it" : "read it";
  if (access.record.has(Record::atomic)) verb = "updated it atomically";
  if (access.record.has(Record::async_copy)) {
    verb = is_write(access.kind) ? "started an asynchronous copy to it" : "started an asynchronous copy from it";
  }
  if (access.record.has(Record::frees)) verb = "freed it";
  if (actor.program == nullptr) return location_of(actor.request.call, fmt::format("a copy or fill {}", verb));
  std::string who = "thread " + position(access.record.thread(), actor.block);
  if (&actor != &other.actor) {
    who += fmt::format(" of `{}`", ptx::short_name(actor.kernel));
  } else if (access.record.block != other.record.block) {
    who += " of " + block_name(access);
  }
  return location_of(actor.program->site(access.record.site), fmt::format("{} {}", who, verb));
}

const char* advice_between_blocks(const Race& race) {
  const bool both_strong = is_strong(race.earlier.kind) && is_strong(race.later.kind);
  if (both_strong && (race.earlier.record.has(Record::block_scope) || race.later.record.has(Record::block_scope))) {
    return "One of the two has the scope of a block, and they are in different blocks. It can work on a GPU until the "
           "blocks run on different multiprocessors at the same moment. Use the device's scope: atomicAdd, not "
           "atomicAdd_block.";
  }
  if (race.fence_would_order) {
    return "The writer fenced before it set its flag, but this side does not fence after it reads the flag, so it may "
           "use an old value from a cache. A GPU gets away with that nearly always. Put __threadfence() between "
           "seeing the flag and this access, or read the flag with acquire. Lecture 5, \"Fences\".";
  }
  if (race.later_saw_flag && race.launch_has_block_fence) {
    return "A fence with the scope of a block does not order accesses for other blocks, although a GPU often keeps the "
           "order anyway. Use __threadfence() before setting the flag and after seeing it.";
  }
  if (race.later_saw_flag) {
    return "A flag alone orders nothing: another block may see the flag before the value. On a GPU that is rare enough "
           "to pass most tests. Put __threadfence() between writing the value and setting the flag, and another after "
           "seeing the flag; or use release and acquire. Lecture 5, \"Fences\".";
  }
  if (race.later.actor.is_cooperative) {
    return "Blocks run in any order, and __syncthreads() does not reach across them. Put grid.sync() between the two. "
           "A "
           "loop needs one after its reads too, before the next round overwrites what they use.";
  }
  return "Blocks run in any order, and __syncthreads() does not reach across them. A GPU often starts them in order, "
         "which hides this. Write to another array than the one being read, or split the work into two launches. If "
         "several threads update the cell, or it is a flag, use an atomic. Lecture 2, \"In-place steps\".";
}

const char* advice_between_operations(const Race& race) {
  if (race.starts_early) {
    return "This launch may start before the one before it has ended (programmatic dependent launch). A short kernel "
           "is often over by then, which hides this. Call cudaGridDependencySynchronize(), or `griddepcontrol.wait`, "
           "before the first access to anything that the earlier kernel uses.";
  }
  if (race.earlier.actor.copies_pageable_memory) {
    return "A copy from pageable memory, even by cudaMemcpy, may return before its data has reached the device, and "
           "nothing makes this stream wait for it. A small copy is often over by then, which hides this. Copy with "
           "cudaMemcpyAsync on the stream that uses the data, or call cudaDeviceSynchronize() after the copy.";
  }
  return "Nothing makes one stream wait for the other. Small kernels often finish in the order of their launches, "
         "which "
         "hides this. Use one stream for both, or cudaEventRecord and cudaStreamWaitEvent, or synchronise in between.";
}

const char* advice_within_block(const Race& race) {
  if (race.earlier.record.has(Record::async_copy)) {
    return "An asynchronous copy (cp.async) may still be under way, although on a GPU it has often arrived by then. No "
           "barrier waits for it. The thread that started it must commit it and then wait for its group, with "
           "__pipeline_commit() and __pipeline_wait_prior(N), which leaves the latest N groups under way. Another "
           "thread may use the cell only after a barrier that comes after that wait. With a cuda::barrier or a "
           "cuda::pipeline of the block, wait for that instead: arrive_and_wait(), or consumer_wait().";
  }
  const bool is_one_warp = race.earlier.record.thread() / warp_size == race.later.record.thread() / warp_size;
  if (is_one_warp && race.element.starts_with("global")) {
    return "No barrier separates the two. The lanes of a warp often run together on a GPU, which hides this, but "
           "nothing promises it. For a step in place, write to a second array: __syncthreads() would order one block "
           "alone, and __syncwarp() one warp. If several threads update the cell, use an atomic. "
           "Lecture 2, \"In-place steps\".";
  }
  if (is_one_warp) {
    return "No barrier separates the two. The lanes of a warp often run together on a GPU, which hides this, but "
           "nothing promises it, and neither volatile nor a shuffle orders them. Put __syncthreads() between the two, "
           "or __syncwarp() if only one warp uses the cell. For a step in place: read into a register, synchronise, "
           "then write. If several threads update the cell, use an atomic. Lecture 2, \"In-place steps\".";
  }
  if (race.fence_would_order || race.later_saw_flag) {
    return "A flag alone orders nothing, although a GPU often keeps the order. Put __threadfence_block() before "
           "setting the flag and after seeing it, or use __syncthreads().";
  }
  return "No barrier separates the two, and warps run in any order. A GPU gives the right answer whenever its timing "
         "is lucky. Put __syncthreads() between them. If several threads update the cell, use an atomic. "
         "Lecture 1, \"Barriers\".";
}

}  // namespace

Finding race_finding(const Race& race) {
  const RacingAccess& earlier = race.earlier;
  const RacingAccess& later = race.later;
  Finding finding{.kind = Kind::race, .locations = {place_of(earlier, later), place_of(later, earlier)}};
  // The access that did not wait is the likeliest culprit, then a plain write, then any write.
  const bool did_not_wait =
      race.starts_early || earlier.actor.copies_pageable_memory || earlier.record.has(Record::async_copy);
  if (did_not_wait || later.kind < earlier.kind) std::swap(finding.locations[0], finding.locations[1]);

  if (&earlier.actor != &later.actor) {
    finding.message =
        race.starts_early
            ? fmt::format("race on {}: kernel `{}` starts early, and has not waited for `{}`", race.element,
                          ptx::short_name(later.actor.kernel), ptx::short_name(earlier.actor.kernel))
            : fmt::format("race on {} between two streams", race.element);
    finding.advice = advice_between_operations(race);
    return finding;
  }
  const std::string kernel = ptx::short_name(later.actor.kernel);
  if (earlier.record.block == later.record.block) {
    finding.message = fmt::format("race on {} (kernel `{}`, {})", race.element, kernel, block_name(later));
    finding.advice = advice_within_block(race);
  } else {
    finding.message = fmt::format("race on {} between two blocks (kernel `{}`)", race.element, kernel);
    finding.advice = advice_between_blocks(race);
  }
  return finding;
}

Finding as_seed_note(Finding finding) {
  finding.severity = Severity::note;
  finding.advice =
      "The plain load only gives a compare-and-swap its first guess, and a stale guess costs one more round. Strictly "
      "it is a race all the same; a volatile load would make it none.";
  return finding;
}

}  // namespace spanlab::observers
