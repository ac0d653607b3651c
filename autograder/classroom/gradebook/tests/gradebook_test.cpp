// Tests keys, scoring and outputs on results that it puts in the store itself, so that nothing is compiled.
#include <gmock/gmock.h>

#include "classroom/gradebook/formats.hpp"
#include "classroom/gradebook/outputs.hpp"
#include "result/json.hpp"
#include "testing/browser.hpp"
#include "testing/tiny_course.hpp"

namespace spanlab::gradebook::testing {
namespace {

namespace fs = std::filesystem;
using pipeline::Stage;
using result::Status;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::ThrowsMessage;

class Stored : public ::testing::Test {
 protected:
  Stored() { use_manifest(tiny_manifest); }

  void use_manifest(std::string_view manifest) {
    write_tiny_course(folder.path(), manifest);
    course = course::load_course(folder.path());
    group.scope = course.scope({"tiny/second"});
  }

  [[nodiscard]] std::string key(Stage stage, const std::string& id, const pipeline::Settings& run = {}) const {
    return pipeline::Planner(course, course.scope({id}), run, model::Profile{}).plan({}).tasks[0].keys.at(stage);
  }

  [[nodiscard]] pipeline::Planner planner() const { return {course, group.scope, {pipeline::Purpose::grade}, profile}; }
  [[nodiscard]] std::string last_key(Stage stage) const {
    return planner().plan(group.submissions.back().student().folder).tasks[0].keys.at(stage);
  }

  /// Adds a student whose `tiny/second` had these findings, and took `us` on `gpu` if one is named. The floor is 60.
  void add_student(const std::string& name, const std::vector<result::Finding>& findings, const std::string& gpu = "",
                   double us = 0) {
    const std::string id = std::to_string(group.submissions.size() + 1);
    const intake::Student student{.id = id, .name = name, .key = id, .folder = store.attempts() / id};
    group.submissions.push_back({{store::Attempt{student, planner().settings().seed}}});
    write_file(student.folder / "tiny/second.cuh", id);
    result::Result result{.sandbox = "bubblewrap"};
    result.tasks = {{.id = "tiny/second", .status = Status::passed, .findings = findings}};
    records.save(last_key(Stage::emulate), result);
    if (gpu.empty()) return;
    result.gpu = gpu;
    result.tasks[0].timings = {{.case_name = "random/n=101", .n = 101, .measured_us = 1, .floor_us = 1},
                               {.case_name = "random/n=4096", .n = 4096, .measured_us = us, .floor_us = 60}};
    records.save(last_key(Stage::time), result);
    timed = true;
  }

  [[nodiscard]] Gradebook write() const {
    Gradebook book{.out = store.out(), .subject = "tiny"};
    add_columns_and_people(group, book);
    const pipeline::Settings settings = planner().settings();
    write_outputs(group, {.settings = settings, .planners = {{settings.seed, planner()}}, .timed = timed}, {}, book);
    return book;
  }

  [[nodiscard]] std::string read(const std::string& name) const { return read_file(store.out() / name); }

