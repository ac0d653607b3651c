/// @file
/// The main() of a process that runs a task, or the peers and the floor, on a GPU as the grader asks.
#include <cuda_runtime_api.h>
#include <sys/socket.h>

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <span>

#include <spanlab/peer_list.hpp>

#include "loaded_case.hpp"
#include "protocol.hpp"
#include "timing/floor.hpp"
#include "timing/timer.hpp"

namespace spanlab::gpu {
namespace {

using Status = Reply::Status;
using timing::check;

constexpr std::size_t chunk_bytes = std::size_t{4} << 20;

/// receive() and transmit() end the process when the grader has gone.
void receive(std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = recv(harness_descriptor, bytes.data(), bytes.size(), MSG_WAITALL);
    if (count <= 0) std::_Exit(0);
    bytes = bytes.subspan(count);
  }
}

void transmit(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = send(harness_descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count <= 0) std::_Exit(0);
    bytes = bytes.subspan(count);
  }
}

Status status_of(cudaError_t error) {
  switch (error) {
    case cudaErrorMemoryAllocation: return Status::out_of_memory;
    case cudaErrorInvalidConfiguration:
    case cudaErrorInvalidValue:
    case cudaErrorLaunchOutOfResources: return Status::launch_failed;
    default: return Status::failed;
  }
}

/// Sends the reply that `action` returns, or the one for what it throws.
template <class Action>
Status answer(Action action) {
  Reply reply;
  try {
    reply = action();
    reply.free_bytes = timing::free_device_bytes();
  } catch (const timing::CudaError& error) {
    reply.status = status_of(error.code);
    reply.text = Text(error.what());
    cudaGetLastError();
  } catch (const std::bad_alloc&) {  // Thrust throws this too
    reply.status = Status::out_of_memory;
    cudaGetLastError();
  } catch (const std::exception& error) {
    reply = {.status = Status::failed, .text = Text(error.what())};
  } catch (const NoSuchOperator&) {
    reply = {.status = Status::no_such_operator, .text = Text("it was not built for this operator")};
  } catch (const NotAttempted&) {
    reply.status = Status::not_attempted;
  }
  std::fflush(stdout);
  transmit(std::as_bytes(std::span{&reply, 1}));
  return reply.status;
}

