#include "runtime/stand_in/crash.hpp"

#include <cxxabi.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <typeinfo>

#include "runtime/descriptors.hpp"

// The linker marks the end of the program's code. It starts at a low, fixed address; shared libraries lie far above.
extern "C" char etext;

namespace spanlab::runtime {
namespace {

constinit CrashRecord record;
constinit ProtectionHandler protection_handler;
constinit thread_local bool is_stepping = false;

struct Trace {
  std::span<std::uint64_t> frames;
  std::size_t count = 0;
};

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* state) {
  Trace& trace = *static_cast<Trace*>(state);
  int was_interrupted = 0;
  const std::uintptr_t next = _Unwind_GetIPInfo(context, &was_interrupted);
  // A return address may belong to the line after the call.
  const std::uintptr_t address = was_interrupted != 0 ? next : next - 1;
  if (address < reinterpret_cast<std::uintptr_t>(&etext)) trace.frames[trace.count++] = address;
  return trace.count < trace.frames.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
}

std::uint64_t stack_pointer_of([[maybe_unused]] const ucontext_t& context) {
#ifdef __x86_64__
  return static_cast<std::uint64_t>(context.uc_mcontext.gregs[REG_RSP]);
#elif defined(__aarch64__)
  return context.uc_mcontext.sp;
#else
  return 0;
#endif
}

/// Where the processor does not say, it is taken for a read.
bool is_write([[maybe_unused]] const ucontext_t& context) {
#ifdef __x86_64__
  constexpr greg_t write_bit = 2;
  return (context.uc_mcontext.gregs[REG_ERR] & write_bit) != 0;
#else
  return false;
#endif
}

void set_stepping([[maybe_unused]] ucontext_t& context, bool steps) {
  is_stepping = steps;
#ifdef __x86_64__
  constexpr greg_t trap_flag = 0x100;
  greg_t& flags = context.uc_mcontext.gregs[REG_EFL];
  flags = steps ? flags | trap_flag : flags & ~trap_flag;
#endif
}

/// False if the signal is a crash.
bool handle_protection(int signal, const siginfo_t& info, ucontext_t& context) {
  if (signal == SIGTRAP && is_stepping) {
    set_stepping(context, false);
    protection_handler.on_step();
    return true;
  }
  if (signal != SIGSEGV || info.si_code != SEGV_ACCERR) return false;
  const AfterFault next =
      protection_handler.on_fault(reinterpret_cast<std::uintptr_t>(info.si_addr), is_write(context));
  if (next == AfterFault::step) set_stepping(context, true);
  return next != AfterFault::crash;
}

void save_record() { [[maybe_unused]] const ssize_t written = pwrite(shared_descriptor, &record, sizeof record, 0); }

void on_signal(int signal, siginfo_t* info, void* context) {
  auto& interrupted = *static_cast<ucontext_t*>(context);
  if (handle_protection(signal, *info, interrupted)) return;

  std::signal(signal, SIG_DFL);
  record.signal = signal;
  record.address = reinterpret_cast<std::uintptr_t>(info->si_addr);
  record.stack_pointer = stack_pointer_of(interrupted);
  // Saved twice, because walking a broken stack may itself be fatal.
  save_record();
  record.frame_count = static_cast<std::uint32_t>(trace_calls(record.frames));
  save_record();
  // What a program printed just before it died is what its author most wants to see.
  if (ftrylockfile(stdout) == 0) std::fflush(stdout);
  raise(signal);
}

[[noreturn]] void on_terminate() {
  if (const std::type_info* type = abi::__cxa_current_exception_type()) {
    const char* readable = abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr);
    const char* name = readable != nullptr ? readable : type->name();
    try {
      throw;
    } catch (const std::exception& error) {
      std::snprintf(record.exception.data(), record.exception.size(), "%s: %s", name, error.what());
    } catch (...) {
      std::snprintf(record.exception.data(), record.exception.size(), "%s", name);
    }
  }
  std::abort();
}

}  // namespace

std::size_t trace_calls(std::span<std::uint64_t> frames) {
  Trace trace{frames};
  _Unwind_Backtrace(add_frame, &trace);
  return trace.count;
}

void record_crashes(ProtectionHandler handler) {
  protection_handler = handler;
  // The handler has a stack of its own, to report the overflow of the program's.
  static std::array<std::byte, std::size_t{1} << 17> spare_stack;
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  sigaltstack(&stack, nullptr);

  struct sigaction action = {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGXCPU})
    sigaction(signal, &action, nullptr);
  std::set_terminate(on_terminate);
}

}  // namespace spanlab::runtime
