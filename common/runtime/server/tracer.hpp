/// @file
/// Writes down what host code asks of the device. Until it is started it keeps nothing.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/calls.hpp"
#include "runtime/server/block_sampler.hpp"
#include "runtime/trace.hpp"

namespace spanlab::runtime {

class Tracer {
 public:
  void start(Tracing tracing);
  Trace finish();
  [[nodiscard]] bool is_on() const { return is_on_; }

  /// Only while it is on. The step stays in place until the next is added.
  TracedStep& add_launch(const emulator::Launch& launch, const call::KernelAttributes& kernel);
  /// Null unless it is on.
  TracedStep* add_copy(emulator::StreamId stream, std::uint64_t bytes, bool from_host, bool to_host);
  void add_fill(emulator::StreamId stream, std::uint64_t bytes);
  void add_allocation(std::uint64_t bytes, bool is_workspace);
  void add_free(std::uint64_t bytes);
  void add_stream();
  void add_wait();

  /// Runs a few blocks of the launch that was added last, if Tracing::sampling asks for that.
  void add_samples(const emulator::Launch& launch, observers::Watcher& watcher);

  [[nodiscard]] bool narrows(const emulator::Launch& launch) const;
  /// The next of Tracing::read_backs, padded with zeros.
  Bytes next_read_back(std::size_t bytes);

 private:
  TracedStep* add(const model::Step& step);

  bool is_on_ = false;
  Tracing tracing_;
  BlockSampler sampler_;
  std::size_t read_backs_given_ = 0;
  Trace trace_;
};

/// The launch on a narrowed grid. If an argument holds the size of the grid, as a stride may, a second has that
/// narrowed too. Only their counts can tell whether either does all of the work. `words` is TracedStep::arguments.
std::vector<emulator::Launch> narrowings_of(const emulator::Launch& launch, std::span<const std::uint32_t> words);

}  // namespace spanlab::runtime
