/// @file
/// The network of joins that one call really ran, rebuilt from its applications of the range operator, and its
/// pictures.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <spanlab/grading.hpp>

namespace spanlab::grading {

constexpr unsigned warp_threads = 32;

/// One thread's application of op.
struct Join {
  enum class Fate : std::uint8_t {
    sound,
    unused,       ///< no result depends on it, so it may join anything
    first_wrong,  ///< the earliest that spoils a result
    wrong,
  };

  unsigned thread = 0;
  unsigned step = 0;              ///< from 1: after its warp's last step, and after the steps that made its operands
  std::vector<unsigned> sources;  ///< the other threads that made its operands
  Fate fate = Fate::sound;
};

struct Network {
  std::vector<Join> joins;
  unsigned steps = 0;
  std::vector<bool> heads;           ///< for each thread; empty unless the scan is segmented
  std::vector<bool> wrong_results;   ///< for each thread
  std::vector<std::string> caption;  ///< its costs, and what went wrong

  [[nodiscard]] unsigned threads() const { return static_cast<unsigned>(wrong_results.size()); }
  /// What its columns are called.
  [[nodiscard]] std::string unit() const { return threads() > warp_threads ? "thread" : "lane"; }
};

/// One call by one block under ops::Interval, in which thread i starts with element i.
struct TracedCall {
  std::span<const Application> applications;
  std::span<const std::uint64_t> expected;
  std::span<const std::uint64_t> actual;
  std::vector<bool> heads;
};

Network trace_network(const TracedCall& call);

/// Threads are columns and time runs down. Wires of one step that would overlap get rows of their own.
std::string draw_as_text(const Network& network);
std::string draw_as_svg(const Network& network);

}  // namespace spanlab::grading
