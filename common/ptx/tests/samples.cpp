#include "ptx/tests/samples.hpp"

#include <rapidcheck.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace spanlab::ptx::samples {
namespace {

std::string read(const std::string& name) {
  const std::ifstream file(SPANLAB_SAMPLES "/" + name);
  if (!file) throw std::runtime_error(name + " was not built");
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

/// An edit's kind, and two numbers that choose its place and its material.
using Edit = std::array<std::uint32_t, 3>;

// clang-format off
constexpr auto numbers = std::to_array<std::string_view>({
    "0", "1", "2", "3", "8", "17", "31", "32", "33", "64", "128", "255", "1024", "65536", "-1", "-8", "2147483648",
    "4294967295", "1099511627776", "9223372036854775808", "18446744073709551615", "0f7FC00000", "1e300"});
constexpr auto modifiers = std::to_array<std::string_view>({
    ".pred", ".b8", ".s16", ".u32", ".f32", ".b64", ".f64", ".b128", ".f16x2", ".v2", ".v4", ".global", ".shared",
    ".local", ".param", ".const", ".reg", ".func", ".entry", ".extern", ".wide", ".cc", ".sat", ".rz", ".sync", ""});
constexpr auto fragments = std::to_array<std::string_view>({
    "{", "}", "(", ")", "[", "]", "[]", "{}", "()", ";", ",", ":", "|", "!", "-", "@", "_", "<", "\"", "/*", "//", "\\",
    "=", "\n", "\xff", "%tid.x", "{_, _}", "_|_", "ret;", "exit;", "bar.sync 0;"});
// clang-format on

struct Piece {
  std::size_t begin;
  std::size_t size;
};

/// The first run of those characters at or after a place.
Piece run_near(const std::string& text, std::size_t place, const char* characters) {
  const std::size_t inside = text.find_first_of(characters, place % text.size());
  if (inside == std::string::npos) return {0, 0};
  const std::size_t begin = text.find_last_not_of(characters, inside) + 1;
  return {begin, std::min(text.find_first_not_of(characters, inside), text.size()) - begin};
}

Piece word_near(const std::string& text, std::size_t place) {
  return run_near(text, place, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_%$");
}

Piece modifier_near(const std::string& text, std::size_t place) {
  const std::size_t dot = text.find('.', place % text.size());
  return dot == std::string::npos ? Piece{0, 0} : Piece{dot, 1 + word_near(text, dot).size};
}

Piece statement_near(const std::string& text, std::size_t place) {
  const std::size_t begin = text.find_last_of(";\n", place % text.size()) + 1;
  return {begin, std::min(text.find_first_of(";\n", begin), text.size() - 1) + 1 - begin};
}

/// Most edits keep the text well formed, so that they get past the parser.
void apply(const Edit& edit, std::string& text) {
  const auto [kind, place, choice] = edit;
  const auto replace = [&](Piece piece, std::string_view with) { text.replace(piece.begin, piece.size, with); };
  const auto copy = [&](Piece piece) { return text.substr(piece.begin, piece.size); };
  const auto one_of = [index = choice](const auto& list) { return list[index % list.size()]; };
  constexpr std::size_t nearby = 200;
  switch (kind % 10) {
    case 0: replace(run_near(text, place, "0123456789"), one_of(numbers)); break;
    case 1: replace(word_near(text, place), one_of(numbers)); break;
    case 2: replace(modifier_near(text, place), one_of(modifiers)); break;
    case 3: replace({modifier_near(text, place).begin, 0}, one_of(modifiers)); break;
    case 4: replace(word_near(text, place), copy(word_near(text, place + choice % nearby))); break;
    case 5: replace(word_near(text, place), one_of(fragments)); break;
    case 6: replace(statement_near(text, place), ""); break;
    case 7: replace({statement_near(text, place).begin, 0}, copy(statement_near(text, choice))); break;
    case 8: replace({place % text.size(), choice % 3}, one_of(fragments)); break;
    default: replace({place % text.size(), choice % 8 == 0 ? text.size() : choice % 16}, ""); break;
  }
}

}  // namespace

std::string optimised() { return read("optimised.ptx"); }
std::string debug() { return read("debug.ptx"); }

bool survives_damage(const std::vector<std::string>& texts, const std::function<void(const std::string&)>& use) {
  setenv("RC_PARAMS", "seed=1 max_success=1000", 0);
  const auto number = rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::uint32_t>(0, 1U << 30));
  return rc::check([&] {
    std::string text = texts[*number % texts.size()];
    for (std::uint32_t edits = 1 + *number % 3; edits > 0 && !text.empty(); --edits) {
      apply({*number, *number, *number}, text);
    }
    RC_LOG(text);
    use(text);
  });
}

}  // namespace spanlab::ptx::samples
