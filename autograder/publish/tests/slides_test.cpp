#include <gmock/gmock.h>

#include "site_fixture.hpp"
#include "support/text.hpp"

namespace spanlab::publish {
namespace {

using testing::HasSubstr;

class Slides : public SiteInBrowser {
 protected:
  static void open_sample_deck(const std::string& ending = "") {
    browser().open(sample_site().folder.path() / "slides/01-a.html", 1280, ending);
    browser().evaluate("playerReady");
  }

  static std::string faults() { return browser().evaluate(read_file(site_tests_folder() / "slide_faults.js")); }

  /// Returns the words that the audience can see, and those of marked lines again after a `*`.
  static std::string seen() {
    return browser().evaluate(R"(
      [...document.querySelectorAll('.slide :is(h1, h2, p, li, td, text, .line.marked)')]
        .filter(it => it.checkVisibility({opacityProperty: true, visibilityProperty: true}))
        .map(it => (it.matches('.line') ? '*' : '') + it.textContent.trim()).join(' '))");
  }

  static std::size_t printed_pages() {
    const TempFolder folder;
    browser().print(folder.path() / "deck.pdf");
    const std::string pdf = read_file(folder.path() / "deck.pdf");
    EXPECT_THAT(pdf, HasSubstr("/MediaBox [0 0 960 540]"));
    std::size_t pages = 0;
    for (std::string_view rest = pdf; !(rest = after(rest, "/Type /Page\n")).empty();) ++pages;
    return pages;
  }
};

TEST_F(Slides, OfEveryLectureFitAndWorkOffline) {
  int decks = 0;
  for (const auto& [path, file] : kit_site().site.files) {
    const bool is_lecture = path.starts_with("lectures/0") || path.starts_with("lectures/1");
    if (!is_lecture || !path.ends_with(".html")) continue;
    SCOPED_TRACE(path);
    open("slides/" + std::string(after(path, "/")));
    EXPECT_EQ(faults(), "[]");
    expect_no_error_and_no_network();
    ++decks;
  }
  EXPECT_EQ(decks, 10);
}

TEST_F(Slides, ThatOverflowOrAreBadlyFormedAreFound) {
  open_sample("slides/02-faulty.html");
  const std::string found = faults();
  for (const char* fault :
       {R"(\(tall\) is [0-9]+ px too tall)", R"(\(wide\) is [0-9]+ px too wide)", R"(\(crowded\) shows a figure at)",
        R"(\(careless\) has bad TeX)", R"(\(careless\) has no notes)", R"(\(careless\) has an Ask with no answer)"}) {
    EXPECT_THAT(found, testing::ContainsRegex(fault));
  }
}

TEST_F(Slides, GoStepByStepWithAClickerAndBack) {
  open_sample_deck();
  EXPECT_EQ(faults(), "[]");
  const std::vector<std::string> steps{"A lecture",
                                       "Question Ask. Why?",
                                       "Question Ask. Why? Because.",
                                       "Figure input",
                                       "Figure input sums hint first",
                                       "Figure input sums total first second",
                                       "Columns left",
                                       "Columns left later",
                                       "Columns left later row",
                                       "Listing",
                                       "Listing *one",
                                       "Listing *two *three"};
  for (const std::string& step : steps) {
    EXPECT_EQ(seen(), step);
    browser().press("PageDown");
  }
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    EXPECT_EQ(seen(), *step);
    browser().press(step == steps.rbegin() ? "ArrowLeft" : "PageUp");
  }
  browser().press(".");
  EXPECT_EQ(seen(), "");
  browser().press("ArrowRight");
  EXPECT_EQ(seen(), steps[1]);
  expect_no_error_and_no_network();
}

TEST_F(Slides, ShowTheSpeakerNotesAndTimesInASecondWindow) {
  open_sample_deck();
  browser().press("PageDown");
  EXPECT_THAT(browser().text(), testing::Not(HasSubstr("Take a vote")));
  // The speaker's window tells this one where it is.
  browser().evaluate("window.heard = new Promise(done => addEventListener('message', it => done(it.data.slide))); 0");
  browser().press("s");
  EXPECT_EQ(browser().evaluate("heard"), "1");
  browser().evaluate("partner.close()");
  // A page from file: cannot look into another, so the speaker's view is loaded here too.
  open_sample_deck("?speaker#2");
  EXPECT_THAT(browser().text(),
              testing::AllOf(HasSubstr("2.5 min. Take a vote."), HasSubstr("of 6:30"), HasSubstr("from 1:00 to 3:30")));
}

TEST_F(Slides, PrintOneToAPageWithOrWithoutNotes) {
  open_sample_deck();
  EXPECT_EQ(printed_pages(), 5);
  browser().press("n");
  EXPECT_THAT(browser().text(), HasSubstr("Take a vote"));
  EXPECT_EQ(printed_pages(), 5);
}

}  // namespace
}  // namespace spanlab::publish
