#include "runtime/stand_in/connection.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>

#include "runtime/channel.hpp"
#include "runtime/descriptors.hpp"
#include "runtime/stand_in/touches.hpp"

namespace spanlab::runtime {
namespace {

/// The kit's own status for "could not decide".
constexpr int stopped_status = 3;

struct Connection {
  std::mutex mutex;
  Channel channel{calls_descriptor};
};

/// Never destroyed, since static constructors and destructors call CUDA too.
Connection& connection() {
  static auto* const shared = new Connection;
  return *shared;
}

[[noreturn]] void stop() {
  std::fflush(nullptr);
  _exit(stopped_status);
}

void protect(const Protection& change) {
  int allowed = PROT_READ | PROT_WRITE;
  if (change.level == Protection::Level::read_only) allowed = PROT_READ;
  if (change.level == Protection::Level::closed) allowed = PROT_NONE;
  // If this fails, the pages have been freed, or a race may go unseen.
  mprotect(reinterpret_cast<void*>(change.address), change.bytes, allowed);
}

[[gnu::constructor(101)]] void start() { record_crashes({report_touch, report_end_of_touch}); }

}  // namespace

void abandon(const char* reason) {
  std::fprintf(stderr, "spanlab: %s\n", reason);
  stop();
}

Exchange::Exchange(const Call& call) {
  Backtrace frames(most_frames);
  frames.resize(trace_calls(frames));

  lock_ = std::unique_lock(connection().mutex);
  Channel& channel = connection().channel;
  channel.compose(frames, call);
  const std::optional<Bytes> reply = channel.send() ? channel.receive() : std::nullopt;
  if (!reply) abandon("this program cannot reach the emulator. Start it with `spanlab run`");

  answer_ = Reader(*reply);
  const auto status = answer_.next<Status>();
  if (!status.printed.empty()) std::fwrite(status.printed.data(), 1, status.printed.size(), stdout);
  if (status.stop) stop();
  for (const Protection& change : status.protections) protect(change);
  error_ = static_cast<cudaError_t>(status.error);
}

Handle handle_of(cudaStream_t stream) {
  if (stream != cudaStreamPerThread) return number_of(stream);
  thread_local Handle own = 0;
  if (own == 0) ask(call::CreateStream{cudaStreamDefault}, own);
  return own;
}

}  // namespace spanlab::runtime

void spanlab_refuse(const char* name) {
  spanlab::runtime::ask(spanlab::runtime::call::Refuse{name});
  spanlab::runtime::stop();
}
