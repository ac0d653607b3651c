#include "publish/leaks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <unordered_map>

#include "support/encoding.hpp"
#include "support/text.hpp"

namespace spanlab::publish {
namespace {

/// A file that shares this many statements in a row with a reference has copied them.
constexpr std::size_t passage_lines = 6;
/// A shorter reference is compared as a whole, if it has at least this many statements.
constexpr std::size_t shortest_passage = 3;
constexpr std::size_t shortest_statement = 10;

struct SplitSource {
  std::string code;
  std::string comments;
};

SplitSource split(std::string_view text) {
  SplitSource parts;
  while (!text.empty()) {
    if (text.starts_with("//") || text.starts_with("/*")) {
      const std::string_view close = text.starts_with("//") ? "\n" : "*/";
      parts.comments.append(before(text.substr(2), close)).append("\n");
      parts.code += '\n';
      text = after(text.substr(2), close);
    } else {
      parts.code += text.front();
      text.remove_prefix(1);
    }
  }
  return parts;
}

std::string without_spaces(std::string_view text) {
  std::string squeezed(text);
  std::erase_if(squeezed, [](unsigned char letter) { return std::isspace(letter) != 0; });
  return squeezed;
}

bool ends_like_code(std::string_view line) { return line.ends_with(';') || line.ends_with('{'); }

/// Returns the lines that look like code, without spaces, comment marks before them or comments after them.
std::vector<std::string> statements_of(std::string_view source) {
  const std::string text = with_replaced(source, {{"\\n", " \n"}});
  std::vector<std::string> statements;
  for (const std::string_view line : lines_of(text)) {
    const std::string squeezed = without_spaces(line);
    const std::size_t start = std::min(squeezed.find_first_not_of("/>"), squeezed.size());
    const std::string_view code = before(std::string_view(squeezed).substr(start), "//");
    if (code.size() >= shortest_statement && ends_like_code(code) && !code.starts_with("namespace")) {
      statements.emplace_back(code);
    }
  }
  return statements;
}

struct Passage {
  std::string reference;
  std::vector<std::string> statements;
};

/// Returns every passage of every reference, keyed by its first statement.
std::unordered_multimap<std::string, Passage> passages_of(const std::filesystem::path& solutions) {
  constexpr std::string_view task_file = ".cuh";
  Bundle references;
  add_folder(references, "solutions/", solutions, {.extensions = {&task_file, 1}});
  std::unordered_multimap<std::string, Passage> passages;
  for (const auto& [path, file] : references) {
    if (std::ranges::count(path, '/') != 2 || path.starts_with("solutions/lectures/")) continue;
    const std::vector<std::string> statements = statements_of(split(normalised_text(file.bytes)).code);
    const std::size_t length = std::clamp(statements.size(), shortest_passage, passage_lines);
    for (std::size_t start = 0; start + length <= statements.size(); ++start) {
      const auto passage = std::span(statements).subspan(start, length);
      passages.emplace(passage.front(), Passage{path, {passage.begin(), passage.end()}});
    }
  }
  return passages;
}

const Passage* first_quoted(std::span<const std::string> statements,
                            const std::unordered_multimap<std::string, Passage>& passages) {
  for (; !statements.empty(); statements = statements.subspan(1)) {
    for (auto [candidate, end] = passages.equal_range(statements.front()); candidate != end; ++candidate) {
      const std::vector<std::string>& passage = candidate->second.statements;
      if (std::ranges::mismatch(passage, statements).in1 == passage.end()) return &candidate->second;
    }
  }
  return nullptr;
}

}  // namespace

std::optional<std::string> work_in_skeleton(std::string_view text, bool starter_code) {
  const SplitSource source = split(text);
  const std::string code = without_spaces(source.code);
  if (!mentions(code, "not_attempted();")) return "it no longer calls spanlab::not_attempted()";
  if (starter_code) return {};
  // A device function may have to return something after the call.
  const bool returns = mentions(code, "not_attempted();return");
  if (std::ranges::count(code, ';') > (returns ? 2 : 1)) return "it has code beside spanlab::not_attempted()";
  if (statements_of(source.comments).size() >= shortest_passage) return "it has code in its comments";
  return {};
}

std::vector<std::string> quoted_references(const Bundle& bundle, const std::filesystem::path& solutions) {
  const auto passages = passages_of(solutions);
  std::vector<std::string> quotations;
  for (const auto& [path, file] : bundle) {
    // What `spanlab new` writes is public, even if an instructor keeps it as a reference.
    if (path.starts_with("autograder/authoring/templates/")) continue;
    if (const Passage* passage = first_quoted(statements_of(normalised_text(file.bytes)), passages)) {
      quotations.push_back(
          fmt::format("{}: it repeats {}, from `{}` on", path, passage->reference, passage->statements.front()));
    }
  }
  return quotations;
}

}  // namespace spanlab::publish
