/// @file
/// Holds what a folder of grades remembers between runs: who handed in what, and the grades that they were given.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "classroom/intake/intake.hpp"
#include "classroom/store/store.hpp"

namespace spanlab::store {

/// Is what a student handed in on one occasion.
struct Attempt {
  intake::Student student;        ///< its folder lies in Store::attempts()
  std::uint64_t seed = 0;         ///< that it is graded with
  std::string stamp;              ///< when it came in, as the worksheet of that day had it; empty if none did
  bool was_late = false;          ///< by that worksheet
  bool is_time_doubtful = false;  ///< the worksheet gave it the time of an earlier attempt with other files
  std::size_t number = 0;         ///< rises with each new attempt, and stays when an old download is graded again
  std::string download;           ///< that it last came in, as the instructor named it
  std::string upload;             ///< what Canvas called it; empty on other platforms
  std::map<std::string, double> days_late;  ///< by person, from the last marks while it was the newest

  [[nodiscard]] std::string hash() const { return student.folder.filename(); }
  /// Checks whether both were searched for the same tasks. If not, one upload gives different files.
  [[nodiscard]] bool has_tasks_of(const Attempt& other) const;
};

/// Holds all attempts of one student or group. They all bear the same id and name.
struct Submission {
  std::vector<Attempt> attempts;  ///< the one that a run saw last comes last
  bool is_left_out = false;       ///< the last whole download did not have it

  [[nodiscard]] const intake::Student& student() const { return attempts.back().student; }
  /// Returns the attempt that was handed in last. It is the last of `attempts`, unless an old download came after it.
  [[nodiscard]] const Attempt& newest() const;
};

/// Holds one person's grade, and enough of its making to say later why it changed.
struct Standing {
  std::string name;
  std::optional<double> total;  ///< nothing if they were given no grade
  double max_total = 0;
  bool is_on_roster = false;
  std::optional<double> uploaded;                       ///< on the platform's scale
  std::map<std::string, std::optional<double>> scores;  ///< by column
  std::map<std::string, std::optional<double>> marks;
  std::vector<std::string> notes;  ///< what the policy did
  std::string attempt;             ///< its hash; empty if they were missing
  std::uint64_t seed = 0;
};

/// Describes the last run that gave grades.
struct Grading {
  std::map<std::string, Standing> standings;  ///< by person
  std::vector<std::string> inputs;            ///< what the instructor gave it: "a roster", "a late penalty"
  std::string tools;                          ///< changes with the kit and the compiler
};

struct History {
  std::vector<std::string> ids;  ///< that were graded
  std::vector<Submission> submissions;
  Grading last;
};

/// Returns an empty history for a new store. Throws InputError if it is damaged, or of a later format.
History read_history(const Store& store);

/// Also removes the files of attempts that it does not list.
void save_history(const Store& store, const History& history);

/// Moves the student's folder into the store, and returns it as an attempt.
Attempt keep_attempt(const Store& store, intake::Student student, std::uint64_t seed);

}  // namespace spanlab::store
