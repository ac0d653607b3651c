/// @file
/// What grading found. It holds all that a report shows, so a saved result needs no other file.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "observers/counts.hpp"
#include "observers/finding.hpp"
#include "result/comparison.hpp"

namespace spanlab::result {

using observers::Kind;
using observers::Severity;

enum class Status : std::uint8_t { passed, failed, not_attempted, needs_review };

std::string_view name_of(Status status);
std::optional<Status> status_named(std::string_view name);

/// Where a failure comes from. Only the student's code can cost points: any other cause leaves the task undecided.
enum class Cause : std::uint8_t {
  code,     ///< what the student's code did
  kit,      ///< something that the kit does not support, or cannot decide
  machine,  ///< a fault of the machine. It is never stored, so the next run tries again
  upload,   ///< it is not clear which file was handed in, or the file cannot be used
};

std::string_view name_of(Cause cause);
std::optional<Cause> cause_named(std::string_view name);

struct Location {
  std::string file;  ///< the task's file has no folder
  std::uint32_t line = 0;
  std::string role;    ///< "thread 1 wrote it"
  std::string source;  ///< the line's text
};

struct Finding {
  Kind kind = Kind::crash;
  Severity severity = Severity::error;
  std::string case_name;  ///< the smallest case that shows it; empty if it needs none
  std::string message;
  std::vector<Location> locations;
  std::vector<std::string> details;  ///< lines to print as they are
  std::string advice;
  std::string command;  ///< runs its case alone
  Cause cause = Cause::code;
};

/// Returns an error that leaves its task undecided. Its kind is `unsupported`, whatever the cause.
Finding undecided(Cause cause, std::string message, std::string advice = {});

/// Converts a finding of an observer or a compiler. The caller fills in each location's `source`.
Finding finding_of(const observers::Finding& observed);

/// Returns a line of the text, counted from 1, without its indentation. It is empty if there is no such line.
std::string source_line(std::string_view text, std::uint32_t line);

/// Returns null if there is none.
const Finding* first_error(const std::vector<Finding>& findings);
inline bool has_error(const std::vector<Finding>& findings) { return first_error(findings) != nullptr; }

/// What the emulator counted in one case.
struct Cost {
  std::string case_name;
  std::string input;
  std::string op;
  std::uint64_t n = 0;
  std::map<std::string, std::uint64_t> variables;  ///< the case's own, such as m
  observers::Counts counts;
  std::map<std::string, std::uint64_t> useful;  ///< what reached the outputs, if the contract asks about this case
};

/// One clause of a contract: promised against counted, case by case.
struct Promise {
  struct Row {
    std::string case_name;
    std::uint64_t n = 0;
    double counted = 0;
    double promised = 0;
    bool kept = true;
  };
  std::string bound;  ///< "work <= 4 * n"
  std::vector<Row> rows;
  std::uint64_t clause = 0;      ///< its place in the task's contract
  std::optional<double> points;  ///< what keeping it earns, if it has points of its own. Only scoring sets it

