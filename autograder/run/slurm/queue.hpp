/// @file
/// Runs Slurm's commands and parses what they print. Each function throws Refused if its command fails.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "run/slurm/slurm.hpp"

namespace spanlab::slurm {

/// One task of an array, as squeue lists it.
struct Entry {
  std::string id;  ///< "12_3"
  std::size_t task = 0;
  std::string state;
  std::string reason;
  std::string version;  ///< of the command that it was submitted with

  /// A state that is not known counts as not ended.
  [[nodiscard]] bool has_ended() const;
};

/// Slurm's own records are all that a submitter needs to find its tasks again: a name, and in each array's comment the
/// command's version and the number of its first task.
struct Queue {
  std::string name;
  std::string version;
  Resources resources;

  /// Submits the tasks `first + index` for the rising `indices`. The script gets `first` as its argument.
  void submit(const std::filesystem::path& script, std::size_t first, std::span<const std::size_t> indices) const;
  /// Returns the tasks, oldest first, including those that ended recently.
  [[nodiscard]] std::vector<Entry> list() const;
  void cancel() const;
  /// Returns how the task ended, such as "ran out of time" or "exited with status 3".
  [[nodiscard]] std::string explain(const Entry& ended) const;
};

/// Returns MaxArraySize, which is one more than the highest index allowed.
std::size_t largest_array(const Resources& resources);

/// Recognises a refusal that a smaller array may avoid. sbatch has one status for all refusals, so only its words tell.
bool says_too_many(std::string_view refusal);

/// Returns the clusters that these options of sbatch name, in any of its spellings, or "" if they name none.
std::string clusters_named(std::span<const std::string> options);

/// Writes rising indices as "0-3,7".
std::string array_ranges(std::span<const std::size_t> indices);

/// Reads lines of "array|index|state|reason|comment".
std::vector<Entry> parse_queue(std::string_view text);

}  // namespace spanlab::slurm
