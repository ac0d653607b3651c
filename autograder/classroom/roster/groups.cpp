#include "classroom/roster/groups.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "classroom/intake/names.hpp"
#include "classroom/roster/directory.hpp"
#include "classroom/roster/headings.hpp"

namespace spanlab::roster {
namespace {

/// Returns "" for no group, which people also write as a dash or as "none".
std::string group_key(const std::string& group) {
  const std::string letters = letters_of(group);
  return letters.empty() || letters == "none" || intake::folded(group) == "n/a" ? "" : intake::folded(group);
}

}  // namespace

void read_groups(const std::filesystem::path& file, Roster& roster) {
  const Roster table = read_table(file);
  const Place column = find_heading(table.header, Heading::group);
  if (!column) throw InputError(fmt::format("{} needs a row for each student, with an `id` and a `group`", table.file));
  Directory directory;
  for (std::size_t at = 0; at < roster.entries.size(); ++at) {
    Entry& entry = roster.entries[at];
    std::vector<std::string> names = entry.aliases;
    names.insert(names.end(), {entry.id, entry.name});
    directory.add_for_tables(at, entry.id, names);
    entry.group.clear();
  }
  for (const Row& row : table.rows) {
    const std::string group = cell_at(row, column);
    if (group_key(group).empty()) continue;
    const std::string place = fmt::format("{}:{}", table.file, row.line);
    const std::string id = id_in(table, row);
    if (id.empty()) throw InputError(place + ": this row has a group, but no id");
    Entry& entry = roster.entries[directory.find(id, place)];
    if (!entry.group.empty() && group_key(entry.group) != group_key(group))
      throw InputError(fmt::format("{}: {} is in `{}` here, and already in `{}`", place, id, group, entry.group));
    entry.group = group;
  }
  roster.shares_work = true;
}

void share_within_groups(const Roster& roster, const std::vector<intake::Student>& students, Matching& matching) {
  if (!roster.shares_work) return;
  std::map<std::string, std::set<std::size_t>> handed_in;
  for (std::size_t student = 0; student < students.size(); ++student) {
    for (const std::size_t entry : matching.entries_of[student])
      handed_in[group_key(roster.entries[entry].group)].insert(student);
  }
  handed_in.erase("");
  std::vector<std::string> divided;
  std::erase_if(handed_in, [&](const auto& group) {
    const std::size_t first = *group.second.begin();
    const auto has_the_same = [&](std::size_t it) { return students[it].folder == students[first].folder; };
    if (std::ranges::all_of(group.second, has_the_same)) return false;
    divided.push_back(roster.entries[matching.entries_of[first].front()].group);
    return true;
  });
  if (!divided.empty()) {
    matching.warnings.push_back(
        fmt::format("The members of these groups handed in different files, so each is graded on their own, and one "
                    "who handed in nothing is missing: {}.",
                    fmt::join(divided, ", ")));
  }
  std::erase_if(matching.missing, [&](std::size_t entry) {
    const auto group = handed_in.find(group_key(roster.entries[entry].group));
    if (group == handed_in.end()) return false;
    matching.entries_of[*group->second.begin()].push_back(entry);
    matching.joined.insert(entry);
    return true;
  });
}

}  // namespace spanlab::roster
