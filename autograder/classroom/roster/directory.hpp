/// @file
/// Finds the student whom the instructor names in a policy, or in a file of marks or groups.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace spanlab::roster {

class Directory {
 public:
  /// Says that a student, known by their index, may be called by these names.
  void add(std::size_t student, const std::vector<std::string>& names);
  /// Does the same for a table that a spreadsheet may have saved. `id` outranks others' names, and may lose its zeros.
  void add_for_tables(std::size_t student, const std::string& id, const std::vector<std::string>& names);

  /// Ignores case and accents. Throws InputError, starting with `place`, unless exactly one student has that name.
  [[nodiscard]] std::size_t find(const std::string& name, const std::string& place) const;

 private:
  using Index = std::map<std::string, std::set<std::size_t>>;
  Index by_id_;
  Index by_name_;
  Index by_number_;
  std::vector<std::string> names_;
};

}  // namespace spanlab::roster
