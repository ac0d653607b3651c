/// @file
/// One call of a task or a library peer, in the same form on the emulator and on a GPU.
#pragma once

#include <cstddef>
#include <cstdint>

#include <spanlab/workspace.hpp>

namespace spanlab {

/// Buffers and scalars are in the order of the grading::Instance that they were made from.
struct Call {
  static constexpr std::size_t max_buffers = 8;
  static constexpr std::size_t max_scalars = 8;

  const char* op = "";              ///< the operator's name; empty for a task that takes none
  void* buffers[max_buffers] = {};  ///< device pointers
  std::uint64_t scalars[max_scalars] = {};
  Workspace* workspace = nullptr;

  template <class T>
  T* buffer(std::size_t index) const {
    return static_cast<T*>(buffers[index]);
  }
};

/// What the host form of not_attempted() throws.
struct NotAttempted {};

/// Calls the task, and neither copies nor waits. False if the task was not built for `call.op`. A skeleton throws
/// NotAttempted. SPANLAB_DEFINE_TASK defines it, once in each program.
bool call_task(const Call& call);

/// Applications of an operator by host code so far, less those with the identity as an operand.
inline std::uint64_t host_work = 0;

}  // namespace spanlab
