/// @file
/// Makes independent solutions and disguised copies, on which similarity.cpp tries the list of similar submissions.
#pragma once

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "support/text.hpp"

namespace spanlab::similarity {

/// Writes one solution from a file of solutions/similarity. There, «a¦b» is a choice, «N=a¦b» also gives it a name, «N»
/// repeats it, and «!N=a¦b» names it without writing it. The kth option is 1/k^skew as likely as the first, since
/// students prefer the same idioms.
class Author {
 public:
  explicit Author(std::mt19937& random, double skew = 1) : random_(&random), skew_(skew) {}

  std::string write(std::string_view rest) {
    std::string text;
    while (mentions(rest, open)) {
      text += before(rest, open);
      rest = after(rest, open);
      text += choose(take_options(rest));
    }
    return text.append(rest);
  }

 private:
  static constexpr std::string_view open = "«";
  static constexpr std::string_view close = "»";
  static constexpr std::string_view bar = "¦";

  static std::vector<std::string_view> take_options(std::string_view& rest) {
    std::vector<std::string_view> options;
    std::size_t start = 0;
    for (std::size_t at = 0, depth = 1; depth > 0; ++at) {
      const std::string_view here = rest.substr(at, open.size());
      if (here == open) ++depth;
      if (here == close) --depth;
      if (depth > (here == bar ? 1U : 0U)) continue;
      options.push_back(rest.substr(start, at - start));
      start = at + here.size();
    }
    rest.remove_prefix(start);
    return options;
  }

  std::string choose(std::vector<std::string_view> options) {
    std::string_view& first = options.front();
    if (options.size() == 1 && first.size() == 1) return named_[first.front()];
    const bool is_silent = first.starts_with('!') && first.substr(2).starts_with('=');
    if (is_silent) first.remove_prefix(1);
    const char name = first.size() > 1 && std::isupper(first[0]) != 0 && first[1] == '=' ? first[0] : '\0';
    if (name != '\0') first.remove_prefix(2);
    std::vector<double> weights;
    while (weights.size() < options.size())
      weights.push_back(std::pow(static_cast<double>(weights.size() + 1), -skew_));
    const std::string text =
        write(options[std::discrete_distribution<std::size_t>(weights.begin(), weights.end())(*random_)]);
    named_[name] = text;
    return is_silent ? "" : text;
  }

  std::mt19937* random_;
  double skew_;
  std::map<char, std::string> named_;
};

/// Changes a solution as someone would who wants to hide that it is a copy. It shares no code with the checker.
class Disguiser {
 public:
  explicit Disguiser(std::mt19937& random) : random_(&random) {}

  /// Reorders the definitions, renames all that the file declares but the task, and replaces the comments and the
  /// layout.
  std::string disguised(std::string_view code) { return reformatted(renamed(reordered(without_comments(code)))); }

  /// Does that, and also edits the code: an idle statement after one in six, an unused function, and other spellings.
  std::string reworked(std::string_view code) {
    std::string text;
    const std::string bare =
        with_replaced(without_comments(code), {{"*= 2", "<<= 1"}, {"n == 0", "0 == n"}, {"256", "128"}});
    for (const std::string_view line : lines_of(bare)) {
      text.append(line).append("\n");
      if (line.starts_with("  ") && line.ends_with(';') && one_in(6)) text += "  { int spare = 0; (void)spare; }\n";
    }
    return disguised(text + "\ninline int unused(int a, int b) { return a > b ? a - b : b % (a + 7); }\n");
  }

 private:
  bool one_in(unsigned count) { return (*random_)() % count == 0; }

  static bool is_in_word(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

  static std::string without_comments(std::string_view code) {
    std::string text;
    for (const std::string_view line : lines_of(code)) text.append(before(line, "//")).append("\n");
    return text;
  }

  /// Shuffles the paragraphs that are whole functions, and declares them first so that the order does not matter.
  std::string reordered(std::string_view code) {
    std::string others;
    std::string declarations;
    std::vector<std::string> functions;
    std::string ending;
    std::string paragraph;
    const std::string lines = std::string(code) + "\n\n";
    for (const std::string_view line : lines_of(lines)) {
      paragraph.append(line).append("\n");
      const auto depth = std::ranges::count(paragraph, '{') - std::ranges::count(paragraph, '}');
      if (!trimmed(line).empty() || (depth > 0 && !mentions(paragraph, "namespace"))) continue;
      if (depth == 0 && trimmed(paragraph).ends_with('}') && mentions(before(paragraph, "{"), "(")) {
        declarations.append(before(paragraph, "{")).append(";\n");
        functions.push_back(paragraph);
      } else {
        (depth < 0 ? ending : others) += paragraph;
      }
      paragraph.clear();
    }
    std::shuffle(functions.begin(), functions.end(), *random_);
    others += declarations;
    for (const std::string& function : functions) others += function;
    return others + paragraph + ending;
  }

  /// Takes a word for declared if it follows a type, and no keyword or library has it.
  std::string renamed(const std::string& code) {
    static const std::set<std::string> types{"T",    "Op",    "int",  "unsigned", "size_t",   "bool",  "void",
                                             "auto", "class", "dim3", "uint32_t", "uint64_t", "define"};
    static const std::set<std::string> fixed{"const", "long",   "char",     "short", "operator", "x",   "y",
                                             "alloc", "sizeof", "volatile", "if",    "value",    "size"};
    std::vector<std::string> pieces;
    for (const char letter : code) {
      if (pieces.empty() || is_in_word(letter) != is_in_word(pieces.back().back())) pieces.emplace_back();
      pieces.back() += letter;
    }
    std::map<std::string, std::string> names;
    for (std::size_t at = 2; at < pieces.size(); ++at) {
      const std::string& word = pieces[at];
      const bool follows_type =
          types.contains(pieces[at - 2]) && pieces[at - 1].find_first_not_of(" *&") == std::string::npos;
      const bool is_task = follows_type && mentions(before(after(code, " " + word + "("), ")"), "Workspace");
      if (follows_type && !is_task && !types.contains(word) && !fixed.contains(word) && std::isalpha(word[0]) != 0)
        names.emplace(word, "v" + std::to_string((*random_)() % 1000) + "_" + std::to_string(names.size()));
    }
    std::string text;
    for (const std::string& piece : pieces) text += names.contains(piece) ? names.at(piece) : piece;
    return text;
  }

  std::string reformatted(const std::string& code) {
    std::string text;
    for (const std::string_view line : lines_of(code)) {
      if (line.starts_with('#') || line.ends_with('\\')) {
        text.append("\n").append(line).append("\n");
        continue;
      }
      text += with_replaced(line, {{", ", one_in(2) ? ",\n\t" : ","}, {" {", "\n{"}, {" = ", "="}, {"(", "( "}});
      text += one_in(4) ? "  // step " + std::to_string((*random_)() % 100) + "\n" : " /* mine */ ";
    }
    return text;
  }

  std::mt19937* random_;
};

}  // namespace spanlab::similarity
