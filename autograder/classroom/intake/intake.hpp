/// @file
/// Turns a learning platform's download into one clean folder for each student. docs/class_files.md has the rules.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "course/course.hpp"

namespace spanlab::intake {

/// A submission that exceeds one of these limits is refused.
struct Limits {
  std::uint64_t file_bytes = 1 << 20;        ///< of a task's file or answers; a larger one costs that task alone
  std::uint64_t archive_bytes = 64 << 20;    ///< of one archive, packed
  std::uint64_t unpacked_bytes = 256 << 20;  ///< of all that the archives hold
  std::uint64_t entries = 20'000;            ///< files and folders
  std::uint64_t folder_depth = 32;
  std::uint64_t archive_depth = 3;       ///< a zip in a zip is 2; the class's own zip does not count
  std::uint64_t other_bytes = 64 << 20;  ///< of the other files that are kept. Those past it are only named
  std::uint64_t other_files = 100;
};

struct WantedFile {
  std::string assignment;
  std::string name;      ///< "blelloch.cuh" or "answers.toml"
  std::string skeleton;  ///< its text as it was handed out
  bool taken = true;     ///< false if its task is not being graded; it then only helps to tell files apart
};

struct Request {
  std::vector<WantedFile> files;
  Limits limits;
  bool keeps_other_files = false;
  std::vector<std::filesystem::path> handed_out;  ///< a file of a handout that one of these folders has is not kept
};

/// Asks for the files of these tasks, and for the answers.toml of each of their assignments that has questions.
Request request_for(const course::Course& course, const std::vector<course::Selected>& tasks);

enum class Outcome : std::uint8_t {
  found,
  skeleton,  ///< found and written, but just as it was handed out
  missing,
  needs_review  ///< not written: several files could be the one, or the one cannot be used
};

/// Says what became of one wanted file.
struct File {
  std::string id;    ///< "scan/blelloch", or "scan/answers"
  std::string path;  ///< inside the student's folder: "scan/blelloch.cuh"
  Outcome outcome = Outcome::missing;
  std::string origin;  ///< where it was found: "hw1.zip/src/Blelloch (1).cu"
  std::string note;    ///< what was chosen and why, or why nothing was; empty if there is nothing to explain
  bool is_plainly_missing = false;  ///< its note says only that it is missing
};

enum class Platform : std::uint8_t { canvas, moodle, folders };

/// Holds a student's other files, in their folder. No assignment can have this name.
constexpr const char* other_files_folder = "other-files";

/// Is a file that was handed in and is not graded, such as a report.
struct OtherFile {
  std::string origin;
  std::string name;  ///< of its copy. It is safe as a file's name, and a browser runs nothing that has it
};

/// Is one file that was uploaded to Canvas.
struct CanvasUpload {
  std::string prefix;  ///< all that Canvas put before its name
  std::string name;
};

struct Student {
  /// This is Canvas's user id, Moodle's participant id, or the name of the student's folder. It is safe as a file name,
  /// and is unique in the download even if letter case is ignored.
  std::string id;
  std::string name;  ///< as the download spells it, without the prefix that all repositories share
  std::string key;   ///< what a roster is searched for: `id` before it was made safe
  Platform platform = Platform::folders;
  bool late = false;             ///< Canvas said LATE
  std::string return_prefix;     ///< see report_name()
  std::filesystem::path folder;  ///< holds `<assignment>/<task>.cuh`, in UTF-8 with LF line ends, as `--from` wants
  std::string refusal;           ///< why nothing was taken; every file then needs review
  std::vector<File> files;       ///< one for each file that the request takes, in its order
  std::vector<std::string> notes;
  std::vector<CanvasUpload> uploads;
  std::vector<OtherFile> others;

  /// Returns null if the request did not ask for that file.
  [[nodiscard]] const File* file(std::string_view file_id) const;
};

/// Orders students by id, with numbers first and by their value.
bool comes_before(const Student& first, const Student& second);

struct Download {
  Platform platform = Platform::folders;
  std::string description;         ///< "a Canvas bulk download"
  std::vector<Student> students;   ///< ordered by id
  std::vector<std::string> notes;  ///< what was ignored
};

/// Reads a class's submissions from a folder or an archive, and writes each student's files to `out`/<id>/. A second
/// run replaces what changed and removes what is gone. Throws InputError only if the whole download cannot be used.
Download collect(const std::filesystem::path& submissions, const Request& request, const std::filesystem::path& out);

/// Does the same for one student's folder or archive, whose files go to `out` itself.
Student collect_one(const std::filesystem::path& submission, const Request& request, const std::filesystem::path& out);

/// Returns the name that `file_name` needs in a zip of feedback, so that the platform hands it back to this student.
std::string report_name(const Student& student, std::string_view file_name);

}  // namespace spanlab::intake
