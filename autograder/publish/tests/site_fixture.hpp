/// @file
/// The sites and the browser that the tests of pages and slides share, since each takes seconds to make.
#pragma once

#include <gmock/gmock.h>

#include "publish/site.hpp"
#include "support/files.hpp"
#include "testing/browser.hpp"

namespace spanlab::publish {

/// The site of a course, in memory and in a folder.
struct BuiltSite {
  Site site;
  TempFolder folder;

  explicit BuiltSite(const course::Course& course) : site(build_site({build::find_kit(), course}, course)) {
    write_bundle(site.files, folder.path(), "site");
  }
  /// For a course that has lectures and no assignment.
  explicit BuiltSite(const std::filesystem::path& lectures_only) : BuiltSite(course::Course{.folder = lectures_only}) {}
};

inline const BuiltSite& kit_site() {
  static const BuiltSite site(course::load_course(build::find_kit().share()));
  return site;
}

inline std::filesystem::path site_tests_folder() {
  return build::find_kit().share() / "source/autograder/publish/tests";
}

/// The site of sample_course/, whose pages and decks are awkward on purpose.
inline const BuiltSite& sample_site() {
  static const BuiltSite site(site_tests_folder() / "sample_course");
  return site;
}

class SiteInBrowser : public testing::Test {
 protected:
  void SetUp() override {
    if (!report::Browser::is_installed()) GTEST_SKIP() << "no Chromium";
  }

  static report::Browser& browser() {
    static report::Browser shared;
    return shared;
  }

  static void open(const std::string& page, int width = 1280) {
    browser().open(kit_site().folder.path() / page, width);
  }
  static void open_sample(const std::string& page) { browser().open(sample_site().folder.path() / page); }

  static void expect_no_error_and_no_network() {
    EXPECT_THAT(browser().errors(), testing::IsEmpty());
    EXPECT_THAT(browser().requests(), testing::Each(testing::StartsWith("file:")));
  }
};

}  // namespace spanlab::publish
