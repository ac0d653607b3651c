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

/// Gives each operation one spelling. `L` is the logarithm, whose base is 2 unless one follows, `E` the natural one,
/// and `R` the square root.
std::string in_one_notation(std::string_view text) {
  std::string plain = with_plain_powers(in_small_letters(text));
  const auto spell_as = [&](std::string_view spelling, std::initializer_list<std::string_view> others) {
    for (const std::string_view other : others) plain = with_replaced(plain, {{other, spelling}});
  };
  spell_as("^", {"**"});
  spell_as("*", {"\\cdot", "\\times", "×", "·", "⋅", "∗"});
  spell_as("-", {"−", "–", "—", "‐", "‑"});
  spell_as(" ", {"\\,", "\\;", "\u00a0", "\u202f", "\u2009"});
  spell_as("", {"\\left", "\\right", "\\approx", "\\", "$", "≈", "~"});
  spell_as("L", {"log", "lg"});
  spell_as("R", {"sqrt", "√"});
  return with_replaced(plain, {{"ln", "E"}, {"{", "("}, {"}", ")"}, {"₂", "_2"}, {"₁₀", "_10"}, {"<<", "*2^"}});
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
    if (first == 'L') return take_logarithm();
    if (first == 'E' || first == 'R') return open(first == 'E' ? "ln" : "sqrt");
    if (first == '(') return open("(");
    if (std::string_view("+-*/^)x").find(first) == std::string_view::npos) return false;
    formula_ += first == 'x' ? '*' : first;
    last_ = first == ')' ? Last::value : Last::other;
    return true;
  }

  /// Reads the base, if one follows. A number is the base if it has a `_`, or if the argument comes after it: `log2 n`,
  /// `log 2 n` and `log_{2} n` are one. In `log 256` and `log 2n` it is the argument.
  bool take_logarithm() {
    const bool is_marked = rest_.starts_with('_');
    const bool is_attached = digits_at(0) > 0;
    std::string_view ahead = trimmed(rest_.substr(is_marked ? 1 : 0));
    const bool is_bracketed = ahead.starts_with('(');
    if (is_bracketed) ahead.remove_prefix(1);
    const std::string_view base = ahead.substr(0, ahead.find_first_not_of("0123456789"));
    ahead.remove_prefix(base.size());
    const bool is_closed = !is_bracketed || ahead.starts_with(')');
    if (is_bracketed && is_closed) ahead.remove_prefix(1);
    const bool is_factor = !is_attached && !is_bracketed && ahead.starts_with('n');
    const std::string_view next = trimmed(ahead).substr(0, 1);
    const bool has_argument = !next.empty() && mentions("n(0123456789LER", next) && !is_factor;
    const bool is_base = !base.empty() && is_closed && (is_marked || has_argument);
    if (!is_base || (is_bracketed && !is_marked && base != "2")) return open("log2");
    rest_ = ahead;
    return (base == "2" || base == "10") && open("log" + std::string(base));
  }

  bool open(std::string_view token) {
    if (last_ == Last::value || last_ == Last::number) formula_ += '*';
    formula_ += token;
    last_ = token == "(" ? Last::other : Last::function;
    return true;
  }

  bool add_value(const std::string& value) {
    if (last_ == Last::value || last_ == Last::number) formula_ += '*';
    const bool is_argument = last_ == Last::function;
    const std::string power = is_argument && is_next("^") ? take(1 + digits_at(1)) : "";  // log 2^10 is 10
    formula_ += is_argument ? "(" + value + power + ")" : value;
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
    if (last_ == Last::function && rest_.starts_with('n')) number += "*" + take(1);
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

std::string with_dimensions_filled_in(std::string_view text, const std::map<std::string, std::uint64_t>& dimensions) {
  const std::string small = in_small_letters(text);
  // In "4k" or "2.1M" alone, the letter is a thousand or a million.
  if (std::ranges::count_if(small, is_letter) == 1 && small.size() > 1 && is_digit(small.rbegin()[1]) &&
      is_letter(small.back()) && small.find_first_of("+-*/") == std::string::npos) {
    return small;
  }
  const auto value_named = [&](const std::string& name) {
    return dimensions.contains(name) ? "(" + std::to_string(dimensions.at(name)) + ")" : name;
  };
  const auto is_size = [&](char letter) { return letter == 'n' || dimensions.contains({letter}); };
  std::string filled;
  for (auto at = small.begin(); at != small.end();) {
    const std::string word(at, is_letter(*at) ? std::find_if_not(at, small.end(), is_letter) : at + 1);
    at += std::ssize(word);
    if (std::ranges::all_of(word, is_size)) {
      for (const char letter : word) filled += value_named({letter});  // "mnk" is a product
    } else {
      filled += value_named(word);
    }
  }
  return filled;
}

std::optional<double> typed_count(std::string_view text, double n) {
  const std::string bare = with_replaced(
      in_small_letters(text),
      {{"about", ""},          {"roughly", ""},      {"approximately", ""}, {"approx.", ""}, {"around", ""},
       {"steps", ""},          {"applications", ""}, {"operations", ""},    {"flops", ""},   {"ops", ""},
       {"bytes", ""},          {"writes", ""},       {"stores", ""},        {"atomics", ""}, {"sectors", ""},
       {"bank conflicts", ""}, {"conflicts", ""},    {"joins", ""},         {"calls", ""},   {" million", "m"},
       {" thousand", "k"}});
  const std::optional<double> count = value_of(in_one_notation(bare), n);
  return count >= 0.0 ? count : std::nullopt;  // "20-26" is a range, and no count is below zero
}

std::optional<std::string> typed_growth(std::string_view text) {
  const std::string formula = in_one_notation(with_replaced(in_small_letters(text), {{"\\mathcal{o}", "o"},
                                                                                     {"\\left", ""},
                                                                                     {"linearithmic", "n log n"},
                                                                                     {"logarithmic", "log n"},
                                                                                     {"linear", "n"},
                                                                                     {"quadratic", "n^2"},
                                                                                     {"cubic", "n^3"},
                                                                                     {"constant", "1"},
                                                                                     {"theta", "o"},
                                                                                     {"Θ", "o"},
                                                                                     {"θ", "o"},
                                                                                     {"o (", "("},
                                                                                     {"o(", "("}}));
  // At such sizes the lower terms have vanished, and two formulas that grow alike keep their ratio.
  constexpr double near = 0x1p165;
  constexpr double far = 0x1p330;
  constexpr double slack = 0.2;
  const std::optional<double> at_near = value_of(formula, near);
  const std::optional<double> at_far = value_of(formula, far);
  if (!at_near || !at_far) return std::nullopt;
  for (const char* growth : {"1", "log n", "n", "n log n", "n^2", "n^3"}) {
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
