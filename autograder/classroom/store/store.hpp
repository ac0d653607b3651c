/// @file
/// Manages the folder in which `grade` works and keeps its records between runs. docs/formats.md has the layout.
#pragma once

#include "grading/work.hpp"
#include "support/process/descriptor.hpp"

namespace spanlab::store {

/// It is only a path, so any thread may have its own.
class Store {
 public:
  /// `out` is the folder that `--out` names.
  explicit Store(const std::filesystem::path& out);

  [[nodiscard]] const std::filesystem::path& out() const { return out_; }
  /// Holds the pipeline's records.
  [[nodiscard]] std::filesystem::path folder() const { return out_ / "spanlab-store"; }
  /// Holds the files of every attempt, in folders that are named by a hash of them.
  [[nodiscard]] std::filesystem::path attempts() const { return folder() / "attempts"; }
  /// Holds a copy of the attempt that counts, in a folder for each student, as `--from` takes it.
  [[nodiscard]] std::filesystem::path sources() const { return out_ / "sources"; }
  /// claim() empties it.
  [[nodiscard]] std::filesystem::path scratch() const { return folder() / "scratch"; }

  /// Makes the store, and keeps other runs out while the result lives. Throws InputError if one is under way, or if
  /// there is no store yet and the folder already holds something by one of the `names` that grading writes.
  [[nodiscard]] process::Descriptor claim(const std::vector<std::string>& names) const;

  /// Replaces a file under out() in one step, and makes the folders that lead to it.
  void write(const std::filesystem::path& file, std::string_view text) const;

  /// Returns the seed, the kit and the compiler of the last run, if there was one. Throws InputError if it is damaged.
  [[nodiscard]] std::optional<pipeline::Settings> last_run() const;
  void save(const pipeline::Settings& run) const;

 private:
  std::filesystem::path out_;
};

}  // namespace spanlab::store
