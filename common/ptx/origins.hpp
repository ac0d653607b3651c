/// @file
/// Turns `.loc` directives into whole chains of source lines.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "ptx/lexer.hpp"
#include "ptx/module.hpp"

namespace spanlab::ptx {

/// A `.loc` names only the place that it was inlined at. That place's own chain is the one it had when last mentioned.
class OriginTracker {
 public:
  /// Fills Body::origins.
  explicit OriginTracker(std::vector<std::vector<SourceLine>>& origins);

  /// Reads what follows `.loc`.
  void parse_location(Lexer& lexer);
  /// The origin of the next instruction.
  [[nodiscard]] std::uint32_t current() const { return current_; }
  /// False after a `.loc` with line 0, which leaves current() as it was.
  [[nodiscard]] bool has_line() const { return has_line_; }

 private:
  using Triple = std::array<std::uint32_t, 3>;

  /// The origin made of a line and then its caller's chain.
  std::uint32_t chain(SourceLine line, std::uint32_t caller);

  std::vector<std::vector<SourceLine>>& origins_;
  std::map<Triple, std::uint32_t> latest_;  ///< by file, line and column
  std::map<Triple, std::uint32_t> chains_;  ///< by file, line and caller
  std::uint32_t current_ = 0;
  bool has_line_ = false;
};

}  // namespace spanlab::ptx
