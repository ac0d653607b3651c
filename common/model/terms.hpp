/// @file
/// The machine model of one step: each limit of the GPU, and how long the step would take if it were the only one.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "model/profile.hpp"
#include "model/workload.hpp"

namespace spanlab::model {

/// In the order of term_names().
enum class Limit : std::uint8_t { traffic, latency, issue, shared, starting, hottest, path, launches, count };
constexpr auto limit_count = static_cast<std::size_t>(Limit::count);

/// One way in which a limit holds a step up.
struct Bound {
  double us = 0;
  std::string_view advice;
};

struct StepTerms {
  std::array<Bound, limit_count> bounds{};  ///< that of `launches` is left to whoever knows the steps around it
  double shared_out_us = 0;                 ///< how long it occupies the whole GPU, at the least
  double block_life_us = 0;                 ///< on average
  double density = 0;                       ///< from 0 to 1: how far it consists of independent multiply-adds

  Bound& operator[](Limit limit) { return bounds.at(static_cast<std::size_t>(limit)); }
  const Bound& operator[](Limit limit) const { return bounds.at(static_cast<std::size_t>(limit)); }

  [[nodiscard]] Limit binding() const;
  /// The step's time, launch cost aside. It is near the largest term, and more if others are nearly as large.
  [[nodiscard]] double us() const;
};

/// What earlier steps have left in L2, which is empty at first.
class Cache {
 public:
  explicit Cache(const Profile& profile) : usable_(profile.l2_usable_bytes), size_(profile.l2_bytes) {}

  /// The share of a working set that stays: all up to the usable size, and none from the full size on.
  [[nodiscard]] double kept_of(double bytes) const;
  /// The share of a step's reads that it finds there, if it touches `touched` bytes in all.
  [[nodiscard]] double found_of(double read, double touched) const;
  void remember(double touched);

 private:
  double usable_;
  double size_;
  double last_ = 0;
  double most_ = 0;
};

/// Blocks of a launch that fit on one multiprocessor, by threads, registers and shared memory. At least 1.
double resident_blocks(const Step& launch, const Profile& profile);

/// Moves the cache on past the step.
StepTerms terms_of(const Step& step, const Profile& profile, Cache& cache);

}  // namespace spanlab::model
