#include "ptx/origins.hpp"

#include "ptx/constant.hpp"

namespace spanlab::ptx {
namespace {

/// A longer chain loses lines next to its innermost one. The outer lines are the user's.
constexpr std::size_t longest_chain = 128;

std::array<std::uint32_t, 3> parse_place(Lexer& lexer) {
  return {parse_count(lexer, "a file's number"), parse_count(lexer, "a line"), parse_count(lexer, "a column")};
}

}  // namespace

OriginTracker::OriginTracker(std::vector<std::vector<SourceLine>>& origins) : origins_(origins) { origins_.resize(1); }

void OriginTracker::parse_location(Lexer& lexer) {
  const Triple place = parse_place(lexer);
  std::uint32_t caller = 0;
  while (lexer.accept(',')) {
    const std::string_view attribute = lexer.expect(Token::Kind::name, "function_name or inlined_at");
    if (attribute == "inlined_at") {
      const Triple call = parse_place(lexer);
      const auto known = latest_.find(call);
      caller = known != latest_.end() ? known->second : chain({call[0], call[1]}, 0);
    } else if (attribute == "function_name") {
      lexer.take();
      parse_offset(lexer);
    } else {
      lexer.fail("`.loc` has no attribute `" + std::string(attribute) + "`");
    }
  }
  const std::uint32_t origin = chain({place[0], place[1]}, caller);
  latest_[place] = origin;
  has_line_ = origin != 0;
  if (has_line_) current_ = origin;
}

std::uint32_t OriginTracker::chain(SourceLine line, std::uint32_t caller) {
  if (line.line == 0) return caller;  // code that the compiler merged from several lines
  const auto [entry, is_new] = chains_.try_emplace({line.file, line.line, caller}, origins_.size());
  if (is_new) {
    std::vector<SourceLine> lines = origins_[caller];
    if (lines.size() == longest_chain) lines.erase(lines.begin());
    lines.insert(lines.begin(), line);
    origins_.push_back(std::move(lines));
  }
  return entry->second;
}

}  // namespace spanlab::ptx