  TempFolder folder;
  store::Store store{folder.path() / "out"};
  pipeline::Records records{store.folder()};
  process::Descriptor lock = store.claim({});
  course::Course course;
  Class group{&course};
  std::optional<model::Profile> profile;
  bool timed = false;
};

TEST_F(Stored, ASecondRunOnOneFolderIsRefused) {
  EXPECT_THAT([&] { std::ignore = store.claim({}); }, ThrowsMessage<InputError>(HasSubstr("another")));
  lock.close();
  EXPECT_TRUE(store.claim({}).is_open());
}

TEST_F(Stored, ADamagedResultIsNone) {
  add_student("Student One", {});
  ASSERT_TRUE(records.find(last_key(Stage::emulate)));
  for (const char* damage : {"", "{\"format\": 1", "{\"format\": 1}"}) {
    write_file(store.folder() / "units" / (last_key(Stage::emulate) + ".json"), damage);
    EXPECT_FALSE(records.find(last_key(Stage::emulate))) << damage;
  }
}

TEST_F(Stored, AKeyChangesWithWhatDecidesAGradeAndNotWithItsWorth) {
  const auto keys = [&] { return std::pair(key(Stage::emulate, "tiny/first"), key(Stage::time, "tiny/second")); };
  const auto before = keys();
  for (const auto& [from, to] : {std::pair("correct = 2", "correct = 9"), std::pair("speed = 4", "speed = 1"),
                                 std::pair("none_at = 0.2", "none_at = 0.5"), std::pair("One is", "1 is")}) {
    use_manifest(edited(tiny_manifest, from, to));
    EXPECT_EQ(keys(), before) << to;
  }
  use_manifest(edited(tiny_manifest, "[12]", "[13]"));
  EXPECT_EQ(keys().first, before.first);
  EXPECT_NE(keys().second, before.second);
  use_manifest(edited(tiny_manifest, "launches <= 1", "launches <= 2"));
  EXPECT_NE(keys().first, before.first);
  EXPECT_EQ(keys().second, before.second);

  use_manifest(tiny_manifest);
  for (const pipeline::Settings& other : {pipeline::Settings{.seed = 2}, {.kit_hash = "x"}, {.compiler = "nvcc 12"}}) {
    EXPECT_NE(key(Stage::emulate, "tiny/first", other), before.first);
  }
  write_file(folder.path() / "assignments/tiny/grading/grading.cpp", "// more cases");
  EXPECT_NE(keys().first, before.first);
}

TEST_F(Stored, TimesFromBeforeATaskHadSpeedPointsAreNotReused) {
  const auto keys = [&] {
    return std::array{key(Stage::emulate, "tiny/first"), key(Stage::time, "tiny/first"),
                      key(Stage::predict, "tiny/first")};
  };
  const auto unscored = keys();
  use_manifest(edited(tiny_manifest, "contract = 1 }", "contract = 1, speed = 2 }"));
  EXPECT_THAT(keys(), ElementsAre(unscored[0], Not(unscored[1]), Not(unscored[2])));
}

TEST_F(Stored, AFaultOfTheMachineHoldsUpTheUploadUntilAnOverrideSettlesIt) {
  add_student("Student One", {});
  EXPECT_THAT(render_summary(write(), {}), HasSubstr("Hand back"));
  records.save(last_key(Stage::time), pipeline::JobFailure{pipeline::JobFailure::Reason::machine, "the disk is full"});
  EXPECT_THAT(render_summary(write(), {}), AllOf(HasSubstr("the disk is full"), Not(HasSubstr("Hand back"))));
  EXPECT_FALSE(fs::exists(store.out() / files::feedback));
  write_file(folder.path() / "policy.toml", "format = 1\n[[override]]\nstudent = '1'\ntotal = 1\nreason = 'Seen.'\n");
  group.policy = policy::read_policy(folder.path() / "policy.toml");
  EXPECT_FALSE(write().has_open_fault());
}

TEST_F(Stored, SpeedIsRescoredFromTheStoredTimes) {
  add_student("Student One", {}, "Card A", 100);
  add_student("Student Two", {{.kind = result::Kind::wrong_result}}, "Card A", 100);
  add_student("Student Three", {}, "Card A", 10);
  EXPECT_EQ(to_csv(write()),
            "id,name,tiny/second,total\n1,Student One,3,3\n2,Student Two,0,0\n"
            "3,Student Three,needs_review,needs_review\n");
  use_manifest(edited(edited(tiny_manifest, "speed = 4", "speed = 10"), "full_at = 1", "full_at = 0.7"));
  const Gradebook book = write();
  EXPECT_EQ(book.people[0].grade.total, 9);
  EXPECT_EQ(book.people[1].grade.max_total, 11);
  EXPECT_THAT(book.warnings, IsEmpty());
}

TEST_F(Stored, SpeedIsLeftOutForAllOrForNone) {
  add_student("Student One", {});
  EXPECT_EQ(write().people[0].grade.max_total, 1);
  add_student("Student Two", {}, "Card A", 60);
  const Gradebook book = write();
  EXPECT_EQ(book.people[1].grade.total, 5);
  ASSERT_EQ(book.reviews.size(), 1);
  EXPECT_THAT(book.reviews[0].why, HasSubstr("others were timed"));
}

TEST_F(Stored, ThePolicyCanAwardSpeedFromAStoredPrediction) {
  add_student("Student One", {});
  profile = model::Profile{.name = "h100"};
  result::Timing row{.case_name = "random/n=4096", .input = "random", .n = 4096, .predicted_us = 100};
  row.prediction.emplace().floor_us = 60;
  row.prediction->machine_us = 100;
  records.save(last_key(Stage::predict), {.tasks = {{.timings = {row}}}});
  EXPECT_EQ(write().people[0].grade.total, 1);
  group.policy.speed_from_prediction = true;
  const Gradebook book = write();
  EXPECT_EQ(book.people[0].grade.total, 3);
  EXPECT_THAT(book.notes, ElementsAre(HasSubstr("come from predicted times")));
  EXPECT_THAT(read("index.html"), HasSubstr("predicted for h100"));
}

TEST_F(Stored, TimesFromDifferentModelsAreRankedApartAndSaidToDiffer) {
  add_student("Student One", {}, "Card A", 100);
  add_student("Student Two", {}, "Card B", 80);
  const Gradebook book = write();
  EXPECT_THAT(book.warnings, ElementsAre(HasSubstr("different GPU models")));
  EXPECT_THAT(render_summary(book, {}), HasSubstr("different GPU models"));
  EXPECT_THAT(read("index.html"), AllOf(HasSubstr("measured on Card A"), HasSubstr("measured on Card B")));
  EXPECT_EQ(result::from_json(read("results/2.json")).gpu, "Card B");
}

TEST_F(Stored, AnOverrideSettlesAReviewAndReachesTheReport) {
  add_student("Student One", {{.kind = result::Kind::unsupported, .message = "an odd instruction"}});
  group.submissions[0].attempts[0].student.late = true;
  EXPECT_THAT(to_json(write()), AllOf(HasSubstr("\"total\": null"), HasSubstr("an odd instruction")));
  EXPECT_THAT(read("reports/1.html"), AllOf(HasSubstr("<b>to follow</b>"), Not(HasSubstr("<b>0/1</b>"))));
  group.policy = {.late = {.percent = 50}, .overrides = {{"1", "tiny/second", 1, "ran it on a card"}}};
  const Gradebook book = write();
  EXPECT_THAT(book.reviews, IsEmpty());
  EXPECT_THAT(read("grades.csv"), HasSubstr("1,Student One,1,0.5\n"));
  EXPECT_THAT(read("reports/1.html"),
              AllOf(HasSubstr("ran it on a card"), HasSubstr("Total: 0.5 of 1"), HasSubstr("<b>0.5/1</b>"),
                    HasSubstr("<b>1/1</b>"), Not(HasSubstr("no score yet")), Not(HasSubstr("needs review"))));
}

TEST_F(Stored, OnlyAnOverrideGivesAMarkToSomeoneWhoIsMissing) {
  add_student("Student One", {});
  write_file(folder.path() / "list.csv", "id,name,grade\n1,Student One,\n2,Student Two,15\n");
  group.roster = roster::read_roster(folder.path() / "list.csv");
  group.column = roster::choose_column(*group.roster, "grade", {});
  group.policy.extensions = {{.student = "2"}};
  std::ignore = write();
  EXPECT_THAT(read("upload.csv"), HasSubstr("2,Student Two,15"));
  group.policy.overrides = {{.student = "2", .points = 0}};
  std::ignore = write();
  EXPECT_THAT(read("upload.csv"), HasSubstr("2,Student Two,0"));
}

TEST_F(Stored, OnlyItsOwnOutdatedFilesAreRemoved) {
  add_student("Student One", {});
  add_student("Student Two", {});
  std::ignore = write();
  write_file(store.out() / "reports/my notes.html", "mine");

  group.submissions.pop_back();
  std::ignore = write();
  EXPECT_FALSE(fs::exists(store.sources() / "2"));
  EXPECT_FALSE(fs::exists(store.out() / "reports/2.html"));
  EXPECT_EQ(read("reports/my notes.html"), "mine");
}

TEST_F(Stored, TheClassPageShowsHostileNamesAsTextAndLinksToEachReport) {
  const std::string hostile = "=1+1<img src=x onerror=alert(1)>";
  add_student(hostile, {{.kind = result::Kind::race, .message = "<script>alert(2)</script>"}});
  add_student("Student Two", {{.kind = result::Kind::race}});
  add_student("Student Three", {{.kind = result::Kind::hang}});
  std::ignore = write();
  EXPECT_THAT(read("grades.csv"), HasSubstr("1,'=1+1"));
  if (!report::Browser::is_installed()) GTEST_SKIP() << "no Chromium";
  report::Browser browser;
  browser.open(store.out() / "index.html");
  EXPECT_THAT(browser.text(), AllOf(HasSubstr(hostile), HasSubstr("tiny/second\t2\trace\t<script>")));
  browser.open(store.out() / "index.html", 390);
  EXPECT_THAT(browser.text(), HasSubstr("0 (failed)"));
  EXPECT_EQ(browser.evaluate("[...document.querySelectorAll('.folding td')]"
                             ".filter(it => it.getBoundingClientRect().right > 390).length"),
            "0");
  EXPECT_THAT(browser.errors(), IsEmpty());
  EXPECT_THAT(browser.requests(), IsEmpty());
  const std::string report = browser.evaluate("document.querySelector('a').getAttribute('href').split('#')[0]");
  browser.open(store.out() / report);
  EXPECT_THAT(browser.text(), AllOf(HasSubstr(hostile), Not(HasSubstr("Student Two"))));
}

}  // namespace
}  // namespace spanlab::gradebook::testing
