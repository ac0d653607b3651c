#include "classroom/intake/likeness.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "classroom/intake/names.hpp"
#include "support/text.hpp"

namespace spanlab::intake {
namespace {

bool is_letter_or_digit(unsigned char letter) { return std::isalnum(letter) != 0 || letter >= 0x80; }

/// Splits "Hillis-Steele (1).cu" into hillis, steele, 1 and cu.
std::vector<std::string> words_of(std::string_view name) {
  std::string text = folded(name);
  std::ranges::replace_if(text, [](char letter) { return !is_letter_or_digit(letter); }, '/');
  return path_parts(text);
}

/// Accepts a counter, a part of the UUID that Canvas uses when it stops counting, "copy", or an extension typed twice.
bool marks_a_copy(const std::string& word) {
  constexpr std::size_t shortest_uuid_part = 4;
  const bool of_uuid =
      word.size() >= shortest_uuid_part && word.find_first_not_of("0123456789abcdef") == std::string::npos;
  return all_digits(word) || of_uuid || is_one_of(word, {"copy", "kopie", "copie", "copia", "cuh", "cu", "toml"});
}

/// Removes comments, and all spaces but one between two words. It ignores quotes, since the result is only compared.
std::string compact_code(std::string_view text) {
  const auto in_word = [](char letter) { return is_letter_or_digit(letter) || letter == '_'; };
  std::string kept;
  bool apart = false;
  while (!text.empty()) {
    std::size_t skipped = std::isspace(static_cast<unsigned char>(text.front())) != 0 ? 1 : 0;
    if (text.starts_with("//")) skipped = std::min(text.find('\n'), text.size());
    if (text.starts_with("/*")) skipped = std::min(text.find("*/", 2), text.size() - 2) + 2;
    if (skipped == 0) {
      if (apart && !kept.empty() && in_word(kept.back()) && in_word(text.front())) kept += ' ';
      kept += text.front();
    }
    apart = skipped > 0;
    text.remove_prefix(std::max<std::size_t>(skipped, 1));
  }
  return kept;
}

bool is_blank_sheet(std::string_view text) {
  return std::ranges::all_of(lines_of(text), [](std::string_view line) {
    const std::string said = compact_code(before(line, "#"));
    return said.empty() || said.starts_with("format=") || said.ends_with("=\"\"");
  });
}

/// Returns the keys of an answer sheet, even those whose lines are commented out.
std::set<std::string> keys_of(std::string_view text) {
  std::set<std::string> keys;
  for (const std::string_view line : lines_of(text)) {
    const std::size_t first = line.find_first_not_of("# \t");
    const std::size_t equals = line.find('=');
    if (equals != std::string::npos) keys.emplace(trimmed(line.substr(first, equals - first)));
  }
  return keys;
}

/// Checks that the text's keys and heading match the wanted sheet better than any other assignment's.
bool answers_fit(std::string_view text, const WantedFile& wanted, const Request& request) {
  const std::set<std::string> given = keys_of(text);
  const auto shared = [&](const WantedFile& sheet) {
    const bool names_it = mentions(text, fmt::format(" {}/{}", sheet.assignment, course::answers_name));
    return (names_it ? 1 : 0) +
           std::ranges::count_if(keys_of(sheet.skeleton), [&](const std::string& key) { return given.contains(key); });
  };
  const std::ptrdiff_t own = shared(wanted);
  return own > 0 && std::ranges::none_of(request.files, [&](const WantedFile& other) {
           return is_answers(other) && other.assignment != wanted.assignment && shared(other) >= own;
         });
}

}  // namespace

Likeness likeness(std::string_view file_name, std::string_view wanted_name) {
  if (file_name == wanted_name) return Likeness::exact;
  std::vector<std::string> words = words_of(file_name);
  std::vector<std::string> wanted = words_of(wanted_name);
  if (words.size() > 2 && words.back() == "txt") words.pop_back();  // as Notepad saves it
  if (words.size() < 2 || wanted.size() < 2) return Likeness::none;
  const bool right_kind = words.back() == wanted.back() || (wanted.back() == "cuh" && words.back() == "cu");
  const bool near_kind = wanted.back() == "cuh" ? is_one_of(words.back(), {"h", "hpp", "cpp"}) : words.back() == "txt";
  if (!right_kind && !near_kind) return Likeness::none;
  words.pop_back();
  wanted.pop_back();
  const auto found = std::ranges::search(words, wanted);
  if (found.empty()) return right_kind ? Likeness::other_name : Likeness::none;
  const bool is_copy = found.begin() == words.begin() && std::all_of(found.end(), words.end(), marks_a_copy);
  return is_copy && right_kind ? Likeness::copy : Likeness::loose;
}

bool is_clutter(std::string_view name) {
  if (name.ends_with('~') || (name.starts_with('#') && name.ends_with('#'))) return true;
  return (name.starts_with('.') && name != "..") || is_one_of(name, {"__MACOSX", "Thumbs.db", "desktop.ini"});
}

bool is_never_searched(std::string_view folder) {
  return is_clutter(folder) || is_one_of(folder, {"build", "CMakeFiles"}) || folder.starts_with("build-") ||
         folder.starts_with("build_") || folder.starts_with("cmake-build-");
}

bool is_backup_folder(std::string_view folder) {
  return is_one_of(folded(folder), {"old", "backup", "backups", "bak"});
}

bool is_answers(const WantedFile& wanted) { return wanted.name == course::answers_file_name; }

Traits traits_of(std::string_view text, const WantedFile& wanted, const Request& request) {
  if (is_answers(wanted)) {
    const bool blank = is_blank_sheet(text);
    return {.untouched = blank, .unfinished = blank, .fits = answers_fit(text, wanted, request)};
  }
  const std::string code = compact_code(text);
  const auto has = [&](const std::string& part) { return mentions(code, part); };
  const std::string function = wanted.name.substr(0, wanted.name.rfind('.')) + "(";
  const bool unfinished = has("not_attempted(");
  return {.untouched = code.empty() || (unfinished && code == compact_code(wanted.skeleton)),
          .unfinished = unfinished,
          .is_program = has("int main(") || has('"' + wanted.name + '"') || has('/' + wanted.name + '"'),
          .fits = has("namespace " + wanted.assignment + "{") && has(" " + function)};
}

}  // namespace spanlab::intake
