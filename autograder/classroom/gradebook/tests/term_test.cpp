// Runs `grade` again and again, as in a term. Every file's result is put in the store first, so nothing is compiled.
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <random>
#include <sstream>

#include "classroom/gradebook/formats.hpp"
#include "classroom/gradebook/grade_class.hpp"
#include "classroom/intake/walk.hpp"
#include "support/zip/zip_writer.hpp"
#include "testing/tiny_course.hpp"

namespace spanlab::gradebook::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::Pair;
using ::testing::ThrowsMessage;
using Files = std::map<std::string, std::string>;

// These texts of `tiny/first` earn 3, 2 and 0 points, and a review. `tiny/second` is worth 1 more.
const std::string right = "int right;";
const std::string costly = "int costly;";
const std::string wrong = "int wrong;";
const std::string odd = "int odd;";

class Term : public ::testing::Test {
 protected:
  Term() {
    write_tiny_course(at("course"));
    course = course::load_course(at("course"));
    request = {.ids = {"tiny/first", "tiny/second"},
               .options = {.out = at("out"), .seed = 7, .gpu = "off", .profile = "none"}};
    store_results(7);
    use_roster("id,name,login\n1,Student One,sone\n2,Student Two,stwo\n3,Student Three,sthree\n");
  }

  [[nodiscard]] fs::path at(const std::string& name) const { return folder.path() / name; }
  [[nodiscard]] std::string read(const std::string& name) const { return read_file(at("out") / name); }

  void store_result(std::uint64_t seed, const std::string& text, const std::vector<result::Finding>& findings) const {
    static const build::Toolchain toolchain = build::find_toolchain();
    pipeline::Settings settings{.purpose = pipeline::Purpose::grade, .seed = seed, .confined = true};
    settings.describe_tools(&toolchain);
    write_file(at("one/tiny/first.cuh"), text);
    const pipeline::Work work = pipeline::Planner(course, course.scope({"tiny/first"}), settings, {}).plan(at("one"));
    const store::Store store(at("out"));
    fs::create_directories(store.scratch());
    pipeline::Records(store.folder())
        .save(work.tasks[0].keys.at(pipeline::Stage::emulate),
              {.tasks = {{.id = "tiny/first", .status = result::Status::passed, .findings = findings}}});
  }

  void store_results(std::uint64_t seed) const {
    store_result(seed, right, {});
    store_result(seed, costly, {{.kind = result::Kind::contract}});
    store_result(seed, wrong, {{.kind = result::Kind::wrong_result, .message = "out[1] is wrong"}});
    store_result(seed, odd, {result::undecided(result::Cause::kit, "an odd instruction")});
  }

  void use_roster(const std::string& text) { write_file(request.roster = at("roster.csv"), text); }
  void use_policy(const std::string& text) { write_file(request.policy = at("policy.toml"), text); }

  /// Gives the one student of a Moodle class a time in March.
  void use_day(int day) {
    use_roster(
        fmt::format("Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission),Last modified (grade)\n"
                    "Participant 1,A,Submitted,,4,2026-03-{:02} 09:00,-\n",
                    day));
  }

  void use_marks(const std::vector<std::string>& texts) {
    request.marks.clear();
    for (const std::string& text : texts)
      write_file(request.marks.emplace_back(at(fmt::format("ta{}.csv", request.marks.size() + 1))), text);
  }

  Gradebook grade(const Files& files, bool update = false) {
    fs::remove_all(at("class"));
    for (const auto& [name, text] : files) write_file(at("class") / name, text);
    request.options.submissions = at("class");
    request.update = update;
    return grade_class(course, request);
  }
  Gradebook update(const Files& files) { return grade(files, true); }

  [[nodiscard]] std::string zipped(const Files& files) const {
    ZipWriter zip(at("made.zip"));
    for (const auto& [name, text] : files) zip.add(name, text);
    zip.finish();
    return read_file(at("made.zip"));
  }

  [[nodiscard]] Files unzipped(const std::string& bytes) const {
    write_file(at("read.zip"), bytes);
    Files files;
    intake::walk(at("read.zip"), [&](const intake::Item& item) {
      std::ostringstream text;
      item.copy(text, item.size);
      files[fmt::to_string(fmt::join(item.path, "/"))] = text.str();
      return true;
    });
    return files;
  }

