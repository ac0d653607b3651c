/// @file
/// Makes large inputs before they are needed, within the cores and the memory that are available.
#pragma once

#include <cstdint>
#include <deque>
#include <future>
#include <map>
#include <string>
#include <vector>

#include <spanlab/grading.hpp>

namespace spanlab::gpu {

struct Input {
  grading::Spec spec;
  grading::Instance instance;
  std::uint64_t output_digest = 0;  ///< what a harness reports for the right answer, if that is exact
  std::uint64_t bytes = 0;          ///< of all buffers
};

Input make_input(const grading::Grading& grading, const grading::Spec& spec);

/// Estimates how many bytes an input has, without making it, and remembers the answer.
class Footprints {
 public:
  explicit Footprints(const grading::Grading& grading) : grading_(grading) {}

  std::uint64_t bytes_of(const grading::Spec& spec);

 private:
  const grading::Grading& grading_;
  std::map<std::string, std::uint64_t> known_;
};

/// Returns how much memory the kernel and this process's control group would still grant.
std::uint64_t available_host_bytes();

class InputQueue {
 public:
  struct Wanted {
    grading::Spec spec;
    std::uint64_t bytes = 0;  ///< an estimate
  };

  /// The inputs that are ready or being made hold at most `budget_bytes`, unless there is only one.
  InputQueue(const grading::Grading& grading, std::vector<Wanted> wanted, std::uint64_t budget_bytes);

  /// Returns the next input. The budget assumes that the caller has destroyed the previous one.
  Input next();

 private:
  struct Pending {
    std::future<Input> input;
    std::uint64_t bytes = 0;
  };

  void start_more();

  const grading::Grading& grading_;
  std::vector<Wanted> wanted_;
  std::uint64_t budget_bytes_;
  std::size_t started_ = 0;
  std::deque<Pending> pending_;
};

}  // namespace spanlab::gpu
