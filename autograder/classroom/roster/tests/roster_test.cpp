#include "classroom/roster/roster.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "classroom/intake/names.hpp"
#include "classroom/roster/times.hpp"
#include "support/csv_line.hpp"
#include "support/files.hpp"

namespace spanlab::roster {
namespace {

using intake::Platform;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;
using Lines = std::vector<std::string>;

const std::string gradebook =
    "Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (41),Lab 10: Sums (42),Current Score\n"
    ",,,,,Manual Posting,,\n"
    "    Points Possible,,,,,10.00,20.00,(read only)\n"
    "\"One, Student\",31,007,sone,A,9.00,,90.00\n"
    "\"Twö, Student\",32,008,stwo,A,8.00,3.00,80.00\n"
    "\"Three, Student\",33,009,sthree,B,,EX,\n"
    "\"Student, Test\",99,,abc,A,,,\n";

const std::string worksheet_header =
    "Identifier,Full name,Status,Group,Grade,Maximum grade,Grade can be changed,Last modified (submission),"
    "Last modified (grade),Feedback comments\n";
const std::string worksheet =
    worksheet_header +
    "Participant 81,Student One,Submitted - 2 hours late,Team A,,20.00,Yes,\"Monday, 2 March 2026, 1:15 PM\",-,\n"
    "Participant 82,Student Two,Submitted,Team A,5.00,20.00,Yes,-,-,\"- see me\nsoon\"\n"
    "Participant 7,Student Three,No submission,Team B,,20.00,Yes,-,-,\n";

Roster roster_of(const std::string& bytes) {
  const TempFolder folder;
  write_file(folder.path() / "list.csv", bytes);
  return read_roster(folder.path() / "list.csv");
}

Lines people(const Roster& roster) {
  Lines lines;
  for (const Entry& entry : roster.entries) lines.push_back(entry.id + "|" + entry.name);
  return lines;
}

/// Returns the ids of the entries that match each submission, which is given as "key|name".
Lines matched(const std::string& roster_text, Platform platform, const Lines& submissions) {
  const Roster roster = roster_of(roster_text);
  std::vector<intake::Student> students;
  for (const std::string& text : submissions) {
    const std::string key = text.substr(0, text.find('|'));
    students.push_back({key, text.substr(text.find('|') + 1), key, platform});
  }
  Lines lines;
  for (const std::vector<std::size_t>& entries : match(roster, students).entries_of) {
    lines.emplace_back();
    for (const std::size_t entry : entries)
      lines.back() += (lines.back().empty() ? "" : " ") + roster.entries[entry].id;
  }
  return lines;
}

Upload uploaded(const std::string& roster_text, const std::string& column, const std::vector<Mark>& marks) {
  const Roster roster = roster_of(roster_text);
  return fill_in(roster, choose_column(roster, column, {}), marks);
}

template <class Call>
void expect_error(Call call, const std::string& cause) {
  EXPECT_THAT(call, ThrowsMessage<InputError>(HasSubstr(cause)));
}

TEST(Roster, ReadsAListHoweverItWasSaved) {
  for (const char* bytes :
       {"id,name\n007,\"Öne, Student\"\n8,Two\n", "\xef\xbb\xbfID;Name\r\n007;Öne, Student\r\n;\r\n\r\n8;Two",
        "id\tname\r007\t\xd6ne, Student\r8\tTwo\r", "sep=|\nid|name\n007|Öne, Student\n8|Two\n",
        "GPU course, spring;;\nPrinted 1,5 days ago;;\n;;\n;Student ID;Full name\n;007;Öne, Student\n;8;Two\n",
        "Last name,First name,Student number,\nÖne,Student,=\"007\",\nTwo,,8.0,\n",
        " id , name \n'007 , \"Öne,\nStudent\" \nid,name\n8,Two\n8,Two\nTotal,\n",
        "Kennung;Name\n007;Öne, Student\n8;Two\n", "student,name,section\n007,\"Öne, Student\",A\n8,Two,B\n",
        "My class\n007;Öne, Student\n8;Two\n", "\"Öne, Student\",007\nTwo,8\n"}) {
    EXPECT_THAT(people(roster_of(bytes)), ElementsAre("007|Öne, Student", "8|Two")) << bytes;
  }
  EXPECT_THAT(people(roster_of("student-1\nstudent-2\n")), ElementsAre("student-1|", "student-2|"));
  EXPECT_THAT(people(roster_of("id,name\n\"1,234,567\",A\n")), ElementsAre("1234567|A"));
}

TEST(Roster, NamesTheCauseAndTheLineOfAnError) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"PK\3\4[Content_Types].xml", "is a workbook"},
      {"\xd0\xcf\x11\xe0\xa1\xb1", "is an Excel workbook"},
      {"\n\n", "is empty"},
      {"id,name\n", "lists no students"},
      {"id,name\n1,\"A\nB\"\n2,\"C\n3,\"D\"\n", "list.csv:4: a quotation mark is never closed"},
      {"id,name\n1,One, Student\n", "list.csv:2: 3 cells stand under 2 headings"},
      {"id,name\n1,A\n\n1,B\n", "list.csv:4: the id 1 is given to B here, and to A on line 2"},
      {"id;name\n1,23E+08;A\n", "list.csv:2: a spreadsheet has rounded the id"},
      {"a,b,c,d\n1,2,3,4\n", "no row names the columns"}};
  for (const auto& fault : faults) expect_error([&] { roster_of(fault.first); }, fault.second);
}