  static std::map<std::string, double> uploaded(const Gradebook& book) {
    std::map<std::string, double> grades;
    for (const Person& person : book.people) {
      if (person.uploaded) grades[person.id] = *person.uploaded;
    }
    return grades;
  }

  static std::vector<std::string> changes(const Gradebook& book) {
    std::vector<std::string> lines;
    for (const Change& it : book.changes.value())
      lines.push_back(fmt::format("{} {}. {}", it.id, from_and_to(it), it.why));
    return lines;
  }

  TempFolder folder;
  course::Course course;
  Request request;
};

const Files two_students{{"1/first.cuh", right}, {"2/first.cuh", wrong}};
const std::string one_override = "[[override]]\nstudent = 1\ntask = 'tiny/second'\npoints = 1\nreason = 'Seen'\n";
const std::string canvas_roster =
    "Student,ID,SIS Login ID,Section,Lab (5)\n  Points "
    "Possible,,,,100\nOne,1,sone,A,\nTwo,2,stwo,A,\nThree,3,sthree,A,\n";

TEST_F(Term, AnUpdateReplacesOnlyItsOwnStudents) {
  use_policy(one_override);
  EXPECT_FALSE(grade(two_students).changes);
  const std::string report = read("reports/1.html");
  request.ids.clear();
  const Gradebook book = update({{"stwo/first.cuh", right}, {"3/first.cuh", costly}});
  EXPECT_THAT(uploaded(book), ElementsAre(Pair("1", 4), Pair("2", 3), Pair("3", 2)));
  EXPECT_THAT(changes(book), ElementsAre("2 from 0 to 3. Other files were graded. tiny/first went from 0 to 3.",
                                         "3 from no grade to 2. The last run had no files of theirs."));
  EXPECT_THAT(book.warnings, IsEmpty());
  EXPECT_EQ(read("reports/1.html"), report);
  EXPECT_EQ(read("sources/2/tiny/first.cuh"), right);
  EXPECT_THAT(render_summary(book, {}), HasSubstr("Student Two (2): from 0 to 3."));
  EXPECT_THAT(read("index.html"), HasSubstr("from 0 to 3"));
  EXPECT_THAT(to_json(book), HasSubstr("\"from\": 0,\n      \"to\": 3"));
  EXPECT_THAT(changes(update({{"3/first.cuh", costly}})), IsEmpty());
  EXPECT_THAT(read("grade.log"), AllOf(HasSubstr("what the last run did"), HasSubstr("with 1 submission.")));
}

TEST_F(Term, AnUpdateNeedsAClassAndItsIds) {
  EXPECT_THAT([&] { update(two_students); }, ThrowsMessage<InputError>(HasSubstr("holds no graded class")));
  grade(two_students);
  request.ids = {"tiny"};
  EXPECT_THAT([&] { update(two_students); }, ThrowsMessage<InputError>(HasSubstr("tiny/first tiny/second")));
}

TEST_F(Term, APartialDownloadUploadsNoWrongGradeAndLosesNothing) {
  use_policy(one_override);
  grade(two_students);
  const Gradebook book = grade({{"2/first.cuh", right}});
  EXPECT_THAT(uploaded(book), ElementsAre(Pair("2", 3)));
  EXPECT_THAT(changes(book), Contains("1 from 4 to no grade. They are not in this download."));
  EXPECT_THAT(book.warnings, ElementsAre(HasSubstr("--update"), HasSubstr("has an override, but no files")));
  EXPECT_EQ(read("sources/1/tiny/first.cuh"), right);
  EXPECT_THAT(read("reports/1.html"), HasSubstr("Total: 4 of 4"));
  EXPECT_THAT(uploaded(update({{"2/first.cuh", right}})), ElementsAre(Pair("1", 4), Pair("2", 3)));
}

