/// @file
/// Estimates the sizes of an input whose cost grows like n^2 or faster. The sizes that can run whole have only a few
/// tiles, so a few blocks of each launch run at the real size instead.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "run/predicted/series.hpp"

namespace spanlab::predicted {

struct BlockBudget {
  std::uint64_t call = 0;   ///< see runtime::Sampling
  std::uint64_t block = 0;  ///< the most warp instructions of one block
};

/// The prober and the grading must outlive it.
class BlockSeries {
 public:
  /// Growth is named as it is near the size of `largest`.
  BlockSeries(Prober& prober, const grading::Grading& grading, grading::Spec largest, BlockBudget budget)
      : prober_(prober), grading_(grading), largest_(std::move(largest)), budget_(budget) {}

  /// Returns the estimate for any size or shape of the input, or throws NoPrediction.
  Estimate at(const grading::Spec& spec);

 private:
  /// What running one small size whole has shown.
  struct Trial {
    grading::Spec spec;
    bool has_outlines = false;  ///< the grading can outline an input without making it
    std::optional<Miss> miss;   ///< of the blocks, against the whole run
  };

  [[nodiscard]] grading::Spec square(std::uint64_t side) const;
  const Trial& trial();
  /// Returns the estimate without its growth.
  const Estimate& estimate_at(const grading::Spec& spec);
  Estimate from_blocks(const grading::Spec& spec, const grading::Outline& outline);
  const std::map<std::string, std::string>& growth();

  Prober& prober_;
  const grading::Grading& grading_;
  grading::Spec largest_;
  BlockBudget budget_;
  std::optional<Trial> trial_;
  std::map<std::string, Estimate> known_;  ///< by the name of the case
  std::optional<std::map<std::string, std::string>> growth_;
};

}  // namespace spanlab::predicted
