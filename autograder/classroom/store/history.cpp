#include "classroom/store/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "classroom/intake/layout.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

template <>
struct nlohmann::adl_serializer<std::optional<double>> {
  static void to_json(json& out, const std::optional<double>& value) { out = value ? json(*value) : json(); }
  static void from_json(const json& in, std::optional<double>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<double>());
  }
};

namespace spanlab::intake {

// NOLINTBEGIN(modernize-avoid-c-arrays, modernize-type-traits)
NLOHMANN_JSON_SERIALIZE_ENUM(Outcome, {{Outcome::found, "found"},
                                       {Outcome::skeleton, "skeleton"},
                                       {Outcome::missing, "missing"},
                                       {Outcome::needs_review, "needs_review"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Platform, {{Platform::folders, "folders"},
                                        {Platform::canvas, "canvas"},
                                        {Platform::moodle, "moodle"}})
// NOLINTEND(modernize-avoid-c-arrays, modernize-type-traits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(File, id, path, outcome, origin, note, is_plainly_missing)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CanvasUpload, prefix, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OtherFile, origin, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Student, id, name, key, platform, late, return_prefix, refusal, files, notes,
                                   uploads, others)

}  // namespace spanlab::intake

namespace spanlab::store {

using Json = nlohmann::json;

// Only a folder's name is stored, so that the whole of --out can be moved.
void to_json(Json& out, const Attempt& it) {
  out = {{"student", it.student},    {"hash", it.hash()},       {"seed", it.seed},
         {"stamp", it.stamp},        {"was_late", it.was_late}, {"is_time_doubtful", it.is_time_doubtful},
         {"number", it.number},      {"download", it.download}, {"upload", it.upload},
         {"days_late", it.days_late}};
}

void from_json(const Json& in, Attempt& it) {
  it = {in.at("student"), in.at("seed"), in.at("stamp"), in.at("was_late")};
  it.student.folder = in.at("hash").get<std::string>();
  it.is_time_doubtful = in.value("is_time_doubtful", false);
  it.number = in.value("number", it.number);
  it.download = in.value("download", "");
  it.upload = in.value("upload", "");
  it.days_late = in.value("days_late", it.days_late);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Submission, attempts, is_left_out)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Standing, name, total, max_total, is_on_roster, uploaded, scores, marks, notes,
                                   attempt, seed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Grading, standings, inputs, tools)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(History, ids, submissions, last)

namespace {

namespace fs = std::filesystem;

constexpr int history_format = 1;
constexpr const char* history_file = "class.json";

/// Reads the names in the first release's feedback.zip, which alone tell from which platform each student came.
std::map<std::string, std::pair<intake::Platform, intake::Label>> labels_in_feedback(const Store& store) {
  std::map<std::string, std::pair<intake::Platform, intake::Label>> labels;
  if (!fs::exists(store.out() / "feedback.zip")) return labels;
  intake::walk(store.out() / "feedback.zip", [&](const intake::Item& item) {
    for (const intake::Platform platform : {intake::Platform::canvas, intake::Platform::moodle}) {
      const auto label = item.path.size() == 1 ? label_of(platform, item.path.front(), item.type) : std::nullopt;
      if (label) labels[label->key] = {platform, *label};
    }
    return true;
  });
  return labels;
}

intake::Student released_student(const Json& submission) {
  intake::Student student{.id = submission.at("id"), .name = submission.at("name"), .key = submission.at("id")};
  submission.at("refusal").get_to(student.refusal);
  submission.at("notes").get_to(student.notes);
  for (const Json& file : submission.at("files")) {
    const std::string id = file.at("id");
    const std::string path = id + (after(id, "/") == course::answers_name ? ".toml" : ".cuh");
    student.files.push_back({id, path, file.at("outcome"), file.at("origin"), file.at("note"),
                             file.at("outcome") == intake::Outcome::missing});
  }
  return student;
}

/// The first release kept no history, so one is put together from the results and the sources that it wrote. If
/// any are lacking there is none, since an update would then drop those students.
History released_history(const Store& store) {
  History history;
  const std::string outputs = read_text(store.folder() / "outputs").value_or("");
  const auto labels = labels_in_feedback(store);
  for (const std::string_view output : lines_of(outputs)) {
    if (!output.starts_with("results/")) continue;
    const Json result = Json::parse(read_text(store.out() / output).value_or(""), nullptr, false);
    // A result that lists other files is this release's, from a first run that was killed before it ended.
    if (!result.contains("submission") || result.at("submission").contains("other_files")) return {};
    intake::Student student = released_student(result.at("submission"));
    if (!fs::exists(store.sources() / student.id)) return {};
    student.late = result.at("students").at(0).at("late");
    if (labels.contains(student.id)) {
      const auto& [platform, label] = labels.at(student.id);
      std::tie(student.platform, student.late, student.return_prefix) =
          std::tie(platform, label.late, label.return_prefix);
      const auto taken = std::ranges::find_if(student.files, [](const auto& file) { return !file.origin.empty(); });
      if (label.upload > 0 && taken != student.files.end())
        student.uploads = {{label.return_prefix, std::string(before(taken->origin, "/"))}};
    }
    student.folder = store.scratch() / "released";
    fs::copy(store.sources() / student.id, student.folder, fs::copy_options::recursive);
    const Attempt attempt = keep_attempt(store, student, result.at("seed"));
    history.submissions.push_back({{attempt}});
    for (const Json& person : result.at("students")) {
      Standing& standing = history.last.standings[person.at("id")];
      standing = {.name = person.at("name"),
                  .max_total = person.at("max_total"),
                  .attempt = attempt.hash(),
                  .seed = attempt.seed};
      person.at("total").get_to(standing.total);
      person.at("scores").get_to(standing.scores);
      person.at("notes").get_to(standing.notes);
      if (!standing.notes.empty()) history.last.inputs = {"a policy"};
      history.ids.clear();
      for (const auto& [column, score] : standing.scores) history.ids.push_back(column);
    }
  }
  if (mentions(outputs, "upload.csv")) history.last.inputs.emplace_back("a roster");
  return history;
}

}  // namespace

bool Attempt::has_tasks_of(const Attempt& other) const {
  return std::ranges::equal(student.files, other.student.files, {}, &intake::File::id, &intake::File::id);
}

const Attempt& Submission::newest() const {
  const Attempt* newest = &attempts.back();
  for (const Attempt& attempt : attempts) {
    if (attempt.number > newest->number && attempt.has_tasks_of(*newest)) newest = &attempt;
  }
  return *newest;
}

History read_history(const Store& store) {
  const fs::path file = store.folder() / history_file;
  const auto damaged = [&](std::string_view why) {
    return InputError(fmt::format("the last run's record in {} cannot be read ({}). Name a new folder as --out",
                                  store.out().string(), why));
  };
  try {
    if (!fs::exists(file)) return released_history(store);
    const Json json = Json::parse(read_file(file));
    if (json.at("format") != history_format) throw damaged(fmt::format("this kit reads format {}", history_format));
    History history = json;
    for (Submission& submission : history.submissions) {
      if (submission.attempts.empty()) throw damaged("a submission has no attempt");
      for (Attempt& attempt : submission.attempts) attempt.student.folder = store.attempts() / attempt.hash();
    }
    return history;
  } catch (const Json::exception& error) {
    throw damaged(error.what());
  } catch (const intake::Refusal& error) {
    throw damaged(error.what());
  }
}

void save_history(const Store& store, const History& history) {
  Json json = history;
  json["format"] = history_format;
  store.write(store.folder() / history_file, json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n");

  std::set<std::string> listed;
  for (const Submission& submission : history.submissions) {
    for (const Attempt& attempt : submission.attempts) listed.insert(attempt.hash());
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(store.attempts())) {
    if (!listed.contains(entry.path().filename())) fs::remove_all(entry);
  }
}

Attempt keep_attempt(const Store& store, intake::Student student, std::uint64_t seed) {
  std::string doubts;
  for (const intake::File& file : student.files) {
    if (file.outcome == intake::Outcome::needs_review) doubts += file.id + file.note;
  }
  const fs::path kept = store.attempts() / hash_of(hash_of_folder(student.folder) + doubts);
  fs::create_directories(store.attempts());
  if (fs::exists(kept)) {
    fs::remove_all(student.folder);
  } else {
    fs::rename(student.folder, kept);
  }
  student.folder = kept;
  return {std::move(student), seed};
}

}  // namespace spanlab::store