TEST_F(Term, ARunWithoutTheLastPolicyWarnsAndSaysWhatChanged) {
  use_roster(canvas_roster);
  const Files download{{"one_1_10_first.cuh", right}, {"two_LATE_2_11_first.cuh", right}};
  for (const bool is_empty_file : {false, true}) {
    use_policy("[late]\npercent = 20\n" + one_override);
    grade(download);
    use_policy("");
    if (!is_empty_file) request.policy.clear();
    const Gradebook book = grade(download);
    EXPECT_THAT(book.warnings, Contains(HasSubstr("a policy; a late penalty; an override of tiny/second for 1")));
    EXPECT_THAT(changes(book), ElementsAre(HasSubstr("1 from 100 to 75. No longer: tiny/second is set to 1"),
                                           HasSubstr("2 from 60 to 75. No longer: Late")));
  }
  use_policy(one_override);
  request.ids = {"tiny/first"};
  EXPECT_THAT(grade(download).warnings,
              ElementsAre(HasSubstr("policy.toml:1: the override of tiny/second for 1 is not")));
}

TEST_F(Term, ThePolicyCanKeepTheBestAttemptAfterItsPenalty) {
  use_roster(canvas_roster);
  use_policy("keep_attempt = 'best'\n[late]\npercent = 50\n");
  grade({{"one_1_10_first.cuh", costly}, {"two_2_11_first.cuh", wrong}, {"three_3_12_first.cuh", odd}});
  const Files again{
      {"one_LATE_1_20_first.cuh", right}, {"two_LATE_2_21_first.cuh", right}, {"three_3_22_first.cuh", wrong}};
  const Gradebook book = update(again);
  EXPECT_THAT(uploaded(book), ElementsAre(Pair("1", 50), Pair("2", 37.5), Pair("3", 0)));
  EXPECT_THAT(book.people[0].comment, HasSubstr("The best of 2 attempts counts: number 1."));
  EXPECT_THAT(render_summary(book, {}), HasSubstr("Attempt 1 needs review"));
  EXPECT_EQ(read("sources/1/tiny/first.cuh"), costly);
  EXPECT_THAT(unzipped(read("feedback.zip")), Contains(Pair("one_LATE_1_20_feedback.cuh", HasSubstr("Total: 2 of 4"))));
  EXPECT_THAT(changes(grade(again)), IsEmpty());
  use_policy("[late]\npercent = 50\n");
  EXPECT_THAT(uploaded(update(again)), Contains(Pair("1", 37.5)));
}

TEST_F(Term, ANewSeedForAnUpdateLeavesTheOthersWithTheirs) {
  grade(two_students);
  store_result(8, costly, {});
  request.options.seed = 8;
  const Gradebook book = update({{"2/first.cuh", costly}});
  EXPECT_EQ(book.graded, 0);
  EXPECT_THAT(uploaded(book), ElementsAre(Pair("1", 3), Pair("2", 3)));
  EXPECT_THAT(read("results/1.json"), HasSubstr("--seed 7"));
  EXPECT_THAT(read("results/2.json"), HasSubstr("--seed 8"));
}

TEST_F(Term, FilesThatStayKeepTheirTimeWhenTheWorksheetMovesOn) {
  const auto use_worksheet = [&](const std::string& status, const std::string& time) {
    use_roster(
        fmt::format("Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission),Last modified (grade)\n"
                    "Participant 1,A,{},,4,{},-\nParticipant 2,B,Submitted,,4,2026-03-01 09:00,-\n",
                    status, time));
  };
  use_policy("[late]\ndue = 2026-03-01\npercent_per_day = 10\n");
  use_worksheet("Submitted - 9 hours late", "2026-03-02 09:00");
  const Files second{{"B_2_assignsubmission_file/first.cuh", right}};
  grade({{"A_1_assignsubmission_file/first.cuh", right}, *second.begin()});
  use_worksheet("Submitted - 4 days 9 hours late", "2026-03-06 09:00");
  EXPECT_THAT(uploaded(update(second)), Contains(Pair("1", 2.7)));
  use_worksheet("Submitted - Extension granted until: 3 March 2026 9:00 AM", "2026-03-02 09:00");
  EXPECT_THAT(uploaded(update(second)), Contains(Pair("1", 3)));
}

const std::string late_by_day = "[late]\ndue = 2026-03-01\npercent_per_day = 10\n";
const std::string best_and_late = "keep_attempt = 'best'\n" + late_by_day;

