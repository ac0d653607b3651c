/// @file
/// Keeps the lectures true: their listings, output, tables and figures are fresh, and what points to them arrives.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "drawing.hpp"
#include "networks.hpp"
#include "parts.hpp"
#include "result/json.hpp"
#include "support/text.hpp"
#include "tables.hpp"
#include "testing/anchors.hpp"
#include "testing/program.hpp"

namespace spanlab::lectures {
namespace {

namespace fs = std::filesystem;
using ::testing::Contains;
using ::testing::HasSubstr;

constexpr int lecture_count = 10;
constexpr const char* how_to_refresh = "Build the target refresh-lectures to make it anew.";

bool is_refreshing() { return environment_variable("SPANLAB_REFRESH").has_value(); }

std::vector<fs::path> files_under(const fs::path& folder, const std::set<std::string>& endings) {
  std::vector<fs::path> files;
  for (const fs::path& file : fs::recursive_directory_iterator(checkout() / folder)) {
    if (endings.contains(file.extension())) files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

fs::path numbered(const fs::path& folder, int number) {
  for (const fs::path& file : files_under(folder, {".md"})) {
    if (file.parent_path() != checkout() / folder) continue;
    if (file.filename().string().starts_with(fmt::format("{:02}-", number))) return file;
  }
  throw std::runtime_error(folder.string() + " has no page " + std::to_string(number));
}

fs::path lecture(int number) { return numbered("lectures", number); }

fs::path deck(int number) { return checkout() / "lectures/slides" / lecture(number).filename(); }

/// Returns the notes and the slides of every lecture.
std::string all_lectures() {
  std::string text;
  for (const fs::path& page : files_under("lectures", {".md"})) text += read_file(page);
  return text;
}

/// What stands between each `opening` and the next `closing`.
Words between(const std::string& text, std::string_view opening, std::string_view closing) {
  Words found = split(text, opening);
  found.erase(found.begin());
  for (std::string& piece : found) piece = piece.substr(0, piece.find(closing));
  return found;
}

Words headings_of(const std::string& page) {
  Words headings;
  for (const char* mark : {"\n## ", "\n### "})
    std::ranges::copy(between(page, mark, "\n"), std::back_inserter(headings));
  return headings;
}

void expect_fresh(const fs::path& file, const std::string& fresh) {
  if (is_refreshing()) write_file(file, fresh);
  EXPECT_EQ(read_file(file), fresh) << file << " is stale. " << how_to_refresh;
}

fs::path figure(const std::string& name) { return checkout() / "lectures/figures" / (name + ".svg"); }

std::map<std::string, std::string> all_drawings() {
  std::map<std::string, std::string> drawings;
  for (const fs::path& file : files_under("lectures/tests/drawings", {".txt"}))
    drawings.merge(draw_figures(read_file(file)));
  return drawings;
}

int planned_minutes(const std::string& page) {
  int minutes = 0;
  for (const std::string& cell : between(between(page, "\n## Plan", "\n## ").at(0), "\n| ", " ")) {
    if (std::isdigit(cell.at(0)) != 0) minutes += std::stoi(cell);
  }
  return minutes;
}

class Lecture : public ::testing::TestWithParam<int> {};

TEST_P(Lecture, IsFresh) { expect_fresh(lecture(GetParam()), refreshed_page(read_file(lecture(GetParam())))); }

TEST_P(Lecture, HasEveryPartAndAPlanFor75Minutes) {
  const std::string page = read_file(lecture(GetParam()));
  EXPECT_THAT(headings_of(page),
              ::testing::IsSupersetOf({"Goals", "Plan", "Experiment", "The usual mistakes", "Exercises", "Sources"}));
  EXPECT_EQ(planned_minutes(page), 75);
}

TEST_P(Lecture, HasFreshSlides) { expect_fresh(deck(GetParam()), refreshed_page(read_file(deck(GetParam())), "../")); }

TEST_P(Lecture, HasSlidesWhoseMinutesAddUpToItsPlan) {
  double minutes = 0;
  for (const std::string& notes : between(read_file(deck(GetParam())), "::: notes\n", " min.")) {
    minutes += std::stod(notes);
  }
  EXPECT_NEAR(minutes, planned_minutes(read_file(lecture(GetParam()))), 0.01);
}

TEST_P(Lecture, HasAWorkedAnswerForEachExercise) {
  const std::string exercises = between(read_file(lecture(GetParam())), "\n## Exercises", "\n## ").at(0);
  Words asked;
  for (const std::string& line : split(exercises, "\n")) {
    if (contains(line, ". **")) asked.push_back(split(line, "**").at(0) + split(line, "**").at(1));
  }
  Words answered = between(read_file(numbered("solutions/lectures", GetParam())), "\n## ", "\n");
  for (std::string& title : answered) title += ".";
  EXPECT_GE(asked.size(), 5);
  EXPECT_EQ(asked, answered);
}

TEST_P(Lecture, AsksTheRoomThreeQuestionsAndFoldsEachAnswerAway) {
  const Words questions = between(read_file(lecture(GetParam())), "\n**Ask", "\n#");
  EXPECT_GE(questions.size(), 3);
  for (const std::string& question : questions) {
    EXPECT_THAT(question,
                ::testing::AllOf(HasSubstr("\n<details><summary>Answer</summary>\n\n"), HasSubstr("\n\n</details>")));
  }
}

TEST_P(Lecture, ShowsOnlyCodeThatComesFromAnExample) {
  for (const fs::path& file : {lecture(GetParam()), deck(GetParam())}) {
    const std::string page = read_file(file);
    EXPECT_EQ(split(page, "```cpp").size(), split(page, "<!-- generated: code ").size()) << file;
  }
}

INSTANTIATE_TEST_SUITE_P(Notes, Lecture, ::testing::Range(1, lecture_count + 1), ::testing::PrintToStringParamName());

/// The three models' times for "[GPU] TASK CASE", by their names.
std::map<std::string, double> predictions_for(const std::string& row) {
  Words words = words_of(row);
  if (words.size() == 2) words.insert(words.begin(), "h100");
  const Words command{"bench", words.at(1), "--from",    "solutions", "--size", split(row, "n=").back(),
                      "--gpu", "off",       "--profile", words[0],    "--json"};
  static std::map<Words, result::Result> benches;  // one serves all the inputs of a task
  const auto [bench, is_new] = benches.try_emplace(command);
  if (is_new) {
    const process::Exit exit = cli::testing::run_spanlab(command, checkout());
    if (!exit.succeeded()) throw std::runtime_error("spanlab bench " + process::describe(exit) + ": " + exit.errors);
    bench->second = result::from_json(exit.output);
  }
  for (const result::Timing& timing : bench->second.tasks.at(0).timings) {
    if (timing.case_name != words.at(2)) continue;
    const result::Prediction& times = timing.prediction.value();
    return {{"brent", times.brent_us}, {"queued", times.queued_us}, {"machine", times.machine_us}};
  }
  throw std::runtime_error("bench has no row for " + row);
}

// Counts of instructions differ a little between compilers, so this is the one comparison with slack. It comes first,
// since the tables are made from what it writes.
TEST(Predictions, AreFresh) {
  constexpr double slack = 0.2;
  const fs::path file = checkout() / "lectures/recorded/predicted.tsv";
  std::string fresh = "# format 1\n# gpu the profile that a row names, or h100\n";
  for (const std::string& row : predicted_cases()) {
    for (const auto& [model, us] : predictions_for(row)) {
      const std::string place = fmt::format("models\t{}\t{}\t", row, model);
      fresh += fmt::format("{}{:.3g}\n", place, us);
      if (is_refreshing()) continue;
      EXPECT_NEAR(std::stod(between(read_file(file), place, "\n").at(0)), us, slack * us) << place << how_to_refresh;
    }
  }
  if (is_refreshing()) write_file(file, fresh);
}

TEST(Figures, DrawingsAreFresh) {
  for (const auto& [name, svg] : all_drawings()) expect_fresh(figure(name), svg);
}

// gnuplot's versions draw differently, so a plot carries the table that it was drawn from, and that is compared.
TEST(Figures, PlotsAreFresh) {
  const std::string white_card = R"(<rect width="100%" height="100%" rx="6" fill="#ffffff"/>)";
  for (const Table& table : measured_tables()) {
    if (table.plot_unit.empty()) continue;
    const std::string data = "<metadata>\n" + escaped_for_xml(to_markdown(table) + table.plot_unit) + "\n</metadata>\n";
    if (is_refreshing()) {
      std::string svg = report::svg_file(report::draw(std::vector{plot_of(table)}).at(0));
      ASSERT_FALSE(svg.empty()) << "Drawing a plot needs gnuplot.";
      const Words box = words_of(between(svg, "viewBox=\"", "\"").at(0));
      svg.insert(svg.find(' '), fmt::format(R"( width="{}" height="{}")", box.at(2), box.at(3)));
      write_file(figure(table.name), svg.insert(svg.find('>') + 1, data + white_card));
    }
    EXPECT_TRUE(contains(read_file(figure(table.name)), data)) << table.name << " is stale. " << how_to_refresh;
  }
}

TEST(Figures, EachIsGeneratedAndShown) {
  std::set<fs::path> generated;
  const std::string notes = all_lectures();
  for (const auto& [name, svg] : all_drawings()) generated.insert(figure(name));
  for (const Table& table : measured_tables()) {
    if (!table.plot_unit.empty()) generated.insert(figure(table.name));
    EXPECT_TRUE(contains(notes, "table " + table.name + " -->") || !table.plot_unit.empty()) << table.name;
  }
  EXPECT_THAT(files_under("lectures/figures", {".svg"}), ::testing::ElementsAreArray(generated));
  for (const fs::path& file : generated) EXPECT_TRUE(contains(notes, "figures/" + file.filename().string())) << file;
}

TEST(Recordings, BearOutWhatTheProseClaims) {
  ASSERT_FALSE(claims().empty());
  for (const std::string& claim : claims()) EXPECT_TRUE(holds(claim)) << claim << ": rewrite the lecture that says so.";
}

TEST(Recordings, OfNvidiasToolsShowWhatLecture3SaysAndNameLinesThatHaveNotMoved) {
  const std::string recorded = read_file(checkout() / "lectures/recorded/h100_transcripts.txt");
  EXPECT_THAT(between(read_file(checkout() / "lectures/recorded/h200_transcripts.txt"), "\nsector", "\n"),
              ::testing::ElementsAre(HasSubstr(" 16,384"), HasSubstr(" 2,048"), HasSubstr(" 2,048")));
  EXPECT_THAT(between(recorded, "# transcript racecheck_global", "\n\n").at(0), HasSubstr(" 0 hazards"));
  const auto first_line_named_in = [&](const std::string& file) {
    const std::size_t number = std::stoul(between(recorded, " in " + file + ":", "\n").at(0));
    return split(read_file(checkout() / "lectures/examples" / file), "\n").at(number - 1);
  };
  EXPECT_EQ(first_line_named_in("saxpy.cu"), "  y[i] = a * x[i] + y[i];");
  EXPECT_EQ(first_line_named_in("reverse_tiles.cu"), "  tile[threadIdx.x] = data[i];");
}

TEST(Networks, HaveTheSizesThatLecture4Derives) {
  for (unsigned k = 2; k <= 8; ++k) {
    const unsigned n = 1U << k;
    EXPECT_EQ(size_of(network_named("Kogge-Stone", n)), n * k - n + 1);
    EXPECT_EQ(size_of(network_named("Sklansky", n)), n / 2 * k);
    EXPECT_EQ(size_of(network_named("Brent-Kung", n)), 2 * n - 2 - k);
    EXPECT_EQ(depth_of(network_named("Brent-Kung", n), n), 2 * k - 2);
    EXPECT_EQ(size_of(network_named("hybrid", n)), n / 2 * k);
  }
}

TEST(Syllabus, IsFresh) {
  for (const char* name : {"README.md", "six_weeks.md"}) {
    const fs::path file = checkout() / "lectures" / name;
    expect_fresh(file, refreshed_page(read_file(file)));
  }
}

/// Expects the plan to set each task of these assignments once, and none before the lecture that prepares for it.
void expect_whole_plan(const std::string& page, std::size_t week_count, const Words& assignments) {
  const Words weeks = between(read_file(checkout() / "lectures" / page), "\n### Week ", "\n#");
  ASSERT_EQ(weeks.size(), week_count);
  std::string taught;
  Words set;
  for (const std::string& week : weeks) {
    for (const std::string& number : between(week, "ecture ", "](")) {
      taught += between(read_file(lecture(std::stoi(number))), "\n## Goals", "\n## ").at(0);
    }
    for (const std::string& task : between(week, "[`", "`](../assignments/")) {
      EXPECT_THAT(taught, HasSubstr("[`" + task + "`]"));
      set.push_back(task);
    }
  }
  Words all;
  for (const auto& selected : cli::testing::kit_course().select(assignments)) all.push_back(selected.task->id());
  EXPECT_THAT(set, ::testing::UnorderedElementsAreArray(all));
}

TEST(Syllabus, OfATermSetsEveryTaskOnceAndNoneBeforeItsLecture) { expect_whole_plan("README.md", 14, {}); }

TEST(Syllabus, OfSixWeeksSetsEveryTaskOfTheFivePrimitives) {
  expect_whole_plan("six_weeks.md", 6, {"scan", "warp_scan", "logical_or", "segmented_reduce", "histogram"});
}

void expect_links_arrive(const fs::path& page, bool only_into_lectures) {
  for (const std::string& link : between(read_file(page), "](", ")")) {
    if (link.starts_with("http") || (only_into_lectures && !contains(link, "lectures/"))) continue;
    const Words parts = split(link, "#");
    const fs::path target = parts.front().empty() ? page : page.parent_path() / parts.front();
    ASSERT_TRUE(fs::exists(target)) << page << " links to " << link;
    if (parts.size() == 1) continue;
    EXPECT_THAT(cli::testing::anchors_of(read_file(target)), Contains(parts[1])) << page;
  }
}

TEST(Links, FromAndToTheLecturesArrive) {
  for (const char* folder : {"lectures", "solutions/lectures"}) {
    for (const fs::path& page : files_under(folder, {".md"})) expect_links_arrive(page, false);
  }
  for (const char* folder : {"assignments", "docs"}) {
    for (const fs::path& page : files_under(folder, {".md"})) expect_links_arrive(page, true);
  }
  EXPECT_FALSE(contains(all_lectures(), "../solutions"));
}

TEST(Links, FindingsNameSectionsThatExist) {
  int pointers = 0;
  for (const char* folder : {"common", "autograder", "assignments"}) {
    for (const fs::path& file : files_under(folder, {".cpp", ".hpp", ".toml"})) {
      for (const std::string& rest : between(replaced(read_file(file), "\\\"", "\""), "Lecture ", "\n")) {
        const std::size_t digits = rest.find_first_not_of("0123456789");
        if (digits == 0 || rest.find(", \"") != digits || digits == std::string::npos) continue;
        EXPECT_THAT(headings_of(read_file(lecture(std::stoi(rest)))), Contains(split(rest, "\"").at(1))) << file;
        ++pointers;
      }
    }
  }
  EXPECT_GT(pointers, 0);
}

TEST(Examples, AreAllRunByTheNotes) {
  const std::string notes = all_lectures();
  for (const fs::path& file : files_under("lectures/examples", {".cu", ".cpp"})) {
    const std::string name = " examples/" + file.filename().string();
    EXPECT_TRUE(contains(notes, "generated: run" + name) || contains(notes, "generated: counts" + name)) << file;
  }
}

TEST(WarmUp, FailsAtEveryStepAsItIsHandedOut) {
  for (const char* step : {"1", "2", "3", "4", "5", "6"}) {
    const process::Exit exit =
        cli::testing::run_spanlab({"run", "lectures/warm_up/warm_up.cu", "--", step}, checkout());
    EXPECT_EQ(exit.code, 1);
    EXPECT_THAT(exit.output,
                ::testing::AllOf(::testing::StartsWith(std::string("step ") + step), HasSubstr("should be")));
  }
}

TEST(WarmUp, PassesWithItsAnswers) {
  const process::Exit exit = cli::testing::run_spanlab({"run", "solutions/lectures/warm_up.cu"}, checkout());
  EXPECT_THAT(exit.output, HasSubstr("step 6, windows: right values"));
  EXPECT_THAT(exit.output, HasSubstr("passed, with no errors and no warnings"));
}

TEST(Experiments, Compile) {
  for (const char* file : {"lectures/experiments/machine.cu", "solutions/lectures/experiments/variations.cu"}) {
    const process::Exit exit = process::run({.program = checkout() / "lectures/experiments/run",
                                             .arguments = {"--compile", file},
                                             .folder = checkout(),
                                             .inherit_environment = true,
                                             .limits = process::limits::compiler});
    EXPECT_TRUE(exit.succeeded()) << exit.errors;
  }
}

}  // namespace
}  // namespace spanlab::lectures
