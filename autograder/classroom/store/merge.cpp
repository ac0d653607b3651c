#include "classroom/store/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "classroom/intake/names.hpp"

namespace spanlab::store {
namespace {

using Entries = std::vector<std::vector<std::size_t>>;

/// Returns the roster's entries for each of the items, which are attempts or submissions.
template <class Item, class StudentOf>
Entries entries_of(const roster::Roster* roster, const std::vector<Item>& items, StudentOf student_of) {
  if (!roster) return Entries(items.size());
  std::vector<intake::Student> students;
  std::ranges::transform(items, std::back_inserter(students), student_of);
  return roster::match(*roster, students).entries_of;
}

/// Finds the earlier submission of each attempt. It gives none to two attempts.
std::vector<std::optional<std::size_t>> find_earlier(const std::vector<Submission>& submissions, const Entries& theirs,
                                                     const std::vector<Attempt>& attempts, const Entries& ours) {
  std::vector<std::optional<std::size_t>> earlier(attempts.size());
  std::set<std::size_t> claimed;
  const auto claim = [&](std::size_t attempt, std::size_t submission) {
    if (!earlier[attempt] && claimed.insert(submission).second) earlier[attempt] = submission;
  };
  std::multimap<std::string, std::size_t> by_key;
  std::map<std::size_t, std::size_t> by_entry;
  for (std::size_t at = 0; at < submissions.size(); ++at) {
    by_key.emplace(submissions[at].student().key, at);
    for (const std::size_t entry : theirs[at]) by_entry[entry] = at;
  }
  // On two platforms one number may be two students, so there the roster decides, where it knows them.
  const auto claim_by_key = [&](bool on_any_platform) {
    for (std::size_t at = 0; at < attempts.size(); ++at) {
      const intake::Student& student = attempts[at].student;
      for (auto [it, end] = by_key.equal_range(student.key); it != end; ++it) {
        const bool is_same_platform = submissions[it->second].student().platform == student.platform;
        if (is_same_platform || (on_any_platform && ours[at].empty())) claim(at, it->second);
      }
    }
  };
  claim_by_key(false);
  for (std::size_t at = 0; at < attempts.size(); ++at) {
    for (const std::size_t entry : ours[at]) {
      if (by_entry.contains(entry)) claim(at, by_entry.at(entry));
    }
  }
  claim_by_key(true);
  return earlier;
}

void copy_identity(const intake::Student& from, intake::Student& to) {
  std::tie(to.id, to.name, to.key, to.platform, to.return_prefix, to.uploads) =
      std::tie(from.id, from.name, from.key, from.platform, from.return_prefix, from.uploads);
}

/// The same files, handed in at the same time, are one attempt that was downloaded twice.
bool is_same_attempt(const Attempt& first, const Attempt& second) {
  return first.hash() == second.hash() && first.student.late == second.student.late &&
         (first.stamp == second.stamp || first.stamp.empty() || second.stamp.empty());
}

void add_attempt(Submission& submission, Attempt attempt, Merge how) {
  const intake::Student known = submission.student();
  // Work that came by e-mail must go back under the name that the platform knows.
  const bool is_informal = how == Merge::update && attempt.student.platform == intake::Platform::folders;
  if (is_informal) {
    copy_identity(known, attempt.student);
    attempt.student.late = known.late;  // what follows late work is late too
  }
  if (attempt.student.key == known.key) attempt.student.id = known.id;
  const auto same =
      std::ranges::find_if(submission.attempts, [&](const Attempt& it) { return is_same_attempt(it, attempt); });
  if (same != submission.attempts.end()) {
    if (how == Merge::update) attempt.seed = same->seed;
    submission.attempts.erase(same);
  }
  for (Attempt& older : submission.attempts) {
    copy_identity(attempt.student, older.student);
    if (how == Merge::whole_class) older.seed = attempt.seed;
  }
  submission.attempts.push_back(std::move(attempt));
}

/// Ids are unique within one download, but those of two downloads may clash. The earlier submission keeps its id.
void make_ids_unique(std::vector<Submission>& submissions) {
  std::set<std::string> used;
  for (Submission& submission : submissions) {
    std::string id = submission.student().id;
    for (int copy = 2; !used.insert(intake::folded(id)).second; ++copy)
      id = fmt::format("{}-{}", submission.student().id, copy);
    for (Attempt& attempt : submission.attempts) attempt.student.id = id;
  }
}

}  // namespace

void merge(std::vector<Submission>& submissions, std::vector<Attempt> handed_in, const roster::Roster* roster,
           Merge how) {
  const Entries theirs = entries_of(roster, submissions, &Submission::student);
  const Entries ours = entries_of(roster, handed_in, &Attempt::student);
  const std::vector<std::optional<std::size_t>> earlier = find_earlier(submissions, theirs, handed_in, ours);
  for (std::size_t at = 0; at < submissions.size(); ++at) {
    // An update brings back those whom a partial download left out, unless they have left the course.
    const bool has_left = submissions[at].is_left_out && roster && theirs[at].empty();
    submissions[at].is_left_out = how == Merge::whole_class || has_left;
  }
  for (std::size_t at = 0; at < handed_in.size(); ++at) {
    Attempt& attempt = handed_in[at];
    for (const std::size_t index : ours[at]) {
      const roster::Entry& entry = roster->entries[index];
      if (attempt.stamp.empty()) std::tie(attempt.stamp, attempt.was_late) = std::tie(entry.stamp, entry.late);
    }
    if (earlier[at]) {
      add_attempt(submissions[*earlier[at]], std::move(attempt), how);
      submissions[*earlier[at]].is_left_out = false;
    } else {
      submissions.push_back({{std::move(attempt)}});
    }
  }
  make_ids_unique(submissions);
  std::ranges::sort(submissions, intake::comes_before, &Submission::student);
}

}  // namespace spanlab::store