Files on_moodle(const std::string& text) { return {{"A_1_assignsubmission_file/first.cuh", text}}; }

TEST_F(Term, TheRightWorksheetCorrectsTheTimeThatAStaleOneGave) {
  use_policy(best_and_late);
  use_day(1);
  grade(on_moodle(wrong));
  for (int run = 0; run < 2; ++run)
    EXPECT_THAT(update(on_moodle(right)).warnings, ElementsAre(HasSubstr("Download the worksheet again")));
  for (const int day : {4, 1}) {
    use_day(day);
    const Gradebook book = update(on_moodle(right));
    EXPECT_THAT(uploaded(book), ElementsAre(Pair("1", 2.1)));
    EXPECT_THAT(book.people[0].comment, HasSubstr("best of 2 attempts"));
    EXPECT_THAT(book.warnings, IsEmpty());
  }
}

TEST_F(Term, TheSameFilesHandedInLaterLeaveTheAttemptThatWasOnTime) {
  use_policy(best_and_late);
  use_day(1);
  grade({{"A_1_assignsubmission_file/a/first.cuh", right}, {"A_1_assignsubmission_file/b/first.cuh", wrong}});
  EXPECT_THAT(grade(on_moodle(right)).warnings, IsEmpty()) << "settling a review is no resubmission";
  use_day(4);
  EXPECT_THAT(uploaded(update(on_moodle(right))), ElementsAre(Pair("1", 3)));
}

TEST_F(Term, EachAttemptKeepsItsDaysLate) {
  use_policy(best_and_late);
  use_marks({"id,days late\n1,5\n"});
  grade({{"1/first.cuh", right}});
  use_marks({"id,days late\n1,7\n"});
  EXPECT_THAT(uploaded(update({{"1/first.cuh", costly}})), ElementsAre(Pair("1", 1.5)));
  EXPECT_THAT(uploaded(grade({{"1/first.cuh", right}})), ElementsAre(Pair("1", 1.5)));
  request.marks.clear();
  EXPECT_THAT(uploaded(update({{"1/first.cuh", wrong}})), ElementsAre(Pair("1", 1.5)));
}

TEST_F(Term, AnOldDownloadIsWarnedOfAndKeepsItsOwnTime) {
  use_policy(late_by_day);
  use_day(1);
  grade(on_moodle(costly));
  use_day(2);
  EXPECT_THAT(grade(on_moodle(costly)).warnings, ElementsAre(HasSubstr("the files are the same as before")));
  EXPECT_THAT(update(on_moodle(right)).warnings, IsEmpty());
  for (const int day : {2, 1}) {
    use_day(day);
    const Gradebook book = grade(on_moodle(costly));
    EXPECT_THAT(uploaded(book), ElementsAre(Pair("1", 2)));
    EXPECT_THAT(book.warnings,
                ElementsAre(AllOf(HasSubstr("resubmission does not count"), HasSubstr("class --update"))));
  }
  const Gradebook book = update(on_moodle(right));
  EXPECT_THAT(uploaded(book), ElementsAre(Pair("1", 2.7)));
  EXPECT_THAT(book.warnings, IsEmpty());
}

TEST_F(Term, ANewUploadOfEarlierFilesIsNoOldDownload) {
  use_roster(canvas_roster);
  grade({{"one_1_10_first.cuh", right}});
  update({{"one_1_11_first.cuh", wrong}});
  EXPECT_THAT(grade({{"one_1_10_first.cuh", right}}).warnings, ElementsAre(HasSubstr("older than an attempt")));
  EXPECT_THAT(grade({{"one_1_12_first.cuh", right}}).warnings, IsEmpty());
}

TEST_F(Term, AResubmissionThatLacksATaskIsWarnedOf) {
  grade(two_students);
  EXPECT_THAT(update({{"1/report.pdf", "%PDF"}}).warnings,
              ElementsAre(HasSubstr("Student One (1) handed in again without tiny/first")));
}

