#include <fmt/core.h>
#include <gmock/gmock.h>

#include <regex>

#include "classroom/oral/pages.hpp"
#include "testing/browser.hpp"
#include "testing/program.hpp"
#include "testing/tiny_course.hpp"

namespace spanlab::oral {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// Line 6 has the barrier. Thread t leaves 2 * in[t] in tile[63 - t].
constexpr const char* mirrored = R"(#include <spanlab/assignment.cuh>
namespace tiny {
__global__ void store(const unsigned* in, unsigned* out, std::size_t n) {
  __shared__ unsigned tile[64]; const unsigned t=threadIdx.x;
  if(t!=n&&t/n==0) tile[63-t]=2*in[t];
  __syncthreads ();
  if(t==40) for(unsigned i=0;i!=n;i++) out[i]=tile[63-i];
}
void first(const unsigned* in, unsigned* out, std::size_t n) { store<<<1,64>>>(in,out,n); }
}
)";

std::vector<std::string> captures(const std::string& text, const std::string& pattern) {
  std::smatch match;
  if (!std::regex_search(text, match, std::regex(pattern))) return {};
  return {match.begin() + 1, match.end()};
}

TEST(Oral, ComputesEachStudentsAnswersOnceAndKeepsThemOffTheSheet) {
  const TempFolder folder;
  const fs::path oral = folder.path() / "out/oral";
  const auto run = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--course", "course"});
    const process::Exit exit = cli::testing::run_spanlab(arguments, folder.path());
    return fmt::format("{}{}{}", exit.succeeded() ? "" : "refused: ", exit.output, exit.errors);
  };
  gradebook::testing::write_tiny_course(folder.path() / "course");
  write_file(folder.path() / "class/right/first.cuh", mirrored);
  write_file(folder.path() / "class/broken/first.cuh", "#error <b>unfinished</b>\n");
  write_file(folder.path() / "roster.csv", "id,name\nright,Right\nbroken,Broken\nabsent,Absent\n");
  EXPECT_THAT(run({"oral", "class"}), AllOf(HasSubstr("refused"), HasSubstr("holds no grades")));
  ASSERT_THAT(run({"grade", "class", "tiny/first", "--out", "out", "--roster", "roster.csv", "--profile", "none",
                   "--gpu", "off", "--seed", "7"}),
              Not(HasSubstr("refused")));
  EXPECT_THAT(run({"oral", "out", "--student", "Rihgt"}), HasSubstr("Did you mean `Right`?"));
  EXPECT_THAT(run({"oral", "out", "tiny/second"}), HasSubstr("names no task that was graded"));
  ASSERT_THAT(run({"oral", "out"}), AllOf(HasSubstr("2 made now"), HasSubstr("Broken (broken) has 1"),
                                          HasSubstr("no sheet, for Absent (absent)")));

  const std::string key = read_file(oral / "keys/right.html");
  EXPECT_THAT(key, HasSubstr("without the barrier on line 6?<div class=\"note\"><p>The grader finds: race on shared"));
  EXPECT_THAT(key, HasSubstr("Launches: 1. Blocks in all: 1. Threads in all: 64."));
  const auto input = captures(key, R"(n = (\d+).*?\{([\d, ]+)\})");
  const auto value = captures(key, R"(tile\[(\d+)\]</code> when it passes .*? line 6 for the first .*?holds (\d+))");
  const auto sectors = captures(key, R"(does line (\d) ask for.*?<p>(\d+),)");
  ASSERT_EQ(input.size() + value.size() + sectors.size(), 6) << key;
  std::string_view rest = input[1];
  for (unsigned t = 0; t < 63 - leading_number(value[0]); ++t) rest = after(rest, ", ");
  EXPECT_EQ(leading_number(value[1]), 2 * leading_number(rest));
  // One warp reads 9 to 14 words at once, and one thread stores them one by one.
  EXPECT_EQ(sectors[1], sectors[0] == "5" ? "2" : input[0]);

  EXPECT_THAT(read_file(oral / "sheets.html"),
              AllOf(HasSubstr("without the barrier on line 6?"), HasSubstr("does not compile"),
                    HasSubstr("#error &lt;b&gt;"), Not(HasSubstr("It holds")), Not(HasSubstr("The grader finds"))));
  fs::remove_all(oral);
  EXPECT_THAT(run({"oral", "out", "--student", "Right"}), HasSubstr("0 made now, 1 made before"));
  EXPECT_EQ(read_file(oral / "keys/right.html"), key);
  EXPECT_FALSE(fs::exists(oral / "sheets/broken.html"));
}

TEST(Oral, PrintsOnePageForEachStudentHoweverLongTheCodeIs) {
  if (!report::Browser::is_installed()) GTEST_SKIP() << "Chromium is not installed";
  const std::string markup = "</td><script>alert(1)</script>";
  std::string words;
  while (words.size() < 400) words += "many words ";
  const auto part = [&](std::size_t questions, std::size_t width) {
    Part made{"scan/blelloch", "", words};
    for (int line = 0; line < 500; ++line) made.source += markup + std::string(width, 'x') + "\n";
    for (std::uint32_t i = 1; i <= questions; ++i) made.questions.push_back({words, {90 * i}, "42"});
    return made;
  };
  const std::vector<Sheet> sheets{{markup + words, 1, {part(5, 70)}},
                                  {markup + words, 1, {part(5, 900)}},
                                  {markup + words, 1, {part(3, 70), part(2, 900)}}};
  const TempFolder folder;
  write_file(folder.path() / "sheets.html", render_sheets(sheets));
  report::Browser browser;
  browser.open(folder.path() / "sheets.html", 390);
  EXPECT_THAT(browser.errors(), IsEmpty());
  EXPECT_THAT(browser.text(), HasSubstr("\n450\t" + markup));
  EXPECT_EQ(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), "true");
  // The browser prints on Letter, which is shorter than A4.
  browser.print(folder.path() / "sheets.pdf");
  EXPECT_EQ(leading_number(after(after(read_file(folder.path() / "sheets.pdf"), "/Type /Pages"), "/Count ")), 3);
}

}  // namespace
}  // namespace spanlab::oral
