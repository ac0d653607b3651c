#include "grading/questions/typed.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <stdexcept>

#include "course/formula.hpp"
#include "support/text.hpp"

namespace spanlab::questions {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) { return letter >= 'a' && letter <= 'z'; }

/// Turns 2²⁰ into 2^20.
std::string with_plain_powers(std::string_view text) {
  constexpr auto raised = std::to_array<std::string_view>({"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"});
  std::string plain;
  bool in_power = false;
  while (!text.empty()) {
    const auto* digit = std::ranges::find_if(raised, [&](std::string_view it) { return text.starts_with(it); });
    const bool is_raised = digit != raised.end();
    if (is_raised && !in_power) plain += '^';
    plain += is_raised ? static_cast<char>('0' + (digit - raised.begin())) : text.front();
    text.remove_prefix(is_raised ? digit->size() : 1);
    in_power = is_raised;
  }
  return plain;
}

/// Gives each operation one spelling. `L` is the logarithm, whose base is 2 in this course, and `R` the square root.
std::string in_one_notation(std::string_view text) {
  const std::string symbols = with_replaced(with_plain_powers(in_small_letters(text)), {{"\\cdot", "*"},
                                                                                        {"\\times", "*"},
                                                                                        {"\\", ""},
                                                                                        {"$", ""},
                                                                                        {"{", "("},
                                                                                        {"}", ")"},
                                                                                        {"**", "^"},
                                                                                        {"×", "*"},
                                                                                        {"·", "*"},
                                                                                        {"−", "-"},
                                                                                        {"\u202f", " "},
                                                                                        {"\u2009", " "},
                                                                                        {"≈", ""},
                                                                                        {"~", ""},
                                                                                        {"₂", "2"},
                                                                                        {"<<", "*2^"}});
  return with_replaced(symbols, {{"log_2", "L"}, {"log2", "L"}, {"log", "L"}, {"lg", "L"}, {"sqrt", "R"}, {"√", "R"}});
}

/// Turns what people write, where `2 n log n` is a product, into what muparser reads.
class Translator {
 public:
  explicit Translator(std::string_view text) : rest_(text) {}

  std::optional<std::string> translate() && {
    while (!rest_.empty()) {
      if (!take_token()) return std::nullopt;
    }
    return std::move(formula_);
  }

 private:
  bool take_token() {
    const char first = rest_.front();
    if (is_digit(first)) return take_number();
    rest_.remove_prefix(1);
    if (first == ' ') return true;
    if (first == 'n') return add_value("n");
    if (first == 'L' || first == 'R') return open(first == 'L' ? "log2" : "sqrt");
    if (first == '(') return open("(");
    if (std::string_view("+-*/^)x").find(first) == std::string_view::npos) return false;
    formula_ += first == 'x' ? '*' : first;
    last_ = first == ')' ? Last::value : Last::other;
    return true;
  }

  bool open(std::string_view token) {
    if (last_ == Last::value || last_ == Last::number) formula_ += '*';
    formula_ += token;
    last_ = token == "(" ? Last::other : Last::function;
    return true;
  }

  bool add_value(const std::string& value) {
    if (last_ == Last::value || last_ == Last::number) formula_ += '*';
    formula_ += last_ == Last::function ? "(" + value + ")" : value;
    last_ = Last::value;
    return true;
  }

  [[nodiscard]] std::size_t digits_at(std::size_t from) const {
    std::size_t end = from;
    while (end < rest_.size() && is_digit(rest_[end])) ++end;
    return end - from;
  }

  std::string take(std::size_t length) {
    std::string taken(rest_.substr(0, length));
    rest_.remove_prefix(length);
    return taken;
  }

  [[nodiscard]] bool is_next(std::string_view marks) const {
    return !rest_.empty() && marks.find(rest_.front()) != std::string_view::npos && digits_at(1) > 0;
  }

  /// Reads a number. Counts are whole, so a mark before exactly three digits groups them: 1,024 and 1.024 are equal.
  bool take_number() {
    if (last_ == Last::number) return false;  // "12 13" is no product
    constexpr std::size_t group = 3;
    std::string number = take(digits_at(0));
    const bool may_be_grouped = number.size() <= group && number != "0";
    while (may_be_grouped && is_next(",. '_") && digits_at(1) == group && !is_scaled_at(1 + group)) {
      number += take(1 + group).substr(1);
    }
    if (is_next(".,")) number += "." + take(1 + digits_at(1)).substr(1);
    if (rest_.starts_with("e+")) {
      rest_.remove_prefix(1);
    } else if (!is_next("e")) {
      return finish_number(number);
    }
    return finish_number(number + "e" + take(1 + digits_at(1)).substr(1));
  }

