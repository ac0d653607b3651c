#include "result/json.hpp"

#include <array>
#include <nlohmann/json.hpp>

#include "classroom/gradebook/formats.hpp"

namespace spanlab::gradebook {
namespace {

using Json = nlohmann::ordered_json;

constexpr int gradebook_format = 1;

/// Rounds points as grades.csv does, but returns null for what needs review.
Json points(const std::optional<double>& value) { return value ? Json::parse(points_text(value)) : Json(); }

std::string text_of(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json json_of(const Gradebook& book, const Person& person) {
  Json scores = Json::object();
  for (std::size_t i = 0; i < book.columns.size(); ++i) scores[book.columns[i]] = points(person.cells[i].score);
  Json marks = Json::object();
  for (const policy::MarkColumn& column : book.mark_columns) marks[column.title] = points(mark_of(person, column));
  return {{"id", person.id},
          {"name", person.name},
          {"result", person.submission.empty() ? Json() : Json(files::result_of(person.submission))},
          {"scores", scores},
          {"marks", marks},
          {"comments", person.info.marks.comments},
          {"group", person.group},
          {"late", person.grade.late},
          {"penalty", points(person.grade.penalty)},
          {"total", points(person.grade.total)},
          {"max_total", points(person.grade.max_total)},
          {"notes", person.grade.notes}};
}

Json ids_of(const Gradebook& book, const std::vector<std::size_t>& people) {
  Json ids = Json::array();
  for (const std::size_t person : people) ids.push_back(book.people[person].id);
  return ids;
}

}  // namespace

std::string to_json(const Gradebook& book) {
  Json people = Json::array();
  for (const Person& person : book.people) people.push_back(json_of(book, person));
  Json reviews = Json::array();
  for (const auto& [person, item, why, cause] : book.reviews) {
    reviews.push_back({{"id", book.people[person].id}, {"item", item}, {"why", why}});
    if (cause == result::Cause::machine) reviews.back()["cause"] = name_of(cause);
  }
  Json similar = Json::array();
  for (const Similar& it : book.similar) {
    similar.push_back({{"item", it.item},
                       {"ids", ids_of(book, it.people)},
                       {"others", it.others},
                       {"share", points(it.share)},
                       {"page", it.page}});
  }
  Json changes = Json::array();
  for (const Change& change : book.changes.value_or(std::vector<Change>{})) {
    changes.push_back(
        {{"id", change.id}, {"from", points(change.from)}, {"to", points(change.to)}, {"why", change.why}});
  }
  return text_of({{"format", gradebook_format},
                  {"seed", book.run.seed},
                  {"kit_version", book.run.kit_version},
                  {"compiler", book.run.compiler},
                  {"sandboxes", book.sandboxes},
                  {"gpus", book.gpus},
                  {"graded", book.graded},
                  {"reused", book.reused},
                  {"students", people},
                  {"needs_review", reviews},
                  {"missing", ids_of(book, book.missing())},
                  {"unknown", ids_of(book, book.unknown())},
                  {"late", ids_of(book, book.late())},
                  {"unmarked", ids_of(book, book.unmarked())},
                  {"changes", changes},
                  {"similar", similar},
                  {"warnings", book.warnings},
                  {"notes", book.notes}});
}

std::string to_json(const Gradebook& book, const intake::Student& student, std::span<const Person> people,
                    const pipeline::Conclusion& scored) {
  constexpr auto outcomes = std::to_array<const char*>({"found", "skeleton", "missing", "needs_review"});
  Json taken = Json::array();
  for (const intake::File& file : student.files) {
    taken.push_back({{"id", file.id},
                     {"outcome", outcomes.at(static_cast<std::size_t>(file.outcome))},
                     {"origin", file.origin},
                     {"note", file.note}});
  }
  Json json = Json::parse(result::to_json(scored.result));
  json["submission"] = {{"id", student.id},
                        {"name", student.name},
                        {"refusal", student.refusal},
                        {"files", taken},
                        {"notes", student.notes},
                        {"gpus", scored.gpus},
                        {"replay", book.replay(student.id, std::to_string(scored.result.seed))}};
  Json& others = json["submission"]["other_files"] = Json::array();
  for (const intake::OtherFile& file : student.others)
    others.push_back({{"origin", file.origin}, {"file", files::other_file_of(student.id, file)}});
  for (const Person& person : people) json["students"].push_back(json_of(book, person));
  return text_of(json);
}

}  // namespace spanlab::gradebook
