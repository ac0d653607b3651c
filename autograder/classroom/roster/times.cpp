#include "classroom/roster/times.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <vector>

#include "classroom/intake/names.hpp"
#include "support/text.hpp"

namespace spanlab::roster {
namespace {

/// The names are English, German, French, Spanish, Portuguese, Italian and Dutch, as folded() spells them.
constexpr auto month_names = std::to_array<std::string_view>({
    " january jan januar janner janvier enero janeiro gennaio januari ",
    " february feb februar fevrier febrero fevereiro febbraio februari ",
    " march mar marz mars marzo marco maart ",
    " april apr avril abril aprile ",
    " may mai mayo maio maggio mei ",
    " june jun juni juin junio junho giugno ",
    " july jul juli juillet julio julho luglio ",
    " august aug aout agosto augustus ",
    " september sep sept septembre septiembre setembro settembre ",
    " october oct oktober octobre octubre outubro ottobre ",
    " november nov novembre noviembre novembro ",
    " december dec dezember decembre diciembre dezembro dicembre ",
});

struct Fields {
  std::vector<int> numbers;
  int month = 0;  ///< if it was named
  bool morning = false;
  bool afternoon = false;
  bool zoned = false;

  void add(const std::string& word) {
    constexpr std::size_t most_digits = 9;
    if (intake::all_digits(word)) numbers.push_back(std::stoi(word.substr(0, most_digits)));
    const auto* const named =
        std::ranges::find_if(month_names, [&](std::string_view names) { return mentions(names, " " + word + " "); });
    if (named != month_names.end()) month = static_cast<int>(named - month_names.begin()) + 1;
    morning = morning || word == "am";
    afternoon = afternoon || word == "pm";
    zoned = zoned || word == "z" || word == "utc" || word == "gmt";
  }
};

Fields fields_of(std::string_view text) {
  Fields fields;
  std::string word;
  for (const unsigned char letter : intake::folded(text) + " ") {
    const bool in_word = std::isalnum(letter) != 0;
    if (!word.empty() && (!in_word || intake::all_digits(word) != (std::isdigit(letter) != 0))) {
      fields.add(word);
      word.clear();
    }
    if (in_word) word += static_cast<char>(letter);
  }
  const std::size_t clock = text.find(':');
  if (clock != std::string_view::npos && text.find_first_of("+-", clock) != std::string_view::npos) fields.zoned = true;
  return fields;
}

/// Puts the numbers in the order year, month, day, hour, minute, second. Returns false if their order is unclear.
bool put_in_order(Fields& fields) {
  constexpr int first_year = 1970;
  std::vector<int>& numbers = fields.numbers;
  if (fields.month != 0 && numbers.size() >= 2) {
    if (numbers[0] < numbers[1]) std::swap(numbers[0], numbers[1]);
    numbers.insert(numbers.begin() + 1, fields.month);
  }
  if (numbers.size() == 3) numbers.insert(numbers.end(), {23, 59, 59});
  if (numbers.size() == 5) numbers.push_back(0);
  return numbers.size() == 6 && numbers[0] >= first_year && numbers[0] <= 9999 && numbers[1] <= 12 && numbers[2] <= 31;
}

}  // namespace

std::optional<std::chrono::local_seconds> time_in(std::string_view text) {
  namespace chrono = std::chrono;
  Fields fields = fields_of(text);
  if (fields.zoned || !put_in_order(fields)) return std::nullopt;
  const std::vector<int>& numbers = fields.numbers;
  const chrono::year_month_day date = chrono::year(numbers[0]) / numbers[1] / numbers[2];
  if (!date.ok() || numbers[3] > 23 || numbers[4] > 59 || numbers[5] > 59) return std::nullopt;
  int hour = numbers[3];
  if (fields.morning || fields.afternoon) hour = hour % 12 + (fields.afternoon ? 12 : 0);
  return chrono::local_days(date) + chrono::hours(hour) + chrono::minutes(numbers[4]) + chrono::seconds(numbers[5]);
}

}  // namespace spanlab::roster
