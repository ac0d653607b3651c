#include "classroom/roster/times.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "classroom/intake/names.hpp"
#include "support/text.hpp"

#include <unicode/dtfmtsym.h>

namespace spanlab::roster {
namespace {

namespace chrono = std::chrono;

/// Splits the folded text into runs of digits and runs of letters.
std::vector<std::string> date_words(std::string_view text) {
  std::vector<std::string> words;
  std::string word;
  for (const unsigned char letter : intake::folded(text) + " ") {
    const bool in_word = letter >= 0x80 || std::isalnum(letter) != 0;
    if (!word.empty() && (!in_word || intake::all_digits(word) != (std::isdigit(letter) != 0))) {
      words.push_back(std::move(word));
      word.clear();
    }
    if (in_word) word += static_cast<char>(letter);
  }
  return words;
}

/// Holds what one language calls the months, the days of the week and the halves of the day.
struct Language {
  bool is_english = false;
  std::map<std::string, int> months;
  std::map<std::string, int> short_months;
  std::map<std::string, int> weekdays;  ///< Sunday is 1
  std::map<std::string, int> halves;    ///< 0 for the morning, and 12 for the afternoon
};

std::vector<std::string> date_words(const icu::UnicodeString& name) {
  std::string bytes;
  return date_words(name.toUTF8String(bytes));
}

/// Of a name with several words, such as "de març", only the longest is kept. A name with a number is no name.
void add_names(std::map<std::string, int>& known, std::span<const icu::UnicodeString> names, int number) {
  for (const icu::UnicodeString& name : names) {
    const std::vector<std::string> words = date_words(name);
    if (!words.empty() && std::ranges::none_of(words, intake::all_digits))
      known.emplace(std::ranges::max(words, {}, &std::string::size), number);
    ++number;
  }
}

Language language_of(const icu::Locale& locale) {
  using Symbols = icu::DateFormatSymbols;
  Language language{.is_english = locale == icu::Locale::getEnglish()};
  UErrorCode status = U_ZERO_ERROR;
  const Symbols symbols(locale, status);
  if (U_FAILURE(status)) return language;
  std::int32_t count = 0;
  const auto all = [&count](const icu::UnicodeString* first) {
    return std::span(first, static_cast<std::size_t>(count));
  };
  for (const Symbols::DtContextType context : {Symbols::FORMAT, Symbols::STANDALONE}) {
    add_names(language.months, all(symbols.getMonths(count, context, Symbols::WIDE)), 1);
    add_names(language.short_months, all(symbols.getMonths(count, context, Symbols::ABBREVIATED)), 1);
    add_names(language.weekdays, all(symbols.getWeekdays(count, context, Symbols::WIDE)), 0);
  }
  if (language.is_english) language.short_months.emplace("sept", 9);
  int hours = 0;
  for (const icu::UnicodeString& half : all(symbols.getAmPmStrings(count))) {
    std::string letters;
    for (const std::string& word : date_words(half)) letters += word;
    language.halves.emplace(letters, std::exchange(hours, 12));
  }
  return language;
}

/// Returns every language that ICU knows, so that the kit needs no list of its own.
const std::vector<Language>& languages() {
  static const std::vector<Language> all = [] {
    std::int32_t count = 0;
    const icu::Locale* const first = icu::Locale::getAvailableLocales(count);
    std::vector<Language> found;
    for (const icu::Locale& locale : std::span(first, static_cast<std::size_t>(count))) {
      if (*locale.getCountry() == '\0') found.push_back(language_of(locale));
    }
    return found;
  }();
  return all;
}

struct Fields {
  std::vector<int> numbers;
  std::vector<std::string> words;
  std::string ending;  ///< the letters after the last number: "pm" for "9:15 p. m."