TEST_F(Term, AnOverrideBelowThePointsEarnedIsNotedAtEveryRun) {
  use_policy(
      "[[override]]\nstudent = 2\ntask = 'tiny/first'\npoints = 1\nreason = 'r'\n"
      "[[override]]\nstudent = 1\ntotal = 2\nreason = 'r'\n");
  EXPECT_THAT(grade(two_students).notes,
              AllOf(Contains(HasSubstr("(1) earned 3 in all")), Not(Contains(HasSubstr("(2) earned")))));
  for (int run = 0; run < 2; ++run)
    EXPECT_THAT(update({{"2/first.cuh", right}}).notes, Contains(HasSubstr("(2) earned 3 for tiny/first")));
}

TEST_F(Term, MarksWithoutFilesMakeNoTotal) {
  use_marks({"id,report\n3,3\n"});
  EXPECT_THAT(grade(two_students).warnings, ElementsAre(HasSubstr("gets no grade")));
  EXPECT_THAT(read("grades.csv"), HasSubstr("3,Student Three,0,0,3,0\n"));
}

TEST_F(Term, APipeIsAMistakeInTheRequest) {
  request.policy = at("pipe");
  ASSERT_EQ(mkfifo(request.policy.c_str(), S_IRWXU), 0);
  EXPECT_THAT([&] { grade(two_students); }, ThrowsMessage<InputError>(HasSubstr("Save it as a file")));
}

TEST_F(Term, AMembersRowIsTheirsAloneIfTheGroupHasOne) {
  use_roster("id,group\n1,Red\n2,Red\n");
  use_policy("[late]\npercent = 50\n");
  const Files download{{"red_LATE_1_10_first.cuh", right}};
  use_marks({"id,report,conduct,days late,comment\nRed,2,,,Good\n1,,-1,0,Missed the oral\n"});
  const Gradebook book = grade(download);
  EXPECT_THAT(uploaded(book), ElementsAre(Pair("1", 4), Pair("2", 2.5)));
  EXPECT_THAT(book.people[0].info.marks.comments, ElementsAre("Missed the oral", "Good"));
  EXPECT_THAT(book.people[1].info.marks.comments, ElementsAre("Good"));
  EXPECT_EQ(book.people[0].name, "");
  use_marks({"id,report\n1,2\n"});
  const Gradebook copied = grade(download);
  EXPECT_THAT(uploaded(copied), ElementsAre(Pair("1", 2.5), Pair("2", 2.5)));
  EXPECT_THAT(render_summary(copied, {}), HasSubstr("2 takes `report` from another member's marks"));
}

TEST_F(Term, AnUnknownNumberIsNotTakenForAnotherStudents) {
  use_marks({"id,report\n99,1\n"});
  EXPECT_THAT([&] { grade(two_students); }, ThrowsMessage<InputError>(::testing::EndsWith("no student `99`")));
}

TEST_F(Term, CanvasGetsOneFileOfTheUploadsOwnType) {
  use_roster(canvas_roster);
  grade({{"one_1_10_tiny.zip", zipped({{"first.cuh", wrong}})},
         {"one_1_11_notes.pdf", "%PDF"},
         {"two_2_12_first.cuh", wrong},
         {"three_3_13_notes.pdf", "%PDF"}});
  // Work that came by e-mail goes back under Canvas's name too.
  const Gradebook book = update({{"sone/first.cuh", right}});
  const Files feedback = unzipped(read("feedback.zip"));
  ASSERT_THAT(feedback,
              ElementsAre(Pair("one_1_10_feedback.zip", Not("")),
                          Pair("two_2_12_feedback.cuh", AllOf(HasSubstr("// Total: 0"), HasSubstr("out[1]")))));
  EXPECT_THAT(unzipped(feedback.begin()->second),
              ElementsAre(Pair("comment.txt", HasSubstr("Total: 3")), Pair("report.html", read("reports/1.html"))));
  EXPECT_THAT(book.notes, Contains(HasSubstr("has none for 3")));
}

TEST_F(Term, AFolderOfTheFirstReleaseCanBeUpdated) {
  use_policy("[late]\npercent = 50\n");
  grade({{"one_LATE_1_10_first.cuh", right}, {"two_2_11_first.cuh", wrong}});
  fs::remove(at("out/spanlab-store/class.json"));
  fs::remove_all(at("out/spanlab-store/attempts"));
  for (const std::string file : {"results/1.json", "results/2.json"})
    write_file(at("out") / file, edited(read(file), "other_files", "unknown"));
  const Gradebook book = update({{"two_2_12_first.cuh", right}});
  EXPECT_THAT(uploaded(book), ElementsAre(Pair("1", 1.5), Pair("2", 3)));
  EXPECT_THAT(changes(book), ElementsAre(HasSubstr("2 from 0 to 3")));
  EXPECT_THAT(book.warnings, IsEmpty());
}

