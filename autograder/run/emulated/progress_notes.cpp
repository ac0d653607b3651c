#include "run/emulated/progress_notes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "support/encoding.hpp"

namespace spanlab::emulated {

ProgressNotes::ProgressNotes() : printer_([this](const std::stop_token& stop) { print_until_stopped(stop); }) {}

void ProgressNotes::set(std::string state) {
  const std::scoped_lock lock(guard_);
  state_ = std::move(state);
  changed_.notify_one();
}

void ProgressNotes::print_until_stopped(const std::stop_token& stop) {
  using std::chrono::seconds;
  constexpr seconds longest_interval{30};
  const auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(guard_);
  for (seconds interval{3};; interval = std::min(interval + seconds{1}, longest_interval)) {
    changed_.wait_for(lock, stop, interval, [] { return false; });
    changed_.wait(lock, stop, [&] { return !state_.empty(); });
    if (stop.stop_requested()) return;
    const auto elapsed = std::chrono::duration_cast<seconds>(std::chrono::steady_clock::now() - start);
    std::fputs(fmt::format("spanlab: after {} s, {}\n", elapsed.count(), printable(state_)).c_str(), stderr);
  }
}

}  // namespace spanlab::emulated
