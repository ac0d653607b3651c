#include "run/gpu/harness_process.hpp"

#include <sys/socket.h>

#include <cmath>
#include <iterator>
#include <sstream>

#include <spanlab/grading/compare.hpp>

#include "run/gpu/harness/layout.hpp"

namespace spanlab::gpu {
namespace {

/// Sets no CPU limit: a process that waits for the GPU spins, so only the wall clock can detect a hang.
process::Command command_for(const std::filesystem::path& program, int socket, process::Seconds patience,
                             const process::Sandbox& sandbox) {
  process::Limits limits = process::limits::submission;
  limits.cpu_time = {};
  limits.wall_time = patience;
  limits.memory_bytes *= 2;  // the CUDA driver needs memory too
  return {.program = program,
          .streams = process::Streams::merged,
          .descriptors = {{socket, harness_descriptor}},
          .limits = limits,
          .confinement = {sandbox, process::Role::gpu_program}};
}

[[noreturn]] void report_end(const process::Exit& exit) {
  process::require_undisturbed(exit, "a process on the GPU");
  process::require_promised_limits();
  throw HarnessEnded(exit);
}

}  // namespace

HarnessProcess::HarnessProcess(const std::filesystem::path& program, process::Seconds patience,
                               const process::Sandbox& sandbox)
    : sockets_(process::socket_pair()), child_(command_for(program, sockets_.theirs.number(), patience, sandbox)) {
  sockets_.theirs.close();
  const timeval timeout{.tv_sec = static_cast<time_t>(std::ceil(patience.count()))};
  setsockopt(sockets_.ours.number(), SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
}

void HarnessProcess::send(std::span<const std::byte> bytes) {
  child_.resume();
  child_.restart_clocks();
  if (!process::send_all(sockets_.ours, bytes)) report_end(child_.wait());
}

void HarnessProcess::receive(std::span<std::byte> bytes) {
  child_.restart_clocks();
  if (!child_.receive(sockets_.ours, bytes)) report_end(child_.wait());
}

Reply HarnessProcess::receive_reply() {
  Reply reply;
  receive(std::as_writable_bytes(std::span{&reply, 1}));
  return reply;
}

Reply HarnessProcess::await_start() { return receive_reply(); }

Reply HarnessProcess::ask(const Request& request) {
  send(std::as_bytes(std::span{&request, 1}));
  return receive_reply();
}

Reply HarnessProcess::load(const grading::Spec& spec, const grading::Instance& instance) {
  if (loaded_) return *loaded_;
  const Reply allocated = ask({.verb = Request::Verb::load, .layout = layout_of(spec, instance)});
  if (allocated.status != Reply::Status::done) return allocated;
  return loaded_.emplace(send_inputs(instance));
}

Reply HarnessProcess::refill(const grading::Instance& instance) {
  const Reply ready = ask({.verb = Request::Verb::refill});
  return ready.status == Reply::Status::done ? send_inputs(instance) : ready;
}

Reply HarnessProcess::send_inputs(const grading::Instance& instance) {
  for (const grading::Buffer& buffer : instance.buffers) {
    if (buffer.role == grading::Role::input) send(buffer.bytes);
  }
  return receive_reply();
}

std::vector<std::string> HarnessProcess::peers() const {
  std::istringstream names(loaded_ ? loaded_->text.str() : "");
  return {std::istream_iterator<std::string>(names), {}};
}

std::vector<grading::Bytes> HarnessProcess::fetch(const grading::Instance& instance) {
  ask({.verb = Request::Verb::fetch});
  std::vector<grading::Bytes> outputs;
  for (const grading::Buffer& buffer : instance.buffers) {
    receive(outputs.emplace_back(buffer.role == grading::Role::output ? buffer.bytes.size() : 0));
  }
  return outputs;
}

bool HarnessProcess::is_right(const Reply& reply, const Input& input) {
  if (!is_exact(input.spec, input.instance)) return !find_mismatch(input.spec, input.instance, fetch(input.instance));
  return reply.first_digest == input.output_digest && reply.last_digest == input.output_digest;
}

Reply HarnessProcess::unload() {
  loaded_.reset();
  return ask({.verb = Request::Verb::unload});
}

}  // namespace spanlab::gpu
