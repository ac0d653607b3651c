/// @file
/// Reads whom `grade` graded, and keeps finished questions in the store. docs/formats.md has the layout.
#pragma once

#include <optional>

#include "classroom/oral/sheet.hpp"
#include "classroom/store/store.hpp"

namespace spanlab::oral {

struct Member {
  std::string id;
  std::string name;

  /// Returns "Student One (311)", or only the id if the name adds nothing.
  [[nodiscard]] std::string label() const { return name.empty() || name == id ? id : name + " (" + id + ")"; }
};

struct GradedWork {
  std::vector<Member> members;  ///< one, or those of a group
  result::Result result;
};

/// Throws InputError if the submission's result is missing or damaged.
GradedWork read_graded_work(const store::Store& store, const std::string& submission_id);

/// Returns nothing if there are none, or if they are damaged.
std::optional<std::vector<Part>> find_questions(const store::Store& store, const std::string& key);
void save_questions(const store::Store& store, const std::string& key, const std::vector<Part>& parts);

}  // namespace spanlab::oral
