/// @file
/// Tests how answers are read and graded. cli/tests/assignments_test.cpp tests the kit's own questions, which run code.
#include "grading/questions/questions.hpp"

#include <gmock/gmock.h>

#include <utility>

#include "grading/questions/typed.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spanlab::questions {
namespace {

using result::Status;
using ::testing::HasSubstr;

TEST(TypedCount, IsReadAsPeopleWriteIt) {
  for (const char* text :
       {"1024",    "1,024",    "1.024",   "1 024",        "1_024",         "1'024", "1\u202f024",
        "2^10",    "2 ** 10",  "2¹⁰",     "$2^{10}$",     "1 << 10",       "1Ki",   "1.024k",
        "1.024e3", "1,024E+3", "1024.0",  "4 x 256",      "4×256",         "~1024", "About 1,024 steps",
        "n / 8",   "N/8",      "2(n/16)", "79 log n - 3", "79 LOG2(n) - 3"}) {
    EXPECT_THAT(typed_count(text, 8192), ::testing::Optional(::testing::DoubleNear(1024, 1e-9))) << text;
  }
  EXPECT_EQ(typed_count("1,048,576", 1), 1 << 20);
  EXPECT_EQ(typed_count("n log n - (n - 1)", 8), 17);
  EXPECT_EQ(typed_count("2,5", 1), 2.5);
}

TEST(TypedCount, TellsTheBaseOfALogarithmFromItsArgument) {
  for (const char* text :
       {"log 2 n", "log2n", "log_2n", "log 2 (n)", "log(2) n", "\\log_{2} n", R"tex(\log_{2}\left(n\right))tex",
        "log₂n", "log2 256", "log256", "log 256", "log 2^8", "log n² / 2", "log(256)", "log 2n – 1", "log(2n) — 1",
        "log10 100 * 4", "log_{10}(100) × 4", "ln n / ln 2"}) {
    EXPECT_THAT(typed_count(text, 256), ::testing::Optional(::testing::DoubleNear(8, 1e-9))) << text;
  }
  EXPECT_EQ(typed_count("log(8) n", 256), 3 * 256);
}

TEST(TypedCount, IsNeverGuessed) {
  for (const char* text :
       {"", "many", "12 13", "1,2,3", "2^", "1/0", "O(n)", "5 or 6", "n=3", "(3", "log", "log_3 n", "20–26"}) {
    EXPECT_EQ(typed_count(text, 8192), std::nullopt) << text;
  }
}

TEST(TypedGrowth, KeepsTheLeadingTerm) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> spellings = {
      {"1", {"O(1)", "constant", "5"}},
      {"log n",
       {"O(log n)", "o(LOG N)", "logn", "Θ(lg n)", "log_2(n)", "O (log₂ n)", "Logarithmic", "2 log n - 1", "log 2 n",
        "\\log_{2} n", "2 log n – 1", "log 2n", "log10 n", "O(ln n)"}},
      {"n", {"O(n)", "linear", "2n - 2", "Theta(N)", "n + log n"}},
      {"n log n",
       {"O(n log n)", "nlogn", "n * log2(n)", "O(n·lg n)", "linearithmic", "$O(n \\log n)$", "n log 2 n",
        R"tex(\mathcal{O}\left(n \log_{2} n\right))tex"}},
      {"n^2", {"O(n²)", "quadratic"}},
      {"n^3", {"O(n³)", "cubic", "2 n^3 + n^2"}},
      {"other", {"O(sqrt n)", "log(n)^2"}}};
  for (const auto& [growth, texts] : spellings) {
    for (const std::string& text : texts) EXPECT_EQ(typed_growth(text), growth) << text;
  }
  EXPECT_EQ(typed_growth("fast"), std::nullopt);
}

TEST(TypedCount, MayUseTheOtherDimensions) {
  const auto count = [](const char* text) {
    return typed_count(with_dimensions_filled_in(text, {{"m", 10}, {"k", 3}}), 7);
  };
  for (const char* text : {"2mnk", "2 * M * N * K flops", "2 n m k", "about 420", "0.42k"})
    EXPECT_EQ(count(text), 420) << text;
  EXPECT_EQ(count("n + 2k"), 13);
}

TEST(TypedChoice, NeedsOnlyTheWordsThatTellItApart) {
  const std::vector<std::string> choices = {"memory traffic", "memory latency", "launches", "hillis_steele"};
  EXPECT_EQ(typed_choice("Hillis-Steele", choices), "hillis_steele");
  EXPECT_EQ(typed_choice("HillisSteele.cuh", choices), "hillis_steele");
  EXPECT_EQ(typed_choice("latency-bound", choices), "memory latency");
  EXPECT_EQ(typed_choice("the launch", choices), "launches");
  for (const char* text : {"memory", "traffic or latency", "not launches", "?"}) {
    EXPECT_EQ(typed_choice(text, choices), std::nullopt) << text;
  }
}

