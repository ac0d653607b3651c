#include "debug/protocol/server.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "debug/protocol/session.hpp"

namespace spanlab::debug {
namespace {

/// A recording can take minutes, and should not outlive the editor. The processes that make it end with this one.
void exit_when_nobody_reads(int output) {
  std::thread([output] {
    pollfd waiting{output, 0, 0};
    if (poll(&waiting, 1, -1) > 0 && (waiting.revents & POLLNVAL) == 0) std::_Exit(EXIT_SUCCESS);
  }).detach();
}

}  // namespace

void serve() {
  if (isatty(STDIN_FILENO) != 0)
    throw InputError("an editor starts `debug --dap`, and talks to it. docs/debugger.md says how");
  // Nothing but the protocol may use its two streams, so they move, and a stray print goes to standard error.
  const process::Descriptor input{fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)};
  const process::Descriptor output{fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)};
  dup2(STDERR_FILENO, STDOUT_FILENO);
  exit_when_nobody_reads(output.number());
  Connection connection(input.number(), output.number());
  Session session(connection);
  while (const std::optional<Json> request = connection.next_request()) {
    if (!session.answer(*request)) return;
  }
}

}  // namespace spanlab::debug
