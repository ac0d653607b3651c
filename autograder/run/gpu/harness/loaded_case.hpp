/// @file
/// One case in a GPU's memory, ready to be called any number of times.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <spanlab/call.hpp>

#include "protocol.hpp"
#include "timing/device_memory.hpp"
#include "timing/scratch.hpp"

namespace spanlab::gpu {

/// Points to call_task(), or to a peer's function.
using Callee = bool (*)(const Call&);

/// call() throws this if the callee was not built for the case's operator.
struct NoSuchOperator {};

/// Everything here may throw timing::CudaError.
class LoadedCase {
 public:
  /// Allocates the buffers. The caller fills the inputs, and then calls seal().
  explicit LoadedCase(const Layout& layout);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const timing::DeviceBuffer& buffer(std::size_t index) const { return buffers_.at(index); }

  /// Remembers what the inputs hold.
  void seal();
  /// Returns the index of the first input that has changed since seal().
  [[nodiscard]] std::optional<std::size_t> changed_input() const;
  [[nodiscard]] std::uint64_t output_digest() const;

  /// Enqueues filling the outputs and the scratch memory with garbage.
  void reset();
  /// Enqueues the work, and nothing else.
  void call(Callee callee);
  /// Makes the scratch memory available again as reset() does, but fills nothing, and so takes no time.
  void reuse_scratch() { scratch_.reuse(); }
  void free_scratch() { scratch_ = {}; }

 private:
  Layout layout_;
  std::string op_;
  std::vector<timing::DeviceBuffer> buffers_;
  std::vector<std::uint64_t> sealed_digests_;
  timing::Scratch scratch_;
};

}  // namespace spanlab::gpu
