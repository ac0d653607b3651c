#include "grading/mutation/mutants.hpp"

#include <algorithm>
#include <array>
#include <regex>

#include "support/text.hpp"

namespace spanlab::mutation {
namespace {

/// Replaces each match of `pattern` in turn. In both texts, `$1` is the first group.
struct Rewrite {
  Change change;
  std::regex pattern;
  std::string replacement;
};

/// Matches one argument of a call, which may hold two levels of brackets.
constexpr std::string_view argument = R"(((?:[^(),]|\((?:[^()]|\([^()]*\))*\))+))";
/// Matches the start of a statement, after any `if`, `else` or `for` that controls it.
constexpr std::string_view statement_start =
    R"(^(\s*(?:(?:if|for) ?\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\) |else )?))";

std::vector<Rewrite> all_rewrites() {
  std::vector<Rewrite> rewrites;
  const auto add = [&](Change change, std::string_view pattern, std::string replacement) {
    const std::string whole = with_replaced(pattern, {{"ARGUMENT", argument}, {"START", statement_start}});
    rewrites.push_back({change, std::regex(whole), std::move(replacement)});
  };
  // Of the rewrites that give the same text, the first names the change.
  add(Change::drop_barrier, R"(START(?:__syncthreads|__syncwarp|[\w:.()]*\bsync)\([^;]*\);)", "$1{}");
  add(Change::drop_barrier, R"(((?:^|[;{})])\s*)(?:__syncthreads|__syncwarp)\s*\([^;]*\)\s*;)", "$1{}");
  add(Change::drop_fence, R"(START[\w:]*fence\w*\([^;]*\);)", "$1{}");
  add(Change::drop_wait, R"(START[\w:.]*(?:wait|finish|Synchronize|Wait)\w*\([^;]*\);)", "$1{}");
  add(Change::drop_clear, R"(START(?:cudaMemset\w*\(|(?:clear|empty|zero)\w*<<<)[^;]*\);)", "$1{}");
  add(Change::drop_clear, R"(START[\w*][^ ;]*(?:\[[^;=]*\])? = (?:0|false|\{\}|identity);)", "$1{}");
  add(Change::drop_clear, R"(START\w+\[[^;=]*\]=0;)", "$1{}");
  add(Change::drop_statement, R"(START(?!if|for|while|return|static_assert|__launch)[\w:.]+(?:<[^;]*>)?\([^;]*\);\s*$)",
      "$1{}");
  add(Change::drop_statement, R"(START(?:\*\w+|[\w.]+\[[^;=]*\]) [|+]?= [^;]*;)", "$1{}");

  add(Change::move_boundary, " < ", " <= ");
  add(Change::move_boundary, " <= ", " < ");
  add(Change::move_boundary, " > ", " >= ");
  add(Change::move_boundary, " >= ", " > ");
  // Without spaces, a `<` is a comparison if its condition ends before any `>` could close a template's arguments.
  add(Change::move_boundary, R"(([\w)\]] ?)<(?= ?[\w(][^<>;&|?]*(?:[;?]|&&|\|\||\)[^>]*$)))", "$1<=");
  add(Change::move_boundary, R"(([\w)\]] ?)([<>])=)", "$1$2");
  add(Change::move_boundary, R"(([\w)\]] ?)>(?= ?\d))", "$1>=");
  add(Change::drop_one, R"( [-+] 1\b(?! ?[*/<.]))", "");
  add(Change::swap_operands, R"(\bop\(ARGUMENT, ?ARGUMENT\))", "op($2, $1)");

  add(Change::make_plain, R"(START\batomicAdd\(ARGUMENT, ?ARGUMENT\);)", "$1*($2) += $3;");
  add(Change::make_plain, R"(= atomicAdd\(ARGUMENT, ?ARGUMENT\);)", "= (*($1) += $2) - $2;");
  add(Change::make_plain, R"(\batomicOr\(ARGUMENT, ?ARGUMENT\))", "(*($1) |= $2)");
  add(Change::make_plain, R"(\batomicInc\(ARGUMENT, ?ARGUMENT\))", "(*($1))++");
  add(Change::make_plain, R"(\bvolatile (?=\w))", "");
  add(Change::make_plain, R"(memory_order_(?:acquire|release|acq_rel))", "memory_order_relaxed");
  add(Change::make_plain, R"("(ld|st)\.(?:relaxed|acquire|release)\.gpu)", "\"$1");

  add(Change::shorten_loop, R"(; (\w+) (<=?) ([^;]+); \1 (\*= 2|<<= 1)\))", "; 2 * $1 $2 $3; $1 $4)");
  add(Change::shorten_loop, R"(; (\w+) > (\d); (\1 /= 2|\1 >>= 1)\))", "; $1 / 2 > $2; $3)");
  add(Change::shorten_loop, R"(; (\w+) < ([^;]+); \+\+\1\))", "; $1 + 1 < $2; ++$1)");
  add(Change::shorten_loop, R"(; (\w+) < ([^;]+); \1 \+= ([^;]+)\)( [^;]*;| \{)\s*$)", "; $1 + $3 < $2; $1 += $3)$4");
  return rewrites;
}

/// Returns the part of a line that is code. `in_comment` says whether a block comment is open, before and after it.
std::string_view code_of(std::string_view line, bool& in_comment) {
  // A longer line would take the regular expressions too long.
  constexpr std::size_t longest_line = 400;
  const bool was_in_comment = in_comment;
  const std::string_view code = before(line, "//");
  const std::size_t opening = code.rfind("/*");
  const std::size_t closing = line.rfind("*/");
  if (opening != std::string_view::npos || closing != std::string_view::npos) {
    in_comment = closing == std::string_view::npos || (opening != std::string_view::npos && opening > closing);
  }
  const bool is_code = !was_in_comment && !in_comment && !trimmed(line).starts_with('#') && line.size() <= longest_line;
  return is_code && !mentions(code, "static_assert") ? code : std::string_view{};
}

}  // namespace

std::string_view description_of(Change change) {
  constexpr auto descriptions = std::to_array<std::string_view>(
      {"without the barrier", "without the fence", "without the wait", "without the clearing", "without the statement",
       "with the boundary moved", "without the 1", "with the operands swapped", "with a plain access",
       "with the loop one short"});
  return descriptions.at(static_cast<std::size_t>(change));
}

std::vector<Mutant> mutants_of(std::string_view source) {
  static const std::vector<Rewrite> rewrites = all_rewrites();
  std::vector<Mutant> mutants;
  std::uint32_t number = 0;
  bool in_comment = false;
  for (const std::string_view line : lines_of(source)) {
    ++number;
    const std::string code(code_of(line, in_comment));
    const auto begin = static_cast<std::size_t>(line.data() - source.data());
    for (const Rewrite& rewrite : rewrites) {
      for (std::sregex_iterator match(code.begin(), code.end(), rewrite.pattern), end; match != end; ++match) {
        const std::string changed =
            code.substr(0, match->position()) + match->format(rewrite.replacement) + match->suffix().str();
        std::string text = std::string(source).replace(begin, code.size(), changed);
        if (std::ranges::count(mutants, text, &Mutant::text) > 0) continue;
        mutants.push_back(
            {rewrite.change, number, std::string(trimmed(code)), std::string(trimmed(changed)), std::move(text)});
      }
    }
  }
  return mutants;
}

}  // namespace spanlab::mutation
