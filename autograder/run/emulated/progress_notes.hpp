/// @file
/// Tells the user what a long run is doing.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace spanlab::emulated {

/// Prints the current state on standard error after three seconds, and then at longer and longer intervals. It prints
/// whole lines, because the user's program writes to the same terminal.
class ProgressNotes {
 public:
  ProgressNotes();

  /// While the state is empty, nothing is printed: the program may be waiting for input.
  void set(std::string state);

 private:
  void print_until_stopped(const std::stop_token& stop);

  std::mutex guard_;
  std::condition_variable_any changed_;
  std::string state_;
  std::jthread printer_;
};

}  // namespace spanlab::emulated
