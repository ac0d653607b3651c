#include "runtime/server/tracer.hpp"

#include <cstring>
#include <utility>

namespace spanlab::runtime {
namespace {

using StepKind = model::Step::Kind;

constexpr std::uint64_t sector_bytes = 32;

std::uint64_t in_whole_sectors(std::uint64_t bytes) { return (bytes + sector_bytes - 1) / sector_bytes * sector_bytes; }

/// As observers::Ledger counts a transfer whose ends are aligned.
observers::Counts counts_of_transfer(std::uint64_t bytes_read, std::uint64_t bytes_written) {
  observers::Counts counts{.instruction_span = 1, .queued_span = 1};
  counts.traffic_read = in_whole_sectors(bytes_read);
  counts.traffic_written = in_whole_sectors(bytes_written);
  counts.traffic = counts.traffic_read + counts.traffic_written;
  counts.sectors = counts.traffic / sector_bytes;
  return counts;
}

}  // namespace

void Tracer::start(Tracing tracing) {
  *this = {};
  is_on_ = true;
  tracing_ = std::move(tracing);
}

Trace Tracer::finish() { return std::exchange(*this, {}).trace_; }

TracedStep* Tracer::add(const model::Step& step) {
  return is_on_ ? &trace_.steps.emplace_back(TracedStep{step}) : nullptr;
}

TracedStep& Tracer::add_launch(const emulator::Launch& launch, const call::KernelAttributes& kernel) {
  TracedStep& traced = *add({.stream = launch.request.stream,
                             .blocks = launch.grid.count(),
                             .block_threads = static_cast<std::uint32_t>(launch.block.count()),
                             .registers = kernel.registers,
                             .shared_bytes = kernel.static_shared_bytes + launch.dynamic_shared_bytes});
  traced.kernel = launch.kernel;
  return traced;
}

TracedStep* Tracer::add_copy(emulator::StreamId stream, std::uint64_t bytes, bool from_host, bool to_host) {
  model::Step step{
      .kind = from_host || to_host ? StepKind::host_copy : StepKind::copy, .stream = stream, .bytes = bytes};
  step.counts = counts_of_transfer(from_host ? 0 : bytes, to_host ? 0 : bytes);
  step.counts.bytes_from_host = from_host ? bytes : 0;
  step.counts.bytes_to_host = to_host ? bytes : 0;
  return add(step);
}

void Tracer::add_fill(emulator::StreamId stream, std::uint64_t bytes) {
  add({.kind = StepKind::fill, .stream = stream, .bytes = bytes, .counts = counts_of_transfer(0, bytes)});
}

void Tracer::add_allocation(std::uint64_t bytes, bool is_workspace) {
  trace_.scratch_bytes += bytes;
  if (!is_workspace) add({.kind = StepKind::allocate, .bytes = bytes});
}

void Tracer::add_free(std::uint64_t bytes) { add({.kind = StepKind::allocate, .bytes = bytes}); }

void Tracer::add_stream() { add({.kind = StepKind::new_stream}); }

/// To wait again at once, as each piece of a long copy does, costs nothing.
void Tracer::add_wait() {
  if (trace_.steps.empty() || trace_.steps.back().step.kind != StepKind::synchronise)
    add({.kind = StepKind::synchronise});
}

void Tracer::add_samples(const emulator::Launch& launch, observers::Watcher& watcher) {
  if (tracing_.sampling.most_blocks == 0 || trace_.lacks_samples) return;
  std::optional<std::vector<BlockSample>> samples = sampler_.sample(launch, tracing_.sampling, watcher);
  trace_.lacks_samples = !samples;
  if (samples) trace_.steps.back().samples = *std::move(samples);
}

bool Tracer::narrows(const emulator::Launch& launch) const {
  return tracing_.narrows && launch.grid.x == launch.grid.count() && launch.grid.x > narrowed_blocks;
}

Bytes Tracer::next_read_back(std::size_t bytes) {
  if (read_backs_given_ == tracing_.read_backs.size()) tracing_.read_backs.emplace_back();
  std::vector<std::byte>& given = tracing_.read_backs[read_backs_given_++];
  given.resize(bytes);
  return given;
}

std::vector<emulator::Launch> narrowings_of(const emulator::Launch& launch, std::span<const std::uint32_t> words) {
  std::vector<emulator::Launch> launches{launch};
  launches.front().grid.x = narrowed_blocks;
  for (std::size_t i = words.size(); i-- > 0;) {
    if (words[i] != launch.grid.x && words[i] != launch.grid.x * launch.block.count()) continue;
    const std::uint32_t stride = words[i] / launch.grid.x * narrowed_blocks;
    launches.push_back(launches.front());
    std::memcpy(&launches.back().arguments[i * sizeof stride], &stride, sizeof stride);
    break;
  }
  return launches;
}

}  // namespace spanlab::runtime
