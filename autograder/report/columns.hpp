/// @file
/// The four columns: promised, counted, predicted and measured. The terminal and the page lay out the same cells.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "result/result.hpp"

namespace spanlab::report {

using TimingRows = std::span<const result::Timing* const>;

/// A recorded time is the reference's, and stands in the fourth column only where nothing was measured.
enum class Group : std::uint8_t { promised, counted, predicted, measured, recorded };

std::string_view name_of(Group group);

struct Column {
  Group group = Group::counted;
  std::string heading;
  std::function<std::string(const result::Timing&)> cell;
  int rank = 0;  ///< if room is short, the highest ranks are left out first; rank 0 always stays
  bool is_number = true;
};

/// Explains a group of columns to the reader.
struct Remark {
  std::string label;
  std::string text;
};

bool has_time_or_reason(const result::Timing& row);

/// Returns the row with the longest time, a measured one before a predicted one, or null if no row has a time.
const result::Timing* slowest_row(const result::TaskResult& task);
/// Returns words such as "predicted ~9,567 us (range 6,700-13,000) on uniform/add at n = 2^28, bound by memory
/// traffic".
std::string time_sentence(const result::Timing& row);

/// Returns the columns in the order of their groups. They refer to `task`, which must outlive them.
std::vector<Column> columns_for(const result::TaskResult& task, TimingRows rows);

/// Returns remarks on the `shown` columns: where the times come from, which counts are extrapolated, and what binds.
std::vector<Remark> remarks_on(const result::Result& result, const result::TaskResult& task, TimingRows rows,
                               std::span<const Column> shown);

/// Returns a name for the GPU of the predictions, such as "the NVIDIA H100 80GB HBM3".
std::string predicted_gpu(const result::Result& result);

/// Returns the time, floor and peers that were measured or, if not `measured`, recorded. Its `gpu` may be empty.
std::optional<result::RecordedTime> clock_of(const result::Timing& row, bool measured);
bool has_measured(TimingRows rows);
std::vector<std::string> peer_names(TimingRows rows, bool measured);
std::optional<double> peer_time(const std::optional<result::RecordedTime>& clock, const std::string& name);

/// Holds the three parts of a bound such as "work <= 4 * n". A bound with no relation is all in `counted`.
struct BoundParts {
  std::string counted;
  std::string relation;
  std::string promised;
};
BoundParts parts_of(std::string_view bound);

}  // namespace spanlab::report
