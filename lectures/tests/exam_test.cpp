/// @file
/// Checks the exam bank's listings, traces and numbers on the emulator, and the papers that are printed from it.
/// solutions/exam_bank/README.md describes its form.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cctype>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <regex>
#include <set>

#include "course/formula.hpp"
#include "course/material/generated_parts.hpp"
#include "parts.hpp"
#include "testing/program.hpp"
#include "words.hpp"

namespace spanlab::lectures::exam {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::Not;

fs::path bank() { return checkout() / "solutions/exam_bank"; }

/// Returns the files of questions, in the order of the lectures.
std::set<fs::path> pages() {
  std::set<fs::path> found;
  for (const fs::path& file : fs::directory_iterator(bank())) {
    if (std::isdigit(file.filename().string().front()) != 0) found.insert(file);
  }
  return found;
}

/// Returns the groups of each match, from the whole match on.
std::vector<Words> matches(const std::string& text, const char* pattern) {
  const std::regex expression(pattern);
  std::vector<Words> found;
  for (std::sregex_iterator it(text.begin(), text.end(), expression), end; it != end; ++it) {
    found.emplace_back(it->begin(), it->end());
  }
  return found;
}

// ---- The program ----

/// Returns the JSON of a run of the one program, with what it printed as `printed`.
nlohmann::json run_kernels(const Words& fault) {
  Words command{"run", "solutions/exam_bank/kernels.cu", "--json", "--"};
  command.insert(command.end(), fault.begin(), fault.end());
  const process::Exit exit = cli::testing::run_spanlab(command, checkout());
  if (exit.code > 1) throw std::runtime_error(exit.output + exit.errors);
  nlohmann::json run = nlohmann::json::parse(exit.output);
  run["printed"] = exit.errors;
  return run;
}

const nlohmann::json& sound_run() {
  static const nlohmann::json run = run_kernels({});
  return run;
}

/// Returns the cells of each printed line that begins with `start`.
std::vector<Words> printed_after(const std::string& start) {
  std::vector<Words> lines;
  for (const std::string& line : split(sound_run().at("printed").get<std::string>(), "\n")) {
    if (line.starts_with(start)) lines.push_back(split(line.substr(start.size()), "|"));
  }
  return lines;
}

/// Turns "void count_once<8u, 32u>(unsigned*)" into "count_once_8_32".
std::string kernel_name(const std::string& signature) {
  const std::string name = replaced(split(signature, "(").front(), "void ", "");
  return replaced(replaced(replaced(replaced(name, "u>", ""), "u, ", "_"), "<", "_"), ">", "");
}

/// Returns the printed values, and each count as KERNEL__MEASURE.
course::Variables emulated_values() {
  course::Variables values;
  for (const Words& line : printed_after("value|")) values[line.at(0)] = std::stod(line.at(1));
  for (const nlohmann::json& kernel : sound_run().at("kernels")) {
    for (const auto& count : kernel.at("counts").items()) {
      values[kernel_name(kernel.at("name")) + "__" + count.key()] = count.value();
    }
  }
  return values;
}

// ---- Generated parts ----

std::string rows(const std::string& table, const std::string& corner) {
  const std::vector<Words> lines = printed_after("row|" + table + "|");
  if (lines.empty()) throw std::runtime_error("the program prints no table " + table);
  const std::size_t width = std::ranges::max(lines, {}, &Words::size).size();
  std::string heading = "| " + corner + " |";
  std::string rule = "| --- |";
  for (std::size_t column = 1; column < width; ++column) {
    heading += fmt::format(" {} |", column - 1);
    rule += " ---: |";
  }
  std::string text = heading + "\n" + rule + "\n";
  for (Words line : lines) {
    line.resize(width);
    text += "| " + joined(line, " | ") + " |\n";
  }
  return text;
}

/// Which threads meet depends on the schedule, so only the kind and the lines are shown.
std::string fault(const std::string& name, const fs::path& kernels) {
  const nlohmann::json findings = run_kernels({name}).at("findings");
  if (findings.empty()) throw std::runtime_error("the emulator finds nothing in " + name);
  std::map<unsigned, std::string> lines;
  for (const nlohmann::json& at : findings[0].at("locations")) {
    if (fs::path(at.at("file").get<std::string>()).filename() == kernels.filename()) {
      lines[at.at("line")] = at.at("source");
    }
  }
  std::string text =
      fmt::format("The emulator reports `{}` here:\n\n```cpp\n", findings[0].at("kind").get<std::string>());
  for (const auto& [number, source] : lines) text += source + "\n";
  return text + "```\n";
}

std::string with_fresh_parts(const fs::path& page) {
  const fs::path kernels = bank() / "kernels" / (page.filename().string().substr(0, 2) + ".cuh");
  return material::with_fresh_parts(read_file(page), [&](const std::string& request) {
    const Words words = words_of(request);
    if (words.at(0) == "code") return listing(kernels, {words.begin() + 1, words.end()});
    if (words[0] == "rows") return rows(words.at(1), words.at(2));
    if (words[0] == "fault") return fault(words.at(1), kernels);
    throw std::runtime_error(fmt::format("the exam bank cannot generate `{}`", request));
  });
}

// ---- Questions ----

struct Question {
  std::string id;
  std::string asked;
  std::string answer;  ///< without its generated parts
};

std::vector<Question> questions_in(const fs::path& page) {
  std::vector<Question> questions;
  const Words sections = split(read_file(page), "\n## ");
  for (std::size_t i = 1; i < sections.size(); ++i) {
    const Words halves = split(sections[i], "\n### Answer\n");
    Words prose = split(halves.at(1), material::part_closing);
    for (std::string& piece : prose) piece = split(piece, material::part_opening).front();
    questions.push_back({words_of(halves[0]).at(0), halves[0], joined(prose, "")});
  }
  return questions;
}

int marks_in(const std::string& text) {
  int sum = 0;
  for (const Words& mark : matches(text, R"(\[(\d+) marks?\])")) sum += std::stoi(mark[1]);
  return sum;
}

std::set<double> numbers_in(const std::string& text) {
  std::set<double> numbers;
  for (const Words& it : matches(text, R"(\d+(,\d{3})*(\.\d+)?)")) numbers.insert(std::stod(replaced(it[0], ",", "")));
  return numbers;
}

double value_of(const std::string& text, const course::Variables& known) {
  const std::string plain = replaced(replaced(replaced(text, "×", "*"), "−", "-"), ",", "");
  const course::Formula formula("0 <= " + std::regex_replace(plain, std::regex(R"(\.([a-z]))"), "__$1"));
  course::Variables used;
  for (const std::string& name : formula.variables()) {
    if (known.contains(name)) used[name] = known.at(name);
  }
  if (used.empty() != known.empty()) throw std::runtime_error(text + " uses nothing that the emulator counted");
  return formula.evaluate(used).promised;
}

/// Returns what is wrong with the numbers of an answer.
Words wrong_numbers(const Question& question, const course::Variables& values) {
  constexpr const char* result_pattern = R"(\*\*([^*]+)\*\*<!-- (.*?) -->)";
  constexpr double largest_index = 32;
  Words wrong;
  std::set<double> accounted_for = numbers_in(question.asked);
  for (const Words& result : matches(question.answer, result_pattern)) {
    const double emulated = value_of(result[2], values);
    const Words sides = split(result[1], " = ");
    const std::size_t decimals = contains(sides.back(), ".") ? split(sides.back(), ".").back().size() : 0;
    const double rounding = 0.5 * std::pow(10, -static_cast<double>(decimals));
    for (const std::string& side : sides) {
      if (std::abs(value_of(side, {}) - emulated) > rounding)
        wrong.push_back(fmt::format("{} is not {}", side, emulated));
    }
    accounted_for.merge(numbers_in(result[1]));
  }
  const std::string rest = std::regex_replace(question.answer, std::regex(result_pattern), "");
  if (contains(rest, "**")) wrong.emplace_back("a result has no formula");
  for (const double number : numbers_in(rest)) {
    const bool is_index = number <= largest_index && number == std::floor(number);
    if (!is_index && !accounted_for.contains(number)) wrong.push_back(fmt::format("nothing checks {}", number));
  }
  return wrong;
}

// One test does all that needs the emulator, so that the program is built and run once.
TEST(ExamBank, IsFreshAndItsNumbersAreTheEmulators) {
  ASSERT_EQ(sound_run().at("status"), "passed") << sound_run().at("findings");
  EXPECT_TRUE(sound_run().at("findings").empty()) << sound_run().at("findings");
  const course::Variables values = emulated_values();
  for (const fs::path& page : pages()) {
    const std::string fresh = with_fresh_parts(page);
    if (environment_variable("SPANLAB_REFRESH")) write_file(page, fresh);
    EXPECT_EQ(read_file(page), fresh) << page << " is stale. Build the target refresh-lectures to make it anew.";
    for (const Question& question : questions_in(page)) {
      EXPECT_THAT(wrong_numbers(question, values), ::testing::IsEmpty()) << question.id;
    }
  }
}

TEST(ExamBank, AWrongNumberIsNoticed) {
  const auto wrong_in = [](const char* answer) { return wrong_numbers({"", "64 threads", answer}, {{"k__work", 63}}); };
  EXPECT_THAT(wrong_in("Lane 3 of 64: **64 − 1 = 63**<!-- k.work -->, or **9.0**<!-- k.work / 7 -->"),
              ::testing::IsEmpty());
  EXPECT_THAT(wrong_in("**64 − 2 = 63**<!-- k.work -->"), ::testing::ElementsAre("64 − 2 is not 63"));
  EXPECT_THAT(wrong_in("**64**<!-- k.work -->"), ::testing::ElementsAre("64 is not 63"));
  EXPECT_THAT(wrong_in("It is 65, or **7**."), ::testing::ElementsAre("a result has no formula", "nothing checks 65"));
}

TEST(ExamBank, CoversEveryLectureAndGivesOutTheMarksThatItOffers) {
  ASSERT_EQ(pages().size(), 10);
  for (const fs::path& page : pages()) {
    const std::vector<Question> questions = questions_in(page);
    EXPECT_GE(questions.size(), 5) << page;
    for (const Question& question : questions) {
      EXPECT_GT(marks_in(question.asked), 0) << question.id;
      EXPECT_EQ(marks_in(question.answer), marks_in(question.asked)) << question.id;
    }
  }
}

process::Exit print(const Words& arguments, const fs::path& folder) {
  return process::run({.program = bank() / "print",
                       .arguments = arguments,
                       .folder = folder,
                       .inherit_environment = true,
                       .limits = process::limits::none});
}

TEST(ExamPapers, HaveTheirTotalsAndNoAnswers) {
  const TempFolder out;
  const process::Exit exit = print({"."}, out.path());
  ASSERT_TRUE(exit.succeeded()) << exit.errors;
  std::map<std::string, std::set<std::string>> used;
  for (const std::string name : {"midterm", "final", "term_final"}) {
    const std::string paper = replaced(read_file(out.path() / (name + ".html")), "\n", " ");
    const std::string key = replaced(read_file(out.path() / (name + "-key.html")), "\n", " ");
    EXPECT_THAT(paper, HasSubstr(fmt::format("worth {} marks", marks_in(paper))));
    EXPECT_EQ(marks_in(key), 2 * marks_in(paper));
    for (const char* secret : {"<strong>", "<!--", "mended", "The emulator", "class=\"answer\"", "Find the race"}) {
      EXPECT_THAT(paper, Not(HasSubstr(secret)));
    }
    for (const Words& id : matches(key, R"((\d+\.\d+) in the bank)")) {
      EXPECT_FALSE(used["midterm"].contains(id[1])) << id[1];
      used[name].insert(id[1]);
    }
    EXPECT_GE(used[name].size(), 9) << name;
  }
  EXPECT_THAT(used["term_final"], ::testing::Contains(::testing::StartsWith("10.")));
}

TEST(ExamPapers, AnUnknownQuestionIsNamed) {
  const TempFolder out;
  write_file(out.path() / "quiz.md", "# Quiz\r\n<!-- question: 1.1 -->\r\n<!-- question: 9.9 -->\r\n");
  const process::Exit exit = print({".", "quiz.md"}, out.path());
  EXPECT_EQ(exit.code, 2);
  EXPECT_THAT(exit.errors, HasSubstr("line 3 of the paper: the bank has no question `9.9`"));
  EXPECT_FALSE(fs::exists(out.path() / "quiz.html"));
}

}  // namespace
}  // namespace spanlab::lectures::exam