  [[nodiscard]] bool is_scaled_at(std::size_t at) const {
    return at < rest_.size() && std::string_view("ekm").find(rest_[at]) != std::string_view::npos;
  }

  bool finish_number(std::string number) {
    constexpr auto scales = std::to_array<std::pair<std::string_view, std::string_view>>(
        {{"ki", "2^10"}, {"mi", "2^20"}, {"k", "1e3"}, {"m", "1e6"}});
    const auto* scale = std::ranges::find_if(scales, [&](const auto& it) { return rest_.starts_with(it.first); });
    if (scale != scales.end()) {
      rest_.remove_prefix(scale->first.size());
      number = "(" + number + "*" + std::string(scale->second) + ")";
    }
    add_value(number);
    last_ = Last::number;
    return true;
  }

  enum class Last : std::uint8_t { other, value, number, function };

  std::string_view rest_;
  std::string formula_;
  Last last_ = Last::other;
};

std::optional<double> value_of(const std::string& notation, double n) {
  const std::optional<std::string> expression = Translator(notation).translate();
  if (!expression || expression->empty()) return std::nullopt;
  try {
    const double value = course::Formula("0 <= " + *expression).evaluate({{"n", n}}).promised;
    return std::isfinite(value) ? std::optional(value) : std::nullopt;
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words(1);
  for (const char letter : in_small_letters(text)) {
    if (is_letter(letter) || is_digit(letter)) {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

std::string_view singular(std::string_view word) {
  if (word.ends_with("ches")) return word.substr(0, word.size() - 2);
  return word.substr(0, word.size() - (word.ends_with('s') ? 1 : 0));
}

}  // namespace

std::optional<double> typed_count(std::string_view text, double n) {
  const std::string bare = with_replaced(in_small_letters(text), {{"about", ""},
                                                                  {"roughly", ""},
                                                                  {"approximately", ""},
                                                                  {"approx.", ""},
                                                                  {"around", ""},
                                                                  {"steps", ""},
                                                                  {"applications", ""},
                                                                  {"operations", ""},
                                                                  {"ops", ""},
                                                                  {"writes", ""},
                                                                  {"stores", ""},
                                                                  {"atomics", ""},
                                                                  {" million", "m"},
                                                                  {" thousand", "k"}});
  return value_of(in_one_notation(bare), n);
}

std::optional<std::string> typed_growth(std::string_view text) {
  const std::string formula = in_one_notation(with_replaced(in_small_letters(text), {{"linearithmic", "n log n"},
                                                                                     {"logarithmic", "log n"},
                                                                                     {"linear", "n"},
                                                                                     {"quadratic", "n^2"},
                                                                                     {"constant", "1"},
                                                                                     {"theta", "o"},
                                                                                     {"Θ", "o"},
                                                                                     {"θ", "o"},
                                                                                     {"o (", "("},
                                                                                     {"o(", "("}}));
  // At such sizes the lower terms have vanished, and two formulas that grow alike keep their ratio.
  constexpr double near = 0x1p200;
  constexpr double far = 0x1p400;
  constexpr double slack = 0.2;
  const std::optional<double> at_near = value_of(formula, near);
  const std::optional<double> at_far = value_of(formula, far);
  if (!at_near || !at_far) return std::nullopt;
  for (const char* growth : {"1", "log n", "n", "n log n", "n^2"}) {
    const double rise = *value_of(in_one_notation(growth), far) / *value_of(in_one_notation(growth), near);
    if (std::abs(*at_far / *at_near / rise - 1) < slack) return growth;
  }
  return "other";
}

std::optional<std::string> typed_choice(std::string_view text, const std::vector<std::string>& choices) {
  std::vector<std::string> typed = words_of(text);
  std::erase_if(typed, [](const std::string& word) { return word == "the" || word == "bound" || word == "cuh"; });
  std::vector<std::string> candidates;
  for (const std::string& choice : choices) {
    std::vector<std::string> words = words_of(choice);
    std::erase(words, "the");
    if (std::ranges::equal(std::views::join(words), std::views::join(typed))) return choice;
    const auto is_there = [&](const std::string& word) {
      return std::ranges::any_of(words, [&](const std::string& it) { return singular(it) == singular(word); });
    };
    if (!typed.empty() && std::ranges::all_of(typed, is_there)) candidates.push_back(choice);
  }
  return candidates.size() == 1 ? std::optional(candidates.front()) : std::nullopt;
}

}  // namespace spanlab::questions
