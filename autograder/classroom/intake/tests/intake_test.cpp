#include "classroom/intake/intake.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include "classroom/intake/likeness.hpp"
#include "classroom/intake/pack.hpp"
#include "classroom/intake/walk.hpp"
#include "support/files.hpp"
#include "support/zip/zip_writer.hpp"

namespace spanlab::intake {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// For a link, `bytes` holds its target.
struct Piece {
  std::string name;
  std::string bytes;
  mode_t type = AE_IFREG;
};
using Pieces = std::vector<Piece>;

enum class Format : std::uint8_t { zip, encrypted_zip, tar_gz };

std::string archived(const Pieces& pieces, Format format = Format::zip) {
  const TempFolder folder;
  const fs::path file = folder.path() / "archive";
  archive* const writer = archive_write_new();
  archive_write_set_format_filter_by_ext(writer, format == Format::tar_gz ? "a.tar.gz" : "a.zip");
  if (format == Format::encrypted_zip) {
    archive_write_set_options(writer, "zip:encryption=zipcrypt");
    archive_write_set_passphrase(writer, "word");
  }
  archive_write_open_filename(writer, file.c_str());
  for (const Piece& piece : pieces) {
    archive_entry* const entry = archive_entry_new();
    archive_entry_set_pathname(entry, piece.name.c_str());
    archive_entry_set_mode(entry, piece.type | 0755);
    if (piece.type == AE_IFLNK) archive_entry_set_symlink(entry, piece.bytes.c_str());
    if (piece.type == AE_IFREG) archive_entry_set_size(entry, std::ssize(piece.bytes));
    archive_write_header(writer, entry);
    if (piece.type == AE_IFREG) archive_write_data(writer, piece.bytes.data(), piece.bytes.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return read_file(file);
}

std::string code(const std::string& body, const std::string& task = "sweep") {
  return fmt::format("namespace sums {{\nvoid {}(int n) {{\n  {};\n}}\n}}\n", task, body);
}

const std::string skeleton = code("spanlab::not_attempted()");
const std::string work = code("work()");
const std::string other_work = code("other_work()");

class Intake : public testing::Test {
 protected:
  fs::path in() const { return folder.path() / "in"; }
  fs::path out() const { return folder.path() / "out"; }

  fs::path unpacked(const Pieces& pieces) const {
    fs::remove_all(in());
    fs::create_directories(in());
    for (const Piece& piece : pieces) {
      const fs::path file = in() / piece.name;
      fs::create_directories(file.parent_path());
      if (piece.type == AE_IFREG) write_file(file, piece.bytes);
      if (piece.type == AE_IFLNK) fs::create_symlink(piece.bytes, file);
      if (piece.type == AE_IFIFO) mkfifo(file.c_str(), 0600);
    }
    return in();
  }

  fs::path saved(const std::string& bytes) const {
    write_file(folder.path() / "download.zip", bytes);
    return folder.path() / "download.zip";
  }

  Student student(const Pieces& pieces) const { return collect_one(unpacked(pieces), request, out()); }

  /// Returns the text that was taken, or else why there is none.
  static std::string taken(const Student& from, std::string_view id = "sums/sweep") {
    const File& file = *from.file(id);
    if (fs::exists(from.folder / file.path)) return read_file(from.folder / file.path);
    return (file.outcome == Outcome::missing ? "missing: " : "review: ") + file.note;
  }

  static std::vector<std::string> summary(const Download& download) {
    std::vector<std::string> lines;
    lines.reserve(download.students.size());
    for (const Student& one : download.students) {
      lines.push_back(fmt::format("{}|{}|{}{}", one.id, one.name, taken(one) == work ? "work" : taken(one),
                                  one.late ? "|late" : ""));
    }
    return lines;
  }

  /// Collects the download both zipped and unpacked, and expects the same from both.
  Download collected(const Pieces& pieces) const {
    const std::vector<std::string> zipped = summary(collect(saved(archived(pieces)), request, out()));
    Download download = collect(unpacked(pieces), request, out());
    EXPECT_EQ(summary(download), zipped);
    return download;
  }

  TempFolder folder;
  Request request{{{"sums", "sweep.cuh", skeleton},
                   {"sums", "lazy_sweep.cuh", code("spanlab::not_attempted()", "lazy_sweep")},
                   {"sums", "answers.toml", "span = \"\"\n"},
                   {"bins", "count.cuh", "", false},
                   {"bins", "answers.toml", "atomics = \"\"\n"}}};
};

TEST_F(Intake, ReadsEveryFormOfCanvasName) {
  const Download download =
      collected({{"onestudent_31_901_sweep.cuh", work},
                 {"twostudent_LATE_32_902_sweep-2.cu", work},
                 {"trésalumnó_late_33_903_lab_2_3.zip", archived({{"lab/sweep.cuh", work}})},
                 {"team_blue_34_904_lab.tar-1.gz", archived({{"./sweep.cuh", work}}, Format::tar_gz)},
                 {"fivestudent_35_text.html", "<p>hello</p>"},
                 {"sixstudent_LATE_36_link.html", "<a>"},
                 {"LATE_anon_aB3xZ_907_sweep.cuh", work},
                 {"anon_AB3XZ_908_sweep.cuh", work},
                 {"notes.txt", ""}});
  EXPECT_EQ(download.platform, Platform::canvas);
  EXPECT_THAT(summary(download),
              ElementsAre("31|onestudent|work", "32|twostudent|work|late", "33|trésalumnó|work|late",
                          "34|team_blue|work", "35|fivestudent|review: only a text entry or a link was handed in",
                          "36|sixstudent|review: only a text entry or a link was handed in|late",
                          "AB3XZ|anonymous AB3XZ|work", "aB3xZ-2|anonymous aB3xZ|work|late"));
  EXPECT_THAT(download.notes, ElementsAre(HasSubstr("notes.txt")));
  EXPECT_EQ(report_name(download.students[1], "report.html"), "twostudent_LATE_32_902_report.html");
}

TEST_F(Intake, TakesTheLaterOfTwoCanvasUploadsAndSaysSo) {
  const Download download = collected({{"one_31_1000_sweep-1.cuh", work}, {"one_31_999_sweep.cuh", other_work}});
  EXPECT_THAT(summary(download), ElementsAre("31|one|work"));
  EXPECT_EQ(download.students[0].files[0].note,
            "took sweep-1.cuh as sweep.cuh; passed over sweep.cuh (uploaded earlier)");
}

TEST_F(Intake, ReadsEveryFormOfMoodleName) {
  const Download download =
      collected({{"Student One_81_assignsubmission_file/src/sweep.cuh", work},
                 {"Student One_81_assignsubmission_onlinetext/onlinetext.html", "hello"},
                 {"Student Two_82_assignsubmission_file_/sweep.cuh", work},
                 {"Student Three_83_assignsubmission_file_sweep.cuh", work},
                 {"Team A-Student Four_84_assignsubmission_file_a_1_2_b.zip", archived({{"sweep.cuh", work}})},
                 {"Default group_assignsubmission_file/sweep.cuh", work}});
  EXPECT_EQ(download.platform, Platform::moodle);
  EXPECT_THAT(summary(download), ElementsAre("81|Student One|work", "82|Student Two|work", "83|Student Three|work",
                                             "84|Team A-Student Four|work", "Default group|Default group|work"));
  EXPECT_THAT(download.students[0].notes, ElementsAre(HasSubstr("text entry")));
  EXPECT_EQ(report_name(download.students[0], "report.html"), "Student One_81_assignsubmission_file_report.html");
}

TEST_F(Intake, ReadsAFolderOfRepositoriesAndArchives) {
  const Download download = collected({{"lab-1-student-one/sums/sweep.cuh", work},
                                       {"lab-1-student-one/.git/sweep.cuh", other_work},
                                       {"lab-1-two.zip", archived({{"sweep.cuh", work}})},
                                       {"lab-1-two/sweep.cuh", work},
                                       {"lab-1-three.tar.gz", archived({{"sweep.cuh", work}}, Format::tar_gz)},
                                       {"lab-1-four.rar", "Rar!"},
                                       {".git/config", ""},
                                       {"scores.csv", ""}});
  EXPECT_EQ(download.platform, Platform::folders);
  EXPECT_THAT(summary(download),
              ElementsAre(HasSubstr("lab-1-four|four|review: sweep.cuh may be in lab-1-four.rar"),
                          "lab-1-student-one|student-one|work", "lab-1-three|three|work", "lab-1-two|two|work"));
  EXPECT_EQ(report_name(download.students[2], "report.html"), "lab-1-three/report.html");
}

TEST_F(Intake, LooksInsideAWrapperButNotInsideAClassOfOne) {
  const Pieces wrapped{{"class/student-1/sweep.cuh", work}, {"class/student-2/sweep.cuh", work}};
  EXPECT_THAT(summary(collect(saved(archived(wrapped, Format::tar_gz)), request, out())),
              ElementsAre("student-1|student-1|work", "student-2|student-2|work"));
  EXPECT_THAT(summary(collected({{"download/one_31_901_sweep.cuh", work}})), ElementsAre("31|one|work"));
  EXPECT_THAT(summary(collected({{"one/sums/sweep.cuh", work}, {"one/notes/a.txt", ""}})), ElementsAre("one|one|work"));
  EXPECT_THAT(
      summary(collect(unpacked({{"submissions.zip", archived({{"one_31_901_sweep.cuh", work}})}}), request, out())),
      ElementsAre("31|one|work"));
}

TEST_F(Intake, SaysWhyADownloadIsNoClass) {
  const auto rejects = [&](const fs::path& source, const std::string& cause) {
    EXPECT_THAT([&] { collect(source, request, out()); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  rejects(folder.path() / "nowhere", "no such folder");
  rejects(unpacked({}), "no submissions");
  rejects(unpacked({{"sums/sweep.cuh", work}}), "one student's files");
  rejects(saved("hello"), "no zip or tar file");
}

TEST_F(Intake, GivesSafeIdsThatNeverCollide) {
  const Download download = collect(saved(archived({{"a:b/sweep.cuh", work},
                                                    {"a_b/sweep.cuh", work},
                                                    {"A_B/sweep.cuh", work},
                                                    {"-rf/sweep.cuh", work},
                                                    {"Ren\x82/sweep.cuh", work},
                                                    {"Rene\u0301/sweep.cuh", work}})),
                                    request, out());
  std::vector<std::string> ids;
  ids.reserve(download.students.size());
  for (const Student& one : download.students) ids.push_back(one.id);
  EXPECT_THAT(ids, testing::UnorderedElementsAre("A_B", "a_b-2", "a_b-3", "_rf", "Rene\u0301", "René-2"));
}

TEST_F(Intake, RunAgainFollowsTheDownloadAndIgnoresItsOwnOutput) {
  unpacked({{"one/sweep.cuh", work}, {"two/sweep.cuh", work}});
  const fs::path inside = in() / "graded" / "files";
  collect(in(), request, inside);
  fs::remove(in() / "two/sweep.cuh");
  EXPECT_THAT(summary(collect(in(), request, inside)),
              ElementsAre("one|one|work", "two|two|missing: no sweep.cuh was handed in"));
}

TEST_F(Intake, FindsAFileUnderTheNamesThatStudentsGiveIt) {
  for (const char* name :
       {"a/b/c/sweep.cuh", "sweep-2.cuh", "sweep (1).cuh", "sweep(3).cu", "SWEEP.CUH", "Sweep - Copy.cuh",
        "sweep.cuh.txt", "sweep-0f8fad5b-d9cb-469f-a165-70867728950e.cuh", "my_sweep_final.cuh", "sweep.h"}) {
    const Student one = student({{name, work}, {"__MACOSX/sweep.cuh", "x"}, {"._sweep.cuh", "x"}, {"sweep.cuh~", "x"}});
    EXPECT_EQ(taken(one), work) << name;
    EXPECT_EQ(one.files[0].origin, name);
    EXPECT_EQ(one.files[1].outcome, Outcome::missing) << name;
  }
  EXPECT_EQ(likeness("Lazy-Sweep (2).cu", "lazy_sweep.cuh"), Likeness::copy);
  EXPECT_EQ(student({{"lazy_sweep.cuh", work}}).files[0].outcome, Outcome::missing);
  EXPECT_EQ(taken(student({{"a.zip", archived({{"b.tgz", archived({{"c.zip", archived({{"x\\sweep.cuh", work}})}},
                                                                  Format::tar_gz)}})}})),
            work);
}

TEST_F(Intake, WritesUtf8WithLineFeeds) {
  using std::string_literals::operator""s;
  for (const std::string& bytes :
       {"\xef\xbb\xbfx é\r\n"s, "\xff\xfex\0 \0\xe9\0\n\0"s, "x\0 \0\xe9\0\n\0"s, "x \xe9\n"s}) {
    EXPECT_EQ(taken(student({{"sweep.cuh", bytes}})), "x é\n");
  }
}

TEST_F(Intake, FindsTheWorkInAWholeCheckout) {
  const Pieces checkout{{"kit/assignments/sums/sweep.cuh", "// an older comment\r\n" + skeleton},
                        {"kit/assignments/sums/assignment.toml", "points = 100"},
                        {"kit/lectures/examples/sweep.cu", other_work},
                        {"kit/build/share/sweep.cuh", other_work},
                        {"kit/build/share/assignments", "../../assignments", AE_IFLNK}};
  const auto with = [&](const Pieces& more) {
    Pieces all = checkout;
    all.insert(all.end(), more.begin(), more.end());
    return student(all);
  };
  EXPECT_EQ(with({}).files[0].outcome, Outcome::skeleton);
  EXPECT_EQ(taken(with({{"sweep (1).cuh", work}})), work);
  EXPECT_EQ(taken(with({{"kit/solutions/sums/sweep.cuh", other_work}, {"mine/sweep.cuh", work}})), work);
  EXPECT_THAT(taken(with({{"kit/solutions/sums/sweep.cuh", work}})), HasSubstr("reference solutions"));
  EXPECT_EQ(with({{"kit/solutions/sums/sweep.cuh", work}, {"kit/solutions/sums/variants/a.cuh", ""}}).files[0].outcome,
            Outcome::skeleton);
  EXPECT_THAT(taken(with({{"sweep_final.cuh", work}})), HasSubstr("sweep_final.cuh may be meant"));
  EXPECT_FALSE(fs::exists(out() / "sums/assignment.toml"));
}

TEST_F(Intake, PassesOverCopiesBackupsAndTestPrograms) {
  EXPECT_THAT(student({{"sweep.cuh", work}, {"a/sweep (1).cuh", "\xef\xbb\xbf" + work + "\r\n"}}).files[0].note,
              HasSubstr("the same text is in a/sweep (1).cuh"));
  EXPECT_EQ(taken(student({{"a/sweep.cuh", work}, {"Old/sweep.cuh", other_work}})), work);
  EXPECT_EQ(taken(student({{"sweep.cuh", work}, {"sweep.cu", "#include \"sweep.cuh\"\nint main() {}"}})), work);
  EXPECT_EQ(taken(student({{"assignments/sums/sweep.cuh", work}, {"tries/sweep.cuh", other_work}})), work);
}

TEST_F(Intake, AsksForReviewOfTheDoubtfulTaskAlone) {
  request.limits.file_bytes = 100;
  const auto doubt = [&](Pieces pieces) {
    pieces.push_back({"lazy_sweep.cuh", "fine"});
    const Student one = student(pieces);
    EXPECT_EQ(taken(one, "sums/lazy_sweep"), "fine");
    return taken(one);
  };
  EXPECT_EQ(doubt({{"sweep.cuh", work}, {"sweep (1).cuh", other_work}}),
            "review: different files could be sweep.cuh: sweep.cuh, sweep (1).cuh");
  EXPECT_EQ(doubt({{"solution.cu", work}}), "review: sweep.cuh is missing, but solution.cu may be meant");
  EXPECT_EQ(doubt({{"sweep.cuh", std::string(101, 'x')}}), "review: sweep.cuh is larger than 100 bytes");
  EXPECT_EQ(doubt({{"sweep.cuh", std::string(8, '\0')}}), "review: sweep.cuh is not text");
}

TEST_F(Intake, RemarksOnAStudentWithOnlyOtherFiles) {
  EXPECT_THAT(student({{"notes.txt", "hello"}}).notes, ElementsAre(::testing::HasSubstr("none of them is a task's")));
}

TEST_F(Intake, KeepsOtherFilesUnderHarmlessNamesButNotTheHandouts) {
  request.keeps_other_files = true;
  request.limits.other_bytes = 1000;
  request.handed_out = {folder.path() / "course"};
  write_file(folder.path() / "course/assignments/sums/README.md", "");
  const Student one = student({{"kit.zip", archived({{"assignments/sums/sweep.cuh", work},
                                                     {"assignments/sums/README.md", "the handout"},
                                                     {"assignments/sums/Report.PDF", "%PDF 1"},
                                                     {"common/ptx/lexer.cpp", ""},
                                                     {"z/report.pdf", "%PDF 2"},
                                                     {"plot.html", "<script>"},
                                                     {"film.mp4", std::string(1001, 'x')}})}});
  EXPECT_EQ(taken(one), work);
  std::vector<std::string> kept;
  kept.reserve(one.others.size());
  for (const OtherFile& file : one.others)
    kept.push_back(file.name + "|" + read_file(out() / other_files_folder / file.name));
  EXPECT_THAT(kept, ElementsAre("Report.pdf|%PDF 1", "report-2.pdf|%PDF 2", "plot.html.txt|<script>"));
  EXPECT_THAT(one.notes, ElementsAre(HasSubstr("kit.zip/film.mp4 could not be kept")));
}

TEST_F(Intake, TellsTheAnswersOfTwoAssignmentsApart) {
  const auto answers = [&](const Pieces& pieces) {
    const Student one = student(pieces);
    return taken(one, "sums/answers") + "|" + taken(one, "bins/answers");
  };
  EXPECT_EQ(answers({{"sums/answers.toml", "a"}, {"Bins.zip", archived({{"answers.toml", "b"}})}}), "a|b");
  EXPECT_EQ(answers({{"answers.toml", "atomics = 1"}, {"answers-1.toml", "span = 2"}}), "span = 2|atomics = 1");
  EXPECT_EQ(answers({{"answers.toml", "span = 2"}, {"sums/answers.toml", "format = 1\nspan = \"\" # ?"}}),
            "span = 2|missing: no answers.toml was handed in");
  EXPECT_THAT(answers({{"answers.toml", "x = 1"}}), HasSubstr("more than one assignment"));
}

TEST_F(Intake, RefusesABadSubmissionForThatStudentAlone) {
  request.limits = {
      .archive_bytes = 20'000, .unpacked_bytes = 1 << 20, .entries = 10, .folder_depth = 4, .archive_depth = 2};
  const std::string good = archived({{"sweep.cuh", work}});
  std::string garbled = good;
  garbled[good.find("PK\7\10") - 8] ^= 0x55;
  const std::vector<std::pair<std::string, std::string>> faults{
      {archived({{"sweep.cuh", work}, {"../escaped.txt", "x"}}), "leads out of its folder"},
      {archived({{R"(a\..\..\sweep.cuh)", work}}), "leads out of its folder"},
      {archived({{(folder.path() / "escaped.txt").string(), "x"}}), "leads out of its folder"},
      {archived({{"sweep.cuh", "../good/sweep.cuh", AE_IFLNK}}), "sweep.cuh is a link"},
      {archived({{"src/a", "b", AE_IFLNK}}, Format::tar_gz), "is a link"},
      {archived({{"pipe", "", AE_IFIFO}}, Format::tar_gz), "a pipe"},
      {archived({{"sweep.cuh", work}}, Format::encrypted_zip), "is encrypted"},
      {good.substr(0, good.size() / 2), "is damaged"},
      {garbled, "is damaged"},
      {std::string(20'001, 'x'), "is larger than 20000 bytes"},
      {archived({{"zeros", std::string(2 << 20, '\0')}}), "unpacks to more than 1 MiB"},
      {archived(Pieces(11, {"a", ""})), "more than 10 files"},
      {archived({{"a/b/c/d/sweep.cuh", work}}), "folders are nested more than 4 deep"},
      {archived({{"a.zip", archived({{"b.zip", good}})}}), "archives are nested more than 2 deep"}};
  for (const auto& [bytes, cause] : faults) {
    const Download download = collected({{"bad.zip", bytes}, {"good.zip", good}});
    EXPECT_THAT(download.students[0].refusal, HasSubstr(cause));
    EXPECT_THAT(summary(download), ElementsAre(HasSubstr("review: the submission was refused"), "good|good|work"));
  }
  EXPECT_FALSE(fs::exists(folder.path() / "escaped.txt"));
}

TEST_F(Intake, PassesOverALinkWhereItDoesNotSearch) {
  for (const char* link : {"build/share/assignments", ".venv/bin/python", "cmake-build-debug/a", "build"}) {
    const std::string zip = archived({{link, "/usr", AE_IFLNK}, {"sweep.cuh", work}});
    EXPECT_EQ(taken(student({{"work.zip", zip}})), work) << link;
  }
}

TEST_F(Intake, FollowsNoLinkAndOpensNoPipeInAFolder) {
  const Pieces pieces{{"a/sweep.cuh", "../good/sweep.cuh", AE_IFLNK},
                      {"b", "good", AE_IFLNK},
                      {"c/sweep.cuh", "", AE_IFIFO},
                      {"good/sweep.cuh", work}};
  for (const fs::path& source : {unpacked(pieces), saved(archived(pieces, Format::tar_gz))}) {
    EXPECT_THAT(summary(collect(source, request, out())),
                ElementsAre(HasSubstr("is a link"), HasSubstr("is a link"), HasSubstr("a pipe"), "good|good|work"));
  }
}

TEST_F(Intake, ABadEntryOfTheClassZipCostsOneStudent) {
  std::string bytes =
      archived({{"a/sweep.cuh", work}, {"b/../c/sweep.cuh", other_work}, {"../d", ""}, {"c/sweep.cuh", work}});
  bytes.replace(bytes.find("PK\7\10") - 30, 20, std::string(20, '\xff'));
  const Download download = collect(saved(bytes), request, out());
  EXPECT_THAT(summary(download), ElementsAre(HasSubstr("is damaged"), HasSubstr("leads out"), "c|c|work"));
  EXPECT_THAT(download.notes, ElementsAre(HasSubstr("../d")));
}

TEST_F(Intake, ReadsBackWhatPackWrote) {
  const fs::path zip = folder.path() / "sums.zip";
  unpacked({{"sums/sweep.cuh", work},
            {"sums/lazy_sweep.cuh", skeleton},
            {"sums/lazy_sweep.cu", work},
            {"sums/answers.toml", "span = \"\""}});
  std::vector<std::string> warnings;
  for (const PackedFile& file : pack(request, in(), zip)) warnings.push_back(file.warning);
  EXPECT_THAT(
      warnings,
      ElementsAre("", "is still a skeleton: it calls not_attempted(); if your work is in lazy_sweep.cu, rename that",
                  "has no answers yet", "is missing"));
  const Student one = collect_one(zip, request, out());
  EXPECT_EQ(taken(one), work);
  EXPECT_EQ(one.files[0].note, "");
  EXPECT_EQ(one.file("sums/answers")->outcome, Outcome::skeleton);

  EXPECT_THAT([&] { pack(request, in(), zip / "a.zip"); }, ThrowsMessage<InputError>(HasSubstr("cannot write")));
  EXPECT_THAT([&] { pack(request, unpacked({}), zip); }, ThrowsMessage<InputError>(HasSubstr("nothing to hand in")));
  EXPECT_EQ(taken(collect_one(zip, request, out())), work);
}

TEST_F(Intake, AZipAppearsOnlyOnceItIsFinished) {
  const fs::path zip = out() / "reports.zip";
  ZipWriter(zip).add("lost", "");
  EXPECT_TRUE(fs::is_empty(out()));

  ZipWriter writer(zip);
  writer.add("René/run", "#!/bin/sh", true);
  writer.add_file("files/a", unpacked({{"a", "text"}}) / "a");
  writer.finish();
  std::vector<std::string> entries;
  walk(zip, [&](const Item& item) {
    entries.push_back(fmt::format("{} {} {}", item.path.front(), item.path.back(), item.size));
    return true;
  });
  EXPECT_THAT(entries, ElementsAre("René run 9", "files a 4"));
}

}  // namespace
}  // namespace spanlab::intake
