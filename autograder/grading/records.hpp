/// @file
/// What the pipeline's stages have observed, by key: in memory, or in a folder that several processes share.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>

#include "result/result.hpp"

namespace spanlab::pipeline {

/// Why a stage has no result. It is no result itself: the next run forgets it, and tries the stage again.
struct JobFailure {
  enum class Reason : std::uint8_t {
    kit,      ///< the grader crashed
    machine,  ///< the machine failed, twice
    no_gpu,   ///< the job found no GPU, and none was demanded
  };
  Reason reason = Reason::kit;
  std::string message;

  /// Returns the error as a failure of the machine if it is one, and else as the kit's.
  static JobFailure from(const std::exception& error);
  /// Returns the message with the words that say whose failure it is.
  [[nodiscard]] std::string text() const;
};

/// Any thread may use it. In a folder, every file appears whole or not at all. docs/formats.md has the layout.
class Records {
 public:
  /// Without a folder, they last as long as this object.
  explicit Records(std::filesystem::path folder = {}) : folder_(std::move(folder)) {}

  /// Returns nothing if there is none, or if it is damaged.
  [[nodiscard]] std::optional<result::Result> find(const std::string& key) const;
  [[nodiscard]] std::optional<JobFailure> failure(const std::string& key) const;
  /// Whether the stage has a result or a failure. It reads neither.
  [[nodiscard]] bool has(const std::string& key) const;

  void save(const std::string& key, const result::Result& result);
  void save(const std::string& key, const JobFailure& failure);
  void forget(const std::string& key);

 private:
  [[nodiscard]] std::filesystem::path file(const std::string& key, std::string_view ending) const;

  std::filesystem::path folder_;
  mutable std::mutex guard_;
  std::map<std::string, result::Result> results_;
  std::map<std::string, JobFailure> failures_;
};

}  // namespace spanlab::pipeline