TEST_F(Term, MarksAreAddedBeforeThePenaltyAndReachTheStudent) {
  use_policy("[marks]\nReport = 4\n[late]\npercent_per_day = 10\n[[extension]]\nstudent = 2\ndays = 2\n");
  const Gradebook waiting = grade(two_students);
  EXPECT_THAT(uploaded(waiting), IsEmpty());
  EXPECT_THAT(render_summary(waiting, {}), HasSubstr("Not marked yet"));
  EXPECT_THAT(read("index.html"), HasSubstr("<h2>Needs review</h2><h3>Not marked yet"));
  EXPECT_EQ(read("marks.csv"),
            "id,name,Report,days late,comment\n1,Student One,,,\n2,Student Two,,,\n3,Student Three,,,\n");

  use_marks(
      {"\xef\xbb\xbfLab 1;;;\r\nID;report;Days late;Comment\r\n01;3,5;;\"Clear <b>plots</b>;\r\nthanks\"\r\n3;;;\r\n",
       "login,report,days late,style,comment\nsone,3.5,,-1.5,Long lines\nstwo,4,3,,\nTotal,7.5,,,\n"});
  const Gradebook book = grade(two_students);
  EXPECT_THAT(uploaded(book), ElementsAre(Pair("1", 5), Pair("2", 3.6)));
  EXPECT_THAT(read("grades.csv"), HasSubstr("tiny/second,Report,style,total\n1,Student One,3,0,3.5,-1.5,5\n"));
  EXPECT_THAT(book.warnings, ElementsAre(HasSubstr("no maximum for `style`")));
  EXPECT_THAT(read("reports/1.html"),
              AllOf(HasSubstr("Report: 3.5 of 4"), HasSubstr("Clear &lt;b&gt;plots"), HasSubstr("<b>5/8</b>")));
  EXPECT_THAT(unzipped(read("feedback.zip")).at("1/comment.txt"),
              HasSubstr("style: -1.5\nComment: Clear <b>plots</b>;\nthanks\nComment: Long lines"));

  request.marks.pop_back();
  const Gradebook without_one = grade(two_students);
  EXPECT_THAT(without_one.warnings, ElementsAre(HasSubstr("a mark in `style` for 1; a mark in `Report` for 2")));
  EXPECT_THAT(changes(without_one), Contains("1 from 5 to 6.5. The mark in `style` no longer counts."));
}

TEST_F(Term, AMistakeInTheMarksIsNamedWithItsLine) {
  use_policy("[marks]\nreport = 4\n");
  const std::vector<std::pair<std::string, std::string>> faults{
      {"id,report\n2,1\nsone,3\n", "ta2.csv:3: `report` of sone is 3 here, and 2 at " + at("ta1.csv:2").string()},
      {"id,report\n2,5\n", "ta2.csv:2: 5 under `report` is more than the policy's maximum of 4"},
      {"id,report\n2,3/4\n", "`3/4` under `report` is no number"},
      {"id;report\n2;1.2.26\n", "is no number"},
      {"id,report\nstwoo,1\n", "there is no student `stwoo`. Did you mean `stwo`?"},
      {"id,report\n,1\n", "has marks, but no id"},
      {"id,days late\n2,-1\n", "cannot be negative"},
      {"id,report,Total\n2,1,1\n", "would count points twice"},
      {"id,tiny/first\n2,1\n", "is graded already"},
      {"id,,report\n2,1,1\n", "has no heading"},
      {"2,1\n", "no row names the columns"}};
  for (const auto& [text, why] : faults) {
    use_marks({"id,report\n1,2\n", text});
    EXPECT_THAT([&] { grade(two_students); }, ThrowsMessage<InputError>(HasSubstr(why))) << text;
  }
}