constexpr const char* manifest = R"(format = 1
title = "Race"
task = [
  { name = "hare", title = "", problem = "p", level = "core", hours = 1, points = { correct = 1, contract = 0 } },
  { name = "fox", title = "", problem = "p", level = "core", hours = 1, points = { correct = 1, contract = 0 } },
  { name = "snail", title = "", problem = "p", level = "core", hours = 1, points = { correct = 1, contract = 0 } },
]
[[question]]
name = "winner"
kind = "fastest"
text = "Who wins?"
hint = "Count the legs."
points = 2
tasks = ["hare", "fox", "snail"]
input = "flat"
n = 8
[[question]]
name = "steps"
kind = "count"
text = "How many steps?"
points = 1
task = "hare"
measure = "span"
input = "flat"
n = 8
)";

constexpr const char* recording = R"({"format": 1, "gpu": "Test GPU", "tasks": [
  {"id": "race/hare", "timings": [{"case": "flat/n=8", "measured_us": 10}]},
  {"id": "race/fox", "timings": [{"case": "flat/n=8", "measured_us": 10.5}]},
  {"id": "race/snail", "timings": [{"case": "flat/n=8", "measured_us": 90}]}]})";

class Answers : public ::testing::Test {
 protected:
  course::Assignment assignment(const std::string& text = manifest) {
    write_file(folder_.path() / "race/assignment.toml", text);
    write_file(folder_.path() / "race/recorded/h100.json", recording);
    return course::load_assignment(folder_.path() / "race");
  }

  std::vector<result::Answer> graded(const std::optional<std::string>& sheet, const std::string& text = manifest) {
    static const build::Builder builder;
    return grade(builder, assignment(text), sheet, {}, 1);
  }

 private:
  TempFolder folder_;
};

TEST_F(Answers, EitherSideOfATieIsRightInAnyQuoting) {
  for (const char* line : {"winner = \"hare\"", "Winner='Fox' # close", "winner = race/hare", "\"winner\" = “fox”",
                           "winner = \"\"\nwinner = \"\"\"hare\"\"\""}) {
    const std::vector<result::Answer> answers = graded(line);
    ASSERT_EQ(answers.size(), 2U) << line;
    EXPECT_EQ(answers[0].score(), 2) << line;
    EXPECT_THAT(answers[0].message, HasSubstr("recorded on the Test GPU"));
  }
}

TEST_F(Answers, AWrongOneGetsTheHintAndNotTheAnswer) {
  const result::Answer answer = graded("winner = snail").front();
  EXPECT_EQ(answer.score(), 0);
  EXPECT_EQ(answer.message, "not right. Count the legs.");
}

TEST_F(Answers, AMalformedLineGetsItsNumberAndFormAndCostsNoOtherAnswer) {
  for (const char* line : {"steps = \"12", "steps: 12", "steps = lots", R"(steps = "1" "2")", "steps = = 3"}) {
    const std::vector<result::Answer> answers = graded("# mine\nwinner = hare\n" + std::string(line));
    EXPECT_EQ(answers[0].status, Status::passed);
    EXPECT_EQ(answers[1].status, Status::failed);
    EXPECT_THAT(answers[1].message, ::testing::AllOf(HasSubstr("answers.toml:3: "), HasSubstr("such as 1,024")));
  }
}

TEST_F(Answers, CanBeProofreadWithoutBeingGraded) {
  EXPECT_THAT(complaints_about(assignment(), "winner = snail\nsteps = lots\n["),
              ::testing::ElementsAre(HasSubstr(":2: cannot read `lots`"), HasSubstr(":3: this line has no `=`")));
}

TEST_F(Answers, HedgingEarnsNothing) {
  EXPECT_THAT(graded("winner = snail\nwinner = hare").front().message, HasSubstr(":2: line 1 answers this too"));
  EXPECT_EQ(graded("winner = hare or snail").front().score(), 0);
}

TEST_F(Answers, ALineOfNoQuestionIsPointedOut) {
  const result::Answer stray = graded("winer = hare\n[[[\nformat = 2").back();
  EXPECT_EQ(stray.id, "race/answers");
  EXPECT_EQ(stray.points, 0);
  EXPECT_THAT(stray.message, HasSubstr("answers.toml:1: there is no question `winer`. Did you mean `winner`?"));
  EXPECT_THAT(stray.message, HasSubstr("answers.toml:2: this line has no `=`. Expected name = \"answer\""));
  EXPECT_THAT(stray.message, HasSubstr("answers.toml:3: this kit reads no such format"));
}