TEST(Roster, ReadsTheCanvasGradebook) {
  const Roster roster = roster_of(gradebook);
  EXPECT_EQ(roster.kind, Kind::canvas);
  EXPECT_THAT(people(roster),
              ElementsAre("31|One, Student", "32|Twö, Student", "33|Three, Student", "99|Student, Test"));
  EXPECT_THAT(roster.notes, IsEmpty());

  const Matching matching =
      match(roster, {{"32", "twostudent", "32", Platform::canvas}, {"50", "onestudent", "50", Platform::canvas}});
  EXPECT_THAT(matching.missing, ElementsAre(0, 2));
  EXPECT_THAT(matching.unknown, ElementsAre(1));  // the same name with another id is someone else
}

TEST(Roster, ReadsTheMoodleWorksheetWithItsTimes) {
  const Roster roster = roster_of(worksheet);
  EXPECT_EQ(roster.kind, Kind::moodle);
  EXPECT_THAT(people(roster), ElementsAre("81|Student One", "82|Student Two", "7|Student Three"));
  EXPECT_TRUE(roster.entries[0].late && !roster.entries[1].late);
  EXPECT_EQ(roster.entries[0].submitted, time_in("2026-03-02T13:15:00"));
  EXPECT_FALSE(roster.entries[1].submitted);
  const Roster reordered = roster_of(
      "Last modified (grade),Last modified (submission),Grade,Identifier\n-,2026-03-02 13:15,,Participant 81\n");
  EXPECT_EQ(reordered.entries[0].submitted, roster.entries[0].submitted);
  EXPECT_THAT(roster_of(worksheet_header + "Participant 1,A,,,,20,Yes,3/2/26 13:15,-,\n").warnings,
              ElementsAre(HasSubstr("3/2/26")));
}

TEST(Roster, ReadsLatenessAndDeadlinesByTheirFormInAnyLanguage) {
  const Roster roster = roster_of(
      "Tunniste,Koko nimi,Osasto,Tila,Alkaen,Määräaika,Viimeistään,Arviointi,Enintään,Muutettava,Muokattu (palautus),"
      "Muokattu (arviointi)\n"
      "Osallistuja1,A,Tieto - 2,Annettu – 2 päivää 3 tuntia myöhässä - ,,\"sunnuntai, 1. maaliskuuta 2026, 23:59\",,,"
      "20,Kyllä,\"keskiviikko, 4. maaliskuuta 2026, 03:00\",-\n"
      "Osallistuja2,B,Tieto,\"Annettu - Arvioitu - Lisäaikaa: perjantai, 6. maaliskuuta 2026, 12:00\",,\"sunnuntai, "
      "1. maaliskuuta 2026, 23:59\",,,20,Kyllä,\"keskiviikko, 4. maaliskuuta 2026, 03:00\",-\n"
      "Osallistuja3,C,Tieto,Ei palautusta - Myöhässä: 5 päivää,,,,,20,Kyllä,-,-\n");
  EXPECT_THAT(roster.warnings, IsEmpty());
  const std::vector<Entry>& entries = roster.entries;
  EXPECT_TRUE(entries[0].late && !entries[1].late && !entries[2].late);
  EXPECT_EQ(entries[0].submitted, time_in("2026-03-04 03:00"));
  EXPECT_EQ(entries[0].deadline, time_in("2026-03-01 23:59"));
  EXPECT_EQ(entries[1].deadline, time_in("2026-03-06 12:00"));

  for (const char* late :
       {"1 dag 2 uur laat", "3 días después", "Muộn 2 ngày", "2 天 3 小时之后", "'5 minutos' atrasado"}) {
    const std::string row = fmt::format("Participant 1,A,Ok - {},,,20,Yes,2026-03-04 03:00,-,\n", late);
    EXPECT_TRUE(roster_of(worksheet_header + row).entries[0].late) << late;
  }
  const Roster unread = roster_of(worksheet_header + "Participant 1,A,Ok - Until: 6/3/26 9:00,,,20,Yes,-,-,\n");
  EXPECT_TRUE(unread.entries[0].is_deadline_unread && !unread.entries[0].late);
  EXPECT_THAT(unread.warnings, ElementsAre(HasSubstr("6/3/26")));
}

