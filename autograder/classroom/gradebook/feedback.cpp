#include "classroom/gradebook/feedback.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "classroom/intake/names.hpp"
#include "report/terminal.hpp"
#include "result/json.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/zip/zip_writer.hpp"

namespace spanlab::gradebook {
namespace {

namespace fs = std::filesystem;

/// Says how feedback is written in one type of file.
struct FeedbackForm {
  std::string_view extensions;  ///< between spaces
  std::string_view archive;     ///< its type, if it is one
  std::string_view line_start;  ///< or else what makes a line of text a comment
};

/// The best come first. A page is the report itself.
constexpr auto feedback_forms = std::to_array<FeedbackForm>({{" .zip ", ".zip"},
                                                             {" .html .htm "},
                                                             {" .gz .tgz ", ".tar.gz"},
                                                             {" .tar ", ".tar"},
                                                             {" .bz2 .tbz2 ", ".tar.bz2"},
                                                             {" .xz .txz ", ".tar.xz"},
                                                             {" .txt .md "},
                                                             {" .cuh .cu .h .hpp .cpp ", "", "// "},
                                                             {" .toml ", "", "# "}});

std::string extension_of(const intake::CanvasUpload& upload) {
  return in_small_letters(fs::path(upload.name).extension().string());
}

/// Returns the number of forms if there is none for it.
std::size_t form_for(const intake::CanvasUpload& upload) {
  const auto fits = [&](const FeedbackForm& form) {
    return mentions(form.extensions, " " + extension_of(upload) + " ");
  };
  return std::ranges::find_if(feedback_forms, fits) - feedback_forms.begin();
}

class FeedbackZip {
 public:
  explicit FeedbackZip(const Gradebook& book) : book_(&book), store_(book.out), zip_(draft()) {}

  void add(const intake::Student& student) {
    const std::span<const Person> people = people_of(*book_, student);
    std::string comment;
    for (const Person& person : people)
      comment += (people.size() > 1 ? printable(person.label()) + "\n" : "") + person.comment + "\n";
    if (student.platform == intake::Platform::canvas) {
      add_for_canvas(student, comment);
    } else {
      add_both(zip_, intake::report_name(student, ""), student, comment);
    }
    for (const Person& person : people) add_for_member(student, person, people.size());
  }

  void finish() {
    zip_.finish();
    fs::rename(draft(), book_->out / files::feedback);
  }

  std::vector<std::string> out_of_reach;

 private:
  [[nodiscard]] fs::path draft() const { return store_.scratch() / files::feedback; }

  void add_both(ZipWriter& zip, const std::string& prefix, const intake::Student& student,
                const std::string& comment) const {
    zip.add_file(prefix + "report.html", book_->out / files::report_of(student.id));
    zip.add(prefix + "comment.txt", comment);
  }

  /// Gives a member of a group a copy, unless the platform itself hands the group's feedback to each.
  void add_for_member(const intake::Student& student, const Person& person, std::size_t members) {
    if (student.platform == intake::Platform::moodle && person.has_joined) {
      const std::string name = intake::safe_name(with_replaced(person.name, {{"_", " "}}));
      add_both(zip_, fmt::format("{}_{}_assignsubmission_file_", name, intake::safe_name(person.id)), student,
               person.comment + "\n");
    }
    const std::string folder = intake::safe_name(person.id);
    const auto is_taken = [&] { return std::ranges::count(book_->people, folder, &Person::submission) > 0; };
    if (student.platform == intake::Platform::folders && members > 1 && !is_taken())
      add_both(zip_, folder + "/", student, person.comment + "\n");
  }

  /// Canvas gives what comes back the name of the student's own upload, so it must be one file, and of that type.
  void add_for_canvas(const intake::Student& student, const std::string& comment) {
    const auto upload = std::ranges::min_element(student.uploads.rbegin(), student.uploads.rend(), {}, form_for);
    if (upload == student.uploads.rend() || form_for(*upload) == feedback_forms.size()) {
      out_of_reach.push_back(student.id);
      return;
    }
    const FeedbackForm& form = feedback_forms.at(form_for(*upload));
    const std::string name = upload->prefix + "feedback" + extension_of(*upload);
    if (!form.archive.empty()) {
      const fs::path file = store_.scratch() / "one-feedback";
      ZipWriter inner(file, std::string(form.archive));
      add_both(inner, "", student, comment);
      inner.finish();
      zip_.add_file(name, file);
    } else if (mentions(form.extensions, ".html")) {
      zip_.add_file(name, book_->out / files::report_of(student.id));
    } else {
      zip_.add(name, as_text(student, comment, form.line_start));
    }
  }

  [[nodiscard]] std::string as_text(const intake::Student& student, std::string text,
                                    std::string_view line_start) const {
    const result::Result result = result::from_json(read_file(book_->out / files::result_of(student.id)));
    text += "\n";
    for (const result::TaskResult& task : result.tasks) text += report::render_task(task, false, {});
    for (const result::Answer& answer : result.answers) {
      if (!answer.message.empty()) text += printable(fmt::format("{}: {}\n", answer.id, answer.message));
    }
    text += fmt::format("The seed was {}.\n", result.seed);
    std::string lines;
    for (const std::string_view line : lines_of(text)) lines += fmt::format("{}{}\n", line_start, line);
    return lines;
  }

  const Gradebook* book_;
  store::Store store_;
  ZipWriter zip_;
};

}  // namespace

void pack_feedback(const Class& setup, Gradebook& book) {
  FeedbackZip zip(book);
  for (const store::Submission& submission : setup.submissions) zip.add(submission.student());
  zip.finish();
  if (zip.out_of_reach.empty()) return;
  book.notes.push_back(
      fmt::format("Canvas hands feedback back only in a file like the student's own upload, so {} has none for {}. "
                  "Send them their reports yourself.",
                  files::feedback, fmt::join(zip.out_of_reach, ", ")));
}

}  // namespace spanlab::gradebook
