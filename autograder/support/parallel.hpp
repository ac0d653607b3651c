/// @file
/// Runs the iterations of a loop in parallel.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <semaphore>

namespace spanlab {

/// Returns how many processors this process may use.
std::size_t processor_count();

/// Calls `body` with each index below `count`, starting them in order on up to `jobs` threads. If one throws, no more
/// are started, and the exception is thrown from here.
void in_parallel(std::size_t count, std::size_t jobs, const std::function<void(std::size_t)>& body);

/// Holds one of a semaphore's places for as long as it lives.
class Slot {
 public:
  explicit Slot(std::counting_semaphore<>& places) : places_(places) {
    // libstdc++ 11 to 13 can lose the wake-up of a plain acquire(), which then sleeps for ever.
    while (!places.try_acquire_for(std::chrono::milliseconds(50))) {
    }
  }
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;
  ~Slot() { places_.release(); }

 private:
  std::counting_semaphore<>& places_;
};

}  // namespace spanlab