TEST_F(Term, TheBlankSheetIsNeverWrittenOverOnceItIsFilledIn) {
  grade(two_students);
  const std::string filled = edited(read("marks.csv"), "Student Two,", "Student Two,1");
  write_file(at("out/marks.csv"), filled);
  EXPECT_THAT(grade(two_students).warnings, ElementsAre(HasSubstr("Give it with --marks")));
  request.marks = {at("out/marks.csv")};
  EXPECT_THAT(uploaded(grade(two_students)), Contains(Pair("2", 1)));
  EXPECT_EQ(read("marks.csv"), filled);
}

TEST_F(Term, EachMemberOfAGroupGetsItsGradeItsMarksAndItsFeedback) {
  use_roster("id,name,team\n1,Student One,Red\n2,Student Two,red\n3,Student Three,\n");
  use_marks({"id,report,talk,comment\nRed,1,,Good\n1,,0,\n2,,0.5,\n"});
  EXPECT_THAT(uploaded(grade({{"1/first.cuh", costly}})), ElementsAre(Pair("1", 3), Pair("2", 3.5)));
  const Files feedback = unzipped(read("feedback.zip"));
  EXPECT_THAT(feedback.at("2/comment.txt"), AllOf(HasSubstr("Total: 3.5"), HasSubstr("Comment: Good")));
  EXPECT_EQ(feedback.at("2/report.html"), feedback.at("1/report.html"));
  EXPECT_THAT(uploaded(update({{"2/first.cuh", right}})), ElementsAre(Pair("1", 4), Pair("2", 4.5)));

  request.marks.clear();
  const Gradebook divided = grade(two_students);
  EXPECT_THAT(uploaded(divided), ElementsAre(Pair("1", 3), Pair("2", 0)));
  EXPECT_THAT(divided.warnings, Contains(HasSubstr("handed in different files")));
}

TEST_F(Term, GroupsComeFromAFileOnCanvas) {
  use_roster(canvas_roster);
  write_file(request.groups = at("groups.csv"),
             "name,canvas_user_id,login_id,group_name\nOne,1,sone,Red\nTwo,2,stwo,\nThree,3,sthree,Red\n");
  const Files download{{"red_LATE_3_10_first.cuh", right}};
  const Gradebook book = grade(download);
  EXPECT_THAT(uploaded(book), ElementsAre(Pair("1", 75), Pair("3", 75)));
  EXPECT_EQ(book.late().size(), 2);
  for (const auto& [text, why] : {std::pair("id,group\n1,Red\nsone,Blue\n", "groups.csv:3: sone is in `Blue` here"),
                                  {"id,group\n9,Red\n", "no student `9`"},
                                  {"id,name\n1,One\n", "an `id` and a `group`"}}) {
    write_file(request.groups, text);
    EXPECT_THAT([&] { grade(download); }, ThrowsMessage<InputError>(HasSubstr(why)));
  }
}

TEST_F(Term, TheClassPageLinksToOtherFilesAndStraightToATask) {
  grade({{"1/first.cuh", wrong}, {"1/My report.pdf", "%PDF"}, {"2/first.cuh", right}, {"2/old.pdf", "%PDF"}});
  update({{"2/first.cuh", right}});
  EXPECT_THAT(read("index.html"), AllOf(HasSubstr("href=\"other-files/1/My%20report.pdf\""),
                                        HasSubstr("href=\"reports/1.html#task-1\""), Not(HasSubstr("old.pdf"))));
  EXPECT_EQ(read("other-files/1/My report.pdf"), "%PDF");
  EXPECT_FALSE(fs::exists(at("out/other-files/2")));
  EXPECT_THAT(read("reports/1.html"), HasSubstr("<section id=\"task-1\"><h2>tiny/first"));
}