  explicit Fields(std::string_view text) {
    constexpr std::size_t most_digits = 9;
    for (const std::string& word : date_words(text)) {
      if (intake::all_digits(word)) {
        numbers.push_back(std::stoi(word.substr(0, most_digits)));
        ending.clear();
      } else {
        words.push_back(word);
        ending += word;
      }
    }
  }

  /// Returns the number of the last word that is one of the names.
  [[nodiscard]] std::optional<int> named(const std::map<std::string, int>& names) const {
    std::optional<int> number;
    for (const std::string& word : words) {
      if (names.contains(word)) number = names.at(word);
    }
    return number;
  }
};

/// Puts the numbers together. Without a named `month` they must start with the year, or their order is unclear.
std::optional<chrono::local_seconds> time_of(const Fields& fields, std::optional<int> month, const Language& language) {
  constexpr int first_year = 1970;
  std::vector<int> numbers = fields.numbers;
  if (month && numbers.size() >= 2) {
    if (numbers[0] < numbers[1]) std::swap(numbers[0], numbers[1]);
    numbers.insert(numbers.begin() + 1, *month);
  }
  std::optional<int> half = fields.named(language.halves);
  if (language.halves.contains(fields.ending)) half = language.halves.at(fields.ending);
  if (fields.ending == "am" || fields.ending == "pm") half = fields.ending == "am" ? 0 : 12;
  if (half && numbers.size() > 3 && numbers[3] <= 12) numbers[3] = numbers[3] % 12 + *half;
  if (numbers.size() == 3) numbers.insert(numbers.end(), {23, 59, 59});
  if (numbers.size() == 5) numbers.push_back(0);
  if (numbers.size() != 6 || numbers[0] < first_year || numbers[0] > 9999 || numbers[1] > 12 || numbers[2] > 31)
    return std::nullopt;
  const chrono::year_month_day date = chrono::year(numbers[0]) / numbers[1] / numbers[2];
  if (!date.ok() || numbers[3] > 23 || numbers[4] > 59 || numbers[5] > 59) return std::nullopt;
  return chrono::local_days(date) + chrono::hours(numbers[3]) + chrono::minutes(numbers[4]) +
         chrono::seconds(numbers[5]);
}

bool has_zone(std::string_view text, const Fields& fields) {
  const std::size_t clock = text.rfind(':', text.find_last_of("+-"));
  const bool has_offset = text.find_last_of("+-") != std::string::npos && clock != std::string::npos &&
                          intake::all_digits(text.substr(clock + 1, 2));
  return has_offset ||
         std::ranges::any_of(fields.words, [](const auto& word) { return intake::is_one_of(word, {"utc", "gmt"}); }) ||
         fields.ending == "z";
}

}  // namespace

std::optional<chrono::local_seconds> time_in(std::string_view text) {
  const Fields fields(text);
  if (fields.numbers.size() < 2 || has_zone(text, fields)) return std::nullopt;
  if (std::ranges::all_of(fields.words, [](const std::string& word) { return word.size() <= 2; }))
    return time_of(fields, std::nullopt, {});

  // One word may be different months in two languages, as "listopad" is. The day of the week then decides.
  std::set<chrono::local_seconds> with_weekday;
  std::set<chrono::local_seconds> in_english;
  std::set<chrono::local_seconds> by_month;
  for (const Language& language : languages()) {
    const std::optional<int> whole = fields.named(language.months);
    const std::optional<int> month = whole ? whole : fields.named(language.short_months);
    const std::optional<chrono::local_seconds> time = time_of(fields, month, language);
    if (!time) continue;
    const int weekday = 1 + static_cast<int>(chrono::weekday(floor<chrono::days>(*time)).c_encoding());
    if (fields.named(language.weekdays) == weekday) with_weekday.insert(*time);
    if (language.is_english) in_english.insert(*time);
    if (whole) by_month.insert(*time);
  }
  for (const auto* readings : {&with_weekday, &in_english, &by_month}) {
    if (!readings->empty()) return readings->size() == 1 ? std::optional(*readings->begin()) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace spanlab::roster