TEST(Roster, ReadsTimesInSeveralLanguagesAndGuessesNone) {
  using namespace std::chrono;
  const local_seconds expected = local_days(2026y / March / 3) + 15min;
  for (const char* text :
       {"Tuesday, 3 March 2026, 12:15 AM", "Tuesday, March 3, 2026, 12:15 AM", "Dienstag, 3. März 2026, 00:15",
        "mardi 3 mars 2026, 00:15", "martes, 3 de marzo de 2026, 00:15", "2026-03-03 00:15",
        "tisdag, 3 mars 2026, 00:15", "вторник, 3 марта 2026, 00:15", "2026. március 3., kedd, 00:15",
        "Prazo: terça-feira, 3 mar. 2026, 00:15", "martes, 3 de marzo de 2026, 12:15 a. m.", "3 Mar 2026 0:15",
        "3. März 2026, 00:15", "2026年 03月 3日(火曜日) 00:15", "2026년 3월 3일(화요일), 오전 12:15"}) {
    EXPECT_EQ(time_in(text), expected) << text;
  }
  // The same word is November in Polish, and October in Croatian.
  EXPECT_EQ(time_in("wtorek, 3 listopada 2026, 00:15"), time_in("2026-11-03 00:15"));
  EXPECT_EQ(time_in("subota, 3. listopada 2026., 00:15"), time_in("2026-10-03 00:15"));
  EXPECT_FALSE(time_in("3 listopada 2026, 00:15"));
  EXPECT_EQ(time_in("2026-03-02"), expected - 15min - 1s);
  for (const char* text : {"-", "1/3/2026 9:15", "2026-02-30", "2026-03-03T00:15:00Z", "2026-03-03T00:15-08:00"})
    EXPECT_FALSE(time_in(text)) << text;
}

TEST(Match, FindsFoldersByAnyOfAStudentsIdentifiers) {
  const std::string list =
      "id,name,email\n0071,Student One,one@example.org\n72,Student Two,s-two@example.org\n73,Student "
      "Thrée,\n74,Student Four,\n";
  EXPECT_THAT(matched(list, Platform::folders, {"71", "0072", "three_student", "five"}),
              ElementsAre("0071", "72", "73", ""));
  EXPECT_THAT(matched(list, Platform::folders, {"lab-ONE", "lab-s-two", "lab-x-74"}), ElementsAre("0071", "72", ""));
  EXPECT_THAT(matched(gradebook, Platform::folders, {"stwo", "007"}), ElementsAre("32", "31"));
}

TEST(Match, TakesANameInItsPlainSpelling) {
  for (const auto& [name, plain] : {std::pair("Nguyễn Đặng", "nguyen dang"),
                                    {"Ștefan", "stefan"},
                                    {"Łukasz Søren", "lukasz soren"},
                                    {"Rene\u0301e", "renee"},
                                    {"ИВАН", "иван"}}) {
    EXPECT_EQ(intake::folded(name), plain);
  }
}

