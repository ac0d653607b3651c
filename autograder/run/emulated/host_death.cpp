#include "run/emulated/host_death.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstring>

namespace spanlab::emulated {
namespace {

using observers::Finding;
using observers::Kind;
using process::Exit;

Finding error(Kind kind, std::string message, std::string advice) {
  return {.kind = kind, .message = std::move(message), .advice = std::move(advice)};
}

Finding explain_bad_access(const runtime::CrashRecord& record, const runtime::order::DescribeAddress::Answer& address) {
  constexpr std::uint64_t near = std::uint64_t{1} << 16;
  if (address.was_shared) {
    return error(Kind::crash, "the host code used managed or pinned memory after freeing it",
                 "Free it after its last use.");
  }
  if (runtime::is_device_address(record.address)) {
    return error(Kind::crash,
                 fmt::format("a device pointer{} was dereferenced on the host",
                             address.name.empty() ? "" : fmt::format(" (into `{}`)", address.name)),
                 "Host code cannot read or write device memory. Do it in a kernel, or copy with cudaMemcpy.");
  }
  if (record.address - record.stack_pointer + near < 2 * near) {
    return error(Kind::crash, "the host code overflowed its stack",
                 "Look for a recursion that never ends, or a large local array.");
  }
  return error(Kind::crash,
               record.address < near ? "the host code dereferenced a null or invalid pointer"
                                     : "the host code accessed memory that is not its own (segmentation fault)",
               "Check the pointers and indices on this line.");
}

Finding explain_signal(const Exit& exit, const runtime::CrashRecord& record,
                       const runtime::order::DescribeAddress::Answer& address) {
  if ((exit.code == SIGSEGV || exit.code == SIGBUS) && record.signal == exit.code) {
    return explain_bad_access(record, address);
  }
  const std::string exception(record.exception.data(), strnlen(record.exception.data(), record.exception.size()));
  if (!exception.empty())
    return error(Kind::crash, "the host code threw an exception that nothing caught: " + exception, "");
  if (exit.code == SIGABRT) {
    return error(Kind::crash, "the host code aborted",
                 "An assert failed, abort() was called, or the heap is corrupt. The program's output may say which.");
  }
  return error(Kind::crash, "the host code " + process::describe(exit), "");
}

}  // namespace

std::optional<Finding> explain_death(const Exit& exit, const process::Limits& limits,
                                     const runtime::CrashRecord& record,
                                     const runtime::order::DescribeAddress::Answer& address) {
  using process::limits::mebibyte;
  switch (exit.cause) {
    case Exit::Cause::exited: return std::nullopt;
    case Exit::Cause::signalled: return explain_signal(exit, record, address);
    case Exit::Cause::cpu_time:
      return error(
          Kind::hang,
          fmt::format("the host code was still running after {:g} s of processor time", limits.cpu_time.count()),
          "Look for a loop that never ends. Time spent in kernels does not count here.");
    case Exit::Cause::wall_time:
      return error(Kind::hang, "the host code was waiting for something that never happened",
                   "Look for a sleep, a lock or a read that nothing will end.");
    case Exit::Cause::memory:
      return error(Kind::crash,
                   fmt::format("the host code used more than {} MiB of memory", limits.memory_bytes / mebibyte),
                   "Check the size of each allocation on the host, and how often it is made.");
    case Exit::Cause::output:
      return error(Kind::crash, fmt::format("the program printed more than {} KiB", limits.output_bytes / 1024),
                   "Remove the printf, or print from one thread and for small inputs only.");
    case Exit::Cause::stopped:
    case Exit::Cause::threads:
    case Exit::Cause::files:
      return error(Kind::crash, "the host code " + process::describe(exit), "A task needs no threads and no files.");
  }
  return std::nullopt;
}

}  // namespace spanlab::emulated
