#include "classroom/oral/oral_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>

#include "classroom/gradebook/gradebook.hpp"
#include "classroom/oral/pages.hpp"
#include "classroom/oral/questions.hpp"
#include "classroom/oral/stored.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/hash.hpp"
#include "support/parallel.hpp"
#include "support/status_line.hpp"
#include "support/suggest.hpp"

namespace spanlab::oral {
namespace {

namespace fs = std::filesystem;

/// Stands for one student, or for a group.
struct Candidate {
  std::string submission;  ///< empty if they handed in nothing
  std::vector<Member> members;
};

std::vector<Candidate> everyone_in(const store::Store& store, const store::History& history) {
  std::vector<Candidate> all;
  for (const store::Submission& submission : history.submissions) {
    const std::string& id = submission.student().id;
    if (!submission.is_left_out) all.push_back({id, read_graded_work(store, id).members});
  }
  for (const auto& [id, standing] : history.last.standings) {
    if (standing.attempt.empty()) all.push_back({"", {{id, standing.name}}});
  }
  return all;
}

/// Keeps those who are named, with the other members of their groups.
void keep_named(std::vector<Candidate>& all, const std::vector<std::string>& names) {
  const auto names_of = [](const Candidate& candidate) {
    std::vector<std::string> known;
    for (const Member& member : candidate.members) known.insert(known.end(), {member.id, member.name});
    if (!candidate.submission.empty()) known.push_back(candidate.submission);
    return known;
  };
  std::set<std::string> known;
  for (const Candidate& candidate : all) std::ranges::copy(names_of(candidate), std::inserter(known, known.end()));
  for (const std::string& name : names) {
    if (known.contains(name)) continue;
    throw InputError(
        fmt::format("the class has no student `{}`. {}", name, suggestion(name, {known.begin(), known.end()})));
  }
  std::erase_if(all, [&](const Candidate& candidate) {
    const std::vector<std::string> own = names_of(candidate);
    return std::ranges::find_first_of(names, own) == names.end();
  });
}

/// Any thread may ask it for sheets.
class SheetMaker {
 public:
  SheetMaker(const course::Course& course, const store::Store& store, const course::Scope& scope,
             const Request& request, std::uint64_t seed)
      : course_(course),
        store_(store),
        sandbox_(request.sandbox),
        toolchain_(retried(build::find_toolchain)),
        planner_(course, scope, settings(seed), std::nullopt) {}

  /// Returns a sheet for each member. Those of a group get different questions.
  std::vector<Sheet> sheets_for(const Candidate& candidate) {
    const std::uint64_t seed = planner_.settings().seed;
    std::vector<GradedFile> files;
    std::string keys;
    if (!candidate.submission.empty()) {
      const result::Result graded = read_graded_work(store_, candidate.submission).result;
      for (const pipeline::TaskWork& work : planner_.plan(store_.sources() / candidate.submission).tasks) {
        const auto verdict = std::ranges::find(graded.tasks, work.submission.task->id(), &result::TaskResult::id);
        if (work.keys.empty() || verdict == graded.tasks.end() || verdict->status == result::Status::not_attempted)
          continue;
        files.push_back({work.submission, *verdict, graded.seed});
        keys +=
            fmt::format("{} {} {}\n", work.keys.at(pipeline::Stage::emulate), graded.seed, name_of(verdict->status));
      }
    }
    std::vector<Sheet> sheets;
    for (const Member& member : candidate.members) {
      Sheet& sheet = sheets.emplace_back(Sheet{member.label(), seed});
      if (files.empty()) continue;
      const std::string key = hash_of(keys + member.id);
      if (std::optional<std::vector<Part>> kept = find_questions(store_, key)) {
        sheet.parts = *std::move(kept);
        continue;
      }
      sheet.parts = retried([&] { return make(files, Draw(seed, member.id)); });
      save_questions(store_, key, sheet.parts);
      if (sheet.size() > 0) ++made_;
    }
    return sheets;
  }

  /// Returns how many of the sheets so far were not in the store.
  [[nodiscard]] std::size_t made() const { return made_; }

 private:
  [[nodiscard]] pipeline::Settings settings(std::uint64_t seed) const {
    pipeline::Settings settings{.purpose = pipeline::Purpose::grade, .seed = seed, .confined = sandbox_ != "none"};
    settings.describe_tools(&toolchain_);
    return settings;
  }

  /// Tries the sandbox, and builds the oracles that all students share, only once a sheet has to be made.
  build::Builder builder_for(const std::vector<GradedFile>& files) {
    const std::scoped_lock lock(guard_);
    if (!builder_) {
      const fs::path cache = absolute(build::Cache::default_folder());
      build::Builder builder(build::find_kit(), toolchain_, build::Cache(cache));
      builder.confine(sandbox_, {course_.folder, store_.out(), cache});
      builder_ = builder;
    }
    for (const GradedFile& file : files) emulated::load_grading(*builder_, *file.submission.assignment);
    return *builder_;
  }