TEST_F(Answers, NoneIsAttemptedInTheBlankSheetOrWithoutTheCode) {
  const std::string blank = blank_sheet(assignment());
  EXPECT_FALSE(has_answers(blank));
  EXPECT_TRUE(has_answers(blank + "steps = 3"));
  for (const auto& answers : {graded(blank), graded(std::nullopt), graded("steps = 3")}) {
    ASSERT_EQ(answers.size(), 2U);
    EXPECT_THAT(answers, ::testing::Each(::testing::Field(&result::Answer::status, Status::not_attempted)));
  }
}

TEST_F(Answers, AMistakeInTheQuestionIsTheManifests) {
  const auto complaint_with = [&](std::string_view from, std::string_view to) -> std::string {
    try {
      graded("winner = hare", with_replaced(manifest, {{from, to}}));
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_THAT(complaint_with("\"span\"", "\"spam\""), HasSubstr("assignment.toml:23: `measure` cannot be `spam`"));
  EXPECT_THAT(complaint_with("\"steps\"", "\"winner\""), HasSubstr("already a question `winner`"));
  EXPECT_THAT(complaint_with("n = 8", "n = 9"), HasSubstr("has no time for hare in flat/n=9"));
}

constexpr const char* choice = R"([[question]]
name = "reason"
kind = "choice"
text = "Why?"
hint = "Look at its legs."
points = 1
choices = ["It is brown.", "It has long legs.", "It starts early."]
)";

class Choice : public Answers {
 protected:
  result::Answer verdict(const std::string& typed, const std::string& key, Verdicts verdicts = Verdicts::given) {
    static const build::Builder builder;
    course::Assignment race = assignment(std::string(manifest) + choice);
    race.answer_key = key;
    return grade(builder, race, "reason = " + typed, {}, 1, verdicts).at(2);
  }
};

TEST_F(Choice, IsGradedByTheLetterInTheSolutions) {
  for (const char* typed : {"b", "\"B\"", "(b)", "b)", "b.", "b) It has long legs.", "\"B: long legs\""}) {
    EXPECT_EQ(verdict(typed, "reason = \"b\"").score(), 1) << typed;
  }
  EXPECT_EQ(verdict("a", "reason = \"b\"").message, "not right. Look at its legs.");
  for (const char* typed : {"a/b", "a or b", "ab", "d", "2", "b) It is brown"}) {
    EXPECT_THAT(verdict(typed, "reason = \"b\"").message, HasSubstr("one of a, b, c")) << typed;
  }
  EXPECT_THAT(blank_sheet(assignment(std::string(manifest) + choice)),
              HasSubstr("# Why?\n#   a) It is brown.\n#   b) It has long legs.\n"));
}

TEST_F(Choice, IsWithheldInTheStudentsCopyAndNeverCostsPointsForWantOfASolution) {
  EXPECT_TRUE(verdict("a", "", Verdicts::if_known).is_withheld);
  EXPECT_EQ(verdict("a", "reason = b", Verdicts::if_known).status, Status::failed);
  for (const char* key : {"", "winner = hare", "reason = z"}) {
    const result::Answer answer = verdict("a", key);
    EXPECT_FALSE(answer.is_withheld);
    EXPECT_EQ(answer.score(), std::nullopt);
    EXPECT_THAT(answer.message, HasSubstr("solutions/race/answers.toml does not say"));
  }
}

TEST_F(Answers, AnEarlierSheetIsGradedAgainstTheEarlierQuestionsAlone) {
  static const build::Builder builder;
  course::Assignment race = assignment();
  race.earlier_questions = std::exchange(race.questions, {assignment(std::string(manifest) + choice).questions.back()});
  race.answer_key = "reason = b";
  const auto ids_and_scores = [&](const std::string& sheet) {
    std::string text;
    for (const result::Answer& it : grade(builder, race, sheet, {}, 1)) {
      text += it.id + "=" + std::to_string(static_cast<int>(it.score().value())) + " ";
    }
    return text;
  };
  EXPECT_EQ(ids_and_scores("winner = hare\nsteps = \"\""), "race/winner=2 race/steps=0 ");
  EXPECT_EQ(ids_and_scores("winner = \"\""), "race/reason=0 ");
  EXPECT_EQ(ids_and_scores("winner = hare\nreason = b"), "race/reason=1 race/answers=0 ");
  EXPECT_THAT(complaints_about(race, "winner = hare\nreason = b"),
              ::testing::ElementsAre(HasSubstr("no longer asked")));
}

}  // namespace
}  // namespace spanlab::questions
