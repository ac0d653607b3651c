/// @file
/// Chooses the sizes at which one input runs, and decides whether their counts may be extrapolated to other sizes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "run/predicted/extension.hpp"
#include "run/predicted/prober.hpp"

namespace spanlab::predicted {

/// Limits the cost of the largest sampled run. The unit is one warp instruction, or work that takes as long.
struct Budget {
  double usual = 0;  ///< normally
  double most = 0;   ///< when the smaller runs leave a doubt
};

/// Describes what a call does at one size.
struct Estimate {
  runtime::Trace trace;
  grading::Outline outline;
  std::uint64_t counted_up_to = 0;
  std::map<std::string, std::string> growth;  ///< empty unless it is extrapolated
  bool is_guess = false;                      ///< the sizes that ran did not fill a grid, or narrowly failed their test
  bool from_blocks = false;                   ///< BlockSeries extrapolated it
};

/// The prober and the grading must outlive it.
class Series {
 public:
  Series(Prober& prober, const grading::Grading& grading, grading::Spec spec, Budget budget)
      : prober_(prober), grading_(grading), spec_(std::move(spec)), budget_(budget) {}

  /// Returns the estimate for n, or throws NoPrediction. Ask for the largest size first, so that all share its runs.
  Estimate at(std::uint64_t n);

 private:
  [[nodiscard]] grading::Spec sized(std::uint64_t n) const;
  [[nodiscard]] std::uint64_t next_size() const;
  /// Estimates the cost of a size that has not run, from the two largest that have.
  [[nodiscard]] double cost_at(std::uint64_t n) const;
  void run_next_size();
  void run_sizes_up_to(std::uint64_t n);
  /// Returns false if a variable of the real input has not yet begun to grow, like m while n fits in one segment.
  [[nodiscard]] bool shows_the_growth_of(const grading::Numbers& variables) const;
  Estimate counted(std::uint64_t n);
  /// Gives a ragged size the growth that a larger power of two had. Padding it would look like faster growth.
  void name_growth_alike(std::uint64_t n, std::map<std::string, std::string>& growth);
  /// Returns why the smaller runs fail to predict the largest, if they do. Host code sees only the inputs in `outline`.
  std::optional<Miss> check_largest_run(const grading::Outline& outline);

  Prober& prober_;
  const grading::Grading& grading_;
  grading::Spec spec_;
  Budget budget_;
  std::vector<SampledRun> runs_;
  std::map<std::string, std::string> growth_;  ///< by measure, at the largest power of two that was extrapolated
  std::string failure_;                        ///< why the next size could not run
  /// Caches the results of check_largest_run(), by the largest size and the inputs that are known.
  std::map<std::pair<std::uint64_t, std::vector<bool>>, std::optional<Miss>> tests_;
};

}  // namespace spanlab::predicted
