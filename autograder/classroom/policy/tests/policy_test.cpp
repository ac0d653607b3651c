#include "classroom/policy/policy.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "classroom/roster/times.hpp"
#include "course/assignment.hpp"
#include "support/files.hpp"

namespace spanlab::policy {
namespace {

using result::Status;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Policy policy_of(const std::string& text) {
  const TempFolder folder;
  write_file(folder.path() / "policy.toml", text);
  return read_policy(folder.path() / "policy.toml");
}

/// Returns a result with 10 of 12 points.
result::Result ten_points() {
  return {.tasks = {{.id = "sums/a", .status = Status::passed, .points = {4, 2}, .max_points = {4, 2}},
                    {.id = "sums/b", .status = Status::failed, .points = {3, 0}, .max_points = {3, 2}}},
          .answers = {{.id = "sums/span", .status = Status::passed, .points = 1}}};
}

StudentInfo at(const char* time) { return {.names = {"31", "Student Öne"}, .submitted = roster::time_in(time)}; }
const StudentInfo marked_late{.names = {"31"}, .marked_late = true};

double total(const std::string& text, const StudentInfo& student) {
  return policy::apply(policy_of(text), student, ten_points()).total.value();
}

const std::string by_day =
    "[late]\ndue = 2026-03-01T12:00:00\npercent_per_day = 10\nmax_percent = 50\ngrace_minutes = 5\n";

TEST(Policy, AnEmptyOneOnlyFlagsLateWork) {
  const Grade grade = policy::apply(policy_of("format = 1"), marked_late, ten_points());
  EXPECT_EQ(grade.total, 10);
  EXPECT_EQ(grade.max_total, 12);
  EXPECT_TRUE(grade.late);
  EXPECT_FALSE(policy_of("").speed_from_prediction);
  EXPECT_TRUE(policy_of("speed_from_prediction = true").speed_from_prediction);
}

TEST(Policy, CountsEachDayBegunAfterTheGraceUpToTheCap) {
  EXPECT_EQ(total(by_day, at("2026-03-01 12:05")), 10);
  EXPECT_EQ(total(by_day, at("2026-03-01 12:06")), 9);
  EXPECT_EQ(total(by_day, at("2026-03-02 12:00")), 9);
  EXPECT_EQ(total(by_day, at("2026-03-02 12:01")), 8);
  EXPECT_EQ(total(by_day, at("2026-04-01 12:00")), 5);
  EXPECT_EQ(total("[late]\ndue = 2026-03-01\npercent = 20", at("2026-03-01 23:59")), 10);
  EXPECT_EQ(total("[late]\ndue = \"2026-03-01 23:00\"\npercent = 20", at("2026-03-05 23:59")), 8);
}

TEST(Policy, TakesTheFlatPenaltyWhereNoTimeIsKnown) {
  EXPECT_EQ(total(by_day + "percent = 25", marked_late), 7.5);
  EXPECT_EQ(total(by_day + "percent = 25", {}), 10);
  EXPECT_THAT(policy::apply(policy_of(by_day), marked_late, ten_points()).notes,
              ElementsAre("Late by an unknown time, counted as one day: 10% of the points earned is taken off."));
}

TEST(Policy, AnExtensionMovesOneStudentsDeadline) {
  const std::string extended = by_day + "[[extension]]\nstudent = 31\n";
  EXPECT_EQ(total(extended + "days = 2", at("2026-03-03 12:00")), 10);
  EXPECT_EQ(total(extended + "days = 2", at("2026-03-03 13:00")), 9);
  EXPECT_EQ(total(extended + "until = 2026-03-04", at("2026-03-05 13:00")), 9);
  EXPECT_EQ(total(extended + "days = 1\n[[extension]]\nstudent = \"student one\"\ndays = 3", at("2026-03-04 12:00")),
            10);
  EXPECT_EQ(total(extended, at("2026-09-01 12:00")), 10);
  EXPECT_EQ(total(extended + "days = 1", marked_late), 10);
  EXPECT_EQ(total(extended, {.names = {"32"}, .marked_late = true}), 9);
}

TEST(Policy, ThePlatformsDeadlineCountsWhereItIsLater) {
  const auto with_deadline = [](const char* deadline) {
    StudentInfo student = at("2026-03-04 13:00");
    student.deadline = roster::time_in(deadline);
    return student;
  };
  EXPECT_EQ(total(by_day, with_deadline("2026-03-06")), 10);
  EXPECT_EQ(total(by_day, with_deadline("2026-03-03")), 9);
  EXPECT_EQ(total(by_day, with_deadline("2026-02-01")), 6);
  EXPECT_EQ(total("[late]\npercent_per_day = 10", with_deadline("2026-03-02")), 8);
}

TEST(Policy, AnOverriddenReviewHasTheSameMaximumAsEveryoneElse) {
  const result::Result undecided{.tasks = {{.id = "a", .status = Status::needs_review, .max_points = {1, 0, 4}}}};
  EXPECT_EQ(policy::apply({}, {}, undecided, true).max_total, 5);
  EXPECT_EQ(policy::apply({}, {}, undecided, false).max_total, 1);
}

TEST(Policy, AnOverrideSettlesAReviewAndComesBeforeThePenalty) {
  result::Result result = ten_points();
  result.tasks[1].status = Status::needs_review;
  EXPECT_FALSE(policy::apply({}, marked_late, result).total);

  const std::string change = "[late]\npercent = 50\n[[override]]\nstudent = \"31\"\nreason = \"read by hand\"\n";
  const Grade task = policy::apply(policy_of(change + "task = \"sums/b\"\npoints = 5"), marked_late, result);
  EXPECT_EQ(task.total, 6);
  EXPECT_EQ(task.penalty, 6);
  EXPECT_TRUE(task.items[1].overridden);
  EXPECT_THAT(task.notes, ElementsAre("sums/b is set to 5 of 5: read by hand.", HasSubstr("50%")));
  EXPECT_EQ(policy::apply(policy_of(change + "total = 11"), marked_late, result).total, 11);
}

TEST(Policy, NamesTheLineAndTheExpectedForm) {
  const std::string change = "[[override]]\nreason = \"r\"\npoints = 1\n";
  const std::string valid = change + "student = 31\ntask = \"sums/a\"\n";
  const std::vector<std::pair<std::string, std::string>> faults{
      {"format = 2", "policy.toml:1: this version of spanlab reads `format = 1`"},
      {"keep_attempt = \"first\"", "policy.toml:1: `keep_attempt` must be"},
      {"[late]\npercnt = 1", "policy.toml:2: unknown key `percnt`. Did you mean `percent`?"},
      {"[late]\npercent = 110", "policy.toml:2: `percent` must be a number from 0 to 100"},
      {"[late]\ndue = \"1/3/2026\"", "policy.toml:2: `due` must be a time such as"},
      {"[late]\ndue = 2026-03-01T12:00:00Z", "without a zone"},
      {"[[extension]]\nstudent = 31\ndays = 1\nuntil = 2026-03-04", "not both"},
      {"[[override]]\nstudent = 31\ntotal = 1", "`reason` is missing"},
      {valid + "total = 1", "`task` and `points`, or else `total`"},
      {"\n[[extension]]\nstudent = \"sonee\"", "policy.toml:2: there is no student `sonee`. Did you mean `sone`?"},
      {"[[extension]]\nstudent = \"Same Name\"", "could be 2 students"},
      {change + "student = 31\ntask = \"sums/c\"", "no task or question `sums/c`"},
      {valid + change + "student = \"sone\"\ntask = \"sums/a\"",
       "policy.toml:6: sums/a of `sone` is already overridden"}};
  const auto check = [](const std::string& text) {
    check_names(policy_of(text), {{{"31", "sone", "Same Name"}}, {{"32", "Same Name"}}}, {"sums/a"});
  };
  EXPECT_NO_THROW(check(valid));
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { check(fault.first); }, ThrowsMessage<InputError>(HasSubstr(fault.second)));
  }
}

}  // namespace
}  // namespace spanlab::policy
