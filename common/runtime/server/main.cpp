// spanlab-emulator. judge::EmulatedProgram starts it, with the descriptors in runtime/descriptors.hpp.
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cstdlib>

#include "runtime/descriptors.hpp"
#include "runtime/server/server.hpp"

namespace spanlab::runtime {
namespace {

/// Moves the exchange with the student's process on without ever waiting for it. False once that is over.
bool attend_to_program(Server& server, Channel& program) {
  if (program.is_sending()) return program.send(Channel::Wait::no);
  try {
    if (!program.receive_some()) return false;
    const std::optional<Bytes> message = program.take();
    if (!message) return true;
    // After its last reply, which may take several turns to send, the next read finds the end.
    if (!server.answer_call(*message, program)) shutdown(program.socket(), SHUT_RD);
    return program.send(Channel::Wait::no);
  } catch (const WireError&) {
    server.report_garbled_call();
    return false;
  }
}

/// Serves until the grader hangs up.
[[noreturn]] void serve(Channel& grader, const Setup& setup) {
  constexpr std::size_t room_beside_data = std::size_t{1} << 20;
  Server server(setup);
  Channel program(calls_descriptor, setup.device_bytes + room_beside_data);
  grader.compose(Nothing{});
  grader.send();

  std::array<pollfd, 2> watched{{{control_descriptor, POLLIN, 0}, {calls_descriptor, POLLIN, 0}}};
  auto& [from_grader, from_program] = watched;
  while (true) {
    from_program.events = program.is_sending() ? POLLOUT : POLLIN;
    if (poll(watched.data(), watched.size(), -1) <= 0) continue;
    if (from_program.revents != 0 && !attend_to_program(server, program)) {
      shutdown(calls_descriptor, SHUT_RDWR);
      from_program.fd = -1;
    }
    if (from_grader.revents != 0) {
      const std::optional<Bytes> order = grader.receive();
      // The system frees gigabytes of memory far quicker than destructors do.
      if (!order) std::_Exit(EXIT_SUCCESS);
      server.answer_order(*order, grader);
      grader.send();
    }
  }
}

}  // namespace
}  // namespace spanlab::runtime

int main() {
  using namespace spanlab::runtime;
  try {
    Channel grader(control_descriptor);
    if (const std::optional<Bytes> message = grader.receive()) serve(grader, Reader(*message).next<Setup>());
    fmt::print(stderr, "This program is a part of spanlab, which starts it. Try `spanlab run FILE`.\n");
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
  return EXIT_FAILURE;
}
