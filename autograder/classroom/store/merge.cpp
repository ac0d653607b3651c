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

bool agree(const std::string& first, const std::string& second) {
  return first == second || first.empty() || second.empty();
}

/// The same files, handed in at the same time, are one attempt that was downloaded twice.
bool is_same_attempt(const Attempt& first, const Attempt& second) {
  return first.hash() == second.hash() && first.student.late == second.student.late &&
         agree(first.stamp, second.stamp) && agree(first.upload, second.upload);
}

/// One upload cannot have two sets of files, so the worksheet does not belong to the download of one of these.
bool share_a_time(const Attempt& first, const Attempt& second) {
  return !first.stamp.empty() && first.stamp == second.stamp && first.hash() != second.hash() &&
         first.has_tasks_of(second);
}

/// Finds the stored attempt that this one is. Where one of the two has a time that belongs to other files, they are
/// the same attempt although their times differ, and `attempt` is left with the credible time.
std::vector<Attempt>::iterator find_same(std::vector<Attempt>& stored, Attempt& attempt) {
  auto same = std::ranges::find_if(stored, [&](const Attempt& it) { return is_same_attempt(it, attempt); });
  if (same != stored.end()) {
    attempt.is_time_doubtful = same->is_time_doubtful;
    return same;
  }
  if (attempt.stamp.empty()) return same;
  const bool is_time_taken = std::ranges::any_of(stored, [&](const Attempt& it) { return share_a_time(it, attempt); });
  same = std::ranges::find_if(
      stored, [&](const Attempt& it) { return it.hash() == attempt.hash() && (is_time_taken || it.is_time_doubtful); });
  if (same != stored.end() && is_time_taken) {
    std::tie(attempt.stamp, attempt.was_late, attempt.is_time_doubtful) =
        std::tie(same->stamp, same->was_late, same->is_time_doubtful);
  }
  return same;
}

/// Gives an attempt that the store has not seen its number, and checks its time against those of the others.
void place_new_attempt(std::vector<Attempt>& stored, Attempt& attempt, Merge how) {
  attempt.number = std::ranges::max_element(stored, {}, &Attempt::number)->number + 1;
  const auto rival = std::ranges::find_if(stored, [&](const Attempt& it) { return share_a_time(it, attempt); });
  if (rival == stored.end()) return;
  const auto is_its_original = [&](const Attempt& it) {
    return it.hash() == rival->hash() && it.number < rival->number;
  };
  if (std::ranges::any_of(stored, is_its_original)) {
    stored.erase(rival);  // it was only an old download, graded with the worksheet of these files
    return;
  }
  // To settle a review, the instructor changes the files of an upload and grades the class again.
  const bool was_in_review =
      std::ranges::count(rival->student.files, intake::Outcome::needs_review, &intake::File::outcome) > 0;
  attempt.is_time_doubtful = how == Merge::update || !was_in_review;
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
  if (const auto same = find_same(submission.attempts, attempt); same != submission.attempts.end()) {
    if (how == Merge::update) attempt.seed = same->seed;
    attempt.number = same->number;
    attempt.days_late = same->days_late;
    submission.attempts.erase(same);
  } else {
    place_new_attempt(submission.attempts, attempt, how);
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
    if (attempt.student.platform == intake::Platform::canvas) attempt.upload = attempt.student.return_prefix;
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