  [[nodiscard]] bool kept() const;
};

struct PeerTime {
  std::string name;
  double us = 0;
};

/// One of the machine model's terms, summed over the launches.
struct Term {
  std::string name;  ///< "memory traffic"
  double us = 0;
};

/// What the three models predict for one case, on the result's profile.
struct Prediction {
  double brent_us = 0;
  double queued_us = 0;
  double machine_us = 0;
  double low_us = 0;   ///< nine measured times in ten lie from here
  double high_us = 0;  ///< to here. Both are 0 in a result that was stored without a range
  std::vector<Term> terms;
  std::string binds;   ///< the name of the term that sets most of the time
  std::string advice;  ///< what a student can do about that term
  observers::Counts counts;
  bool extrapolated = false;                  ///< the counts were extended from smaller sizes, or from a few blocks
  std::map<std::string, std::string> growth;  ///< by measure, if extrapolated: "1", "log n", "n", "n^3", ...
  std::uint64_t counted_up_to = 0;            ///< the largest n that the emulator ran for it
  double floor_us = 0;                        ///< the floor, predicted too
  std::map<std::string, std::uint64_t> variables;  ///< the case's own at this size, such as m
  std::uint64_t floor_operations = 0;              ///< the arithmetic that the problem needs, if its grading says
  bool from_blocks = false;                        ///< the counts were extended from blocks that ran alone
};

/// The limits that a roofline shows, by the result's profile.
struct Roofs {
  double gflop_per_s = 0;
  double memory_gb_per_s = 0;
  double l2_gb_per_s = 0;
  double l1_gb_per_s = 0;
};

/// What the kit's reference took when it was recorded. It is never the time of the code that is being graded.
struct RecordedTime {
  std::string gpu;
  double us = 0;
  std::optional<double> floor_us;
  std::vector<PeerTime> peers;
};

/// One clause of the contract, worked out for a case of a bench. It is shown, and never graded.
struct Clause {
  std::string bound;  ///< "work <= 4 * n"
  double promised = 0;
  double counted = 0;  ///< extrapolated, if the prediction is
};

struct Timing {
  std::string case_name;
  std::string input;
  std::string type;
  std::uint64_t n = 0;
  std::optional<double> predicted_us;  ///< by the machine model
  std::optional<double> measured_us;   ///< the median, on the result's GPU
  std::optional<double> spread;        ///< of the samples, as a fraction of the median
  std::optional<double> floor_us;      ///< measured in the same run, as are the peers
  std::vector<PeerTime> peers;
  bool held = false;  ///< the stream was held while the work was enqueued
  std::string note;
  std::optional<Prediction> prediction;
  std::string no_prediction;  ///< why there is none
  std::optional<RecordedTime> reference;
  std::vector<Clause> clauses;
};

/// What one line of the task's file did.
struct LineCost {
  std::uint32_t line = 0;
  std::uint64_t warp_instructions = 0;
  std::uint64_t sectors = 0;
  std::uint64_t bank_conflicts = 0;
  std::uint64_t contention = 0;  ///< writes and atomics that queued behind another to the same address
  std::uint64_t work = 0;
};

/// The task's file, line by line, in one case.
struct LineCosts {
  std::string case_name;
  std::vector<LineCost> lines;
};

struct Figure {
  std::string name;
  std::string case_name;
  std::string text;
  std::string svg;
};

/// An empty value is undecided. All three are empty if the task needs review, and `speed` if it was not measured.
struct Points {
  std::optional<double> correct;
  std::optional<double> contract;
  std::optional<double> speed;
  bool speed_is_predicted = false;  ///< the instructor chose to award it from the model, and no clock was read
};

struct MaxPoints {
  double correct = 0;
  double contract = 0;
  double speed = 0;
};

/// The code in run/ fills in what it observes. Only scoring::score() sets `status`, `points` and `max_points`.
struct TaskResult {
  std::string id;
  Status status = Status::not_attempted;
  Points points;
  MaxPoints max_points;
  std::string source_hash;  ///< empty if there is no file
  std::string source;
  std::uint64_t cases_passed = 0;
  std::uint64_t cases = 0;
  std::vector<Finding> findings;
  std::vector<Promise> contract;
  std::vector<Cost> costs;
  std::vector<Timing> timings;
  std::vector<Figure> figures;
  std::vector<LineCosts> by_line;
  std::vector<std::string> promised;  ///< the contract's clauses, and where each holds
  std::string output;                 ///< the end of what it printed in the case that failed, or in the only case
  std::string path;        ///< leads from the working folder to the file; empty in a result that is handed back
  bool attempted = false;  ///< there is a file, and it is not the skeleton
  bool timed = false;      ///< it was run on a GPU
  std::string trace;       ///< of a case that failed, as JSON for the trace page; empty if there is none
  std::vector<std::string> dimensions;  ///< its sizes beside n. One that a case's name leaves out equals n

  /// Returns nothing if it needs review.
  [[nodiscard]] std::optional<double> score() const;
  /// Includes the speed points only if they were decided.
  [[nodiscard]] double max_score() const;
};

/// Returns whether it has a `contract` error.
bool broke_contract(const TaskResult& task);
/// Returns whether the task was right in every case. It may have broken its contract.
bool gave_right_answers(const TaskResult& task);

/// The counts of one case: the emulator's, or else the prediction's. `counts` is null if there are neither.
struct CaseCounts {
  const observers::Counts* counts = nullptr;
  const Prediction* extended_by = nullptr;  ///< null if they were counted

  /// Returns nothing for an extrapolated count whose growth was not found, unless the count is 0.
  [[nodiscard]] std::optional<std::uint64_t> of(const observers::Measure& measure) const;
};
CaseCounts counts_of(const TaskResult& task, const Timing& row);

/// One of an assignment's questions, graded.
struct Answer {
  std::string id;  ///< "scan/span"
  std::string question;
  std::string given;
  Status status = Status::not_attempted;
  double points = 0;  ///< for the right answer
  std::string message;
  Cause cause = Cause::code;  ///< why it needs review
  bool is_withheld = false;   ///< it can be read, and has no verdict until it is graded. It counts in no sum

  /// Returns nothing if it needs review.
  [[nodiscard]] std::optional<double> score() const;
};

struct Result {
  std::uint64_t seed = 1;
  std::string kit_version;
  std::string compiler;
  std::optional<std::string> profile;      ///< the GPU profile that the predictions use: "h100"
  std::optional<std::string> profile_gpu;  ///< the GPU that it was measured on
  std::optional<std::string> gpu;
  std::optional<std::string> sandbox;    ///< what confined the submission, if anything did
  std::optional<std::string> only_case;  ///< if one case was run alone, the scores cover only it and are not a grade
  std::vector<TaskResult> tasks;
  std::vector<Answer> answers;
  std::vector<Comparison> comparisons;
  std::optional<Roofs> roofs;

  /// Returns `passed` only if every item passed. An item that needs review outweighs one that failed.
  [[nodiscard]] Status status() const;
  /// Sums the scores of the tasks and answers that are decided.
  [[nodiscard]] double score() const;
  [[nodiscard]] double max_score() const;
};

}  // namespace spanlab::result
