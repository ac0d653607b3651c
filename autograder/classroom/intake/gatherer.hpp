/// @file
/// Searches one student's files and archives, within the limits, for all that could be a wanted file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "classroom/intake/intake.hpp"
#include "classroom/intake/likeness.hpp"
#include "classroom/intake/walk.hpp"

namespace spanlab::intake {

struct Candidate {
  std::size_t wanted = 0;         ///< in Request::files
  std::vector<std::string> path;  ///< through the archives that hold it
  Likeness likeness = Likeness::none;
  Traits traits;
  std::uint64_t upload = 0;    ///< higher if it was handed in later; 0 if that is unknown
  std::size_t hash = 0;        ///< of its text, but for spaces at either end
  std::filesystem::path copy;  ///< its text is kept on disk, so that memory does not grow with the class
  std::string problem;         ///< why it cannot be used: "is not text"
};

/// Is any file, whether or not it is a candidate too.
struct Copied {
  std::vector<std::string> path;
  std::filesystem::path copy;  ///< empty if it is too large, or cannot be read
  bool is_text = false;
};

struct Gathered {
  std::vector<Copied> copied;  ///< only if the request keeps other files
  std::vector<Candidate> candidates;
  std::set<std::vector<std::string>> handouts;  ///< the folders that hold an assignments/
  std::string unopened;                         ///< the first archive of a kind that is not read
  std::string unsearched;                       ///< the first build folder
  bool has_references = false;                  ///< solutions/ has variants/, so it is the kit's and not the student's
  std::uint64_t files = 0;
  std::string refusal;
};

class Gatherer {
 public:
  /// It keeps files in `scratch`, which it makes. `request` must outlive it.
  Gatherer(const Request& request, std::filesystem::path scratch) : request_(&request), scratch_(std::move(scratch)) {}

  /// Takes an item whose path starts at the student's own folder, and returns whether to visit what it holds. After a
  /// refusal it takes no more.
  bool take(const Item& item, std::uint64_t upload = 0);
  /// Refuses the whole submission. Only the first reason is kept.
  void refuse(const std::string& reason);

  [[nodiscard]] const Gathered& gathered() const { return gathered_; }

 private:
  bool visit(const Item& item, std::uint64_t archive_depth);
  bool is_skipped(const Item& item);
  void enforce_limits(const Item& item, std::uint64_t archive_depth);
  void count_bytes(std::uint64_t bytes);
  void open_archive(const Item& item, std::uint64_t archive_depth);
  void read_file(const Item& item, std::uint64_t archive_depth);
  void keep_copy(const Item& item, const std::optional<std::string>& bytes);
  void add_candidates(std::vector<Candidate> found, const std::optional<std::string>& bytes);

  const Request* request_;
  std::filesystem::path scratch_;
  Gathered gathered_;
  std::uint64_t upload_ = 0;
  std::uint64_t entries_ = 0;
  std::uint64_t bytes_ = 0;
  std::uint64_t copied_bytes_ = 0;
};

/// Joins the parts with slashes, and leaves out the middle of a very long path.
std::string path_text(const std::vector<std::string>& path);

}  // namespace spanlab::intake
