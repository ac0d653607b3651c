#include "classroom/intake/names.hpp"

#include <algorithm>
#include <cctype>
#include <memory>

#include "support/encoding.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

#include <unicode/translit.h>

namespace spanlab::intake {
namespace {

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

}  // namespace

std::string folded(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return in_small_letters(text);
  UErrorCode status = U_ZERO_ERROR;
  static thread_local const std::unique_ptr<icu::Transliterator> plain(
      icu::Transliterator::createInstance("NFC; Latin-ASCII", UTRANS_FORWARD, status));
  if (!plain) throw MachineFault("ICU cannot fold names", "Install ICU's data again");
  icu::UnicodeString letters = icu::UnicodeString::fromUTF8(text);
  plain->transliterate(letters);
  std::string bytes;
  return letters.foldCase().toUTF8String(bytes);
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::vector<std::string> path_parts(std::string_view path) {
  std::vector<std::string> parts;
  for (; !path.empty(); path = after(path, "/")) {
    const std::string_view part = before(path, "/");
    if (!part.empty() && part != ".") parts.emplace_back(part);
  }
  return parts;
}

std::string readable_name(std::string_view bytes) {
  return with_replaced(printable(as_utf8(bytes, "CP437")), {{"\n", "?"}, {"\t", "?"}});
}

std::string safe_name(std::string_view name) {
  constexpr std::size_t longest = 100;
  std::size_t length = std::min(name.size(), longest);
  while (length > 0 && length < name.size() && is_continuation(name[length])) --length;
  std::string safe(name.substr(0, length));
  const auto is_unsafe = [](unsigned char letter) {
    return letter < 0x80 && std::isalnum(letter) == 0 &&
           std::string_view(" ._-@+,()").find(static_cast<char>(letter)) == std::string_view::npos;
  };
  std::ranges::replace_if(safe, is_unsafe, '_');
  if (safe.empty()) return "_";
  if (safe.find_first_of(" .-@+") == 0) safe.front() = '_';
  if (safe.back() == ' ' || safe.back() == '.') safe.back() = '_';
  return safe;
}

std::optional<ArchiveName> archive_name(std::string_view file_name) {
  const std::size_t dot = file_name.rfind('.');
  if (dot == std::string_view::npos || dot == 0) return std::nullopt;
  const std::string stem(file_name.substr(0, dot));
  const std::string extension = folded(file_name.substr(dot + 1));
  if (is_one_of(extension, {"zip", "tar", "tgz", "tbz2", "txz"})) return ArchiveName{stem, true};
  if (!is_one_of(extension, {"gz", "bz2", "xz", "zst", "rar", "7z"})) return std::nullopt;
  const std::size_t inner = stem.rfind('.');  // "hw.tar-1.gz" and "hw.tar (1).gz" are tar files too
  const bool of_tar = inner != std::string::npos && inner > 0 && folded(stem.substr(inner)).starts_with(".tar");
  return ArchiveName{of_tar ? stem.substr(0, inner) : stem, of_tar && is_one_of(extension, {"gz", "bz2", "xz"})};
}

}  // namespace spanlab::intake
