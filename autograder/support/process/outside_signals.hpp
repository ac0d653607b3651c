/// @file
/// The signals by which a process is ended or stopped from outside. A submission cannot send them to itself, so one of
/// them is never the submission's fault.
#pragma once

#include <algorithm>
#include <array>
#include <csignal>

namespace spanlab::process {

constexpr std::array outside_signals{SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU};

inline bool is_outside_signal(int signal) { return std::ranges::count(outside_signals, signal) > 0; }

}  // namespace spanlab::process
