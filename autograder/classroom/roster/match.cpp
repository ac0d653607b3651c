#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "classroom/intake/names.hpp"
#include "classroom/roster/groups.hpp"
#include "classroom/roster/headings.hpp"
#include "classroom/roster/roster.hpp"
#include "classroom/roster/worksheet.hpp"
#include "support/text.hpp"

namespace spanlab::roster {
namespace {

using intake::Platform;
using intake::Student;
using Keys = std::vector<std::string>;

/// Under a rule, a student and an entry match if they have a key in common.
struct Rule {
  std::function<Keys(const Student&)> of_student;
  std::function<Keys(const Entry&)> of_entry;
  std::string_view remark;  ///< for the instructor, if the match is worth a look
  bool is_group = false;
};

Keys without_zeros(Keys keys) {
  for (std::string& key : keys) {
    if (intake::all_digits(key)) key.erase(0, std::min(key.find_first_not_of('0'), key.size() - 1));
  }
  return keys;
}

Keys identifiers(const Entry& entry) {
  Keys keys{intake::folded(entry.id)};
  for (const std::string& alias : entry.aliases) keys.push_back(intake::folded(alias));
  for (std::size_t at = keys.size(); at-- > 0;) keys.push_back(keys[at].substr(0, keys[at].find('@')));
  return keys;
}

/// Returns "onestudent" and "studentone" for "One, Student", since Canvas joins the words with the last name first.
Keys name_spellings(const Entry& entry) {
  Keys keys{letters_of(entry.name)};
  for (std::size_t at = 0; at < entry.name.size(); ++at) {
    if (entry.name[at] == ' ' || entry.name[at] == ',')
      keys.push_back(letters_of(entry.name.substr(at) + entry.name.substr(0, at)));
  }
  return keys;
}

/// Pairs each id with each name, for a rule under which both must agree.
Keys paired(const Keys& ids, const Keys& names) {
  Keys keys;
  for (const std::string& id : without_zeros(ids)) {
    for (const std::string& name : names) keys.push_back(fmt::format("{}/{}", id, name));
  }
  return keys;
}

/// Returns what remains of a repository's name after each prefix that another student's name has too.
Keys without_prefixes(const Student& student, const std::vector<Student>& students) {
  Keys keys;
  for (std::size_t end = 0; (end = student.key.find_first_of("-_", end)) != std::string::npos;) {
    const std::string prefix = student.key.substr(0, ++end);
    const auto sharing =
        std::ranges::count_if(students, [&](const Student& other) { return other.key.starts_with(prefix); });
    if (sharing > 1 || students.size() == 1) keys.push_back(intake::folded(student.key.substr(end)));
  }
  return keys;
}

/// Returns the column of a worksheet with unknown headings in which the most names of the download are found.
Place team_column(const Roster& roster, const std::vector<Student>& students) {
  Place best;
  std::ptrdiff_t most = 0;
  for (const std::size_t column : possible_team_columns(roster)) {
    std::set<std::string> teams;
    for (const Entry& entry : roster.entries) teams.insert(letters_of(cell_at(roster.rows[entry.row], column)));
    const std::ptrdiff_t found =
        std::ranges::count_if(students, [&](const Student& it) { return teams.contains(letters_of(it.name)); });
    if (found > most) std::tie(best, most) = std::pair(column, found);
  }
  return best;
}

/// Moodle names a team's files with the team's id, which may be some participant's too. So where the worksheet may have
/// teams, an id counts only beside the participant's name, or beside the word that stands for it in blind marking.
Rule by_participant(const Roster& roster) {
  const Place identifier = find_heading(roster.header, Heading::id).value_or(0);
  const auto of_student = [](const Student& student) {
    Keys names{letters_of(student.name)};
    for (std::size_t at = 0; (at = student.name.find_first_of("- ", at)) != std::string::npos;)
      names.push_back(letters_of(student.name.substr(++at)));  // "Team A-Student One"
    return paired({student.key}, names);
  };
  const auto of_entry = [&roster, identifier](const Entry& entry) {
    Keys names = name_spellings(entry);
    names.push_back(letters_of(before(cell_at(roster.rows[entry.row], identifier), entry.id)));
    return paired({entry.id}, names);
  };
  return {of_student, of_entry};
}

/// Returns the rules, the most reliable first. A download is matched with its own platform's roster by id.
std::vector<Rule> rules_for(const Roster& roster, Platform platform, const std::vector<Student>& students) {
  const bool same_platform = (platform == Platform::canvas && roster.kind == Kind::canvas) ||
                             (platform == Platform::moodle && roster.kind == Kind::moodle);
  const bool other_platform = platform != Platform::folders && roster.kind != Kind::plain && !same_platform;
  const auto key = [](const Student& student) { return Keys{student.key}; };
  const auto id = [](const Entry& entry) { return Keys{entry.id}; };
  const auto keys = [](const Student& student) {
    return Keys{intake::folded(student.key), intake::folded(student.name)};
  };
  const auto name = [](const Student& student) { return Keys{letters_of(student.name), letters_of(student.key)}; };
  const Rule by_name{name, name_spellings, "by name"};
  const Place teams = platform == Platform::moodle ? team_column(roster, students) : std::nullopt;
  const Rule by_group{[](const Student& student) { return Keys{letters_of(student.name)}; },
                      [&roster, teams](const Entry& entry) {
                        return Keys{letters_of(teams ? cell_at(roster.rows[entry.row], teams) : entry.group)};
                      },
                      "", true};

  const bool may_have_teams = find_heading(roster.header, Heading::group) || !possible_team_columns(roster).empty();
  if (same_platform && platform == Platform::moodle && may_have_teams)
    return {by_group, by_participant(roster), by_name};
  if (same_platform) return {{key, id}, {key, [](const Entry& entry) { return without_zeros({entry.id}); }}};
  if (other_platform) return {by_group, by_name};
  const Rule by_number{[keys](const Student& student) { return without_zeros(keys(student)); },
                       [](const Entry& entry) { return without_zeros(identifiers(entry)); }, "without leading zeros"};
  // A platform's id may equal one in a plain list by chance, so names are tried before ids.
  const Rule by_both{[name](const Student& student) { return paired({student.key}, name(student)); },
                     [](const Entry& entry) { return paired(identifiers(entry), name_spellings(entry)); }};
  const Rule nameless{key, [](const Entry& entry) { return entry.name.empty() ? identifiers(entry) : Keys{}; }};
  const auto names_a_group = [&](const Student& student) {
    return std::ranges::any_of(roster.entries, [&](const Entry& entry) {
      return !entry.group.empty() && letters_of(entry.group) == letters_of(student.name);
    });
  };
  // The numbers of a download of teams are no student's.
  if (platform == Platform::moodle && std::ranges::any_of(students, names_a_group)) return {by_group, by_name};
  if (platform != Platform::folders) {
    return {by_group, by_both, by_name, nameless, {keys, identifiers, "by id, though the names differ,"}, by_number};
  }
  const Rule by_ending{[&](const Student& student) { return without_zeros(without_prefixes(student, students)); },
                       by_number.of_entry};
  return {{key, id}, {keys, identifiers}, by_number, by_ending, by_name, by_group};
}

class Matcher {
 public:
  Matcher(const Roster& roster, const std::vector<Student>& students)
      : roster_(&roster), students_(&students), taken_(roster.entries.size()) {
    matching_.entries_of.resize(students.size());
  }

