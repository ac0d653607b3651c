#include "classroom/oral/stored.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "classroom/gradebook/gradebook.hpp"
#include "result/json.hpp"
#include "support/encoding.hpp"
#include "support/errors.hpp"

namespace spanlab::oral {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Member, id, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Question, text, lines, answer, details)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Part, task, source, call, questions)

namespace {

using Json = nlohmann::json;

constexpr int questions_format = 1;

std::filesystem::path questions_file(const store::Store& store, const std::string& key) {
  return store.folder() / "oral" / (key + ".json");
}

}  // namespace

GradedWork read_graded_work(const store::Store& store, const std::string& submission_id) {
  const std::filesystem::path file = store.out() / gradebook::files::result_of(submission_id);
  const std::string text = read_text(file).value_or("");
  try {
    return {Json::parse(text).at("students"), result::from_json(text)};
  } catch (const std::exception&) {
    throw InputError(fmt::format("{} is missing or damaged. Run `grade` again, which writes it anew", file.string()));
  }
}

std::optional<std::vector<Part>> find_questions(const store::Store& store, const std::string& key) {
  try {
    const Json json = Json::parse(read_text(questions_file(store, key)).value_or(""));
    if (json.at("format") != questions_format) return std::nullopt;
    return json.at("parts").get<std::vector<Part>>();
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

void save_questions(const store::Store& store, const std::string& key, const std::vector<Part>& parts) {
  const Json json{{"format", questions_format}, {"parts", parts}};
  store.write(questions_file(store, key), json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n");
}

}  // namespace spanlab::oral