class Server {
 public:
  Server() {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, chunk_bytes));  // it is freed only when the process ends
    chunk_ = {static_cast<std::byte*>(memory), chunk_bytes};
  }

  void serve(const Request& request) {
    using enum Request::Verb;
    const timing::Hold hold = request.may_hold ? timing::Hold::if_possible : timing::Hold::never;
    switch (request.verb) {
      case load: load_case(request.layout); break;
      case run: answer([&] { return run_once(); }); break;
      case time: answer([&] { return time_callee(callee_named(request.peer.str()), hold); }); break;
      case time_floor: answer([&] { return measure_floor(hold); }); break;
      case refill:
        answer([] { return Reply{}; });
        receive_inputs();
        break;
      case time_first: answer([&] { return time_first_call(hold); }); break;
      case repeat: answer([&] { return repeat_call(request.count); }); break;
      case fetch: send_outputs(); break;
      case unload:
        loaded_.reset();
        answer([] { return Reply{}; });
        break;
    }
  }

 private:
  /// Calls `move(device address, staging chunk)` for each piece of every input, or of every output.
  template <class Move>
  void for_each_chunk(bool of_outputs, Move move) const {
    const Layout& layout = loaded_->layout();
    for (std::size_t i = 0; i < layout.buffer_count; ++i) {
      if (layout.buffers[i].is_output != of_outputs) continue;
      const timing::DeviceBuffer& buffer = loaded_->buffer(i);
      for (std::size_t done = 0; done < buffer.size(); done += chunk_bytes) {
        move(static_cast<std::byte*>(buffer.data()) + done, chunk_.first(std::min(chunk_bytes, buffer.size() - done)));
      }
    }
  }

  void load_case(const Layout& layout) {
    const Status allocated = answer([&] {
      loaded_.emplace(layout);
      return Reply{};
    });
    if (allocated == Status::done) receive_inputs();
  }

  void receive_inputs() {
    for_each_chunk(false, [](std::byte* device, std::span<std::byte> chunk) {
      receive(chunk);
      check(cudaMemcpy(device, chunk.data(), chunk.size(), cudaMemcpyHostToDevice));
    });
    answer([&] {
      loaded_->seal();
      std::string names;
      for (const Peer& peer : peer_list()) {
        if (peer.problem == loaded_->layout().problem.str()) names += std::string(peer.name) + " ";
      }
      return Reply{.text = Text(names)};
    });
  }

  void send_outputs() const {
    answer([] { return Reply{}; });
    for_each_chunk(true, [](const std::byte* device, std::span<std::byte> chunk) {
      check(cudaMemcpy(chunk.data(), device, chunk.size(), cudaMemcpyDeviceToHost));
      transmit(chunk);
    });
  }

  [[nodiscard]] Callee callee_named(const std::string& name) const {
    for (const Peer& peer : peer_list()) {
      if (peer.name == name && peer.problem == loaded_->layout().problem.str()) return peer.call;
    }
    return call_task;
  }

  [[nodiscard]] Reply unless_input_changed(const Reply& reply) const {
    if (const auto changed = loaded_->changed_input()) return {.status = Status::input_changed, .buffer = *changed};
    return reply;
  }

  Reply run_once() {
    loaded_->reset();
    loaded_->call(call_task);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    const std::uint64_t digest = loaded_->output_digest();
    return unless_input_changed({.first_digest = digest, .last_digest = digest});
  }

  Reply time_callee(Callee callee, timing::Hold hold) {
    loaded_->free_scratch();
    std::optional<std::uint64_t> first;
    std::uint64_t last = 0;
    const timing::Workload workload{.run = [&] { loaded_->call(callee); },
                                    .reset = [&] { loaded_->reset(); },
                                    .verify =
                                        [&] {
                                          last = loaded_->output_digest();
                                          if (!first) first = last;
                                          return last == *first || loaded_->layout().may_vary;
                                        }};
    const timing::Measurement measured = timer_.measure(workload, hold);
    return unless_input_changed(
        {.summary = measured.summary, .held = measured.held, .first_digest = *first, .last_digest = last});
  }

  Reply time_first_call(timing::Hold hold) {
    std::uint64_t digest = 0;
    const timing::Workload workload{.run = [&] { loaded_->call(call_task); },
                                    .reset = [&] { loaded_->reset(); },
                                    .verify =
                                        [&] {
                                          digest = loaded_->output_digest();
                                          return true;
                                        }};
    const timing::Measurement measured = timer_.measure_once(workload, hold);
    return unless_input_changed({.summary = measured.summary, .first_digest = digest, .last_digest = digest});
  }

  Reply repeat_call(std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      loaded_->reuse_scratch();
      loaded_->call(call_task);
    }
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    return {};
  }

  Reply measure_floor(timing::Hold hold) {
    loaded_->free_scratch();
    const Layout& layout = loaded_->layout();
    timing::Measurement measured = timing::measure_floor(timer_, layout.floor_read, layout.floor_written, hold);
    if (layout.floor_operations > 0) {
      const timing::Measurement arithmetic = timing::measure_arithmetic(timer_, layout.floor_operations, hold);
      if (arithmetic.summary.median_us > measured.summary.median_us) measured = arithmetic;
    }
    return {.summary = measured.summary, .held = measured.held};
  }

  timing::Timer timer_;
  std::span<std::byte> chunk_;
  std::optional<LoadedCase> loaded_;
};

}  // namespace
}  // namespace spanlab::gpu

int main() {
  using namespace spanlab::gpu;
  std::optional<Server> server;
  const Status started = answer([&] {
    server.emplace();
    return Reply{};
  });
  while (started == Status::done) {
    Request request;
    receive(std::as_writable_bytes(std::span{&request, 1}));
    server->serve(request);
  }
  return 1;
}