TEST_F(Term, SimilarSubmissionsAreListedSideBySideAndCostNothing) {
  const fs::path scans = build::find_kit().share() / "solutions/scan";
  const std::string first = read_file(scans / "blelloch.cuh") + "// </td><script>alert(1)</script>\n";
  const std::string second = read_file(scans / "reduce_then_scan.cuh");
  for (const std::string& text : {first, second}) store_result(7, text, {});
  write_file(at("course/solutions/tiny/first.cuh"), second);
  write_file(at("last year/77/first.cuh"), first);
  request.earlier = {at("last year")};
  const Gradebook book = grade({{"1/first.cuh", first}, {"2/first.cuh", first}, {"3/first.cuh", second}});
  EXPECT_THAT(uploaded(book), ElementsAre(Pair("1", 3), Pair("2", 3), Pair("3", 3)));
  ASSERT_EQ(book.similar.size(), 2);
  EXPECT_THAT(book.similar[0].people, ElementsAre(0, 1));
  EXPECT_THAT(book.similar[0].others, ElementsAre(HasSubstr("last year: 77")));
  EXPECT_THAT(book.similar[1].others, ElementsAre("the reference"));
  EXPECT_THAT(to_json(book), HasSubstr("\"item\": \"tiny/first\",\n      \"ids\": [\n        \"3\"\n"));
  EXPECT_THAT(read("index.html"), HasSubstr("href=\"similar/2.html\""));
  EXPECT_THAT(read("similar/1.html"), AllOf(HasSubstr("class=\"shared\""), Not(HasSubstr("<script>"))));
  EXPECT_THAT(read("reports/1.html"), Not(HasSubstr("imilar")));

  request.earlier.clear();
  use_roster("id,group\n1,Red\n2,Red\n");
  EXPECT_THAT(grade({{"1/first.cuh", first}, {"2/first.cuh", first}}).similar, IsEmpty());
  EXPECT_FALSE(fs::exists(at("out/similar/1.html")));
}

// Changes one thing about one student at random, again and again. Nobody else's grade may move, and every grade that
// does must be reported.
TEST_F(Term, NothingOfOneStudentsChangesAnothersGrade) {
  use_roster(canvas_roster);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  const auto pick = [&](const std::vector<std::string>& choices) { return choices[random() % choices.size()]; };
  std::map<std::string, Files> files{{"1", {{"s_1_1_first.cuh", right}}}, {"2", {{"s_LATE_2_2_first.cuh", costly}}}};
  std::map<std::string, std::string> rules;
  std::map<std::string, std::string> marks;
  const auto run = [&](const std::string& only) {
    std::string policy = "keep_attempt = 'best'\n[late]\npercent = 10\n";
    for (const auto& [id, rule] : rules) policy += with_replaced(rule, {{"ID", id}});
    use_policy(policy);
    std::string sheet = "id,report,days late\n";
    for (const auto& [id, cells] : marks) sheet += fmt::format("{},{}\n", id, cells);
    use_marks({sheet});
    Files download;
    for (const auto& [id, own] : files) {
      if (only.empty() || id == only) download.insert(own.begin(), own.end());
    }
    return grade(download, !only.empty());
  };
  std::map<std::string, double> before = uploaded(run(""));
  std::size_t moved = 0;
  for (int step = 0; step < 60; ++step) {
    const std::string id = pick({"1", "2", "3"});
    if (random() % 3 == 0) {
      const std::string name = pick({"first.cuh", "first.cuh", "first.cuh", "broken.zip", "other.txt"});
      files[id] = {
          {fmt::format("s{}_{}_{}_{}", pick({"", "_LATE"}), id, step + 10, name), pick({right, costly, wrong, odd})}};
    } else if (random() % 2 == 0) {
      marks[id] = pick({",", "1,", "-1,0", "0.5,2"});
    } else {
      rules[id] = pick({"", "[[extension]]\nstudent = ID\n", "[[override]]\nstudent = ID\ntotal = 9\nreason = 'r'\n",
                        "[[override]]\nstudent = ID\ntask = 'tiny/first'\npoints = 1\nreason = 'r'\n"});
    }
    const Gradebook book = run(files.contains(id) && random() % 2 == 0 ? id : "");
    const std::map<std::string, double> now = uploaded(book);
    ASSERT_EQ(book.changes->size(), now == before ? 0 : 1) << "step " << step;
    moved += book.changes->size();
    std::map<std::string, double> others = now;
    others.erase(id);
    before.erase(id);
    ASSERT_EQ(others, before) << "step " << step;
    before = now;
  }
  EXPECT_GT(moved, 15);
}

}  // namespace
}  // namespace spanlab::gradebook::testing
