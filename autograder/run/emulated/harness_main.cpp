/// @file
/// The main() of a student's process on the emulator: it calls the task once for each request.
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "run/emulated/emulated_program.hpp"
#include "run/emulated/harness.hpp"
#include "support/process/outside_signals.hpp"

/// Returns an exact allocation that lasts for one case, or null. The stand-in runtime defines it.
extern "C" void* spanlab_workspace_alloc(std::size_t count, std::size_t element_bytes);

namespace spanlab::emulated {
namespace {

using Status = HarnessReply::Status;

std::atomic<int> unjoined_threads{0};

struct OutOfWorkspace {
  std::size_t count = 0;
  std::size_t element_bytes = 0;
};

void* allocate(void*, std::size_t count, std::size_t element_bytes) {
  void* memory = spanlab_workspace_alloc(count, element_bytes);
  if (memory == nullptr && count > 0) throw OutOfWorkspace{count, element_bytes};
  return memory;
}

HarnessReply serve(const HarnessRequest& request) {
  Workspace workspace(allocate, nullptr);
  Call call{.op = request.op.data(), .workspace = &workspace};
  for (std::size_t i = 0; i < Call::max_buffers; ++i) call.buffers[i] = reinterpret_cast<void*>(request.buffers[i]);
  for (std::size_t i = 0; i < Call::max_scalars; ++i) call.scalars[i] = request.scalars[i];

  HarnessReply reply;
  host_work = 0;
  try {
    if (!call_task(call)) reply.status = Status::unknown_operator;
  } catch (const NotAttempted&) {
    reply.status = Status::not_attempted;
  } catch (const OutOfWorkspace& wanted) {
    reply.status = Status::out_of_workspace;
    std::snprintf(reply.message.data(), reply.message.size(), "%zu elements of %zu bytes", wanted.count,
                  wanted.element_bytes);
  } catch (const std::exception& error) {
    reply.status = Status::threw;
    std::snprintf(reply.message.data(), reply.message.size(), "%s", error.what());
  }
  if (reply.status == Status::returned && unjoined_threads > 0) reply.status = Status::left_thread;
  cudaDeviceSynchronize();
  reply.host_work = host_work;
  return reply;
}

}  // namespace
}  // namespace spanlab::emulated

// These wrap the C library's functions, so that a thread is noticed however soon it ends.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library has its own style
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                              void* argument) noexcept {
  const auto create = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  const int error = create(thread, attributes, start, argument);
  if (error == 0) ++spanlab::emulated::unjoined_threads;
  return error;
}

extern "C" int pthread_join(pthread_t thread, void** result) {
  const int error = reinterpret_cast<decltype(&pthread_join)>(dlsym(RTLD_NEXT, "pthread_join"))(thread, result);
  if (error == 0) --spanlab::emulated::unjoined_threads;
  return error;
}
// A task that kills itself has crashed. Its death must not look like one that came from outside.
extern "C" int raise(int signal) noexcept {
  if (spanlab::process::is_outside_signal(signal)) std::abort();
  return pthread_kill(pthread_self(), signal);
}

extern "C" int kill(pid_t id, int signal) noexcept {
  return id == getpid() ? raise(signal) : static_cast<int>(syscall(SYS_kill, id, signal));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int main() {
  using namespace spanlab::emulated;
  HarnessRequest request;
  while (recv(harness_descriptor, &request, sizeof request, MSG_WAITALL) == sizeof request) {
    const HarnessReply reply = serve(request);
    std::fflush(nullptr);
    if (send(harness_descriptor, &reply, sizeof reply, MSG_NOSIGNAL) != sizeof reply) return 1;
  }
}
