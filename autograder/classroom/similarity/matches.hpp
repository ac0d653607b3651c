/// @file
/// Finds the files of one task that are more alike than honest work is. docs/similarity.md has the method.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spanlab::similarity {

/// benchmarks/similarity.cpp shows what other values do.
struct Thresholds {
  std::size_t run_length = 8;  ///< in tokens
  double least_bits = 10;      ///< the weight of what two files must share
  double least_share = 0.8;    ///< of the weight of the lighter file
};

enum class Origin : std::uint8_t { student, reference, earlier_term };

struct Source {
  std::string text;
  Origin origin = Origin::student;
};

/// Holds files that are the same but for names and layout, or two such sets that are alike. The numbers are indices.
struct Match {
  std::vector<std::size_t> sources;  ///< in rising order. At least one is a student's
  std::size_t left = 0;              ///< two of them to show side by side
  std::size_t right = 0;
  double share = 1;  ///< how much of the lighter one's weight the other has
};

/// Returns the closest first. Its time grows in proportion to the number of sources.
std::vector<Match> find_matches(std::span<const Source> sources, std::string_view skeleton,
                                const Thresholds& thresholds = {});

/// Returns the lines of `text` that hold code which `other` has too, and the skeleton has not.
std::set<std::uint32_t> shared_lines(std::string_view text, std::string_view other, std::string_view skeleton);

}  // namespace spanlab::similarity