TEST(Match, PrefersTheExactIdAndLeavesDoubtsUnmatched) {
  EXPECT_THAT(matched("id\n007\n7\n", Platform::folders, {"7", "007"}), ElementsAre("7", "007"));
  EXPECT_THAT(matched("id\n007\n0007\n", Platform::folders, {"7"}), ElementsAre(""));
  EXPECT_THAT(matched("id,name\na,Student One\nb,Student One\n", Platform::canvas, {"31|onestudent"}), ElementsAre(""));
  EXPECT_THAT(matched("id,name\na,Student One\n", Platform::canvas, {"31|onestudent", "32|onestudent"}),
              ElementsAre("", ""));
}

TEST(Match, LetsANameOutrankAnIdThatAPlainListSharesByChance) {
  const std::string list = "id,name\n1,Student One\n2,Student Two\n3,Student Three\n";
  EXPECT_THAT(matched(list, Platform::moodle, {"2|Student One", "1|Student Two", "3|Participant"}),
              ElementsAre("1", "2", "3"));
  EXPECT_THAT(matched("id,name\n31,Student One\n32,Student One\n", Platform::canvas, {"32|onestudent"}),
              ElementsAre("32"));
}

TEST(Column, IsNoGradedOneThatOnlyResemblesTheAssignment) {
  const course::Assignment assignment{.name = "scan"};
  const Roster roster = roster_of("Student,ID,SIS Login ID,Section,Prefix sums (10),Warp scan (11)\nA,1,a,S,,7\n");
  EXPECT_EQ(choose_column(roster, "", {{&assignment}}).title, "Prefix sums (10)");
}

TEST(Match, GivesAGroupsWorkToItsMembersAndNotToTheParticipantWithItsId) {
  EXPECT_THAT(matched(worksheet, Platform::moodle, {"82|Team A", "7|Team Z"}), ElementsAre("81 82", ""));
  EXPECT_THAT(matched(worksheet, Platform::moodle, {"7|Student Three", "82|Team A-Student Two"}),
              ElementsAre("7", "82"));
}

TEST(Match, FindsTheTeamsUnderAnUnknownHeadingAndNeverTakesATeamsIdForAParticipants) {
  const std::string teams =
      "Tunniste,Koko nimi,Tila,Ryhmä,Arviointi,Enintään,Muokattu (palautus),Muokattu (arviointi)\n"
      "Osallistuja4,Student One,Annettu,Ryhmä 1,,20,-,-\nOsallistuja5,Student Two,Annettu,Ryhmä 1,,20,-,-\n"
      "Osallistuja6,Student Three,Ei palautusta,Ryhmä 2,,20,-,-\n";
  EXPECT_THAT(matched(teams, Platform::moodle, {"6|Ryhmä 1"}), ElementsAre("4 5"));
  EXPECT_THAT(matched(teams, Platform::moodle, {"6|Ryhmä 9"}), ElementsAre(""));
  EXPECT_THAT(matched(worksheet, Platform::moodle, {"7|Team Z"}), ElementsAre(""));
  EXPECT_THAT(matched(teams, Platform::moodle, {"6|Student Three", "5|Osallistuja"}), ElementsAre("6", "5"));
}

TEST(Column, IsFoundByTitlePartOrIdAndHasADefault) {
  const Roster roster = roster_of(gradebook);
  for (const char* asked : {"Lab 10: Sums (42)", "lab 10: sums", "42", "sums"})
    EXPECT_EQ(choose_column(roster, asked, {}).index, 6) << asked;
  EXPECT_EQ(choose_column(roster, "Lab 1", {}).index, 5);
  expect_error([&] { choose_column(roster, "Lab", {}); }, "could be `Lab 1 (41)`, `Lab 10: Sums (42)`");
  expect_error([&] { choose_column(roster, "Current Score", {}); }, "Choose from: `Lab 1 (41)`");
  expect_error([&] { choose_column(roster_of(worksheet), "Status", {}); }, "takes its grades in `Grade`");
  expect_error([&] { choose_column(roster_of("id,name\n1,A"), "name", {}); }, "says who a student is");

  course::Assignment assignment{.name = "sums"};
  const Roster fresh = roster_of("Student,ID,SIS Login ID,Section,Lab 1 (41),Lab 2: Sums (42)\nA,1,a,S,,\n");
  EXPECT_EQ(choose_column(fresh, "", {{&assignment}}).index, 5);
  assignment.name = "bins";
  const Column added = choose_column(roster, "", {{&assignment}});
  EXPECT_THAT(added.note, HasSubstr("a new column, `spanlab bins`"));
  EXPECT_THAT(fill_in(roster, added, {{0, 3, 4}}).csv, HasSubstr("spanlab bins\n    Points Possible,,,,,4.00\n"));
}