  std::vector<Part> make(const std::vector<GradedFile>& files, Draw draw) {
    const build::Builder shared = builder_for(files);
    // These builds are thrown away, so that the cache does not grow with the class.
    const TempFolder builds(shared.cache().scratch());
    return choose_questions(shared.with_overlay(builds.path()), files, draw);
  }

  const course::Course& course_;
  const store::Store& store_;
  std::string sandbox_;
  build::Toolchain toolchain_;
  pipeline::Planner planner_;
  std::mutex guard_;
  std::optional<build::Builder> builder_;
  std::atomic<std::size_t> made_ = 0;
};

/// Writes those that have questions, or removes the files of an earlier run if none has.
void write_pages(const store::Store& store, std::vector<Sheet> sheets, const fs::path& sheet_file,
                 const fs::path& key_file) {
  std::erase_if(sheets, [](const Sheet& sheet) { return sheet.size() == 0; });
  if (sheets.empty()) {
    for (const fs::path& file : {sheet_file, key_file}) fs::remove(store.out() / "oral" / file);
    return;
  }
  store.write("oral" / sheet_file, render_sheets(sheets));
  store.write("oral" / key_file, render_keys(sheets));
}

std::string summary_of(const std::vector<Sheet>& sheets, std::size_t made, const fs::path& folder) {
  std::vector<std::string> short_ones;
  std::vector<std::string> empty_ones;
  for (const Sheet& sheet : sheets) {
    if (sheet.size() == 0) {
      empty_ones.push_back(sheet.student);
    } else if (sheet.size() < questions_on_a_sheet) {
      short_ones.push_back(fmt::format("{} has {}", sheet.student, sheet.size()));
    }
  }
  const std::size_t count = sheets.size() - empty_ones.size();
  std::string text = fmt::format("Sheets: {} made now, {} made before.\n", made, count - made);
  if (!short_ones.empty())
    text += wrapped(fmt::format("Some code gives too little for five questions: {}.", listed(short_ones)), 0);
  if (!empty_ones.empty())
    text += wrapped(fmt::format("There is no code to ask about, and so no sheet, for {}.", listed(empty_ones)), 0);
  if (count > 0) {
    text +=
        fmt::format("To print:     {}\nFor the TAs:  {}\nEach student's own are in sheets/ and keys/ beside them.\n",
                    (folder / "sheets.html").string(), (folder / "keys.html").string());
  }
  return printable(text);
}

}  // namespace

std::string write_oral_checks(const course::Course& course, const Request& request) {
  if (request.graded.empty()) throw InputError("a folder's name is empty");
  const store::Store store(request.graded);
  const std::optional<pipeline::Settings> graded = store.last_run();
  if (!graded) throw InputError(fmt::format("{} holds no grades. Name the --out folder of `grade`", request.graded));
  const process::Descriptor lock = store.claim({});
  const store::History history = store::read_history(store);
  if (history.submissions.empty())
    throw InputError(fmt::format("`grade` has not finished in {}. Run it again first", request.graded));

  course::Scope scope{course.select(request.ids.empty() ? history.ids : request.ids)};
  const std::vector<course::Selected> known = course.select(history.ids);
  std::erase_if(scope.tasks, [&](const course::Selected& it) {
    return std::ranges::count(known, it.task, &course::Selected::task) == 0;
  });
  if (scope.tasks.empty())
    throw InputError(fmt::format("that names no task that was graded. {} has {}", request.graded, listed(history.ids)));
  std::vector<Candidate> candidates = everyone_in(store, history);
  if (!request.students.empty()) keep_named(candidates, request.students);

  SheetMaker maker(course, store, scope, request, request.seed.value_or(graded->seed));
  pipeline::Log log(store.out() / gradebook::files::log);
  std::vector<std::vector<Sheet>> sheets(candidates.size());
  std::atomic<std::size_t> done = 0;
  StatusLine status(stderr, candidates.size());
  in_parallel(candidates.size(), request.jobs > 0 ? request.jobs : processor_count(), [&](std::size_t i) {
    const std::string& submission = candidates[i].submission;
    const std::string who = submission.empty() ? candidates[i].members.front().id : submission;
    status.update(who, "making questions");
    sheets[i] = maker.sheets_for(candidates[i]);
    if (!submission.empty())
      write_pages(store, sheets[i], "sheets/" + submission + ".html", "keys/" + submission + ".html");
    status.finish(who);
    log.record(fmt::format("Oral checks: {} of {}, {}", ++done, candidates.size(), who));
  });

  std::vector<Sheet> all;
  for (std::vector<Sheet>& some : sheets) std::ranges::move(some, std::back_inserter(all));
  write_pages(store, all, "sheets.html", "keys.html");
  return summary_of(all, maker.made(), fs::path(request.graded) / "oral");
}

}  // namespace spanlab::oral
