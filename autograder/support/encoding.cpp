#include "support/encoding.hpp"

#include <fmt/format.h>
#include <iconv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "support/files.hpp"
#include "support/text.hpp"

namespace spanlab {
namespace {

/// iconv's name for the encoding of char32_t on a little-endian processor.
constexpr const char* code_points = "UTF-32LE";

/// Converts from the start of `bytes` up to the first invalid sequence, and leaves the rest in `bytes`.
class Converter {
 public:
  Converter(const char* from, const char* to) : handle_(iconv_open(to, from)) {
    if (handle_ == reinterpret_cast<iconv_t>(-1)) {
      throw std::system_error(errno, std::generic_category(), fmt::format("iconv cannot convert {} to {}", from, to));
    }
  }
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() { iconv_close(handle_); }

  template <class Letter>
  void append(std::string_view& bytes, std::basic_string<Letter>& text) {
    std::array<Letter, 1024> chunk;
    for (bool has_more = !bytes.empty(); has_more;) {
      char* in = const_cast<char*>(bytes.data());
      char* out = reinterpret_cast<char*>(chunk.data());
      std::size_t in_left = bytes.size();
      std::size_t out_left = sizeof chunk;
      has_more = iconv(handle_, &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1) && errno == E2BIG;
      text.append(chunk.data(), (sizeof chunk - out_left) / sizeof(Letter));
      bytes = {in, in_left};
    }
  }

 private:
  iconv_t handle_;
};

/// `on_invalid` takes one unit of `unit_bytes` that is invalid in the encoding, and returns its replacement.
template <class OnInvalid>
std::u32string decoded(std::string_view bytes, const char* encoding, std::size_t unit_bytes, OnInvalid on_invalid) {
  Converter converter(encoding, code_points);
  std::u32string text;
  for (converter.append(bytes, text); !bytes.empty(); converter.append(bytes, text)) {
    text += on_invalid(bytes.substr(0, unit_bytes));
    bytes.remove_prefix(std::min(unit_bytes, bytes.size()));
  }
  return text;
}

std::string encoded(const std::u32string& text) {
  std::string_view bytes(reinterpret_cast<const char*>(text.data()), text.size() * sizeof(char32_t));
  std::string utf8;
  Converter(code_points, "UTF-8").append(bytes, utf8);
  return utf8;
}

/// Returns iconv's name for the kind of UTF-16, or null. Without a byte order mark, every other byte is mostly zero.
const char* utf16_in(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return "UTF-16";
  std::array<std::size_t, 2> zeros{};
  for (std::size_t at = 0; at < bytes.size(); ++at) zeros.at(at % 2) += bytes[at] == 0 ? 1 : 0;
  const auto [fewer, more] = std::ranges::minmax(zeros);
  if (more <= bytes.size() / 8 || fewer > more / 8) return nullptr;
  return zeros[1] == more ? "UTF-16LE" : "UTF-16BE";
}

}  // namespace

std::string as_utf8(std::string_view bytes, const char* code_page) {
  Converter legacy(code_page, code_points);
  return encoded(decoded(bytes, "UTF-8", 1, [&](std::string_view byte) {
    std::u32string letter;
    legacy.append(byte, letter);
    return letter.empty() ? U'?' : letter.front();
  }));
}

std::string normalised_text(std::string_view bytes) {
  while (bytes.starts_with("\ufeff")) bytes = after(bytes, "\ufeff");
  const char* utf16 = utf16_in(bytes);
  const auto drop = [](std::string_view) { return U""; };
  return with_replaced(utf16 ? encoded(decoded(bytes, utf16, 2, drop)) : as_utf8(bytes, "CP1252"),
                       {{"\r\n", "\n"}, {"\r", "\n"}});
}

std::optional<std::string> read_text(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored) || access(file.c_str(), R_OK) != 0) return std::nullopt;
  return normalised_text(read_file(file));
}

std::string printable(std::string_view text, char32_t mark) {
  const auto is_unsafe = [](char32_t c) {
    const bool reverses = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return (c < ' ' && c != '\n' && c != '\t') || (c >= 0x7f && c < 0xa0) || reverses;
  };
  if (std::ranges::all_of(text, [&](unsigned char c) { return c < 0x80 && !is_unsafe(c); })) return std::string(text);
  std::u32string letters = decoded(text, "UTF-8", 1, [&](std::string_view) { return mark; });
  std::ranges::replace_if(letters, is_unsafe, mark);
  return encoded(letters);
}

void warn(std::string_view line) { std::fputs(fmt::format("spanlab: {}\n", printable(line)).c_str(), stderr); }

}  // namespace spanlab