TEST(Upload, ToCanvasHoldsOneScaledColumnAndOnlyFinalGrades) {
  const Upload upload = uploaded(gradebook, "42", {{2, 8, 8}, {1, std::nullopt, 8}, {0, 7, 8}});
  EXPECT_EQ(upload.csv,
            "Student,ID,SIS User ID,SIS Login ID,Section,Lab 10: Sums (42)\n"
            "    Points Possible,,,,,20.00\n"
            "\"One, Student\",31,007,sone,A,17.50\n");
  EXPECT_THAT(upload.notes, ElementsAre("scores out of 8 are scaled to the column's maximum of 20",
                                        "excused or not assigned in Canvas, and left so: 33",
                                        "left without a grade until reviewed: 32"));
}

TEST(Upload, ToCanvasHasTheHeaderThatItsImportDemands) {
  EXPECT_EQ(uploaded("LastName;FirstName;ID;SIS Login ID;Section;Notes;Lab (4)\n  Mögliche "
                     "Punkte;;;;;;2,50\n=One;Student;31;a;A;x;\n",
                     "", {{0, 1, 2}})
                .csv,
            "Student,ID,SIS Login ID,Section,Lab (4)\n    Points Possible,,,,2.50\n\"'=One, Student\",31,a,A,1.25\n");
}

TEST(Upload, ToMoodleChangesOnlyGradesAndComments) {
  const Upload upload = uploaded(worksheet, "", {{0, 9, 8, "k<<<1>>> & so\non\n"}, {1, std::nullopt, 8, "wait"}});
  std::string expected = worksheet;
  expected.insert(expected.find(",20.00"), "20.00");
  expected.insert(expected.find("\nParticipant 82"), "\"k&lt;&lt;&lt;1&gt;&gt;&gt; &amp; so<br>on\"");
  EXPECT_EQ(upload.csv, expected);
  EXPECT_THAT(upload.notes,
              ElementsAre(HasSubstr("scaled"), HasSubstr("reviewed: 82"), HasSubstr("lowered to the maximum")));
}

TEST(Upload, ToMoodleKeepsTheLanguageOfTheWorksheet) {
  for (const char* header :
       {"ID;Vollständiger Name;Bewertung;Bestwertung;Änderbar;Geändert (Abgabe);Geändert (Bewertung);Kommentar",
        "Tunniste;Koko nimi;Arviointi;Enintään;Muutettava;Muokattu (palautus);Muokattu (arviointi);Palaute"}) {
    const std::string text = fmt::format("{}\nTeilnehmer/in81;Student One;;20,00;Ja;-;-;\n", header);
    EXPECT_THAT(people(roster_of(text)), ElementsAre("81|Student One"));
    EXPECT_THAT(uploaded(text, "", {{0, 7, 8, "gut"}}).csv,
                HasSubstr("\nTeilnehmer/in81,Student One,\"17,50\",\"20,00\",Ja,-,-,gut\n"));
  }
}

TEST(Upload, OfAPlainListGainsAColumn) {
  EXPECT_EQ(uploaded("id;name\n007;=1+1\n8;Two\n", "", {{0, 3.5, 4}}).csv, "id,name,grade\n007,'=1+1,3.50\n8,Two,\n");
  EXPECT_EQ(uploaded("id,Lab,x\n1,2,y\n", "lab", {{0, 3, 4}}).csv, "id,Lab,x\n1,3.00,y\n");
}

TEST(CsvLine, KeepsFormulasAsTextAndNumbersAsNumbers) {
  EXPECT_EQ(csv_line({"=a", "+1", "-a", "@a", " =a", "-1.5", "-", "", "a\"b", "a;=b"}),
            "'=a,'+1,'-a,'@a,' =a,-1.5,-,,\"a\"\"b\",\"a;=b\"\n");
}

}  // namespace
}  // namespace spanlab::roster
