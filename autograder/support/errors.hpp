/// @file
/// The two errors that end a command. Any other exception is a defect of the kit.
#pragma once

#include <optional>
#include <stdexcept>
#include <string_view>

namespace spanlab {

/// A mistake in what the user gave: an argument, a folder or a manifest.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The machine failed: a disk is full, a process was killed, a compiler is wrong. This says nothing about the code that
/// was being graded, so it never becomes a result.
struct MachineFault : std::runtime_error {
  /// `what` and `remedy` are sentences without their full stop. `log` is what a tool printed.
  MachineFault(std::string_view what, std::string_view remedy, std::string_view log = {});
};

/// Returns the error as a fault of the machine if it is one. Failed system calls and allocations are.
std::optional<MachineFault> machine_fault_in(const std::exception& error);

/// Calls `action`, and calls it once more if the machine fails. A second failure throws MachineFault.
template <class Action>
auto retried(const Action& action) {
  for (bool is_last = false;; is_last = true) {
    try {
      return action();
    } catch (const std::exception& error) {
      const std::optional<MachineFault> fault = machine_fault_in(error);
      if (!fault) throw;
      if (is_last) throw MachineFault(*fault);
    }
  }
}

}  // namespace spanlab
