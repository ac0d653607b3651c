#include "classroom/similarity/fingerprints.hpp"

#include <algorithm>
#include <cctype>
#include <functional>
#include <span>
#include <string>

#include "support/text.hpp"

namespace spanlab::similarity {
namespace {

struct Token {
  std::string_view text;
  std::uint32_t line = 0;
  bool is_name = false;  ///< the author chose it
};

constexpr std::string_view kept_words =
    " alignas asm bool break case char class continue default delete do double else enum false float for goto if new"
    " nullptr operator return sizeof struct switch template this true union using void volatile while threadIdx "
    "blockIdx"
    " blockDim gridDim warpSize dim3 int4 uint4 ";
constexpr std::string_view integer_words =
    " int unsigned signed long short auto size_t ptrdiff_t int32_t uint32_t int64_t uint64_t uint ";
/// These can be added or taken away with no thought, so they do not count.
constexpr std::string_view dropped_words = " const constexpr inline static std __restrict__ __forceinline__ __host__ ";
constexpr std::string_view libraries = " std cub thrust cuda spanlab cooperative_groups cg ";

bool is_among(std::string_view word, std::string_view words) { return mentions(words, " " + std::string(word) + " "); }
bool is_in_word(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter >= 0x80; }

bool is_from_cuda(std::string_view word) {
  const auto follows = [&](std::string_view start) {
    return word.starts_with(start) && word.size() > start.size() &&
           std::isupper(static_cast<unsigned char>(word[start.size()])) != 0;
  };
  return word.starts_with("__") || follows("cuda") || follows("atomic");
}

/// Splits code into words, literals and single marks, so that no choice of spaces changes the tokens.
class Lexer {
 public:
  explicit Lexer(std::string_view code) : rest_(code) {}

  std::vector<Token> tokens() && {
    while (!rest_.empty()) read_next();
    return std::move(tokens_);
  }

 private:
  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    line_ += static_cast<std::uint32_t>(std::ranges::count(taken, '\n'));
    return taken;
  }

  [[nodiscard]] std::size_t length_of_quoted() const {
    std::size_t at = 1;
    while (at < rest_.size() && rest_[at] != rest_.front() && rest_[at] != '\n') at += rest_[at] == '\\' ? 2 : 1;
    return at + 1;
  }

  void read_next() {
    const unsigned char first = rest_.front();
    const std::uint32_t line = line_;
    if (std::isspace(first) != 0 || first == '\\') {
      take(1);
    } else if (rest_.starts_with("//") || (first == '#' && !trimmed(rest_.substr(1, 16)).starts_with("define"))) {
      take(rest_.find('\n'));
    } else if (rest_.starts_with("/*")) {
      take(std::min(rest_.find("*/", 2), rest_.size()) + 2);
    } else if (first == '"' || first == '\'') {
      take(length_of_quoted());
      tokens_.push_back({"\"", line});
    } else if (is_in_word(first)) {
      const bool is_number = std::isdigit(first) != 0;
      const auto goes_on = [&](char it) { return is_in_word(it) || (is_number && (it == '\'' || it == '.')); };
      const std::string_view word = take(std::ranges::find_if_not(rest_, goes_on) - rest_.begin());
      // Of the numbers, only 0, 1 and 2 say something about the method. The others are sizes, which anyone can change.
      const bool is_small = first <= '2' && word.find_first_not_of("uUlL", 1) == std::string::npos;
      const std::string_view number = is_small ? word.substr(0, 1) : "3";
      tokens_.push_back({is_number ? number : word, line, !is_number});
    } else {
      tokens_.push_back({take(1), line});
    }
  }

  std::string_view rest_;
  std::uint32_t line_ = 1;
  std::vector<Token> tokens_;
};

/// Checks whether the word at `at` is chosen by a library or by CUDA: `cub::BlockScan`, or the x of `threadIdx.x`.
bool is_qualified(std::span<const Token> tokens, std::size_t at) {
  if (at >= 2 && tokens[at - 1].text == "." && is_among(tokens[at - 2].text, kept_words)) return true;
  return at >= 3 && tokens[at - 1].text == ":" && is_among(tokens[at - 3].text, libraries);
}

/// Adds the token to a definition, in the one spelling that stands for all of its kind.
void add_normalised(std::span<const Token> tokens, std::size_t at, std::vector<Token>& definition) {
  Token token = tokens[at];
  const auto follows = [&](std::size_t back, std::string_view word) {
    return at >= back && tokens[at - back].text == word;
  };
  if (token.text == ":" && (follows(1, "std") || follows(2, "std"))) return;
  if (token.is_name) {
    if (is_among(token.text, dropped_words)) return;
    if (token.text == "typename") token.text = "class";
    if (is_among(token.text, integer_words)) {
      if (definition.empty() || definition.back().text != "int") definition.push_back({"int", token.line});
      return;
    }
    token.is_name = !is_among(token.text, kept_words) && !is_from_cuda(token.text) && !is_qualified(tokens, at);
  }
  definition.push_back(token);
}

/// Splits the tokens where a definition ends outside all braces but a namespace's. The braces themselves are dropped.
std::vector<std::vector<Token>> definitions_of(std::span<const Token> tokens) {
  std::vector<std::vector<Token>> definitions(1);
  std::size_t depth = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view text = tokens[at].text;
    std::vector<Token>& current = definitions.back();
    if (text == "{" && depth == 0 && !current.empty() && current.front().text == "namespace") {
      current.clear();
    } else if (text == "{") {
      ++depth;
    } else if (text == "}") {
      depth -= std::min<std::size_t>(depth, 1);
    } else {
      add_normalised(tokens, at, current);
    }
    if (depth == 0 && (text == "}" || text == ";")) definitions.emplace_back();
  }
  return definitions;
}

std::uint64_t mixed(std::uint64_t hash, std::uint64_t more) {
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
  hash = (hash ^ more) * odd;
  return hash ^ hash >> 32;
}

}  // namespace

std::vector<Fingerprint> fingerprints_of(std::string_view code, std::size_t length) {
  std::vector<Fingerprint> fingerprints;
  for (const std::vector<Token>& tokens : definitions_of(Lexer(code).tokens())) {
    // A name stands for the distance to its last use in the run, as in Baker's parameterised matching. So renaming
    // changes nothing, but `a = a + b` and `a = b + c` still differ.
    std::vector<std::uint64_t> values;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      std::size_t back = 1;
      while (tokens[at].is_name && back < length && back <= at && tokens[at - back].text != tokens[at].text) ++back;
      values.push_back(tokens[at].is_name ? back : std::hash<std::string_view>{}(tokens[at].text));
    }
    for (std::size_t first = 0; first + length <= tokens.size(); ++first) {
      std::uint64_t hash = 1;
      for (std::size_t i = 0; i < length; ++i)
        hash = mixed(hash, tokens[first + i].is_name && values[first + i] > i ? 0 : values[first + i]);
      fingerprints.push_back({hash, tokens[first].line, tokens[first + length - 1].line});
    }
  }
  return fingerprints;
}

}  // namespace spanlab::similarity