  void apply_rule(const Rule& rule, Platform platform) {
    const std::vector<std::set<std::size_t>> candidates = candidates_under(rule, platform);
    std::map<std::size_t, int> claims;
    for (const std::set<std::size_t>& matches : candidates) {
      for (const std::size_t entry : matches) ++claims[entry];
    }
    for (std::size_t student = 0; student < candidates.size(); ++student) {
      const std::set<std::size_t>& matches = candidates[student];
      if (matches.empty()) continue;
      const bool contested = std::ranges::any_of(matches, [&](std::size_t entry) { return claims[entry] > 1; });
      if (contested || (matches.size() > 1 && !rule.is_group)) {
        doubts_.emplace(student, *matches.begin());
      } else {
        give(student, matches, rule.remark);
      }
    }
  }

  Matching finish() {
    for (std::size_t student = 0; student < students_->size(); ++student) {
      if (!matching_.entries_of[student].empty()) continue;
      matching_.unknown.push_back(student);
      if (!doubts_.contains(student)) continue;
      matching_.notes.push_back(fmt::format("{} may be {}, but the match is not the only one, and was not made",
                                            (*students_)[student].id, described(doubts_[student])));
    }
    for (std::size_t entry = 0; entry < taken_.size(); ++entry) {
      const bool is_test_student = roster_->kind == Kind::canvas && roster_->entries[entry].name == "Student, Test";
      if (!taken_[entry] && !is_test_student) matching_.missing.push_back(entry);
    }
    if (!students_->empty() && matching_.unknown.size() == students_->size()) {
      matching_.notes.push_back(
          fmt::format("no submission matches {}: is it of another course or assignment, or is the download anonymous?",
                      roster_->file));
    }
    return matching_;
  }

 private:
  /// Returns the free entries that each student matches, if that student has no entry yet.
  [[nodiscard]] std::vector<std::set<std::size_t>> candidates_under(const Rule& rule, Platform platform) const {
    std::map<std::string, std::set<std::size_t>> by_key;
    for (std::size_t entry = 0; entry < taken_.size(); ++entry) {
      for (const std::string& key : rule.of_entry(roster_->entries[entry])) {
        if (!taken_[entry] && !key.empty()) by_key[key].insert(entry);
      }
    }
    std::vector<std::set<std::size_t>> candidates(students_->size());
    for (std::size_t student = 0; student < candidates.size(); ++student) {
      if (!matching_.entries_of[student].empty() || (*students_)[student].platform != platform) continue;
      for (const std::string& key : rule.of_student((*students_)[student])) {
        if (candidates[student].empty()) candidates[student] = by_key[key];
      }
    }
    return candidates;
  }

  void give(std::size_t student, const std::set<std::size_t>& entries, std::string_view remark) {
    matching_.entries_of[student].assign(entries.begin(), entries.end());
    for (const std::size_t entry : entries) taken_[entry] = true;
    if (remark.empty()) return;
    matching_.notes.push_back(
        fmt::format("{} was matched {} to {}", (*students_)[student].id, remark, described(*entries.begin())));
  }

  [[nodiscard]] std::string described(std::size_t index) const {
    const Entry& entry = roster_->entries[index];
    return entry.name.empty() ? entry.id : fmt::format("{} ({})", entry.name, entry.id);
  }

  const Roster* roster_;
  const std::vector<Student>* students_;
  std::vector<bool> taken_;
  std::map<std::size_t, std::size_t> doubts_;  ///< a student, and one of the entries that they might be
  Matching matching_;
};

}  // namespace

Matching match(const Roster& roster, const std::vector<Student>& students) {
  Matcher matcher(roster, students);
  for (const Platform platform : {Platform::canvas, Platform::moodle, Platform::folders}) {
    if (std::ranges::count(students, platform, &Student::platform) == 0) continue;
    for (const Rule& rule : rules_for(roster, platform, students)) matcher.apply_rule(rule, platform);
  }
  Matching matching = matcher.finish();
  share_within_groups(roster, students, matching);
  return matching;
}

}  // namespace spanlab::roster
