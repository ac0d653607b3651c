/// @file
/// Defines the commands of `spanlab-class`, to which `spanlab` hands their arguments.
#include <fmt/format.h>

#include <algorithm>

#include "authoring/new_assignment.hpp"
#include "authoring/verify.hpp"
#include "classroom/gradebook/formats.hpp"
#include "classroom/gradebook/grade_class.hpp"
#include "classroom/gradescope.hpp"
#include "classroom/oral/oral_checks.hpp"
#include "classroom/pack.hpp"
#include "cli/options.hpp"
#include "publish/publish.hpp"
#include "support/encoding.hpp"

namespace spanlab::cli {
namespace {

template <class Request>
struct Arguments {
  pipeline::Selection selection;
  Request request;
};

ExitStatus print(const std::string& text) {
  fmt::print("{}", text);
  return ExitStatus::passed;
}

Command grade_command() {
  // They are in the order of store::Redo.
  static const std::vector<std::string> redo_choices{"nothing", "review", "timing", "all"};
  struct Grade : Arguments<gradebook::Request> {
    std::string redo = redo_choices.front();
    bool json = false;
  };
  const auto it = std::make_shared<Grade>();
  const auto run = [it] {
    it->request.ids = it->selection.ids;
    it->request.options.redo =
        static_cast<store::Redo>(std::ranges::find(redo_choices, it->redo) - redo_choices.begin());
    const gradebook::Gradebook book = grade_class(it->selection.load_course(), it->request);
    print(it->json ? to_json(book) : render_summary(book, report::Style::of(stdout)));
    return book.has_open_fault() ? ExitStatus::kit_failed : ExitStatus::passed;
  };
  store::Options& to = it->request.options;
  const Options options{
      {"SUBMISSIONS",
       "A Canvas or Moodle download, or a folder with a folder or archive for each student",
       &to.submissions,
       "",
       {},
       true},
      {"ID", "An assignment (scan) or a task (scan/blelloch); none means those handed in", &it->selection.ids},
      {"--out", "Where the grades go. Name it again to resume, or to rescore", &to.out, "DIR", {}, true},
      {"--roster", "Canvas's gradebook, Moodle's worksheet or a plain list", &it->request.roster, "CSV"},
      {"--column", "The roster's column to fill in", &it->request.column, "C"},
      {"--policy", "Overrides, the late penalty and extensions", &it->request.policy, "TOML"},
      {"--marks", "Points, days late and comments from a marker. It may be repeated", &it->request.marks, "CSV"},
      {"--groups", "Each student's group, if the roster has no column for it", &it->request.groups, "CSV"},
      {"--earlier", "An earlier term's download or grades, to look for copies in. It may be repeated",
       &it->request.earlier, "DIR"},
      {"--update", "These submissions replace those students' earlier ones; everyone else stays", &it->request.update},
      course_option(it->selection),
      {"--seed", "For the inputs and the schedules (default: a fresh one, kept in --out)", &to.seed, "S"},
      gpu_option(to.gpu),
      {"--profile", "The GPU to predict times for, or none (default: h100)", &to.profile, "NAME"},
      sandbox_option(to.sandbox, "What confines the submissions (default: auto)"),
      {"-j,--jobs", "Files to grade at once (default: one on each processor), or tasks of an array (100)", &to.jobs,
       "N"},
      {"--redo", "Grade these again, although they are unchanged", &it->redo, "", redo_choices},
      {"--json", "Print the class's grades as JSON, and nothing else", &it->json}};
  return {"grade", summary::grade, options + slurm_options(to.slurm, "Grade in Slurm job arrays"), run};
}

Command oral_command() {
  const auto it = std::make_shared<Arguments<oral::Request>>();
  return {"oral",
          summary::oral,
          {{"GRADED", "The --out folder of `grade`. The sheets go into its oral/", &it->request.graded, "", {}, true},
           {"ID", "An assignment (scan) or a task (scan/blelloch) to ask about; none means any", &it->request.ids},
           {"--student", "An id or a name; none means everyone. It may be repeated", &it->request.students, "WHO"},
           course_option(it->selection),
           {"--seed", "For the choice of questions (default: the one that `grade` used)", &it->request.seed, "S"},
           sandbox_option(it->request.sandbox, "What confines the submissions (default: auto)"),
           {"-j,--jobs", "Sheets to make at once (default: one on each processor)", &it->request.jobs, "N"}},
          [it] { return print(write_oral_checks(it->selection.load_course(), it->request)); }};
}

Command pack_command() {
  const auto it = std::make_shared<Arguments<std::string>>();
  return {"pack",
          summary::pack,
          {ids_option(it->selection),
           from_option(it->selection),
           {"--out", "The zip to write (default: <assignment>.zip)", &it->request, "FILE"},
           course_option(it->selection)},
          [it] { return print(intake::pack_selection(it->selection, it->request, report::Style::of(stdout))); }};
}

Command new_command() {
  const auto it = std::make_shared<Arguments<std::string>>();
  return {"new",
          summary::new_assignment,
          {{"NAME", "The name of its folders and of its tasks' namespace", &it->request, "", {}, true},
           {"--course", "Where to write it (default: the course that you are in, or else this folder)",
            &it->selection.course_folder, "DIR"}},
          [it] { return print(authoring::write_new_assignment(it->request, it->selection.course_folder)); }};
}

Command verify_command() {
  struct Verify : Arguments<authoring::VerifyRequest> {
    bool list = false;
    bool json = false;
  };
  const auto it = std::make_shared<Verify>();
  const auto run = [it] {
    it->request.ids = it->selection.ids;
    const course::Course course = it->selection.load_course();
    if (it->list) {
      if (it->json) throw InputError("--list prints one name on each line, and has no JSON");
      for (const std::string& name : item_names(course, it->request)) print(printable(name) + "\n");
      return ExitStatus::passed;
    }
    const authoring::Verification verification = verify(course, it->request);
    print(it->json ? to_json(verification) : "\n" + render(verification, report::Style::of(stdout)));
    if (verification.verdict() == authoring::Verdict::undecided) return ExitStatus::kit_failed;
    return verification.verdict() == authoring::Verdict::failed ? ExitStatus::failed : ExitStatus::passed;
  };
  authoring::VerifyRequest& to = it->request;
  return {"verify",
          summary::verify,
          {ids_option(it->selection),
           course_option(it->selection),
           {"--only",
            "A part (cases, skeletons, references, variants, questions, benches, handouts, tournament, mutants), an "
            "item or a "
            "pattern. It may be repeated",
            &to.only, "NAME"},
           {"--skip", "Leave these out. It may be repeated", &to.skip, "NAME"},
           {"--list", "Print the names of the items, and run none", &it->list},
           {"--refresh", "Write the handouts' generated parts and the blank answer sheets anew", &to.refresh},
           {"--strict", "Fail on a note too: demand variants, questions and a complete handout", &to.strict},
           {"--mutants", "How many mutants to grade (default: a sample of 12)", &to.mutants, "N|all"},
           {"--seed", "For the inputs, the schedules and the sample (default: 1)", &to.seed, "S"},
           {"-j,--jobs", "Items to run at once (default: one on each processor)", &to.jobs, "N"},
           {"--json", "Print the result as JSON, and nothing else", &it->json}},
          run};
}

Command handout_command() {
  const auto it = std::make_shared<Arguments<publish::HandoutRequest>>();
  return {"handout",
          summary::handout,
          {ids_option(it->selection),
           course_option(it->selection),
           {"--out", "A new or empty folder, or an earlier handout", &it->request.out, "DIR", {}, true},
           {"--starter-code", "Let skeletons hold code beside not_attempted()", &it->request.starter_code},
           {"--withhold-verdicts", "Do not tell students whether their answers are right until grading",
            &it->request.withhold_verdicts},
           {"--prebuilt", "Include the grader's programs, so that students need not build them", &it->request.prebuilt},
           {"--url", "Where you will publish it, so that a notebook on Colab can fetch it: a git repository or a zip",
            &it->request.url, "URL"},
           {"--gradescope", "Write DIR/autograder.zip instead", &it->request.gradescope},
           {"--minutes", "The time limit set on Gradescope (default: 10)", &it->request.minutes, "N"},
           sandbox_option(it->request.sandbox, "For submissions on Gradescope (default: auto)")},
          [it] { return print(write_handout(it->selection.load_course(), it->selection.ids, it->request)); }};
}

Command lectures_command() {
  const auto it = std::make_shared<Arguments<std::string>>();
  return {"lectures",
          summary::lectures,
          {course_option(it->selection),
           {"--out", "A new or empty folder, or an earlier site", &it->request, "DIR", {}, true}},
          [it] { return print(publish::write_site(it->selection.load_course(), it->request)); }};
}

/// Only Gradescope's script calls it, so `spanlab` does not list it.
Command gradescope_command() {
  const auto it = std::make_shared<Arguments<gradescope::Request>>();
  return {"gradescope",
          "Grade DIR/submission into DIR/results/results.json; run_autograder calls this",
          {course_option(it->selection),
           {"--root", "Gradescope's folder (default: /autograder)", &it->request.root, "DIR"},
           sandbox_option(it->request.sandbox, "For the submission"),
           {"--jobs", "Cases to run at once", &it->request.jobs, "N"}},
          [it] {
            return grade_submission(it->selection.load_course(), it->request) ? ExitStatus::passed
                                                                              : ExitStatus::kit_failed;
          }};
}

}  // namespace
}  // namespace spanlab::cli

int main(int count, char** arguments) {
  using namespace spanlab::cli;
  const std::vector commands{grade_command(),   oral_command(),     worker_command(),
                             pack_command(),    new_command(),      verify_command(),
                             handout_command(), lectures_command(), gradescope_command()};
  return static_cast<int>(dispatch(commands, {arguments + 1, arguments + count}));
}
