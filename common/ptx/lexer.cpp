#include "ptx/lexer.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "ptx/module.hpp"

namespace spanlab::ptx {
namespace {

/// A comment that starts like this is a statement: see Instruction.
constexpr std::string_view marker_start = "// spanlab.";
constexpr std::size_t longest_quote = 40;

class CharacterSet {
 public:
  constexpr explicit CharacterSet(std::string_view members) {
    for (const char member : members) members_[static_cast<unsigned char>(member)] = true;
  }
  constexpr bool operator()(char character) const { return members_[static_cast<unsigned char>(character)]; }

 private:
  std::array<bool, 256> members_{};
};

constexpr CharacterSet is_digit("0123456789");
constexpr CharacterSet is_name_part("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$");
constexpr CharacterSet is_blank(" \t\r\n\f\v");
constexpr CharacterSet is_punctuation("{}[]()<>,;:@!|+-*/%&^~=?");
constexpr CharacterSet matters_to_blocks("{}/\"\n");

}  // namespace

SyntaxError::SyntaxError(std::uint32_t line, const std::string& problem)
    : std::runtime_error("line " + std::to_string(line) + ": " + problem) {}

Lexer::Lexer(std::string_view text, std::uint32_t line) : text_(text), line_(line) { advance(); }

std::string_view Lexer::take() {
  const std::string_view text = token_.text;
  advance();
  return text;
}

bool Lexer::accept(char symbol) {
  if (!at(symbol)) return false;
  advance();
  return true;
}

bool Lexer::accept_dotted(std::string_view word) {
  if (!at(Token::Kind::dotted) || token_.text != word) return false;
  advance();
  return true;
}

void Lexer::expect(char symbol) {
  if (!accept(symbol)) expected({'`', symbol, '`'});
}

std::string_view Lexer::expect(Token::Kind kind, const char* what) {
  if (!at(kind)) expected(what);
  return take();
}

void Lexer::skip_past(char symbol) {
  while (!at(symbol) && !at(Token::Kind::end)) advance();
  expect(symbol);
}

Lexer::Block Lexer::skip_block() {
  if (!at('{')) expected("`{`");
  Block block{.begin = place_, .line = line_};
  for (std::size_t depth = 1; depth > 0;) {
    place_ = std::find_if(text_.begin() + place_, text_.end(), std::cref(matters_to_blocks)) - text_.begin();
    if (place_ == text_.size()) throw SyntaxError(block.line, "this `{` is never closed");
    const char found = text_[place_];
    if (found == '"') {
      skip_string();
    } else if (!skip_comment()) {
      if (found == '\n') ++line_;
      if (found == '{') ++depth;
      if (found == '}') --depth;
      ++place_;
    }
  }
  block.end = place_ - 1;
  advance();
  return block;
}

void Lexer::fail(const std::string& problem) const { throw SyntaxError(line_, problem); }

void Lexer::expected(const std::string& what) const {
  if (at(Token::Kind::end)) fail("expected " + what + ", but the text ends");
  const std::string dot = at(Token::Kind::dotted) ? "." : "";
  fail("expected " + what + ", found `" + dot + std::string(token_.text.substr(0, longest_quote)) + "`");
}

void Lexer::advance() {
  skip_blanks();
  const std::size_t begin = place_;
  const auto read_so_far = [&](std::size_t skipped) { return text_.substr(begin + skipped, place_ - begin - skipped); };
  const char first = character(place_);
  const char second = character(place_ + 1);
  if (place_ == text_.size()) {
    token_ = {};
  } else if (is_digit(first)) {
    skip_number();
    token_ = {Token::Kind::number, read_so_far(0)};
  } else if (is_name_part(first) || (first == '%' && is_name_part(second))) {
    skip_name();
    token_ = {Token::Kind::name, read_so_far(0)};
  } else if (first == '.' && is_name_part(second)) {
    skip_name();
    while (character(place_) == ':' && character(place_ + 1) == ':') {
      ++place_;
      skip_name();
    }
    token_ = {Token::Kind::dotted, read_so_far(1)};
  } else if (first == '"') {
    skip_string();
    token_ = {Token::Kind::string, text_.substr(begin + 1, place_ - begin - 2)};
  } else if (is_punctuation(first)) {
    place_ += (first == '<' || first == '>') && second == first ? 2 : 1;
    token_ = {Token::Kind::symbol, read_so_far(0)};
  } else {
    fail("unexpected character with the code " + std::to_string(static_cast<unsigned char>(first)));
  }
}

void Lexer::skip_blanks() {
  while (true) {
    for (; is_blank(character(place_)); ++place_) {
      if (text_[place_] == '\n') ++line_;
    }
    if (character(place_) != '/') return;
    if (text_.substr(place_).starts_with(marker_start)) {
      place_ += 2;
    } else if (!skip_comment()) {
      return;
    }
  }
}

bool Lexer::skip_comment() {
  if (character(place_) != '/') return false;
  if (character(place_ + 1) == '/') {
    place_ = std::min(text_.find('\n', place_), text_.size());
    return true;
  }
  if (character(place_ + 1) != '*') return false;
  const std::size_t end = text_.find("*/", place_ + 2);
  if (end == std::string_view::npos) fail("this comment is never closed");
  line_ += std::count(text_.begin() + place_, text_.begin() + end, '\n');
  place_ = end + 2;
  return true;
}

void Lexer::skip_string() {
  for (++place_; character(place_) != '"'; ++place_) {
    if (character(place_) == '\\') ++place_;
    if (place_ >= text_.size() || text_[place_] == '\n') fail("this string is never closed");
  }
  ++place_;
}

/// The first character, whatever it is, and the name that follows.
void Lexer::skip_name() {
  ++place_;
  while (is_name_part(character(place_))) ++place_;
}

void Lexer::skip_number() {
  while (is_digit(character(place_))) ++place_;
  if (character(place_) == '.') ++place_;
  while (is_digit(character(place_))) ++place_;
  const char letter = character(place_);
  const char sign = character(place_ + 1);
  if ((letter == 'e' || letter == 'E') && (sign == '+' || sign == '-')) place_ += 2;
  while (is_name_part(character(place_))) ++place_;
}

}  // namespace spanlab::ptx
