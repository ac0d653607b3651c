/// @file
/// Talks to a harness, which is a process that holds a CUDA context and either a task or the peers.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <spanlab/grading.hpp>

#include "run/gpu/harness/protocol.hpp"
#include "run/gpu/inputs.hpp"
#include "support/process/child.hpp"

namespace spanlab::gpu {

/// The process ended, or was ended at a limit, before it answered.
struct HarnessEnded : std::runtime_error {
  explicit HarnessEnded(const process::Exit& how) : std::runtime_error(process::describe(how)), exit(how) {}
  process::Exit exit;
};

/// Any method may throw HarnessEnded or MachineFault. The thread that creates the object must outlive it.
class HarnessProcess {
 public:
  /// Returns at once, so that several processes can create their contexts in parallel. A request that takes longer than
  /// `patience` ends the process, and with it all its work on the GPU.
  HarnessProcess(const std::filesystem::path& program, process::Seconds patience, const process::Sandbox& sandbox = {});

  /// Returns a reply that says whether the process could use the GPU. Call it once, before anything else.
  Reply await_start();

  /// Loads a case. If one is loaded already, it only returns the earlier reply.
  Reply load(const grading::Spec& spec, const grading::Instance& instance);
  /// Puts other inputs, of the same layout, at the loaded case's addresses.
  Reply refill(const grading::Instance& instance);
  /// Returns the names of the peers for the loaded case's problem.
  [[nodiscard]] std::vector<std::string> peers() const;
  /// Sends a request that moves no buffers, and returns its reply.
  Reply ask(const Request& request);
  /// Returns the bytes of each output buffer, and an empty entry for every other buffer.
  std::vector<grading::Bytes> fetch(const grading::Instance& instance);
  /// Returns whether the run that gave this reply was right. An answer that is not exact is fetched to be compared, so
  /// of such runs only the last counts.
  bool is_right(const Reply& reply, const Input& input);
  Reply unload();
  /// Stops the process until the next request, so that none of its threads runs while another process is timed.
  void pause() { child_.pause(); }

 private:
  void send(std::span<const std::byte> bytes);
  void receive(std::span<std::byte> bytes);
  Reply receive_reply();
  Reply send_inputs(const grading::Instance& instance);

  process::SocketPair sockets_;
  process::Child child_;
  std::optional<Reply> loaded_;
};

}  // namespace spanlab::gpu
