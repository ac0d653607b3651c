/// @file
/// Variants of one problem side by side: how the clock ranks them, and how each model does.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spanlab::result {

/// One variant's times in one case.
struct Standing {
  std::string variant;
  std::optional<double> clock_us;  ///< Comparison::clock says whose code was timed
  std::optional<double> brent_us;
  std::optional<double> queued_us;
  std::optional<double> machine_us;
};

/// The variants in one case.
struct Contest {
  std::string case_name;
  std::string input;
  std::uint64_t n = 0;
  std::vector<Standing> standings;
};

/// How often one model orders two variants as the clock does.
struct Agreement {
  std::string model;  ///< "brent", "queued" or "machine"
  std::uint64_t pairs = 0;
  std::uint64_t right = 0;
  std::string worst_miss;  ///< in words; empty if there is none
};

/// The fastest variant changes between two sizes of one input, or between two inputs of one size.
struct Crossover {
  std::string by;     ///< "clock", or a model
  std::string along;  ///< "n" or "input"
  std::string from_case;
  std::string to_case;
  std::string from_winner;
  std::string to_winner;
  std::optional<double> n;  ///< along n: where straight lines on a log-log plot would cross
};

struct Comparison {
  std::string id;  ///< "scan/work_or_span"
  std::string title;
  std::vector<std::string> variants;  ///< tasks' names
  std::string clock;                  ///< "measured" (this code), "recorded" (the references), or empty
  std::string clock_gpu;
  std::vector<Contest> contests;
  std::vector<Agreement> models;
  std::vector<Crossover> crossovers;
  std::string verdict;  ///< which model ranks as the clock does, or why that cannot be said
  std::string note;     ///< which variants are missing, and how to get them
};

/// One way to put variants in order: the clock, or a model.
struct Judge {
  std::string_view key;   ///< the name in JSON
  std::string_view name;  ///< the name in reports
  std::optional<double> Standing::* us;
};

/// The clock comes first.
constexpr std::array<Judge, 4> judges{{{"clock", "clock", &Standing::clock_us},
                                       {"brent", "Brent", &Standing::brent_us},
                                       {"queued", "queued", &Standing::queued_us},
                                       {"machine", "machine", &Standing::machine_us}}};

/// Returns the variants to which the judge gives a time, fastest first.
std::vector<const Standing*> ranked(const Contest& contest, const Judge& judge);

/// Returns each input at the largest size that has the most variants. A cap may exclude some from larger sizes.
std::vector<const Contest*> across_inputs(const Comparison& comparison);

}  // namespace spanlab::result
