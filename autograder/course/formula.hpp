/// @file
/// A comparison that a handout can print, such as `work <= 4 * n`.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace spanlab::course {

using Variables = std::map<std::string, double>;

/// Compares two muparser expressions with `<=`, `>=` or `==`. The left one is what was counted, and the right one is
/// what was promised. They may also use `ceil` and `floor`, and `log2` of less than 1 is 0.
class Formula {
 public:
  struct Outcome {
    double counted = 0;
    double promised = 0;
    bool holds = false;
  };

  /// Throws std::invalid_argument, saying what is wrong.
  explicit Formula(std::string text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::string& counted() const { return counted_; }
  [[nodiscard]] const std::string& relation() const { return relation_; }
  [[nodiscard]] const std::string& promised() const { return promised_; }
  [[nodiscard]] const std::vector<std::string>& variables() const { return variables_; }

  /// Throws std::invalid_argument if it uses a variable that is not given.
  [[nodiscard]] Outcome evaluate(const Variables& values) const;

 private:
  std::string text_;
  std::string counted_;
  std::string relation_;
  std::string promised_;
  std::vector<std::string> variables_;
};

}  // namespace spanlab::course
