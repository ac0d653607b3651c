/// @file
/// Drives a headless Chromium, for tests of pages. A test skips unless Browser::is_installed().
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace spanlab::report {

/// It can resolve no host. Starting one takes about a second of CPU, so open several pages in it. All of its
/// functions throw std::runtime_error if it fails.
class Browser {
 public:
  static bool is_installed();

  Browser();
  ~Browser();

  /// Returns once the page has loaded, in a window `width` pixels wide. Forgets earlier errors and requests.
  /// `ending` follows the file's address: "?q=scan".
  void open(const std::filesystem::path& file, int width = 1280, const std::string& ending = "");
  void resize(int width);

  /// Returns the value of a JavaScript expression, awaited if it is a promise: a string as it is, all else as JSON.
  std::string evaluate(const std::string& expression);
  std::string text() { return evaluate("document.body.innerText"); }

  /// Presses a key, which is named as JavaScript names it: "PageDown", "s".
  void press(const std::string& key);
  /// Types into the element that has the focus.
  void type(const std::string& text);

  /// Returns errors on the console, uncaught exceptions, loads that failed or were refused, and dialogs.
  [[nodiscard]] const std::vector<std::string>& errors() const;
  /// Returns every address that the page asked for, except its own and `data:` addresses.
  [[nodiscard]] const std::vector<std::string>& requests() const;

  void print(const std::filesystem::path& pdf);

 private:
  class Session;
  std::unique_ptr<Session> session_;
};

}  // namespace spanlab::report
