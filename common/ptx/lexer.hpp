/// @file
/// PTX text as tokens, read on demand.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace spanlab::ptx {

struct Token {
  enum class Kind : std::uint8_t {
    name,    ///< `ld`, `%r1`, `$L__BB0_2`
    dotted,  ///< `.reg`, `.u32`, `.L2::128B`; the text has no dot
    number,  ///< `12`, `0xFF`, `0f3F800000`, `1.5e-3`
    string,  ///< the text has no quotes
    symbol,  ///< one character of punctuation, or `<<` or `>>`
    end,
  };
  Kind kind = Kind::end;
  std::string_view text;
};

/// Looks one token ahead. Every failure is a SyntaxError.
class Lexer {
 public:
  /// `text` must outlive the lexer and its tokens, and starts on line `line`.
  Lexer(std::string_view text, std::uint32_t line);

  [[nodiscard]] const Token& peek() const { return token_; }
  [[nodiscard]] std::uint32_t line() const { return line_; }
  [[nodiscard]] std::size_t text_size() const { return text_.size(); }
  [[nodiscard]] bool at(Token::Kind kind) const { return token_.kind == kind; }
  [[nodiscard]] bool at(char symbol) const {
    return at(Token::Kind::symbol) && token_.text.size() == 1 && token_.text[0] == symbol;
  }

  std::string_view take();
  /// Takes the next token if it is this one.
  bool accept(char symbol);
  bool accept_dotted(std::string_view word);
  void expect(char symbol);
  /// `what` is for the error: "a register's name".
  std::string_view expect(Token::Kind kind, const char* what);
  /// Takes tokens up to and including `symbol`.
  void skip_past(char symbol);

  struct Block {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::uint32_t line = 0;
  };
  /// Passes over `{ ... }` without reading tokens, and says where its inside is.
  Block skip_block();

  [[noreturn]] void fail(const std::string& problem) const;
  /// Fails with "expected `what`, found ...".
  [[noreturn]] void expected(const std::string& what) const;

 private:
  [[nodiscard]] char character(std::size_t place) const { return place < text_.size() ? text_[place] : '\0'; }
  void advance();
  void skip_blanks();
  bool skip_comment();
  void skip_string();
  void skip_name();
  void skip_number();

  std::string_view text_;
  std::size_t place_ = 0;  ///< just after token_
  std::uint32_t line_;
  Token token_;
};

}  // namespace spanlab::ptx
